"""A user as a whole, with their mail and models: at a glance, or as a file."""
