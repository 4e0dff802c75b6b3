"""Where labels come from, and which messages they hold for."""
