"""How far each agent's log has been read."""

from collections.abc import Sequence
from typing import TypedDict

from hardwon.store.queries import Queries


class LogRow(TypedDict):
    id: str
    agent: str
    stamp: str
    events: int
    resume: str


class LogQueries(Queries):
    def get(self, log: str) -> LogRow | None:
        return self.db.row("SELECT * FROM logs WHERE id = :id", LogRow, id=log)

    def save(self, rows: Sequence[LogRow]) -> None:
        self.db.insert(
            "logs",
            rows,
            """ON CONFLICT (id) DO UPDATE
               SET agent = excluded.agent, stamp = excluded.stamp,
                   events = excluded.events, resume = excluded.resume""",
        )

    def drop_places(self) -> None:
        """A reader's place in a log holds its session's folder, branch and title. A log that grows is read whole."""
        self.db.execute("UPDATE logs SET resume = '{}' WHERE resume <> '{}'")
