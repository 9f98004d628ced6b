"""Unfinished work: tasks, threads and the handoff."""
