"""Keeps one person's machines the same through a folder that they all see."""
