"""Listing, merging, splitting, renaming and excluding projects."""
