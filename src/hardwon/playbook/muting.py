"""Keeping a past turn, a commit, a note or a task from being told. A search still finds it."""

import time
from dataclasses import dataclass

from hardwon.commits.messages import lasting_id
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.recall.muted import muted_ids
from hardwon.runtime.action import USER_ONLY, writes
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Runtime
from hardwon.text.plain import clean
from hardwon.told.queries import RecallQueries


@dataclass(frozen=True, slots=True)
class Muted:
    id: str
    is_muted: bool


@writes(USER_ONLY)
def mute(runtime: Runtime, actor: Actor, id: str, *, undo: bool = False) -> Muted:
    """Agents are no longer told it unasked. A message stands for its whole turn."""
    from hardwon.recall.turns import turn_of

    store, told = runtime.store, RecallQueries(runtime.store)
    try:
        kind, row = resolve(store, id)
    except NotFound:
        if not told.was_told(id := clean(id)):
            raise
        kind, row = "notice", {"id": id}  # of a loop, which has an id only in the log of what was told
    if kind == "memory":
        raise InvalidInput(f"{row['id']} is a memory. `hardwon archive {row['id']}` stops it from being told.")
    if undo and row["id"] not in muted_ids(store):
        raise InvalidInput(f"{row['id']} is not muted.")
    ids = {row["id"], *(turn_of(store, row).ids if kind == "event" and row["kind"] != "tool" else ())}
    ids |= {one for one in told.muted() if kind == "commit" and one.startswith(lasting_id(row["id"]))}
    with store.transaction():
        told.set_muted(sorted(ids), not undo, time.time())
    return Muted(row["id"], not undo)
