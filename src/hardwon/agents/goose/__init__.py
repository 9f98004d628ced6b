"""Goose."""

NAME = "goose"
