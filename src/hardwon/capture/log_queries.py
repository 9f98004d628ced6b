"""How far each agent's log has been read."""

from collections.abc import Sequence

from hardwon.store.database import Row
from hardwon.store.queries import Queries


class LogQueries(Queries):
    def get(self, log: str) -> Row | None:
        return self.db.row("SELECT * FROM logs WHERE id = :id", id=log)

    def save(self, rows: Sequence[Row]) -> None:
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
