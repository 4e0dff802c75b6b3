"""What the API and the console have in common."""
