"""Deletes memories and events for good, with all that was drawn from them."""

from collections.abc import Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.index.queries import PassageQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.writing import withdraw
from hardwon.outputs import storing
from hardwon.outputs.queries import OutputQueries
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries
from hardwon.tasks.queries import TaskQueries
from hardwon.told.queries import RecallQueries


def forget(store: Store, now: float, *, memories: Sequence[str] = (), events: Sequence[EventRow] = ()) -> int:
    """Returns how many items went. A memory that rested on these events alone goes with them."""
    with store.transaction():
        event_ids = [event["id"] for event in events]
        # What was drawn from tool activity holds its events' words, so it goes, to be drawn again from the rest.
        drawn = FindingQueries(store).undo(events)
        RecallQueries(store).delete_quoting([row["id"] for row in drawn])
        withdraw(store, [row["id"] for row in drawn if not row["retired"]])
        RecallQueries(store).delete_quoting(MemoryQueries(store).quoting(event_ids))
        retired = [row["id"] for row in drawn if row["retired"]]
        memory_ids = list(dict.fromkeys([*memories, *retired, *MemoryQueries(store).drop_evidence(event_ids)]))
        # An event that only a hook has seen will come again from the log, perhaps under another id.
        twins = [event["alias"] or (event["fingerprint"] if event["seen"] == 1 else None) for event in events]
        SessionQueries(store).unsettle()
        TombstoneQueries(store).add([*memory_ids, *event_ids, *filter(None, twins)], now)
        PassageQueries(store).delete(memory_ids + event_ids)
        RecallQueries(store).delete_quoting(memory_ids + event_ids)
        MemoryQueries(store).delete(memory_ids)
        storing.forget(store, OutputQueries(store).of_events(event_ids), now)
        todos = [
            id for session in {event["session"] for event in events} for id in TaskQueries(store).todos_of(session)
        ]
        RecallQueries(store).delete_quoting(todos)
        TaskQueries(store).delete(todos)
        EventQueries(store).delete(event_ids)
    return len(memory_ids) + len(event_ids)
