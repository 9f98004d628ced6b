"""Salvages a damaged store, and rebuilds what is derived."""
