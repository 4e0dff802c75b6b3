"""Import paths that released examples use. The code lives elsewhere."""
