"""The memories that have triggers, as a snapshot for hooks, and the order in which they get the budget."""

import random
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from hardwon.core.model import Json, digest
from hardwon.runtime.snapshots import HEEDS_READS, Snapshot

if TYPE_CHECKING:
    from hardwon.memories.rows import MemoryRow
    from hardwon.memories.triggers import Matcher
    from hardwon.store import Store

_WHOLE = 900  # bytes: a longer lesson would crowd out the rest, or never fit
_OPENING = 600


class Lesson(NamedTuple):
    id: str
    project: str
    line: str
    alpha: float
    beta: float
    triggers: Json


class Lessons:
    def __init__(self, data: Json) -> None:
        self.by_id = {entry[0]: Lesson(*entry) for entry in data.get("lessons", ())}
        self._globs: dict[str, str] = data.get("globs", {})

    @cached_property
    def matcher(self) -> "Matcher":
        from hardwon.memories.triggers import Matcher, from_json

        return Matcher({id: from_json(lesson.triggers) for id, lesson in self.by_id.items()}, self._globs)


def sampled(lessons: Iterable[Lesson], source: Callable[[str], random.Random]) -> list[Lesson]:
    """Thompson sampling: the best draw first, so that a lesson with little evidence still gets its chances."""
    return sorted(lessons, key=lambda lesson: -source(lesson.id).betavariate(lesson.alpha, lesson.beta))


def session_source(session: str) -> Callable[[str], random.Random]:
    """The same draws throughout a session, whichever lessons compete."""
    return lambda id: random.Random(int(digest("draw", session, id), 16))


def waiting_for_triggers(store: "Store", rows: Collection["MemoryRow"]) -> set[str]:
    """Nothing is told twice, so a lesson given in the brief would be silent at the moment that it was written for."""
    from hardwon.memories.trigger_queries import TriggerQueries

    lessons = TriggerQueries(store).by_ids([row["id"] for row in rows if row["kind"] == "lesson"])
    return {id for id, row in lessons.items() if row["triggers"]}


def _build(store: "Store") -> Json:
    from hardwon.memories.queries import MemoryQueries
    from hardwon.memories.trigger_queries import TriggerQueries
    from hardwon.memories.triggers import glob_pattern

    rows = [row for row in TriggerQueries(store).listed(None) if row["triggers"]]
    trust = MemoryQueries(store).confidences(rows, time.time())
    # Rounded, or decay alone would make each refresh a new version for the worker to compile.
    shapes = {id: (round(one.alpha, 1), round(one.beta, 1)) for id, one in trust.items()}
    tools = {tool.lower() for row in rows for tool in row["triggers"].tools}
    return {
        HEEDS_READS: any(row["triggers"].files for row in rows) or bool(tools - {"bash", "shell", "edit", "write"}),
        "lessons": [[r["id"], r["project"], _line(store, r), *shapes[r["id"]], asdict(r["triggers"])] for r in rows],
        "globs": {glob: glob_pattern(glob) for row in rows for glob in row["triggers"].files},
    }


def _line(store: "Store", row: "MemoryRow") -> str:
    from hardwon.memories.wording import memory_line
    from hardwon.text.excerpts import undecorated
    from hardwon.text.plain import one_line

    if len(text := row["text"].encode()) > _WHOLE:
        opening = one_line(undecorated(row["text"]), _OPENING * len(row["text"]) // len(text))
        row = row | {"text": f"{opening} (`hardwon show {row['id']}` has all of it.)"}
    return memory_line(store, row)


SNAPSHOT: Snapshot[Lessons] = Snapshot("lessons", _build, Lessons)
