"""What the two HTTP doors, the API and the console, have in common."""
