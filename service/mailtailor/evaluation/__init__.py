"""How well models do against true labels."""
