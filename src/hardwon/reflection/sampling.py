"""Which unread sessions are most worth a model's time, given what the playbook lacks."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hardwon.capture.places import is_windows
from hardwon.capture.row_types import EventRow
from hardwon.core.model import MEMORY_KINDS
from hardwon.memories.rows import MemoryRow
from hardwon.store.queries import lines

_ENOUGH = 3  # memories of one kind
_AREAS = 5
# These only order a reading list, so a false match costs little.
_CORRECTION = re.compile(
    r"^\W*(?:no|nope|wrong|stop|wait)\b|\b(?:(?<!\bi )(?:don'?t|do not)|never|always|instead"
    r"|i (?:said|told|meant)|why did you|should(?:n't| not)|revert|from now on)\b",
    re.IGNORECASE,
)
_CHOICE = re.compile(r"\b(?:let'?s (?:go with|use|keep|do)|go with|option \w\b|decided?|rather than|prefer)", re.I)


class Signs(NamedTuple):
    corrections: int
    recoveries: int  # commands that failed and later passed
    choices: int
    areas: frozenset[str]  # the folders that it edited


def signs(events: Sequence[EventRow]) -> Signs:
    prompts = [event for event in events if event["kind"] == "prompt"]
    failing, recovered = set(), set()
    for event in (event for event in events if event["action"] == "shell"):
        command = " ".join(re.split(r"\d?>|\|", event["text"])[0].split())  # how its output is cut often varies
        if event["status"] == "failed":
            failing.add(command)
        elif event["status"] == "ok" and command in failing:
            recovered.add(command)
    edited = (file for event in events if event["action"] == "edit" for file in lines(event["files"]))
    return Signs(
        sum(bool(event["rejects"] or _CORRECTION.search(event["text"][:300])) for event in prompts),
        len(recovered),
        sum(bool(_CHOICE.search(event["text"][:300])) for event in prompts),
        frozenset(filter(None, map(_area, edited))),
    )


def kinds(memories: Sequence[MemoryRow]) -> dict[str, int]:
    counts = Counter(row["kind"] for row in memories)
    return {kind: counts[kind] for kind in MEMORY_KINDS}


def thin_kinds(memories: Sequence[MemoryRow]) -> tuple[str, ...]:
    return tuple(kind for kind, count in kinds(memories).items() if count < _ENOUGH)


def thin_areas(memories: Sequence[MemoryRow], sessions: Collection[Signs]) -> tuple[str, ...]:
    """The most edited folders that no memory speaks of."""
    said = "\n".join(row["text"] + "\n" + row["files"] for row in memories)
    counts = Counter(area for found in sessions for area in sorted(found.areas) if area not in said)
    return tuple(area for area, _ in counts.most_common(_AREAS))


def best(sessions: dict[str, Signs], memories: Sequence[MemoryRow], limit: int) -> dict[str, tuple[str, ...]]:
    """Session ids with the thin areas that each adds. Of equals, the earlier in `sessions` wins."""
    thin, areas = thin_kinds(memories), set(thin_areas(memories, sessions.values()))

    def worth(id: str) -> float:
        found = sessions[id]
        return (
            math.log1p(found.corrections) * (3 if {"rule", "preference"} & {*thin} else 1.5)
            + math.log1p(found.recoveries) * (2 if "lesson" in thin else 1)
            + math.log1p(found.choices) * (2 if "decision" in thin else 1)
            + math.log1p(len(found.areas & areas)) * (1 if "fact" in thin else 0.5)
        )

    chosen: dict[str, tuple[str, ...]] = {}
    while len(chosen) < min(limit, len(sessions)):
        id = max((id for id in sessions if id not in chosen), key=worth)
        chosen[id] = tuple(sorted(sessions[id].areas & areas))
        areas -= sessions[id].areas
    return chosen


def _area(file: str) -> str:
    outside = file.startswith(("/", "~", "..")) or is_windows(file)
    return "" if outside else "/".join(file.split("/")[:-1][:3])
