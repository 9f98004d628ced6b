"""Finds a memory by its id."""

from hardwon.core.errors import InvalidInput
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Runtime
from hardwon.store.database import Row


def find_memory(runtime: Runtime, id: str) -> Row:
    kind, row = resolve(runtime.store, id)
    if kind != "memory":
        raise InvalidInput(f"{id} is not a memory, but a recorded {kind}. It can only be forgotten.")
    return row
