"""Finds what bears on a query, a prompt or a file."""
