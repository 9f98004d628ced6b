"""Chooses, from all that was tried against an error, the cure to pass on."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from hardwon.core.model import Json

_WELL_TRIED = 4  # sessions, after which one miss may be chance


def best_cure(findings: Iterable[Json]) -> list[Json]:
    """Its findings, which like those given are in time order. None are returned where no cure is believed."""
    by_cure: dict[str, list[Json]] = {}
    for found in filter(is_current, findings):
        by_cure.setdefault(found["cure"], []).append(found)
    # Of two with the same record, the one that was found later.
    return max(filter(_is_believed, reversed(by_cure.values())), key=_record, default=[])


def is_current(found: Json) -> bool:
    """An earlier release's findings prove nothing. They last until their session is read again."""
    return "when" in found


def _is_believed(trials: Sequence[Json]) -> bool:
    """A cure that was followed in vain is not given again until it has been seen to work again."""
    worked = [trial for trial in trials if trial["worked"]]
    misses = len([*takewhile(lambda trial: not trial["worked"], reversed(trials))])
    is_proven = sum(1 / trial["needs"] for trial in worked) >= 1 and len(worked) >= len(trials) / 2
    return is_proven and misses <= (len(worked) >= _WELL_TRIED)


def _record(trials: Sequence[Json]) -> float:
    return sum(1 / trial["needs"] if trial["worked"] else -1 for trial in trials)
