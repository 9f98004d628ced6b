"""Connecting agents to Hardwon, and taking it out again."""
