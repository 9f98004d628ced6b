"""The packet of each tool call: classifications of what the agent was seen to do. docs/interfaces.md has formulas."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from hardwon.capture.row_types import EventRow
from hardwon.state.efforts import BUILDING, NAVIGATION, TESTING, Effort, clears, efforts
from hardwon.store.queries import lines
from hardwon.text.failures import signature

STATES = ("looping", "struggling", "setback", "recovering", "overloaded", "tiring", "steady")

_WINDOW = 12  # calls
_STANCE_WINDOW = 5
_FADE = 0.8  # for each later call
_REPEATED, _OVERCOME = 1.5, 0.25  # weights of a failure
_LONGEST_PAUSE = 300  # seconds that count as work
_HALF_ENERGY = 4 * 3600


class Signals(NamedTuple):
    load: float
    frustration: float
    energy: float
    urgency: float
    stance: str
    state: str


def of_session(
    calls: Sequence[Effort], looping: Collection[str] = (), earlier: Sequence[EventRow] = ()
) -> Iterator[tuple[Effort, Signals]]:
    """`looping` holds the ids of calls that closed a loop. A packet depends on no later call.

    `earlier` are the session's calls before these, whose packets are not wanted.
    """
    by_agent: dict[str, list[EventRow]] = defaultdict(list)
    seconds: dict[str, float] = defaultdict(float)
    windows: dict[str, list[Effort]] = {}

    def count(event: EventRow) -> None:
        so_far = by_agent[agent := event["subagent"]]
        seconds[agent] += min(max(event["at"] - so_far[-1]["at"], 0), _LONGEST_PAUSE) if so_far else 0
        so_far.append(event)

    for event in earlier:
        count(event)
    for one in calls:
        before = windows.get(agent := one.event["subagent"]) or efforts(by_agent[agent][-_WINDOW:])
        windows[agent] = [*before, one][-_WINDOW:]
        count(one.event)
        yield one, signals(windows[agent], len(by_agent[agent]), seconds[agent], one.event["id"] in looping)


def signals(window: Sequence[Effort], calls: int, seconds: float, looping: bool) -> Signals:
    """`calls` and `seconds` are the length of the session so far."""
    last, failed = window[-1], [index for index, one in enumerate(window) if one.failed]
    mended = {index: _mended_at(window, index) for index in failed}
    unmended = {window[index].work for index in failed if not mended[index]}
    files = {file for one in window for file in lines(one.event["files"])}
    retries = sum(
        any(window[n].work == one.work for n in failed if n < index and index <= (mended[n] or index))
        for index, one in enumerate(window)
    )
    streak = next((age for age, one in enumerate(reversed(window)) if not one.failed), len(window))
    pace = (len(window) - 1) / max((last.event["at"] - window[0].event["at"]) / 60, 1)

    causes = [signature(window[index].event["error"]) for index in failed]
    weight = sum(
        _FADE ** (len(window) - 1 - index)
        * (_REPEATED if cause in causes[:n] else 1)
        * (_OVERCOME if mended[index] else 1)
        for n, (index, cause) in enumerate(zip(failed, causes, strict=True))
    )
    frustration = 1 - math.exp(-weight / 4)
    load = 0.5 * _share(len(files), 8) + 0.25 * _share(len(unmended), 3) + 0.25 * _share(calls, 200)
    energy = (1 - len(failed) / _WINDOW) * 0.5 ** (seconds / _HALF_ENERGY)
    urgency = 0.5 * _share(streak, 4) + 0.3 * _share(retries, 4) + 0.2 * _share(pace, 11)
    # A look that finds its file is too little to be called a recovery.
    recovered = any(at >= len(window) - 3 and window[at].capability != NAVIGATION for at in mended.values() if at)
    set_back = last.failed or (frustration >= 0.25 and not recovered)
    holds = (looping, frustration >= 0.4, set_back, recovered, load >= 0.7, energy < 0.4, True)
    stance = "repairing" if unmended - {NAVIGATION} else _stance(window[-_STANCE_WINDOW:])
    state = STATES[holds.index(True)]
    return Signals(round(load, 2), round(frustration, 2), round(energy, 2), round(urgency, 2), stance, state)


def _mended_at(window: Sequence[Effort], failure: int) -> int:
    event, work = window[failure].event, window[failure].work
    return next((index for index in range(failure + 1, len(window)) if clears(window[index], event, work)), 0)


def _share(count: float, full: float) -> float:
    return min(1.0, count / full)


def _stance(latest: Sequence[Effort]) -> str:
    stances = [
        "verifying"
        if one.capability in (TESTING, BUILDING)
        else "changing"
        if one.changes
        else "exploring"
        if one.capability == NAVIGATION
        else "operating"
        for one in reversed(latest)
    ]
    return max(stances, key=stances.count)
