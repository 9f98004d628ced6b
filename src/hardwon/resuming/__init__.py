"""Starts another agent on the work where one stopped."""
