"""How things stand, at a glance."""
