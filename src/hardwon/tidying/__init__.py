"""Finds memories that are in the way, and merges or archives them."""
