"""Reads the recall log: what was said last, and how often recall was of use."""

import statistics
from collections import Counter
from collections.abc import Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.times import iso
from hardwon.index.queries import PassageQueries
from hardwon.recall.records import Recall, RecallRates, RecallUse
from hardwon.store import Store
from hardwon.text import entities
from hardwon.text.terms import pack, unpack
from hardwon.told.queries import RecallRow

_CALLS_WATCHED = 30


def described(row: RecallRow) -> Recall:
    return Recall(
        source=row["source"],
        at=iso(row["at"]),
        agent=row["agent"] or None,
        session=row["session"] or None,
        query=row["query"],
        text=row["text"],
        hits=tuple(hit["item"] for hit in row["hits"]),
        paths=tuple(row["paths"].split()),
        tokens=row["tokens"],
        milliseconds=round(row["milliseconds"], 1),
        id=row["id"],
    )


def use(store: Store, row: RecallRow) -> RecallUse:
    opened = any(hit["opened"] for hit in row["hits"])
    return RecallUse(described(row), opened, bool(row["hits"]) and _acted_on(store, row))


def rates(store: Store, rows: Sequence[RecallRow]) -> tuple[RecallRates, ...]:
    sources = sorted({row["source"] for row in rows})
    return tuple(_rates(store, source, [row for row in rows if row["source"] == source]) for source in sources)


def _rates(store: Store, source: str, rows: list[RecallRow]) -> RecallRates:
    answered = [row for row in rows if row["hits"]]
    times = sorted(row["milliseconds"] for row in rows)
    return RecallRates(
        source=source,
        queries=len(rows),
        answered=len(answered),
        opened=sum(any(hit["opened"] for hit in row["hits"]) for row in answered),
        acted_on=sum(_acted_on(store, row) for row in answered),
        tokens=sum(row["tokens"] for row in rows),
        median_milliseconds=round(statistics.median(times), 1),
        p95_milliseconds=round(times[min(len(times) - 1, int(len(times) * 0.95))], 1),
        paths=dict(Counter(path for row in answered for path in row["paths"].split())),
    )


def _acted_on(store: Store, recall: RecallRow) -> bool:
    """Whether one of the agent's next calls used a file, command or symbol that we named and the query did not."""
    named = SessionQueries(store).named(recall["session"])
    session = next((row for row in named if row["agent"] == recall["agent"]), None)
    if not session:
        return False
    offered = set(entities.in_prose(recall["text"])) - set(entities.in_prose(recall["query"]))
    calls = EventQueries(store).after(
        {"session": session["id"], "at": recall["at"], "seq": 0, "subagent": ""}, _CALLS_WATCHED, ["tool"]
    )
    used = b"".join(packed for _, packed in PassageQueries(store).entities_of([call["id"] for call in calls]))
    return not set(unpack(pack(offered))).isdisjoint(unpack(used))
