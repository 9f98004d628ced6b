"""Reads typed prompts for what is meant to last: preferences, corrections, constraints and decisions."""
