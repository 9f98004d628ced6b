"""The self-model: how often each kind of work succeeds, how sure that is, and whether it has lately got worse."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from hardwon.state.records import Capability, Drift
from hardwon.state.trials import CAPABILITIES, Trial

RECENT, LEAST_EARLIER = 5, 10  # sessions
FALSE_ALARMS = 0.002  # of one look at one capability

_FRESH_SECONDS = 14 * 86_400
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


def of(
    trials: Sequence[Trial], now: float, project: str | None = None, agent: str | None = None, model: str | None = None
) -> list[Capability]:
    """All eight, those never observed too."""
    found = []
    for name in CAPABILITIES:
        history = tallies(trial for trial in trials if trial.capability == name)
        confidence, uncertainty = (round(value, 3) for value in belief(history))
        counts = sum(one.worked for one in history), sum(one.tried for one in history), len(history)
        shift = drift(history, now, Random(0))  # seeded, so that looking again is no second chance
        found.append(Capability(name, project, agent, model, confidence, uncertainty, *counts, shift))
    return found


def tallies(trials: Iterable[Trial]) -> list[SessionTally]:
    """One for each session, the oldest first."""
    found: dict[str, SessionTally] = defaultdict(lambda: SessionTally(0, 0))
    for _, event, worked in sorted(trials, key=lambda trial: trial.event["at"]):
        old = found[event["session"]]
        failure = old.failure if worked else event["id"]
        found[event["session"]] = SessionTally(old.worked + worked, old.tried + 1, event["at"], failure)
    return sorted(found.values(), key=lambda one: one.at)


def belief(history: Sequence[SessionTally]) -> tuple[float, float]:
    """Confidence and uncertainty: the mean and the standard deviation of a Beta posterior, from a flat prior."""
    good, total = _weighed(history)
    mean = (good + 1) / (total + 2)
    return mean, math.sqrt(mean * (1 - mean) / (total + 3))


def drift(history: Sequence[SessionTally], now: float, random: Random) -> Drift | None:
    """A permutation test on whole sessions. Calls within one are not independent, so a test on calls cries wolf."""
    earlier, recent = history[:-RECENT], history[-RECENT:]
    if len(earlier) < LEAST_EARLIER or now - recent[-1].at > _FRESH_SECONDS:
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
    miss = next((one.failure for one in reversed(recent) if one.failure), "")
    return Drift(round(_rate(recent), 3), round(_rate(earlier), 3), as_low / (_DRAWS + 1), miss)


def _weighed(history: Sequence[SessionTally]) -> tuple[float, float]:
    return sum(one.weight * one.worked / one.tried for one in history), sum(one.weight for one in history)


def _rate(history: Sequence[SessionTally]) -> float:
    good, total = _weighed(history)
    return good / total
