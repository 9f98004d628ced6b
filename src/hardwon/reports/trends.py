"""Activity over time, and the errors that keep coming back."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Literal

from hardwon.core.model import digest
from hardwon.core.paging import Page, Paging
from hardwon.core.times import iso
from hardwon.fixes.snapshot import in_force
from hardwon.reports.queries import ActivityRow, BrowsingQueries, Within
from hardwon.reports.records import ErrorTrend, Interval, Span
from hardwon.store import Store
from hardwon.text import failures

DAY = 86_400

_MOST_INTERVALS = 100
_DAYS_IN_INTERVAL = (1, 7, 28, 91)
_LEAST_FOR_A_TREND = 4  # occurrences
_CHANGE = 1.5  # the factor by which a rate must move
_BEYOND_CHANCE = 1.64  # standard deviations


@dataclass(frozen=True, slots=True)
class Activity:
    within: Within
    step: int  # seconds
    span: Span
    counts: list[ActivityRow]  # for each session and interval

    def total(self, name: Literal["prompts", "calls", "failures"]) -> int:
        return sum(row[name] for row in self.counts)


def activity(store: Store, project: str | None, days: int | None, now: float) -> Activity:
    """Of the last `days`, or from the first event to the last."""
    first, last = (now - (days - 1) * DAY, now) if days else BrowsingQueries(store).bounds(project) or (now, now)
    since = _midnight(first)
    length = math.floor((last - since) / DAY) + 1
    each = next((n for n in _DAYS_IN_INTERVAL if length <= n * _MOST_INTERVALS), math.ceil(length / _MOST_INTERVALS))
    within, step = Within(project, since), each * DAY
    counts = BrowsingQueries(store).activity(within, step)
    events = [Counter[str]() for _ in range(math.ceil(length / each))]
    for row in counts:
        if row["slot"] < len(events):  # another machine's clock may be ahead
            events[int(row["slot"])][row["agent"]] += row["events"]
    starts = [since + number * step for number in range(len(events))]
    intervals = (Interval(iso(at), iso(at + step), dict(one)) for at, one in zip(starts, events, strict=True))
    return Activity(within, step, Span(iso(since), each, tuple(intervals)), counts)


def repeated_errors(store: Store, work: Activity, paging: Paging) -> Page[ErrorTrend]:
    """Those met in the most sessions first."""
    groups: dict[str, list[tuple[str, float, str]]] = defaultdict(list)
    for _, session, at, error in BrowsingQueries(store).errors(work.within):
        groups[_signature(error)].append((session, at, error))
    repeated = [(name, seen) for name, seen in groups.items() if len(seen) > 1 and _says_something(seen[0][2])]
    repeated.sort(key=lambda one: (-len({session for session, *_ in one[1]}), -len(one[1])))
    page = paging.of(repeated)
    owners = {row["session"]: row["project"] for row in work.counts}
    effort = [sum(interval.events.values()) for interval in work.span.intervals]
    errors = []
    for name, seen in page.items:
        slots = Counter(int((at - work.within.since) // work.step) for _, at, _ in seen)
        counts = tuple(slots[slot] for slot in range(len(effort)))
        sessions, (_, last, error) = len({session for session, *_ in seen}), seen[0]
        projects = dict.fromkeys(owners[session] for session, *_ in seen if session in owners)
        fix = next((row["id"] for project in projects if (row := in_force(store, project, name))), None)
        errors.append(
            ErrorTrend(
                digest(name), error, len(seen), sessions, work.span.since, iso(last), counts, trend(counts, effort), fix
            )
        )
    return page.holding(errors)


def occurrences(store: Store, within: Within, key: str) -> list[str]:
    """The events of one repeated error, the latest first."""
    rows = BrowsingQueries(store).errors(within)
    wanted = {name for name in {_signature(error) for *_, error in rows} if digest(name) == key}
    return [id for id, *_, error in rows if _signature(error) in wanted]


def trend(counts: Sequence[int], effort: Sequence[int]) -> str:
    """The halves are of the work and not of the time, so that a holiday is not taken for a cure."""
    cut = min(range(len(effort) + 1), key=lambda cut: abs(2 * sum(effort[:cut]) - sum(effort)))
    earlier, later = sum(effort[:cut]), sum(effort[cut:])
    if sum(counts) < _LEAST_FOR_A_TREND or min(earlier, later) * 4 < max(earlier, later, 1):
        return "unclear"
    share, total = later / (earlier + later), sum(counts)
    surprise = (sum(counts[cut:]) - total * share) / math.sqrt(total * share * (1 - share))
    was, now = sum(counts[:cut]) / earlier, sum(counts[cut:]) / later
    if max(was, now) < _CHANGE * min(was, now):
        return "steady"
    return "unclear" if abs(surprise) < _BEYOND_CHANCE else "rising" if now > was else "falling"


_signature = lru_cache(maxsize=2**16)(failures.signature)


@lru_cache(maxsize=2**14)
def _says_something(error: str) -> bool:
    """A bare "exit status 1" joins failures that have nothing in common."""
    return failures.was_run(error) and failures.nature(error) != "bare"


def _midnight(at: float) -> int:
    day = datetime.fromtimestamp(max(at, DAY)).replace(hour=0, minute=0, second=0, microsecond=0)
    return int(day.timestamp())
