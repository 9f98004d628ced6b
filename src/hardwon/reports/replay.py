"""A session step by step: its events, with what Hardwon told the agent and what gates did, in order of time."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries, described
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.errors import NotFound
from hardwon.core.model import GATE_STOPS
from hardwon.core.paging import Page, Paging
from hardwon.core.times import iso
from hardwon.gates.rows import GateLogRow
from hardwon.gates.state import entry_of
from hardwon.outputs.compaction_queries import CompactionQueries
from hardwon.recall import report
from hardwon.recall.muted import muted_ids
from hardwon.recall.records import Recall
from hardwon.reports import told_lines
from hardwon.reports.queries import FAILURES, BrowsingQueries
from hardwon.reports.records import Step, Stretch
from hardwon.state import packets
from hardwon.store import Store
from hardwon.told.queries import RecallQueries

_STRETCHES = 120


class _Point(NamedTuple):
    """An event, a gate's entry, or with neither, something that was told."""

    id: str
    at: float
    event: EventRow | None = None
    gate: GateLogRow | None = None

    @property
    def kind(self) -> str:
        return self.event["kind"] if self.event else "gate" if self.gate else "told"


def of_session(
    store: Store, session: SessionRow, paging: Paging, event: str | None
) -> tuple[tuple[Stretch, ...], Page[Step]]:
    """Its outline, and a page of its steps. With `event`, the page is the one that holds it."""
    events = EventQueries(store).of_session(session["id"])
    points = [_Point(row["id"], row["at"], event=row) for row in events]
    points += [_Point(row["id"], row["at"], gate=row) for row in BrowsingQueries(store).gated_in(session)]
    points += [_Point(row["id"], row["at"]) for row in BrowsingQueries(store).told_in(session)]
    points.sort(key=lambda point: point.at)  # stable, so that a prompt stays ahead of what it brought up
    if event is not None:
        if (number := next((n for n, point in enumerate(points) if point.id == event), None)) is None:
            raise NotFound(f"This session has no event {event!r}.")
        paging = replace(paging, page=number // paging.size + 1)
    page = paging.of(points)
    start = sum(point.event is not None for point in points[: page.first])
    stop = start + sum(point.event is not None for point in page.items)
    signals = {packet.event: packet for packet in packets.of_session(store, events, start, stop)}
    told = RecallQueries(store).by_ids([point.id for point in page.items if point.kind == "told"])
    shortened, muted = CompactionQueries(store).shortened_in(session["id"]), muted_ids(store)

    def step(point: _Point) -> Step:
        if point.event:
            return Step(iso(point.at), described(point.event), signals.get(point.id), point.id in shortened)
        if point.gate:
            id, rule = point.gate["gate"], point.gate["text"] or ""
            lines = (told_lines.of_gate(store, rule, id),) if id else ()
            return Step(iso(point.at), gate=entry_of(point.gate), lines=lines)
        return told_step(store, report.described(told[point.id]), muted) if point.id in told else Step(iso(point.at))

    return _outline(points), page.holding(map(step, page.items))


def told_step(store: Store, recall: Recall, muted: Collection[str]) -> Step:
    return Step(recall.at, told=recall, lines=told_lines.of_recall(store, recall, muted))


def _outline(points: Sequence[_Point]) -> tuple[Stretch, ...]:
    size, found = max(1, math.ceil(len(points) / _STRETCHES)), []
    for first in range(0, len(points), size):
        run = points[first : first + size]
        kinds = Counter(point.kind for point in run)
        failures = sum(point.event["status"] in FAILURES for point in run if point.event)
        stops = sum(point.gate["action"] in GATE_STOPS for point in run if point.gate)
        counts = kinds["prompt"] + kinds["request"], kinds["tool"], failures, kinds["told"], stops
        found.append(Stretch(first, len(run), iso(run[0].at), *counts))
    return tuple(found)
