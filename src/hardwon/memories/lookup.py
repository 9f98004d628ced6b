"""Finds a memory by its id."""

from hardwon.core.errors import InvalidInput
from hardwon.memories.rows import MemoryRow
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Runtime


def find_memory(runtime: Runtime, id: str) -> MemoryRow:
    kind, row = resolve(runtime.store, id)
    if kind != "memory":
        raise InvalidInput(f"{id} is not a memory, but a recorded {kind}. It can only be forgotten.")
    memory: MemoryRow = row
    return memory
