"""Writes and removes this store's copies of teammates' work."""

import json
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from hardwon.capture import memories, reindex
from hardwon.exchange import rules_file
from hardwon.gates import arming, standing
from hardwon.gates.gate import Form
from hardwon.model import Json
from hardwon.store import Store
from hardwon.store.catalogue import EXPORTED
from hardwon.store.database import Row
from hardwon.text import triggers
from hardwon.upkeep.forgetting import leftovers
from hardwon.upkeep.forgetting.erasing import Eraser
from hardwon.upkeep.forgetting.selection import Selection

DROPPED = "null"  # as a proposal


def form_of(record: Json) -> Form:
    return rules_file.checked_form(record["gate"]) if record["gate"] else Form()


def keep_memory(store: Store, record: Json, now: float) -> None:
    """A change to a rule that the user has trusted is only proposed."""
    row, form = record["row"], form_of(record)
    conditions = memories.checked_triggers(triggers.from_json(json.loads(record["triggers"] or "{}")))
    with store.transaction():
        if (gate := store.gates.get(row["id"])) and gate["trusted"]:
            is_same = (gate["text"], standing.gate_of(gate).form) == (row["text"], form)
            store.gates.propose(row["id"], "" if is_same else json.dumps(record))
            return
        store.exchange.save(EXPORTED["memories"], [row | {"status": "active", "superseded_by": ""}])
        store.exchange.mark_received("memories", row["id"], row["person"])
        store.standings.drop_evidence(row["id"])
        # It rests on none of their events, so that taking back a session takes no rule with it.
        store.memories.add_evidence(row["id"], [{"event": "", "session": "", "at": now, "quote": row["text"]}])
        reindex.items(store, [row["id"]])
        store.exchange.delete("triggers", "memory", [row["id"]])
        if conditions:
            store.triggers.save(row["id"], conditions)
        if row["kind"] in arming.KINDS:
            arming.attach(store, row, form, "exact", now)


def drop_memory(store: Store, id: str) -> None:
    store.recalls.delete_quoting([id])
    memories.withdraw(store, [id])


def drop(store: Store, home: Path, items: Sequence[tuple[str, str]], still_offered: Collection[str] = ()) -> bool:
    """`items` are the people and the ids of what has been taken back. Returns whether there were any."""
    ids, people, sessions = [id for _, id in items], set(items), Selection()

    def theirs(table: str) -> list[Row]:
        return [row for row in store.exchange.having(table, "id", ids) if (row["received"], row["id"]) in people]

    if not items:
        return False
    with store.transaction():
        for row in theirs("memories"):
            if (gate := store.gates.get(row["id"])) and gate["trusted"]:
                store.gates.propose(row["id"], DROPPED)
            else:
                drop_memory(store, row["id"])
        for table in ("tasks", "threads"):
            work = [row["id"] for row in theirs(table) if row["id"] not in still_offered]
            store.recalls.delete_quoting(work)
            store.exchange.delete(table, "id", work)
    sessions.ids["session"].update(row["id"] for row in theirs("sessions"))
    erase(store, home, sessions)
    return True


def drop_events(store: Store, home: Path, ids: Collection[str]) -> None:
    events = Selection()
    events.ids["event"].update(ids)
    erase(store, home, events)


def erase(store: Store, home: Path | None, chosen: Selection) -> None:
    """As `forget` does, but with no tombstones: what has only been taken elsewhere may come back."""
    if not chosen:
        return
    eraser = Eraser(store, time.time())
    with store.transaction():
        before = store.tombstones.all()
        eraser.erase(chosen)
        store.exchange.delete("forgotten", "id", store.tombstones.all() - before)
    if home:
        leftovers.clear(store, home, chosen, eraser)
