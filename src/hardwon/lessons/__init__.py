"""Memories that are told when a trigger matches, their Markdown files, and the trial of their effect."""
