"""A session step by step: its events, with what Hardwon told the agent and what gates did, in order of time."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries, described
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import NotFound
from hardwon.core.model import GATE_STOPS
from hardwon.core.paging import Paging
from hardwon.core.times import iso
from hardwon.gates.state import entry_of
from hardwon.outputs.compaction_queries import CompactionQueries
from hardwon.recall import log as report
from hardwon.reports.queries import FAILURES, BrowsingQueries
from hardwon.reports.records import Replay, Step, Stretch
from hardwon.state import stretches
from hardwon.store import Store
from hardwon.store.database import Row

_STRETCHES = 120


class _Point(NamedTuple):
    kind: str  # "event", "told" or "gate"
    row: Row


def of_session(store: Store, session: SessionRow, paging: Paging, event: str | None) -> Replay:
    """With `event`, the page is the one that holds it."""
    events = EventQueries(store).of_session(session["id"])
    points = [_Point("event", row) for row in events]
    points += [_Point("gate", row) for row in BrowsingQueries(store).gated_in(session)]
    points += [_Point("told", row) for row in BrowsingQueries(store).told_in(session)]
    points.sort(key=lambda point: point.row["at"])  # stable, so that a prompt stays ahead of what it brought up
    if event is not None:
        if (number := next((n for n, point in enumerate(points) if point.row["id"] == event), None)) is None:
            raise NotFound(f"This session has no event {event!r}.")
        paging = replace(paging, page=number // paging.size + 1)
    page = paging.of(points)
    start = sum(point.kind == "event" for point in points[: page.first])
    stop = start + sum(point.kind == "event" for point in page.items)
    packets = {packet.event: packet for packet in stretches.packets(store, session, events, start, stop)}
    told = BrowsingQueries(store).recalls_by_ids([row["id"] for kind, row in page.items if kind == "told"])
    shortened = CompactionQueries(store).shortened_in(session["id"])

    def step(kind: str, row: Row) -> Step:
        if kind == "event":
            return Step(iso(row["at"]), described(row), packets.get(row["id"]), row["id"] in shortened)
        if kind == "gate":
            return Step(iso(row["at"]), gate=entry_of(row))
        return Step(iso(row["at"]), told=report.described(told[row["id"]]) if row["id"] in told else None)

    steps = page.holding(step(*point) for point in page.items)
    return Replay(
        SessionQueries(store).described([session], time.time())[0], session["project"], _outline(points), steps
    )


def _outline(points: Sequence[_Point]) -> tuple[Stretch, ...]:
    size, found = max(1, math.ceil(len(points) / _STRETCHES)), []
    for first in range(0, len(points), size):
        run = points[first : first + size]
        kinds = Counter(row["kind"] if kind == "event" else kind for kind, row in run)
        failures = sum(row.get("status") in FAILURES for _, row in run)
        stops = sum(kind == "gate" and row["action"] in GATE_STOPS for kind, row in run)
        counts = kinds["prompt"] + kinds["request"], kinds["tool"], failures, kinds["told"], stops
        found.append(Stretch(first, len(run), iso(run[0].row["at"]), *counts))
    return tuple(found)
