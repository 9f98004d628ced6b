"""Threads: unresolved reasoning, and the evidence that it rests on."""
