"""Checkpoints."""

import time

from hardwon.store.database import Row
from hardwon.store.queries import Queries, prefix_range
from hardwon.store.tombstones import TombstoneQueries

_CHECKPOINTS = "SELECT c.*, s.agent, s.native_id FROM checkpoints c JOIN sessions s ON s.id = c.session"


class CheckpointQueries(Queries):
    def add(self, row: Row) -> None:
        self.db.insert("checkpoints", [row], "ON CONFLICT DO NOTHING")

    def latest(self, project: str | None, session: str, limit: int) -> list[Row]:
        return self.db.rows(
            f"""{_CHECKPOINTS} WHERE (:all OR s.project = :project) AND (:session = '' OR c.session = :session)
                ORDER BY c.at DESC LIMIT :limit""",
            all=project is None,
            project=project or "",
            session=session,
            limit=limit,
        )

    def starting_with(self, prefix: str) -> list[Row]:
        return self.db.rows(f"{_CHECKPOINTS} WHERE c.id BETWEEN :low AND :high LIMIT 5", **prefix_range(prefix))

    def delete(self, id: str) -> None:
        self.db.execute("DELETE FROM checkpoints WHERE id = :id", id=id)
        TombstoneQueries(self.db).add([id], time.time())
