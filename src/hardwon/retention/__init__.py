"""Lets old outputs and logs go."""
