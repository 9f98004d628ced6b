"""Kilo Code: its command line, and its editor extensions."""

NAME = "kilo"
