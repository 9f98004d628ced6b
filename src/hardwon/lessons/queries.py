"""Sessions' grades, and the arms of the lesson trial."""

from hardwon.store.database import Row
from hardwon.store.queries import Queries


class TrialQueries(Queries):
    def expose(self, row: Row) -> None:
        """The first moment counts. A lesson or a session that has been forgotten meanwhile is left out."""
        self.db.execute(
            """INSERT INTO exposures SELECT m.id, s.id, :withheld, :source, :at FROM memories m, sessions s
               WHERE m.id = :memory AND s.id = :session ON CONFLICT DO NOTHING""",
            **{name: row[name] for name in ("memory", "session", "withheld", "source", "at")},
        )

    def grade(self, row: Row) -> None:
        self.db.execute(
            """INSERT INTO grades SELECT id, :model, :repeated_errors, :corrections, :tests, :score FROM sessions
               WHERE id = :session
               ON CONFLICT (session) DO UPDATE SET model = excluded.model, repeated_errors = excluded.repeated_errors,
                   corrections = excluded.corrections, tests = excluded.tests, score = excluded.score""",
            **row,
        )

    def grades(self, project: str | None) -> list[Row]:
        return self.db.rows(
            "SELECT g.* FROM grades g JOIN sessions s ON s.id = g.session WHERE :all OR s.project = :project",
            all=project is None,
            project=project or "",
        )

    def outcomes(self, project: str | None) -> list[Row]:
        """One row for each lesson and each graded session in which it was due."""
        return self.db.rows(
            """SELECT x.memory, x.withheld, x.source, s.native_id, s.agent, g.model, g.score
               FROM exposures x JOIN grades g ON g.session = x.session JOIN sessions s ON s.id = x.session
               WHERE :all OR s.project = :project ORDER BY x.at""",
            all=project is None,
            project=project or "",
        )
