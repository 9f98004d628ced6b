"""Makes one row of two versions. Each rule gives the same whichever version is the stored one.

The exception is the few columns that a store works out for itself: those are taken only with a new row.
"""

from collections.abc import Callable
from operator import or_
from typing import Any

import orjson

from hardwon.capture.rows import SEEN_IN_LOG
from hardwon.core.model import CURRENT_STATUSES, Json
from hardwon.store.catalogue import EXPORTED

Rule = Callable[[Json, Json], Json]  # stored, incoming

A_MOMENT = 0.001  # added to a time, it outranks that version alone, and is the same on every machine


def merged(table: str, stored: Json, incoming: Json) -> Json:
    return stored if stored == incoming else _RULES.get(table, _by())(stored, incoming)


def ruled_at(memory: Json) -> float:
    """When somebody last said or retired it on purpose. Learning never outranks that, on any machine."""
    by_learning = any(standing["status"] == memory["status"] for standing in memory["standings"])
    is_retired = memory["status"] not in CURRENT_STATUSES and not by_learning
    return float(max(memory["restored_at"], memory["updated_at"] if memory["author"] == "user" or is_retired else 0))


def _later(one: Json, other: Json, rank: Callable[[Json], Any], apart: tuple[str, ...] = ()) -> Json:
    """At equal rank the fuller one, and then the order of their text. Columns in `apart` have no say."""

    def order(row: Json) -> tuple[Any, int, bytes]:
        text = orjson.dumps({name: row[name] for name in row if name not in apart}, option=orjson.OPT_SORT_KEYS)
        return rank(row), len(text), text

    return max(one, other, key=order)


def _by(*names: str, own: tuple[str, ...] = (), **joins: Callable[[Any, Any], Any]) -> Rule:
    """The version that is greater in `names`, except that each of `joins` combines both values of its column."""
    return _ranked(lambda row: [row[name] for name in names], own, **joins)


def _ranked(rank: Callable[[Json], Any], own: tuple[str, ...] = (), **joins: Callable[[Any, Any], Any]) -> Rule:
    def rule(stored: Json, incoming: Json) -> Json:
        joined = {name: join(stored[name], incoming[name]) for name, join in joins.items()}
        return _later(stored, incoming, rank, (*own, *joins)) | joined | {name: stored[name] for name in own}

    return rule


def _least(one: Any, other: Any) -> Any:
    """Of those that are known."""
    return min(one, other) if one and other else one or other


def _shorter(one: str, other: str) -> str:
    """Forgetting blanks it."""
    return min(one, other, key=lambda text: (len(text), text))


def _evidence(one: list[Json], other: list[Json]) -> list[Json]:
    rows = sorted([*one, *other], key=lambda row: (row["at"], row["quote"]), reverse=True)
    by_key = {tuple(row[name] for name in EXPORTED["evidence"].key): row for row in rows}
    return [by_key[key] for key in sorted(by_key)]


def _session(stored: Json, incoming: Json) -> Json:
    spans = _by("last_at", "live_at", own=("project", "moves"), started_at=min, last_at=max, live_at=max, ended_at=max)
    moves, project = max((row["moves"], row["project"]) for row in (stored, incoming))
    return spans(stored, incoming) | {"moves": moves, "project": project}


def _gate(stored: Json, incoming: Json) -> Json:
    def columns(names: tuple[str, ...], rank: Callable[[Json], Any]) -> Json:
        one, other = ({name: row[name] for name in names} for row in (stored, incoming))
        return _later(one, other, rank)

    row = stored | {"announced": max(stored["announced"], incoming["announced"])}
    row |= columns(("switch", "switched_at"), lambda row: row["switched_at"])
    row |= columns(("since", "author"), lambda row: -row["since"])
    row |= columns(
        ("source", "form", "words", "version", "formed_at"), lambda row: (row["source"] != "words", row["formed_at"])
    )
    return row if (row["form"], row["since"]) == (stored["form"], stored["since"]) else row | {"replayed": -1}


def _kept(stored: Json, incoming: Json) -> Json:
    return stored


def _finding(stored: Json, incoming: Json) -> Json:
    """Only where a diary's entry was closed cannot be learned again."""
    if stored["kind"] != "diary":
        return stored
    return _later(stored, incoming, lambda row: -(orjson.loads(row["data"]).get("closed_at") or float("inf")))


_RULES: dict[str, Rule] = {
    "sessions": _session,
    "events": _ranked(lambda row: (row["seen"] & SEEN_IN_LOG, row["status"] != "unknown"), seen=or_, alias=_least),
    "outputs": _ranked(lambda row: not row["expired"], ("project",), event=_least),
    "findings": _finding,
    "memories": _ranked(
        lambda row: (ruled_at(row), row["updated_at"]), ("project", "outgrown"), evidence=_evidence, restored_at=max
    ),
    "claims": _ranked(lambda row: bool(row["model"]), ("wording",), memory=_least),
    "prompts_read": _kept,
    "tidyings": _by("undone", "left_at"),
    "triggers": _by("changed_at"),
    "gates": _gate,
    "gate_log": _by(own=("project", "gate"), subject=_shorter, at=min),
    "team_rules": _by("trusted_at"),
    "feedback": _by("at", own=("project", "memory")),
    "exposures": _ranked(lambda row: -row["at"]),
    "reflections": _by("through"),
    "changes": _by("seen", own=("turn",)),
    "anchors": lambda stored, incoming: incoming if incoming["said_at"] > stored["said_at"] else stored,
    "tasks": _ranked(lambda row: (row["author"] != "todo", row["updated_at"]), ("project",)),
    "threads": _by("updated_at", own=("project",)),
}
