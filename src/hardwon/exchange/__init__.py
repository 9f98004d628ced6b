"""Data that leaves the store and comes back: exports, and pages for people to read."""
