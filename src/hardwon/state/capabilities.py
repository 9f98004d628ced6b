"""The self-model: how often each kind of work succeeds, how sure that is, and whether it has lately got worse."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from hardwon.core.model import Json

SESSIONS = 200  # of a project, the latest
RECENT, LEAST_EARLIER = 5, 10  # sessions
FALSE_ALARMS = 0.002  # of one look at one capability
FRESH_SECONDS = 14 * 86_400

_ALIKE = 0.1  # the correlation that is assumed between two trials of one session
_LEAST_DROP = 0.15
_DRAWS = 4999


class SessionTally(NamedTuple):
    """Of one capability in one session."""

    worked: int
    tried: int
    at: float = 0
    failure: str = ""  # the latest event that went wrong

    @property
    def weight(self) -> float:
        """How many independent trials it is worth: never more than ten, however long the session."""
        return self.tried / (1 + (self.tried - 1) * _ALIKE)


class Shift(NamedTuple):
    recent: float
    earlier: float
    chance: float  # of so large a drop among sessions in any order


def records(tallies: Iterable[Json], capability: str) -> list[SessionTally]:
    """One for each session, the oldest first."""
    by_session: dict[str, list[SessionTally]] = defaultdict(list)
    for tally in tallies:
        if counts := tally["counts"].get(capability):
            by_session[tally["session"]].append(SessionTally(counts[0], counts[1], tally["at"], counts[2]))
    joined = [
        SessionTally(
            sum(one.worked for one in parts),
            sum(one.tried for one in parts),
            max(one.at for one in parts),
            max(parts, key=lambda one: (bool(one.failure), one.at)).failure,
        )
        for parts in by_session.values()
    ]
    return sorted(joined, key=lambda one: one.at)


def belief(history: Sequence[SessionTally]) -> tuple[float, float]:
    """Confidence and uncertainty: the mean and the standard deviation of a Beta posterior, from a flat prior."""
    good, total = _weighed(history)
    mean = (good + 1) / (total + 2)
    return mean, math.sqrt(mean * (1 - mean) / (total + 3))


def drift(history: Sequence[SessionTally], now: float, random: Random) -> Shift | None:
    """A permutation test on whole sessions. Calls within one are not independent, so a test on calls cries wolf."""
    earlier, recent = history[:-RECENT], history[-RECENT:]
    if len(earlier) < LEAST_EARLIER or now - recent[-1].at > FRESH_SECONDS:
        return None
    if _rate(earlier) - _rate(recent) < _LEAST_DROP:
        return None
    overall = _rate(history)
    surpluses = [one.weight * (one.worked / one.tried - overall) for one in history]
    seen, as_low = sum(surpluses[-RECENT:]) + 1e-9, 1
    for _ in range(_DRAWS):
        as_low += sum(random.sample(surpluses, RECENT)) <= seen
        if as_low > FALSE_ALARMS * (_DRAWS + 1):
            return None
    return Shift(_rate(recent), _rate(earlier), as_low / (_DRAWS + 1))


def _weighed(history: Sequence[SessionTally]) -> tuple[float, float]:
    return sum(one.weight * one.worked / one.tried for one in history), sum(one.weight for one in history)


def _rate(history: Sequence[SessionTally]) -> float:
    good, total = _weighed(history)
    return good / total
