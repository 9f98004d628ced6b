"""Sessions' grades, and the arms of the lesson trial."""

from typing import TypedDict

from hardwon.store.queries import Queries, scoped


class GradeRow(TypedDict):
    session: str
    model: str
    repeated_errors: int
    corrections: int
    tests: str
    score: float


class ExposureRow(TypedDict):
    memory: str
    session: str
    withheld: int
    source: str
    at: float


class OutcomeRow(TypedDict):
    memory: str
    withheld: int
    source: str
    native_id: str
    agent: str
    model: str
    score: float


class TrialQueries(Queries):
    def expose(self, row: ExposureRow) -> None:
        """The first moment counts. A lesson or a session that has been forgotten meanwhile is left out."""
        self.db.execute(
            """INSERT INTO exposures SELECT m.id, s.id, :withheld, :source, :at FROM memories m, sessions s
               WHERE m.id = :memory AND s.id = :session ON CONFLICT DO NOTHING""",
            **row,
        )

    def grade(self, row: GradeRow) -> None:
        self.db.execute(
            """INSERT INTO grades SELECT id, :model, :repeated_errors, :corrections, :tests, :score FROM sessions
               WHERE id = :session
               ON CONFLICT (session) DO UPDATE SET model = excluded.model, repeated_errors = excluded.repeated_errors,
                   corrections = excluded.corrections, tests = excluded.tests, score = excluded.score""",
            **row,
        )

    def grades(self, project: str | None) -> list[GradeRow]:
        return self.db.rows(
            "SELECT g.* FROM grades g JOIN sessions s ON s.id = g.session WHERE :all OR s.project = :project",
            GradeRow,
            **scoped(project),
        )

    def outcomes(self, project: str | None) -> list[OutcomeRow]:
        """One row for each lesson and each graded session in which it was due."""
        return self.db.rows(
            """SELECT x.memory, x.withheld, x.source, s.native_id, s.agent, g.model, g.score
               FROM exposures x JOIN grades g ON g.session = x.session JOIN sessions s ON s.id = x.session
               WHERE :all OR s.project = :project ORDER BY x.at""",
            OutcomeRow,
            **scoped(project),
        )
