"""Corrects stored events when more is known: who wrote a message, or that several calls were one run.

Ids never change, so that a log that is read again doubles nothing, and brings back nothing that was forgotten.
"""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.capture import reindex, rows
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.revision_queries import RevisionQueries
from hardwon.capture.row_types import EventRow
from hardwon.capture.rows import Prepared
from hardwon.core.model import ToolCall
from hardwon.index.queries import PassageQueries
from hardwon.store import Store
from hardwon.text.digests import EXPIRED_FLAG


def disown(store: Store, keys: Sequence[str]) -> list[str]:
    """The prompts with these ids or fingerprints were not typed. Returns their ids."""
    if ids := RevisionQueries(store).prompts_among(keys):
        with store.transaction():
            for row in EventQueries(store).by_ids(ids).values():
                reword(store, row | {"kind": "request"})
    return ids


def reword(store: Store, row: EventRow) -> None:
    RevisionQueries(store).reword(row)
    reindex.items(store, [row["id"]])


def discard(store: Store, row: EventRow) -> None:
    """A message that holds nobody's words. It stays, as a request, where something that was written rests on it."""
    reword(store, row | {"kind": "request"})
    if not RevisionQueries(store).is_relied_on(row["id"]):
        PassageQueries(store).delete([row["id"]])
        EventQueries(store).delete([row["id"]])


def absorb(store: Store, run: str, polls: Sequence[str]) -> None:
    """Polls that are stored as calls of their own give way to their run."""
    if not (polls := list(EventQueries(store).by_ids(polls))):
        return
    RevisionQueries(store).hand_over(polls, run)
    PassageQueries(store).delete(polls)
    EventQueries(store).delete(polls)
    reindex.items(store, RevisionQueries(store).indexed_with(run))


def has_expired(store: Store, row: EventRow) -> bool:
    return bool((call := EventQueries(store).call(row)) and EXPIRED_FLAG in call.input)


def recast(store: Store, row: EventRow, call: ToolCall) -> None:
    """Store another account of a call."""
    better = rows.with_call(row | {"text": call.subject}, call).row
    EventQueries(store).update(better)
    RevisionQueries(store).recast(better)
    reindex.items(store, [row["id"]])


def follow(store: Store, events: Sequence[Prepared]) -> None:
    """Bring what an earlier version read from a log into line with this reading of it. Outputs stay as they are."""
    stored, redated = EventQueries(store).by_ids([event.row["id"] for event in events]), set()
    for event in events:
        new, old = event.row, stored.get(event.row["id"])
        if not old or old["session"] != new["session"]:
            continue
        if event.is_undated and new["at"] < old["at"] and not old["seen"] & rows.SEEN_LIVE:
            old["at"] = new["at"]
            EventQueries(store).mark_seen([old])
            reindex.items(store, [old["id"]])
            redated.add(old["session"])
        moved = old["files"] != new["files"] and old["agent"] == "cursor"  # they are named from its new folder
        if (moved or any(old[name] != new[name] for name in ("action", "hidden_failure"))) and (call := event.call):
            _follow_call(store, old, call)
    for session in redated:
        RevisionQueries(store).span(session)


def _follow_call(store: Store, old: EventRow, call: ToolCall) -> None:
    if not (before := EventQueries(store).call(old)):
        return
    if EXPIRED_FLAG in before.input:  # its verdict was drawn from an output that must not come back
        call = replace(call, input={**call.input, EXPIRED_FLAG: True}, status=before.status)
    elif call.status == "unknown" and not old["hidden_failure"]:
        call = replace(call, status=before.status, exit_code=before.exit_code)
    recast(store, old, replace(call, output=before.output))
