"""Passages and their vectors: the rows from which every process builds its search index, a block at a time."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Final, TypedDict

from hardwon.store.database import in_batches
from hardwon.store.queries import Queries
from hardwon.text.passages import Passage

BLOCK_SIZE = 8192

_COLUMNS = "seq, item, project, session, role, at, start, stop"
_CONTENT: Final = ("item", "project", "session", "role", "start", "stop", "value", "entities", "terms")
_ITEMS = {"events": "id", "memories": "id", "outputs": "id", "notes": "id", "commits": "id", "passages": "item"}


class PassageRow(TypedDict):
    seq: int
    item: str
    project: int
    session: int
    role: int
    at: float
    start: int
    stop: int


class WholePassageRow(PassageRow):
    value: int
    model: str
    entities: bytes
    terms: bytes


def passage_rows(
    item: str, passages: Iterable[Passage], project: int, session: int, at: float
) -> list[WholePassageRow]:
    return [
        {
            "seq": 0,  # given when it is stored
            "item": item,
            "project": project,
            "session": session,
            "role": int(role),
            "at": at,
            "start": start,
            "stop": stop,
            "value": value,
            "model": "",
            "entities": entities,
            "terms": terms,
        }
        for role, start, stop, terms, entities, value in passages
    ]


class PassageQueries(Queries):
    def add(self, rows: Sequence[WholePassageRow]) -> None:
        first = self._reserve("passages", len(rows))
        for offset, row in enumerate(rows):
            row["seq"] = first + offset
        self.db.insert("passages", rows)
        self.changed(range(first, first + len(rows)), text=True)

    def delete(self, items: Sequence[str]) -> None:
        for batch in in_batches(items):
            gone = self.db.column("DELETE FROM passages WHERE item IN (:items) RETURNING seq", items=batch)
            self.db.execute_many("DELETE FROM vectors WHERE passage = :seq", [{"seq": seq} for seq in gone])
            self.changed(gone, text=True, vectors=True)

    def replace(self, items: Sequence[str], rows: Sequence[WholePassageRow]) -> int:
        """Give these items these passages. One that has them already keeps its vectors. Returns how many changed."""
        held: dict[str, list[tuple[Any, ...]]] = {item: [] for item in items}
        wanted: dict[str, list[tuple[Any, ...]]] = {item: [] for item in items}
        for batch in in_batches(items):
            select = f"SELECT {', '.join(_CONTENT)} FROM passages WHERE item IN (:items) ORDER BY seq"
            for values in self.db.tuples(select, items=batch):
                held[values[0]].append(values)
        for row in rows:
            wanted[row["item"]].append(tuple(row[name] for name in _CONTENT))
        changed = {item for item in items if held[item] != wanted[item]}
        self.delete(list(changed))
        self.add([row for row in rows if row["item"] in changed])
        return len(changed)

    def items(self, after: str, limit: int) -> list[str]:
        """A page of the ids of all that has passages, or should have."""
        pages = " UNION ".join(
            f"SELECT id FROM (SELECT DISTINCT {key} AS id FROM {table} WHERE {key} > :after ORDER BY 1 LIMIT :limit) t"
            for table, key in _ITEMS.items()
        )
        return self.db.column(f"{pages} ORDER BY 1 LIMIT :limit", after=after, limit=limit)

    def move_projects(self, old: Sequence[int], new: int) -> None:
        update = "UPDATE passages SET project = :new WHERE project IN (:old) RETURNING seq"
        self.changed(self.db.column(update, old=old, new=new), text=True)

    def move_session(self, session: int, project: int) -> None:
        update = "UPDATE passages SET project = :project WHERE session = :session RETURNING seq"
        self.changed(self.db.column(update, session=session, project=project), text=True)

    def join_session(self, item: str, session: int) -> None:
        update = "UPDATE passages SET session = :session WHERE item = :item RETURNING seq"
        self.changed(self.db.column(update, item=item, session=session), text=True)

    def by_seq(self, seqs: Sequence[int]) -> dict[int, PassageRow]:
        select = f"SELECT {_COLUMNS} FROM passages WHERE seq IN (:seqs)"
        return {row["seq"]: row for batch in in_batches(seqs) for row in self.db.rows(select, PassageRow, seqs=batch)}

    def of_item(self, item: str) -> list[int]:
        return self.db.column("SELECT seq FROM passages WHERE item = :item", item=item)

    def of_memory_kinds(self, kinds: Sequence[str]) -> list[int]:
        select = "SELECT p.seq FROM memories m JOIN passages p ON p.item = m.id WHERE m.kind IN (:kinds)"
        return self.db.column(select, kinds=kinds) if kinds else []

    def of_teammates_globals(self) -> list[int]:
        """The passages that the viewer must never be given."""
        if not self.db.viewer:
            return []
        return self.db.column(
            """SELECT seq FROM passages WHERE item IN (
                   SELECT id FROM memories WHERE project = '' AND person <> :viewer UNION ALL
                   SELECT n.id FROM note_files f JOIN notes n ON n.file = f.id
                   WHERE f.project = '' AND f.person <> :viewer)"""
        )

    def entities_of(self, items: Sequence[str]) -> list[tuple[str, bytes]]:
        select = "SELECT item, entities FROM passages WHERE item IN (:items)"
        return [row for batch in in_batches(items) for row in self.db.tuples(select, items=batch)]

    def versions(self) -> list[tuple[int, str, str]]:
        return self.db.tuples("SELECT block, text_version, vector_version FROM index_blocks ORDER BY block")

    def any_after(self, seq: int, project: int, not_sessions: Sequence[int]) -> bool:
        """Whether the project has a later passage, outside these sessions."""
        select = """SELECT 1 FROM passages
                    WHERE seq > :seq AND project + 0 IN (:project, 0) AND session NOT IN (:sessions) LIMIT 1"""
        return bool(self.db.value(select, seq=seq, project=project, sessions=[-1, *not_sessions]))

    def text_block(self, block: int) -> list[tuple[Any, ...]]:
        return self.db.tuples(
            """SELECT seq, project, session, role, at, terms, entities FROM passages
               WHERE seq >= :first AND seq < :next ORDER BY seq""",
            first=block * BLOCK_SIZE,
            next=(block + 1) * BLOCK_SIZE,
        )

    def to_embed(self, model: str, limit: int, min_value: int = 1) -> list[PassageRow]:
        """Those with no vector, the most valuable and newest first; after them, those with another model's."""
        for stale in ("model = ''", "model > '' AND model < :model", "model > :model"):
            if rows := self.db.rows(
                f"""SELECT {_COLUMNS} FROM passages WHERE value > 0 AND value >= :min_value AND {stale}
                    ORDER BY model DESC, value DESC, at DESC LIMIT :limit""",
                PassageRow,
                model=model,
                min_value=min_value,
                limit=limit,
            ):
                return rows
        return []

    def pass_over(self, model: str, seqs: Iterable[int]) -> None:
        """This model gives them no vector."""
        rows = [{"seq": seq, "model": model} for seq in seqs]
        self.db.execute_many("UPDATE passages SET model = :model WHERE seq = :seq", rows)

    def coverage(self, model: str, project: int | None) -> tuple[int, int]:
        """How many passages have this model's vector, and how many should."""
        return self.db.tuples(
            f"""SELECT COUNT(*) FILTER (WHERE model = :model AND model <> ''), COUNT(*) FROM passages
                WHERE value > 0 {"AND project IN (:project, 0)" if project is not None else ""}""",
            model=model,
            project=project,
        )[0]

    def changed(self, seqs: Iterable[int], *, text: bool = False, vectors: bool = False) -> None:
        # Random, not counted, so that a cache can never match a restored or different store by chance.
        version = os.urandom(8).hex()
        upsert = """INSERT INTO index_blocks VALUES (:block, :version, '') ON CONFLICT (block) DO UPDATE SET
                        text_version = CASE WHEN :text THEN :version ELSE index_blocks.text_version END,
                        vector_version = CASE WHEN :vectors THEN :version ELSE index_blocks.vector_version END"""
        for block in {seq // BLOCK_SIZE for seq in seqs}:
            write = partial(self.db.execute, upsert, block=block, version=version, text=text, vectors=vectors)
            self.db.at_commit(block, write)
