"""Gives old memories the columns that only their text held. Learning would not: it leaves retired ones as they are."""

from hardwon.core.config import Config
from hardwon.exchange.former_memories import later_columns
from hardwon.store import Store


def step(store: Store, config: Config, after: str) -> str | None:
    with store.transaction():
        rows = store.rows(
            "SELECT * FROM memories WHERE id > :after AND parts = '[]' ORDER BY id LIMIT 500", after=after
        )
        store.execute_many(
            "UPDATE memories SET parts = :parts, file_gone = :file_gone WHERE id = :id",
            [{"id": row["id"], **later_columns(row)} for row in rows],
        )
    return rows[-1]["id"] if rows else None
