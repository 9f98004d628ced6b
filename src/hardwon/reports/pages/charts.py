"""The geometry of the charts, which templates draw as SVG.

Across, positions are per cent of the width, so that a chart fits any window while its text keeps its size.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from hardwon.reports.records import ConfidencePoint, Interval, Span

_LABELS = 5


class Block(NamedTuple):
    agent: str
    events: int
    y: float
    height: float


class ChartColumn(NamedTuple):
    interval: Interval
    day: str  # noon of its first day, which a change of the clocks does not move to another
    x: float
    width: float
    blocks: list[Block]
    labelled: bool


class Stacked(NamedTuple):
    columns: list[ChartColumn]
    agents: list[tuple[str, int]]  # the busiest first
    rules: list[tuple[int, float]]  # a count, and its y


class Curve(NamedTuple):
    line: str  # points, in a box of 100 by 100
    area: str


def stacked(span: Span, height: float) -> Stacked:
    totals = sum((Counter(interval.events) for interval in span.intervals), Counter[str]())
    step = _round_up(max(sum(interval.events.values()) for interval in span.intervals) / 3)
    scale, slot = height / (3 * step), 100 / len(span.intervals)
    width, every, columns = min(slot * 0.74, 6), math.ceil(len(span.intervals) / _LABELS), []
    for number, interval in enumerate(span.intervals):
        top, blocks = height, []
        for agent, _ in totals.most_common():
            if count := interval.events.get(agent, 0):
                size = max(count * scale, 2)  # so that it can be seen, and clicked
                blocks.append(Block(agent, count, round(top := top - size, 1), round(size, 1)))
        noon = (datetime.fromisoformat(interval.since) + timedelta(hours=12)).isoformat()
        x = round((number + 0.5) * slot - width / 2, 3)
        columns.append(ChartColumn(interval, noon, x, round(width, 3), blocks, number % every == every // 2))
    return Stacked(columns, totals.most_common(), [(n * step, height - n * step * scale) for n in range(4)])


def pooled(counts: Sequence[int], most: int) -> list[int]:
    """In at most this many sums of neighbours."""
    size = math.ceil(len(counts) / most)
    return [sum(counts[start : start + size]) for start in range(0, len(counts), size)]


def across(points: Sequence[ConfidencePoint]) -> list[float]:
    times = [datetime.fromisoformat(point.at).timestamp() for point in points]
    if times[-1] == times[0]:
        return [100 * number / (len(points) - 1) for number in range(len(points))]
    return [round(100 * (at - times[0]) / (times[-1] - times[0]), 2) for at in times]


def confidence(points: Sequence[ConfidencePoint]) -> Curve:
    """The area is one standard deviation to each side."""
    placed = list(zip(across(points), points, strict=True))
    above = [(x, min(1, point.value + point.uncertainty)) for x, point in placed]
    below = [(x, max(0, point.value - point.uncertainty)) for x, point in reversed(placed)]
    return Curve(_points((x, point.value) for x, point in placed), _points(above + below))


def series(values: Sequence[float]) -> Curve:
    """Of values from 0 to 1, each in the middle of its equal share."""
    middles = [(100 * (number + 0.5) / len(values), value) for number, value in enumerate(values)]
    return _filled([(0, values[0]), *middles, (100, values[-1])])


def density(alpha: float, beta: float) -> Curve:
    """Of a Beta distribution, scaled to its peak."""
    shares = [min(max(step / 100, 1e-6), 1 - 1e-6) for step in range(101)]
    logs = [(alpha - 1) * math.log(share) + (beta - 1) * math.log(1 - share) for share in shares]
    peak = 0.4 if alpha == beta == 1 else 0.95
    return _filled([(step, peak * math.exp(log - max(logs))) for step, log in enumerate(logs)])


def _filled(line: list[tuple[float, float]]) -> Curve:
    return Curve(_points(line), _points([(0, 0), *line, (100, 0)]))


def _points(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.2f},{100 - 100 * value:.1f}" for x, value in points)


def _round_up(value: float) -> int:
    unit = int(10 ** math.floor(math.log10(max(value, 1))))
    return next(step for factor in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if (step := int(unit * factor)) >= value)
