"""Outputs that are stored apart from any event. A row has an event's `kind`, `text` and `files`, for search."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from hardwon.capture.row_types import EventRow
from hardwon.core import zstd
from hardwon.index.queries import PassageQueries
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries, prefix_range

_SELECT = """
    SELECT o.*, 'output' AS kind, o.command AS text, '' AS files, s.agent, s.native_id
    FROM outputs o LEFT JOIN events e ON e.id = o.event LEFT JOIN sessions s ON s.id = e.session"""
_AT_ONCE = 16


class BareOutputRow(TypedDict):
    id: str
    project: str
    event: str | None
    at: float
    source: str
    command: str
    exit_code: int | None
    size: int
    lines: int
    digest: str
    expired: int
    person: str


class OutputRow(BareOutputRow):
    """With the columns that a search expects of whatever it finds."""

    kind: str
    text: str
    files: str
    agent: str | None
    native_id: str | None


class OutputQueries(Queries):
    def add(self, row: BareOutputRow) -> None:
        self.db.insert("outputs", [row])

    def add_chunks(self, output: str, first: int, frames: Sequence[bytes]) -> None:
        rows = [{"output": output, "number": number, "data": data} for number, data in enumerate(frames, first)]
        self.db.insert("output_chunks", rows, "ON CONFLICT DO NOTHING")

    def resize(self, output: str, size: int, lines: int) -> None:
        """By so many bytes and lines."""
        update = "UPDATE outputs SET size = size + :size, lines = lines + :lines WHERE id = :id"
        self.db.execute(update, id=output, size=size, lines=lines)

    def count_chunks(self, output: str) -> int:
        return int(self.db.value("SELECT COUNT(*) FROM output_chunks WHERE output = :output", output=output))

    def chunks(self, output: str, first: int = 0, most: int = 2**30) -> Iterator[bytes]:
        select = (
            "SELECT data FROM output_chunks WHERE output = :id AND number >= :low AND number < :high ORDER BY number"
        )
        for low in range(first, first + most, _AT_ONCE):
            if not (frames := self.db.column(select, id=output, low=low, high=min(low + _AT_ONCE, first + most))):
                return
            yield from map(zstd.decompress, frames)

    def by_ids(self, ids: Sequence[str]) -> dict[str, OutputRow]:
        return {row["id"]: row for row in self._rows_of(f"{_SELECT} WHERE o.id IN (:ids)", OutputRow, ids)}

    def starting_with(self, prefix: str) -> list[OutputRow]:
        return self.db.rows(f"{_SELECT} WHERE o.id BETWEEN :low AND :high LIMIT 5", OutputRow, **prefix_range(prefix))

    def of_session(self, session: str) -> list[OutputRow]:
        return self.db.rows(f"{_SELECT} WHERE e.session = :session ORDER BY o.at", OutputRow, session=session)

    def of_events(self, events: Sequence[str]) -> list[str]:
        select = "SELECT id FROM outputs WHERE event IN (:events)"
        return [id for batch in in_batches(events) for id in self.db.column(select, events=batch)]

    def unclaimed(self, since: float, until: float) -> list[OutputRow]:
        return self.db.rows(
            f"{_SELECT} WHERE o.event IS NULL AND o.at BETWEEN :since AND :until ORDER BY o.at DESC",
            OutputRow,
            since=since,
            until=until,
        )

    def claim(self, output: str, event: EventRow) -> None:
        """Make an output part of the session whose call made it."""
        update = "UPDATE outputs SET event = :event WHERE id = :id AND event IS NULL"
        if self.db.execute(update, id=output, event=event["id"]):
            number = self.db.value("SELECT number FROM sessions WHERE id = :id", id=event["session"])
            PassageQueries(self.db).join_session(output, number)

    def delete(self, ids: Sequence[str]) -> None:
        self.delete_rows("output_chunks", "output", ids)
        self.delete_rows("outputs", "id", ids)
