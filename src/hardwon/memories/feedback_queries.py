"""The feedback log."""

from collections.abc import Sequence

from hardwon.core.times import iso
from hardwon.memories.records import Feedback
from hardwon.memories.rows import FeedbackRow
from hardwon.store.queries import Queries, lines, scoped, visible


def described(row: FeedbackRow) -> Feedback:
    return Feedback(
        id=row["id"],
        verdict=row["verdict"],
        memory=row["memory"],
        event=row["event"],
        session=row["session"] or None,
        author=row["author"],
        note=row["note"] or None,
        tags=lines(row["tags"]),
        context=row["context"],
        at=iso(row["at"]),
    )


class FeedbackQueries(Queries):
    def save(self, row: FeedbackRow) -> None:
        """A second mark on one occasion replaces the first."""
        self.db.insert(
            "feedback",
            [row],
            """ON CONFLICT (id) DO UPDATE SET verdict = excluded.verdict, event = excluded.event, note = excluded.note,
                   tags = excluded.tags, context = excluded.context, at = excluded.at""",
        )

    def get(self, id: str) -> FeedbackRow | None:
        return self.db.row("SELECT * FROM feedback WHERE id = :id", FeedbackRow, id=id)

    def on_memories(self, ids: Sequence[str]) -> dict[str, list[FeedbackRow]]:
        """The oldest first. A memory without marks is absent."""
        marks: dict[str, list[FeedbackRow]] = {}
        for row in self._rows_of("SELECT * FROM feedback WHERE memory IN (:ids) ORDER BY at, id", FeedbackRow, ids):
            marks.setdefault(row["memory"] or "", []).append(row)
        return marks

    def resting_on_thumbs_down(self) -> set[str]:
        """The memories whose evidence is a call that was marked down. Gates hang on these."""
        return set(
            self.db.column(
                """SELECT v.memory FROM feedback f JOIN evidence v ON v.event = f.event
                   WHERE f.memory IS NULL AND f.verdict = 'down'"""
            )
        )

    def latest(self, project: str | None, limit: int) -> list[FeedbackRow]:
        """The newest first. None is every project."""
        return self.db.rows(
            f"""SELECT f.* FROM feedback f LEFT JOIN memories m ON m.id = f.memory
                WHERE (:all OR f.project IN (:project, '')) AND (m.id IS NULL OR {visible("m")})
                ORDER BY f.at DESC, f.id LIMIT :limit""",
            FeedbackRow,
            limit=limit,
            **scoped(project),
        )
