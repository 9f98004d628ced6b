"""Commits. A row reads like a memory's, so that search can rank it."""

from collections.abc import Sequence
from typing import TypedDict

from hardwon.commits.messages import lasting_id, subject
from hardwon.index.queries import PassageQueries
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries, prefix_range
from hardwon.store.tombstones import TombstoneQueries
from hardwon.told.queries import RecallQueries

_SELECT = "SELECT c.*, 'commit' AS kind FROM commits c"


class BareCommitRow(TypedDict):
    id: str
    project: str
    clone: str
    hash: str
    at: float
    text: str
    files: str
    reverts: str
    explains: int


class CommitRow(BareCommitRow):
    kind: str


class CommitQueries(Queries):
    def clones(self, project: str) -> dict[str, str]:
        """Of each stored commit, by its hash, the newest first."""
        return dict(self.db.tuples("SELECT hash, clone FROM commits WHERE project = :id ORDER BY at DESC", id=project))

    def by_ids(self, ids: Sequence[str]) -> dict[str, CommitRow]:
        select = f"{_SELECT} WHERE id IN (:ids)"
        return {row["id"]: row for batch in in_batches(ids) for row in self.db.rows(select, CommitRow, ids=batch)}

    def starting_with(self, prefix: str) -> list[CommitRow]:
        return self.db.rows(f"{_SELECT} WHERE id BETWEEN :low AND :high LIMIT 5", CommitRow, **prefix_range(prefix))

    def since(self, project: str, at: float, limit: int) -> list[CommitRow]:
        """The oldest first."""
        select = f"{_SELECT} WHERE project = :project AND at > :at ORDER BY at LIMIT :limit"
        return self.db.rows(select, CommitRow, project=project, at=at, limit=limit)

    def reverts_of(self, row: CommitRow) -> list[CommitRow]:
        """Its revert, the revert of that, and so on: after an even number it stands again."""
        chain = [row]
        while later := self.db.row(
            f"{_SELECT} WHERE reverts = :hash AND project = :project ORDER BY at DESC LIMIT 1", CommitRow, **chain[-1]
        ):
            chain.append(later)
        return chain[1:]

    def count(self, project: str) -> int:
        return int(self.db.value("SELECT COUNT(*) FROM commits WHERE project = :project", project=project))

    def explaining(self) -> list[str]:
        return self.db.column("SELECT id FROM commits WHERE explains = 1 ORDER BY id")

    def was_made_in(self, session: str, title: str) -> bool:
        return bool(
            self.db.value(
                """SELECT 1 FROM events WHERE session = :session AND action = 'shell'
                   AND replace(text, :subject, '') <> text LIMIT 1""",
                session=session,
                subject=title,
            )
        )

    def reverted_among(self, project: str, session: str, since: float, until: float) -> list[CommitRow]:
        """Those with a revert, of the commits that a session made between two times."""
        rows = self.db.rows(
            f"""{_SELECT} WHERE project = :project AND at BETWEEN :since AND :until AND text <> ''
                AND EXISTS (SELECT 1 FROM commits r WHERE r.reverts = c.hash AND r.project = c.project)""",
            CommitRow,
            project=project,
            since=since - 1,
            until=until + 1,
        )
        return [row for row in rows if self.was_made_in(session, subject(row["text"]))]

    def add(self, rows: Sequence[BareCommitRow]) -> None:
        self.db.insert("commits", rows)

    def delete(self, ids: Sequence[str]) -> None:
        PassageQueries(self.db).delete(ids)
        for batch in in_batches(ids):
            self.db.execute("DELETE FROM commits WHERE id IN (:ids)", ids=batch)

    def forget(self, ids: Sequence[str], now: float) -> int:
        """Git keeps them, and they are not read again."""
        present = list(self.by_ids(ids))
        TombstoneQueries(self.db).add([*present, *map(lasting_id, present)], now)
        RecallQueries(self.db).delete_quoting(present)
        self.delete(present)
        return len(present)
