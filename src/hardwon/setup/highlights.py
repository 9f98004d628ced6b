"""Picks what a user would most want to learn from their own history."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

from hardwon.capture.event_queries import EventQueries, FailedCommandRow
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.model import CURRENT_STATUSES, MEMORY_KINDS, STANDING_KINDS
from hardwon.fixes.snapshot import fixes_by_signature
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.setup.records import Highlights, RepeatedError, Stated
from hardwon.store import Store
from hardwon.text import failures

T = TypeVar("T", RepeatedError, Stated)

_SHOWN = 3
_FAILURES_READ = 5000  # the latest
_REPEATED = 3  # sessions; one fewer for an error whose fix is known


def find(store: Store) -> Highlights:
    names = {project.id: project.name for project in ProjectQueries(store).all()}
    waiting = to_review(store, None)
    stated = [
        row
        for row in waiting
        if (row["author"], row["status"]) == ("learned", "active")
        if row["kind"] in STANDING_KINDS
    ]
    stated.sort(key=lambda row: (STANDING_KINDS.index(row["kind"]), -row["quality"]))
    return Highlights(
        errors=_varied(sorted(_repeated(store, names), key=lambda one: (-one.sessions, one.error))),
        stated=_varied(Stated(row["id"], names.get(row["project"]), row["text"]) for row in stated),
        to_review=len(waiting),
        learning=bool(SessionQueries(store).unlearned(time.time(), 1)),
    )


def to_review(store: Store, project: str | None) -> list[MemoryRow]:
    rows = MemoryQueries(store).listed(project, CURRENT_STATUSES, MEMORY_KINDS)
    return [row for row in rows if row["author"] != "user" and not row["received"]]


def _repeated(store: Store, names: dict[str, str]) -> Iterator[RepeatedError]:
    """A failing test or lint is the work itself, and "1 error" names no cause, so neither counts."""
    groups: dict[tuple[str, str], list[FailedCommandRow]] = defaultdict(list)
    for row in EventQueries(store).failed_commands(_FAILURES_READ):
        groups[row["project"], failures.signature(row["error"])].append(row)
    cured = fixes_by_signature(store, None)
    for (project, signature), rows in groups.items():
        error, sessions = rows[0]["error"], len({row["session"] for row in rows})
        fix = cured.get(signature, {}).get(project)
        telling = failures.was_run(error) and failures.nature(error) in ("usage", "other")
        if telling and sessions >= (_REPEATED - 1 if fix else _REPEATED):
            yield RepeatedError(names.get(project, ""), error, sessions, rows[0]["id"], fix.id if fix else None)


def _varied(best_first: Iterable[T]) -> tuple[T, ...]:
    """Each project's best comes before any project's second."""
    items = list(best_first)
    firsts = list({one.project: one for one in reversed(items)}.values())
    chosen = sorted(items, key=lambda one: one not in firsts)[:_SHOWN]
    return tuple(sorted(chosen, key=items.index))
