"""Rules that make one row of two versions. Each gives the same whichever version is the stored one.

The exception is the few columns that a store works out for itself, its `own`: those are taken only with a new row.
"""

from collections.abc import Callable
from typing import Any

import orjson

from hardwon.core.model import Json

Rule = Callable[[Json, Json], Json]  # stored, incoming

A_MOMENT = 0.001  # added to a time, it outranks that version alone, and is the same on every machine


def later(one: Json, other: Json, rank: Callable[[Json], Any], apart: tuple[str, ...] = ()) -> Json:
    """At equal rank the fuller one, and then the order of their text. Columns in `apart` have no say."""

    def order(row: Json) -> tuple[Any, int, bytes]:
        text = orjson.dumps({name: row[name] for name in row if name not in apart}, option=orjson.OPT_SORT_KEYS)
        return rank(row), len(text), text

    return max(one, other, key=order)


def by(*names: str, own: tuple[str, ...] = (), **joins: Callable[[Any, Any], Any]) -> Rule:
    """The version that is greater in `names`, except that each of `joins` combines both values of its column."""
    return ranked(lambda row: [row[name] for name in names], own, **joins)


def ranked(rank: Callable[[Json], Any], own: tuple[str, ...] = (), **joins: Callable[[Any, Any], Any]) -> Rule:
    def rule(stored: Json, incoming: Json) -> Json:
        joined = {name: join(stored[name], incoming[name]) for name, join in joins.items()}
        return later(stored, incoming, rank, (*own, *joins)) | joined | {name: stored[name] for name in own}

    return rule


def latest(stored: Json, incoming: Json) -> Json:
    """By `updated_at`, or else `at`. It stays in the project in which this store has it."""
    names = [name for name in ("updated_at", "at") if name in stored]
    return by(*names, own=("project",) if "project" in stored else ())(stored, incoming)


def least(one: Any, other: Any) -> Any:
    """Of those that are known."""
    return min(one, other) if one and other else one or other
