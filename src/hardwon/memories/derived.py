"""Keeps the memories that are worked out from findings equal to what the findings now show."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow, QuoteRow
from hardwon.runtime.learning_run import LearningRun
from hardwon.store.queries import lines
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text.plain import one_line

Quote = Sequence[str]  # an event's id, and the words from it

_QUOTE = 400


class DrawnMemory(NamedTuple):
    key: str
    text: str
    quotes: Sequence[Quote]  # every event whose words are in `text`, so that forgetting one takes them out
    quality: float
    files: tuple[str, ...] = ()
    replaced_by: str = ""  # another claim's key
    parts: tuple[str, ...] = ()  # the values in `text` that are read again


def quality_of(sessions: int) -> float:
    """One session makes it likely; each further one halves the doubt, more or less."""
    return round(1 - 0.8 / (sessions + 1), 2)


def in_sessions(count: int) -> str:
    return f"in {count} sessions" if count > 1 else "in one session"


def settle(
    run: LearningRun, kind: str, claims: Sequence[DrawnMemory], standing: Collection[MemoryRow] | None = None
) -> None:
    """Write the claims, and drop those of `standing` (by default, all of this kind) that are no longer among them."""
    store = run.store
    rows = MemoryQueries(store).learned(run.project, kind) if standing is None else standing
    old = {row["id"]: row for row in rows}
    wanted = {writing.id_in(store, run.project, kind, claim.key): claim for claim in claims}
    evidence = FindingQueries(store).evidence(list(old))
    ours = {id for id, row in old.items() if _is_ours(row, old)}
    changed = {
        id: claim
        for id, claim in wanted.items()
        if id not in old or (id in ours and not _says(old[id], evidence[id], claim))
    }
    if not changed and not ours - wanted.keys():
        return
    with store.transaction():
        # Read again as the only writer: the user may have just retired one.
        fresh = MemoryQueries(store).by_ids([*old, *changed])
        ours = {id for id, row in fresh.items() if _is_ours(row, fresh)}
        writing.withdraw(store, [id for id in ours if id not in wanted])
        for id, claim in changed.items():
            if id in ours or id not in fresh:
                _write(run, kind, id, claim, fresh.get(id))


def _is_ours(row: MemoryRow, others: dict[str, MemoryRow]) -> bool:
    """What someone has archived or reworded stays as they left it."""
    successor = others.get(row["superseded_by"])
    replaced_by_us = row["status"] == "superseded" and successor and successor["author"] == "learned"
    return bool(row["author"] == "learned" and (row["status"] in ("active", "candidate") or replaced_by_us))


def _says(row: MemoryRow, events: Sequence[str], claim: DrawnMemory) -> bool:
    said = row["text"], tuple(json.loads(row["parts"]))
    return (said, row["quality"], set(events), set(lines(row["files"])), row["status"] == "superseded") == (
        (claim.text, claim.parts),
        claim.quality,
        {id for id, _ in claim.quotes},
        set(claim.files),
        bool(claim.replaced_by),
    )


def _write(run: LearningRun, kind: str, id: str, claim: DrawnMemory, old: MemoryRow | None) -> None:
    """A memory is dated by its latest evidence, not by when it was learned. What a person forgot stays forgotten."""
    store = run.store
    if old and old["status"] == "superseded":
        writing.set_status(store, old, "active", old["updated_at"])
    events = EventQueries(store).by_ids([event for event, _ in claim.quotes])
    if any(event not in events for event, _ in claim.quotes):  # forgotten meanwhile; its session will be offered again
        return
    if not events or TombstoneQueries(store).among([id]):
        return
    quotes: list[QuoteRow] = [
        {"event": one, "session": events[one]["native_id"], "at": events[one]["at"], "quote": one_line(words, _QUOTE)}
        for one, words in claim.quotes
    ]
    row = writing.write(
        store,
        project=run.project,
        kind=kind,
        text=claim.text,
        author="learned",
        evidence=quotes,
        now=max(old["updated_at"] if old else 0, *(quote["at"] for quote in quotes)),
        files=claim.files,
        key=claim.key,
        quality=claim.quality,
        parts=claim.parts,
    )
    FindingQueries(store).keep_evidence(row["id"], list(events))
    if claim.replaced_by:
        successor = writing.id_in(store, run.project, kind, claim.replaced_by)
        writing.set_status(store, row, "superseded", row["updated_at"], successor)
