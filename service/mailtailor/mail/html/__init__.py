"""HTML as its recipient sees it."""
