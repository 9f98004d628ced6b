"""Finds a memory by its id, and refuses a change to one that is no longer as its caller saw it."""

from hardwon.core.errors import InvalidInput
from hardwon.core.model import CURRENT_STATUSES
from hardwon.memories.rows import MemoryRow
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Runtime


def find_memory(runtime: Runtime, id: str) -> MemoryRow:
    kind, row = resolve(runtime.store, id)
    if kind != "memory":
        raise InvalidInput(f"{id} is not a memory, but a recorded {kind}. It can only be forgotten.")
    memory: MemoryRow = row
    return memory


def unless_replaced(row: MemoryRow) -> MemoryRow:
    """Whoever names the old words has not seen the new, and a change to the old would leave those in force."""
    if row["status"] == "superseded" and row["superseded_by"]:
        raise InvalidInput(f"{row['id']} has been replaced by {row['superseded_by']}, so nothing was changed.")
    return row


def unless_retired(row: MemoryRow) -> MemoryRow:
    if unless_replaced(row)["status"] not in CURRENT_STATUSES:
        raise InvalidInput(f"{row['id']} is {row['status']}. `hardwon restore {row['id']}` brings it back first.")
    return row
