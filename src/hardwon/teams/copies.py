"""Writes and removes this store's copies of teammates' work."""

import json
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from hardwon.capture import reindex
from hardwon.core.model import Json
from hardwon.exchange.queries import ExchangeQueries
from hardwon.forgetting import leftovers
from hardwon.forgetting.erasing import Eraser
from hardwon.forgetting.selection import Selection
from hardwon.gates import arming
from hardwon.gates import state as gate_state
from hardwon.gates.gate import Form
from hardwon.gates.queries import GateQueries
from hardwon.memories import triggers
from hardwon.memories import writing as memories
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.standing_queries import StandingQueries
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.store import Store, catalogue
from hardwon.store.database import UntypedRow
from hardwon.store.tombstones import TombstoneQueries
from hardwon.teams import rules_file
from hardwon.told.queries import RecallQueries

DROPPED = "null"  # as a proposal


def form_of(record: Json) -> Form:
    return rules_file.checked_form(record["gate"]) if record["gate"] else Form()


def keep_memory(store: Store, record: Json, now: float) -> None:
    """A change to a rule that the user has trusted is only proposed."""
    row, form = record["row"], form_of(record)
    conditions = memories.checked_triggers(triggers.from_json(json.loads(record["triggers"] or "{}")))
    with store.transaction():
        if (gate := GateQueries(store).get(row["id"])) and gate["trusted"]:
            is_same = (gate["text"], gate_state.gate_of(gate).form) == (row["text"], form)
            GateQueries(store).propose(row["id"], "" if is_same else json.dumps(record))
            return
        ExchangeQueries(store).save(catalogue.table("memories"), [row | {"status": "active", "superseded_by": ""}])
        ExchangeQueries(store).mark_received("memories", row["id"], row["person"])
        StandingQueries(store).drop_evidence(row["id"])
        # It rests on none of their events, so that taking back a session takes no rule with it.
        MemoryQueries(store).add_evidence(row["id"], [{"event": "", "session": "", "at": now, "quote": row["text"]}])
        reindex.items(store, [row["id"]])
        ExchangeQueries(store).delete_rows("triggers", "memory", [row["id"]])
        if conditions:
            TriggerQueries(store).save(row["id"], conditions)
        if row["kind"] in arming.KINDS:
            arming.attach(store, row, form, "exact", now)


def drop_memory(store: Store, id: str) -> None:
    RecallQueries(store).delete_quoting([id])
    memories.withdraw(store, [id])


def drop(store: Store, home: Path, items: Sequence[tuple[str, str]], still_offered: Collection[str] = ()) -> bool:
    """`items` are the people and the ids of what has been taken back. Returns whether there were any."""
    ids, people, sessions = [id for _, id in items], set(items), Selection()

    def theirs(table: str) -> list[UntypedRow]:
        return [
            row for row in ExchangeQueries(store).having(table, "id", ids) if (row["received"], row["id"]) in people
        ]

    if not items:
        return False
    with store.transaction():
        for row in theirs("memories"):
            if (gate := GateQueries(store).get(row["id"])) and gate["trusted"]:
                GateQueries(store).propose(row["id"], DROPPED)
            else:
                drop_memory(store, row["id"])
        for table in ("tasks", "threads"):
            work = [row["id"] for row in theirs(table) if row["id"] not in still_offered]
            RecallQueries(store).delete_quoting(work)
            ExchangeQueries(store).delete_rows(table, "id", work)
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
        before = TombstoneQueries(store).all()
        eraser.erase(chosen)
        ExchangeQueries(store).delete_rows("forgotten", "id", TombstoneQueries(store).all() - before)
    if home:
        leftovers.clear(store, home, chosen, eraser)
