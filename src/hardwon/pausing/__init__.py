"""Switching everything off and on."""
