"""The capabilities of each group of sessions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from hardwon.core.model import Json
from hardwon.state import capabilities, trials
from hardwon.state.records import Capability, Drift

GROUPS = ("project", "agent", "model")


def of(tallies: Sequence[Json], by: Sequence[str], now: float) -> Iterator[Capability]:
    """All eight for each group, those never observed too."""
    groups: dict[tuple[str, ...], list[Json]] = defaultdict(list)
    for tally in tallies:
        groups[tuple(tally[name] for name in by)].append(tally)
    for key, members in sorted(groups.items()):
        labels = dict(zip(by, key, strict=True))
        for name in trials.CAPABILITIES:
            history = capabilities.records(members, name)
            confidence, uncertainty = capabilities.belief(history)
            yield Capability(
                name=name,
                project=labels.get("project"),
                agent=labels.get("agent"),
                model=labels.get("model"),
                confidence=round(confidence, 3),
                uncertainty=round(uncertainty, 3),
                worked=sum(one.worked for one in history),
                tried=sum(one.tried for one in history),
                sessions=len(history),
                drift=_drift(history, now),
            )


def _drift(history: Sequence[capabilities.SessionTally], now: float) -> Drift | None:
    # Seeded, so that looking again is no second chance.
    if not (shift := capabilities.drift(history, now, Random(0))):
        return None
    latest = next(one for one in reversed(history) if one.failure)
    return Drift(round(shift.recent, 3), round(shift.earlier, 3), shift.chance, latest.failure)
