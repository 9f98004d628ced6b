"""Long outputs: their digests, their stored text, and `run`, `compact` and `index`."""
