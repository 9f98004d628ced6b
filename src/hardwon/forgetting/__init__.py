"""Deletes for good."""
