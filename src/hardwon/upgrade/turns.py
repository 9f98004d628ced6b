"""Indexes an earlier release's sessions by turn. Their passages keep the vectors that they have."""

from hardwon.core.config import Config
from hardwon.index.turn_queries import TurnQueries
from hardwon.store import Store


def step(store: Store, config: Config, after: str) -> str | None:
    with store.transaction():
        sessions: list[str] = store.column(
            "SELECT id FROM sessions WHERE id > :after ORDER BY id LIMIT 20", after=after
        )
        for session in sessions:
            TurnQueries(store).mark_narration(session, 0)
            TurnQueries(store).spare_vectors(session)
    return sessions[-1] if sessions else None
