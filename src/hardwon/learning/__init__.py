"""Doing at once all that the worker would do in the background."""
