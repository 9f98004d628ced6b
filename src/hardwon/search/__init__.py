"""Looking things up: `search`, `show`, and the ways from one item to others."""
