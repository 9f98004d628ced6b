"""Checkpoints."""

import time
from typing import TypedDict

from hardwon.store.queries import Queries, prefix_range
from hardwon.store.tombstones import TombstoneQueries

_CHECKPOINTS = "SELECT c.*, s.agent, s.native_id FROM checkpoints c JOIN sessions s ON s.id = c.session"


class BareCheckpointRow(TypedDict):
    id: str
    session: str
    at: float
    cause: str
    note: str


class CheckpointRow(BareCheckpointRow):
    agent: str
    native_id: str


class CheckpointQueries(Queries):
    def add(self, row: BareCheckpointRow) -> None:
        self.db.insert("checkpoints", [row], "ON CONFLICT DO NOTHING")

    def latest(self, project: str | None, session: str, limit: int) -> list[CheckpointRow]:
        return self.db.rows(
            f"""{_CHECKPOINTS} WHERE (:all OR s.project = :project) AND (:session = '' OR c.session = :session)
                ORDER BY c.at DESC LIMIT :limit""",
            CheckpointRow,
            all=project is None,
            project=project or "",
            session=session,
            limit=limit,
        )

    def starting_with(self, prefix: str) -> list[CheckpointRow]:
        return self.db.rows(
            f"{_CHECKPOINTS} WHERE c.id BETWEEN :low AND :high LIMIT 5", CheckpointRow, **prefix_range(prefix)
        )

    def delete(self, id: str) -> None:
        self.db.execute("DELETE FROM checkpoints WHERE id = :id", id=id)
        TombstoneQueries(self.db).add([id], time.time())
