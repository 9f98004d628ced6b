"""Lets a language model read past sessions and propose memories."""
