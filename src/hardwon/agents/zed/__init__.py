"""The agent in the Zed editor."""

NAME = "zed"
