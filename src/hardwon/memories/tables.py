"""Memories, with what they rest on and what people have said of them."""

import json

from hardwon.capture.tables import NAMED_SESSION_HAS_MOVED, PERSON_OF_NAMED_SESSION, json_object
from hardwon.core.model import CURRENT_STATUSES, MEMORY_STATUSES, Json
from hardwon.memories import triggers
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.writing import passages_of
from hardwon.store import Store
from hardwon.store.catalogue import Indexed, Table
from hardwon.store.queries import visible
from hardwon.store.versions import by, ranked

# Copies of teammates' work come again from the team, and must go when they are taken back.
_TRAVELS = f"""
    {visible("{t}")} AND ({{t}}.received = '' OR {{t}}.id IN (SELECT memory FROM trusts))
    AND NOT ({{t}}.author = 'learned' AND EXISTS (
        SELECT 1 FROM evidence v JOIN events e ON e.id = v.event JOIN sessions s ON s.id = e.session
        WHERE v.memory = {{t}}.id AND s.received <> ''))"""
PERSON_OF_MEMORY = "(SELECT o.person FROM memories o WHERE o.id = {t}.memory)"
_PERSON_OF_EVENT = "(SELECT o.person FROM events e JOIN sessions o ON o.id = e.session WHERE e.id = {t}.event)"


def _rank(memory: Json) -> tuple[float, float]:
    """First, when somebody last said or retired it on purpose. Learning never outranks that, on any machine."""
    return max(memory["restored_at"], memory[ruled_at(memory)]), memory["updated_at"]


def ruled_at(memory: Json) -> str:
    """The column that has that time. It is `restored_at`, and 0, if nobody ever did."""
    by_learning = any(standing["status"] == memory["status"] for standing in memory["standings"])
    is_ruled = memory["author"] == "user" or (memory["status"] not in CURRENT_STATUSES and not by_learning)
    is_last = memory["status"] not in CURRENT_STATUSES or memory["updated_at"] > memory["restored_at"]
    return "updated_at" if is_ruled and is_last else "restored_at"


def _evidence(one: list[Json], other: list[Json]) -> list[Json]:
    rows = sorted([*one, *other], key=lambda row: (row["at"], row["quote"]), reverse=True)
    by_key = {(row["memory"], row["event"], row["session"]): row for row in rows}
    return [by_key[key] for key in sorted(by_key)]


def _parts(text: str) -> None:
    if not isinstance(parts := json.loads(text), list) or not all(isinstance(part, str) for part in parts):
        raise ValueError(text)


def _passages(store: Store, ids: list[str]) -> Indexed:
    for row in MemoryQueries(store).by_ids(ids).values():
        yield {**row, "session": "", "at": row["updated_at"]}, passages_of(row)


TABLES = [
    Table(
        "memories",
        kind="memory",
        choices={"status": MEMORY_STATUSES},
        passages=_passages,
        travels=_TRAVELS,
        local=("received",),
        merge=ranked(_rank, ("project", "outgrown", "file_gone"), evidence=_evidence, restored_at=max),
        words=("text", "parts", "tags", "files", "outgrown"),
        json={"parts": _parts},
    ),
    Table("evidence", within="memory", person=f"COALESCE({_PERSON_OF_EVENT}, {PERSON_OF_MEMORY})", copied=True),
    Table("standings", local=("is_news",), within="memory", words=()),
    Table("retirements", export=False, words=()),
    Table("verdicts", words=(), copied=True),
    Table(
        "triggers",
        json={"conditions": lambda text: triggers.from_json(json.loads(text)), "origin": json_object},
        merge=by("changed_at"),
        forget="memory",
        copied=True,
    ),
    Table(
        "feedback",
        words=("note", "context", "tags"),
        merge=by("at", own=("project", "memory")),
        forget="blank",
        person=PERSON_OF_NAMED_SESSION,
        follows=f"memory IN (:items) OR memory IS NULL AND {NAMED_SESSION_HAS_MOVED}",
    ),
]
