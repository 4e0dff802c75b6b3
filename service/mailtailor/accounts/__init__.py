"""Users, their names, keys and sessions."""
