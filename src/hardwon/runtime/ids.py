"""Finds whatever has an id."""

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.checkpoints.queries import CheckpointQueries
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.memories.queries import MemoryQueries
from hardwon.notes.queries import NoteQueries
from hardwon.outputs.queries import OutputQueries
from hardwon.store import Store
from hardwon.store.database import Row
from hardwon.tasks.queries import TaskQueries, ThreadQueries
from hardwon.text.plain import clean

_MIN_PREFIX = 4


def resolve(store: Store, id: str) -> tuple[str, Row]:
    """What it is ("memory", "event", "session", "task" and so on) and its row, from an id or the start of one."""
    id = clean(id).strip().strip("[]")
    found: list[tuple[str, Row]] = [("session", row) for row in SessionQueries(store).named(id)]
    if len(id) >= _MIN_PREFIX and id.isascii() and id.isalnum():
        found += [("memory", row) for row in MemoryQueries(store).starting_with(id.lower())]
        found += [("note", row) for row in NoteQueries(store).starting_with(id.lower())]
        found += [("output", row) for row in OutputQueries(store).starting_with(id.lower())]
        found += [("checkpoint", row) for row in CheckpointQueries(store).starting_with(id.lower())]
        found += [("task", row) for row in TaskQueries(store).starting_with(id.lower())]
        found += [("thread", row) for row in ThreadQueries(store).starting_with(id.lower())]
        found += [("event", row) for row in EventQueries(store).starting_with(id.lower())]
        found += [("session", row) for row in [SessionQueries(store).get(id)] if row]
    exact = [entry for entry in found if id in (entry[1]["id"], entry[0] == "session" and entry[1]["native_id"])]
    if len(found := exact or found) == 1:
        return found[0]
    if not found:
        raise NotFound(f"Nothing has the id {id!r}. Ids come from `search`, `list` and `sessions`.")
    names = [row["native_id"] if kind == "session" and not exact else row["id"] for kind, row in found]
    raise InvalidInput(f"{id!r} could be any of {', '.join(names)}. Give one of them in full.")
