"""Turns what people say into memories, and lets them rule on those."""
