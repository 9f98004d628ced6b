"""What retention reads and removes. In a shared store, each person's settings cover what is their own."""

from typing import TypedDict, final

from hardwon.capture.row_types import CallRow
from hardwon.store import catalogue
from hardwon.store.catalogue import Table
from hardwon.store.queries import Queries, own

_CITED = (
    """(EXISTS (SELECT 1 FROM evidence WHERE event = e.id) OR EXISTS (SELECT 1 FROM feedback WHERE event = e.id))"""
)
_CALLS = f"FROM events e JOIN sessions s ON s.id = e.session WHERE e.seq > :seq AND e.kind = 'tool' AND {own('s')}"
# An indexed file was put there to stay.
_OUTPUTS = f"""
    FROM outputs o LEFT JOIN events e ON e.id = o.event
    WHERE o.source <> 'index' AND {own("o")} AND NOT {_CITED}
        AND EXISTS (SELECT 1 FROM output_chunks c WHERE c.output = o.id)"""
_SIZE = "(SELECT SUM(length(c.data)) FROM output_chunks c WHERE c.output = o.id)"


@final
class ExpiringCallRow(CallRow):
    seq: int
    at: float
    learned: int
    size: int | None
    is_cited: int


@final
class ExpiringOutputRow(TypedDict):
    id: str
    at: float
    size: int


class WatermarkRow(TypedDict):
    seq: int
    at: float


def telemetry() -> list[Table]:
    return [table for table in catalogue.tables() if table.expires]


def _expiring(table: Table) -> str:
    return f"FROM {table.name} t WHERE ({str(table.expires).format(t='t')})"


class RetentionQueries(Queries):
    def mark_stored(self, now: float, every: float) -> None:
        last = self.db.row("SELECT * FROM watermarks ORDER BY seq DESC LIMIT 1", WatermarkRow) or {"seq": 0, "at": 0}
        seq = self.db.value("SELECT MAX(seq) FROM events") or 0
        if seq > last["seq"] and now - last["at"] >= every:
            self.db.insert("watermarks", [{"seq": seq, "at": now}], "ON CONFLICT DO NOTHING")

    def stored_by(self, at: float) -> int:
        """The last event that is known to have been in this store then."""
        return int(self.db.value("SELECT MAX(seq) FROM watermarks WHERE at <= :at", at=at) or 0)

    def reached(self) -> int:
        """The last event whose output has been dealt with."""
        return int(self.db.value("SELECT value FROM counters WHERE name = :name", name=self._cursor) or 0)

    def reach(self, seq: int) -> None:
        conflict = "ON CONFLICT (name) DO UPDATE SET value = excluded.value"
        self.db.insert("counters", [{"name": self._cursor, "value": seq}], conflict)

    def next_calls(self, limit: int) -> list[ExpiringCallRow]:
        return self.db.rows(
            f"""SELECT e.id, e.seq, e.at, e.tool, e.action, e.text, e.files, e.status, e.exit_code, s.learned,
                       length(e.detail) AS size, {_CITED} AS is_cited {_CALLS} ORDER BY e.seq LIMIT :limit""",
            ExpiringCallRow,
            seq=self.reached(),
            limit=limit,
        )

    def outputs(self) -> list[ExpiringOutputRow]:
        """Those that can expire, the oldest first."""
        return self.db.rows(f"SELECT o.id, o.at, {_SIZE} AS size {_OUTPUTS} ORDER BY o.at, o.id", ExpiringOutputRow)

    def held(self) -> int:
        """Compressed bytes, of what can still expire."""
        calls = self.db.value(f"SELECT SUM(length(e.detail)) {_CALLS} AND NOT {_CITED}", seq=self.reached())
        return int(calls or 0) + int(self.db.value(f"SELECT SUM({_SIZE}) {_OUTPUTS}") or 0)

    def memory_texts(self) -> list[str]:
        return self.db.column("SELECT text FROM memories WHERE kind <> 'diary' AND status IN ('active', 'candidate')")

    def set_detail(self, event: str, detail: bytes) -> None:
        self.db.execute("UPDATE events SET detail = :detail WHERE id = :id", id=event, detail=detail)

    def drop_chunks(self, output: str, limit: int) -> int:
        """The last ones first, so that what remains is always a start."""
        return self.db.execute(
            """DELETE FROM output_chunks WHERE output = :id AND number IN (
                   SELECT number FROM output_chunks WHERE output = :id ORDER BY number DESC LIMIT :limit)""",
            id=output,
            limit=limit,
        )

    def mark_expired(self, output: str) -> None:
        self.db.execute("UPDATE outputs SET digest = '', expired = 1 WHERE id = :id", id=output)

    def half_expired(self) -> list[str]:
        return self.db.column("SELECT id FROM outputs WHERE expired = 1 AND id IN (SELECT output FROM output_chunks)")

    def surplus(self, table: Table, before: float) -> list[str]:
        """The ids of the telemetry that is too old, or beyond the latest that are kept."""
        rows = _expiring(table)
        return self.db.column(
            f"SELECT id {rows} AND (at < :before OR at <= (SELECT at {rows} ORDER BY at DESC LIMIT 1 OFFSET :kept))",
            before=before,
            kept=table.kept,
        )

    def count(self, table: Table) -> int:
        return int(self.db.value(f"SELECT COUNT(*) {_expiring(table)}"))

    @property
    def _cursor(self) -> str:
        return f"expired {self.db.viewer}"
