"""The triggers of memories."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict

from hardwon.core.model import Json
from hardwon.memories.records import Triggers
from hardwon.memories.rows import MemoryRow
from hardwon.memories.triggers import from_json
from hardwon.store.queries import Queries, scoped, visible

_SELECT = f"SELECT m.*, t.conditions, t.origin FROM triggers t JOIN memories m ON m.id = t.memory AND {visible('m')}"


class _PackedRow(MemoryRow):
    conditions: str
    origin: str


class LessonRow(MemoryRow):
    """A memory with its triggers."""

    conditions: str  # the triggers as JSON
    triggers: Triggers
    origin: Json


class TriggerQueries(Queries):
    def save(self, memory: str, triggers: Triggers, origin: Json | None = None) -> None:
        """Without `origin`, the one that is there stays."""
        row = {"memory": memory, "conditions": json.dumps(asdict(triggers)), "origin": json.dumps(origin or {})}
        changes = "conditions = excluded.conditions, changed_at = excluded.changed_at"
        changes += ", origin = excluded.origin" if origin else ""
        self.db.insert("triggers", [row | {"changed_at": time.time()}], f"ON CONFLICT (memory) DO UPDATE SET {changes}")

    def hand_on(self, old: str, new: str) -> None:
        """To a successor that has none of its own."""
        self.db.execute(
            """INSERT INTO triggers SELECT m.id, t.conditions, '{}', t.changed_at FROM triggers t, memories m
               WHERE t.memory = :old AND m.id = :new ON CONFLICT DO NOTHING""",
            old=old,
            new=new,
        )

    def by_ids(self, ids: Sequence[str]) -> dict[str, LessonRow]:
        return {row["id"]: _read(row) for row in self._rows_of(f"{_SELECT} WHERE m.id IN (:ids)", _PackedRow, ids)}

    def from_source(self, source: str) -> list[LessonRow]:
        """The lessons that were read from one file."""
        rows = self.db.rows(f"{_SELECT} WHERE t.origin LIKE :source", _PackedRow, source=f"%{source}%")
        return [row for row in map(_read, rows) if row["origin"].get("source") == source]

    def listed(self, project: str | None, statuses: Sequence[str] = ("active",)) -> list[LessonRow]:
        """A project's include the global ones; None is every project. Imported lessons may have empty triggers."""
        rows = self.db.rows(
            f"{_SELECT} WHERE (:all OR m.project IN (:project, '')) AND m.status IN (:statuses) ORDER BY m.id",
            _PackedRow,
            statuses=statuses,
            **scoped(project),
        )
        return [_read(row) for row in rows]


def _read(row: _PackedRow) -> LessonRow:
    return {**row, "triggers": from_json(json.loads(row["conditions"])), "origin": json.loads(row["origin"])}
