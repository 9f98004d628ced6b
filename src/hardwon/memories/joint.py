"""Tells a teammate's own row from a copy of it."""

from hardwon.memories.rows import MemoryRow
from hardwon.runtime.runtime import Runtime


def is_joint(runtime: Runtime, memory: MemoryRow) -> bool:
    """Whether it is a teammate's own row, in a database that holds several people's whole stores."""
    return not memory.get("received") and runtime.store.is_teammates(memory)
