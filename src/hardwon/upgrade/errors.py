"""Reads again which line of each failed call's output is the error, since fixes are filed under it."""

from typing import cast

from hardwon.capture import reindex
from hardwon.capture.event_queries import unpack_call
from hardwon.capture.row_types import CallRow
from hardwon.core.config import Config
from hardwon.store import Store
from hardwon.text import failures


def step(store: Store, config: Config, after: str) -> str | None:
    rows = store.rows(
        "SELECT * FROM events WHERE id > :after AND status = 'failed' AND detail IS NOT NULL ORDER BY id LIMIT 200",
        after=after,
    )
    outputs = ((row, unpack_call(cast(CallRow, row), row["detail"]).output) for row in rows)
    # An output that has expired leaves only the old reading.
    read = ((row, failures.error_line(output)) for row, output in outputs if output)
    changed = [{"id": row["id"], "error": error} for row, error in read if error != row["error"]]
    with store.transaction():
        store.execute_many("UPDATE events SET error = :error WHERE id = :id", changed)
        reindex.items(store, [row["id"] for row in changed])
    return rows[-1]["id"] if rows else None
