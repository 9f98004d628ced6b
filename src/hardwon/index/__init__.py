"""The search index: passages, their words and vectors, and how they are ranked."""
