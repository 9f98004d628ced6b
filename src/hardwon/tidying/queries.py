"""The record of what `tidy` did, and what it needs to know of how memories have been used."""

from collections.abc import Sequence
from typing import TypedDict

from hardwon.core.model import digest
from hardwon.memories.rows import EvidenceRow, MemoryRow
from hardwon.store import tombstones
from hardwon.store.queries import Queries, lines, scoped, visible
from hardwon.store.tombstones import TombstoneQueries

# A memory's date says how fresh its words are, so it moves only enough for a merge of stores to see a later version.
TICK = 0.001

_SELECT = f"SELECT t.*, m.project, m.person FROM tidyings t JOIN memories m ON m.id = t.memory AND {visible('m')}"


class BareTidyingRow(TypedDict):
    memory: str
    at: float
    problem: str
    old_status: str
    left_at: float
    kept: str
    handed: str
    undone: int


class TidyingRow(BareTidyingRow):
    project: str
    person: str


class TidyingQueries(Queries):
    def add(self, row: BareTidyingRow) -> None:
        self.db.insert("tidyings", [row])

    def listed(self, project: str | None) -> list[TidyingRow]:
        """The latest first. A project's include the global ones."""
        return self.db.rows(
            f"{_SELECT} WHERE :all OR m.project IN (:project, '') ORDER BY t.at DESC, t.memory",
            TidyingRow,
            **scoped(project),
        )

    def mark_undone(self, row: TidyingRow) -> None:
        self.db.execute("UPDATE tidyings SET undone = 1 WHERE memory = :memory AND at = :at", **row)

    def keep_anchors(self, memory: str, old: float, at: float) -> None:
        """A new date would otherwise read as the memory being said again, about the code as it is now."""
        update = "UPDATE anchors SET said_at = :at WHERE memory = :id AND said_at = :old"
        self.db.execute(update, id=memory, old=old, at=at)

    def hand_on(self, source: MemoryRow, target: MemoryRow) -> str:
        """Give `target` the evidence and tags of `source`. Returns the hashes of what it gained."""
        held = {_mark(row) for row in self._evidence(target["id"])}
        evidence = [row | {"memory": target["id"]} for row in self._evidence(source["id"]) if _mark(row) not in held]
        tags = [tag for tag in lines(source["tags"]) if tag not in self._tags(target["id"])]
        self.db.insert("evidence", evidence)
        for row in evidence:
            TombstoneQueries(self.db).lift(_tombstone(row))
        self._set_tags(target["id"], [*self._tags(target["id"]), *tags])
        return "\n".join([*map(_mark, evidence), *map(digest, tags)])

    def take_back(self, memory: str, now: float) -> list[str]:
        """Reverse `hand_on`, so that no earlier export brings it back. Returns the memories that lost something."""
        select = "SELECT kept, handed FROM tidyings WHERE memory = :id AND undone = 0 AND handed <> ''"
        merges = self.db.tuples(select, id=memory)
        for kept, handed in merges:
            quotes = [row for row in self._evidence(kept) if _mark(row) in lines(handed)]
            self.db.execute_many(
                "DELETE FROM evidence WHERE memory = :memory AND event = :event AND session = :session", quotes
            )
            TombstoneQueries(self.db).add(list(map(_tombstone, quotes)), now)
            tags = self._tags(kept)
            if len(rest := [tag for tag in tags if digest(tag) not in lines(handed)]) < len(tags):
                self._set_tags(kept, rest)
                self._tick(kept)
        return [kept for kept, _ in merges]

    def recalled(self) -> set[str]:
        """The memories that the recall log shows to have been told or found."""
        return set(self.db.column("SELECT DISTINCT item FROM recall_hits WHERE item BETWEEN 'm' AND 'mz'"))

    def sessions_served(self, project: str) -> list[float]:
        """When each session that the recall log knows of was first answered, the earliest first."""
        select = """SELECT MIN(at) FROM recalls WHERE :project IN (project, '') AND session <> ''
                    GROUP BY agent, session ORDER BY 1"""
        return self.db.column(select, project=project)

    def sessions_begun(self, project: str) -> list[float]:
        select = "SELECT started_at FROM sessions WHERE :project IN (project, '') AND parent = '' ORDER BY 1"
        return self.db.column(select, project=project)

    def _tick(self, memory: str) -> None:
        old = self.db.value("SELECT updated_at FROM memories WHERE id = :id", id=memory)
        self.keep_anchors(memory, old, old + TICK)
        for change in (
            "UPDATE memories SET updated_at = :at WHERE id = :id AND updated_at = :old",
            "UPDATE tidyings SET left_at = :at WHERE memory = :id AND left_at = :old",
        ):
            self.db.execute(change, id=memory, old=old, at=old + TICK)

    def _evidence(self, memory: str) -> list[EvidenceRow]:
        return self.db.rows("SELECT * FROM evidence WHERE memory = :id", EvidenceRow, id=memory)

    def _tags(self, memory: str) -> Sequence[str]:
        return lines(self.db.value("SELECT tags FROM memories WHERE id = :id", id=memory) or "")

    def _set_tags(self, memory: str, tags: Sequence[str]) -> None:
        self.db.execute("UPDATE memories SET tags = :tags WHERE id = :id", id=memory, tags="\n".join(tags))


def _tombstone(evidence: EvidenceRow) -> str:
    key = evidence["memory"], evidence["event"], evidence["session"]
    return tombstones.of_words("evidence", key, "quote", evidence["quote"])


def _mark(evidence: EvidenceRow) -> str:
    return digest(evidence["event"], evidence["session"])
