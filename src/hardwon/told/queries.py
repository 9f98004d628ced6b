"""The log of what memory was asked, and what it answered."""

from collections.abc import Sequence
from typing import TypedDict

from hardwon.store.database import in_batches
from hardwon.store.queries import Queries, own, scoped

KEPT = 10_000


class HitRow(TypedDict):
    recall: str
    rank: int
    item: str
    opened: int


class BareRecallRow(TypedDict):
    id: str
    at: float
    source: str
    project: str
    agent: str
    session: str
    paths: str
    tokens: int
    milliseconds: float
    query: str
    text: str
    person: str


class RecallRow(BareRecallRow):
    hits: list[HitRow]


class RecallQueries(Queries):
    def add(self, row: BareRecallRow, items: Sequence[str]) -> None:
        self.db.insert("recalls", [row], "ON CONFLICT DO NOTHING")
        hits = [{"recall": row["id"], "rank": rank, "item": item, "opened": 0} for rank, item in enumerate(items)]
        self.db.insert("recall_hits", hits, "ON CONFLICT DO NOTHING")

    def trim(self) -> None:
        mine = f"FROM recalls WHERE {own('recalls')}"
        self.db.execute(f"DELETE {mine} AND at <= (SELECT at {mine} ORDER BY at DESC LIMIT 1 OFFSET :kept)", kept=KEPT)

    def mark_opened(self, item: str, since: float, until: float) -> None:
        """Credit the latest recall that offered the item."""
        self.db.execute(
            f"""UPDATE recall_hits SET opened = 1 WHERE item = :item AND recall = (
                   SELECT r.id FROM recall_hits h JOIN recalls r ON r.id = h.recall
                   WHERE h.item = :item AND r.at BETWEEN :since AND :until AND {own("r")}
                   ORDER BY r.at DESC LIMIT 1)""",
            item=item,
            since=since,
            until=until,
        )

    def latest(
        self,
        project: str | None,
        *,
        since: float = 0,
        told: bool = False,
        session: str = "",
        limit: int = KEPT,
        anyones: bool = False,
    ) -> list[RecallRow]:
        """The newest first. `told` keeps only those that put text before an agent.

        A teammate's can quote their global memories, so `anyones` is not for showing.
        """
        rows = self.db.rows(
            f"""SELECT * FROM recalls WHERE at >= :since AND (:all OR project = :project) AND (NOT :told OR text <> '')
                   AND (:session = '' OR session = :session) AND (:anyones OR {own("recalls")})
                   ORDER BY at DESC LIMIT :limit""",
            BareRecallRow,
            anyones=anyones,
            since=since,
            told=told,
            session=session,
            limit=limit,
            **scoped(project),
        )
        return self._with_hits(rows)

    def by_ids(self, ids: Sequence[str]) -> dict[str, RecallRow]:
        rows = self._rows_of("SELECT * FROM recalls WHERE id IN (:ids)", BareRecallRow, ids)
        return {row["id"]: row for row in self._with_hits(rows)}

    def _with_hits(self, rows: Sequence[BareRecallRow]) -> list[RecallRow]:
        by_id = {row["id"]: RecallRow(**row, hits=[]) for row in rows}
        for hit in self._rows_of("SELECT * FROM recall_hits WHERE recall IN (:ids) ORDER BY rank", HitRow, by_id):
            by_id[hit["recall"]]["hits"].append(hit)
        return list(by_id.values())

    def delete_quoting(self, items: Sequence[str]) -> None:
        for batch in in_batches(items):
            self.db.execute(
                "DELETE FROM recalls WHERE id IN (SELECT recall FROM recall_hits WHERE item IN (:items))", items=batch
            )

    def delete_asked_in(self, session: str, query: str | None = None) -> None:
        self.db.execute(
            "DELETE FROM recalls WHERE session = :session AND (:all OR query = :query)",
            session=session,
            all=query is None,
            query=query or "",
        )

    def was_told(self, item: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM recall_hits WHERE item = :item LIMIT 1", item=item))

    def muted(self) -> list[str]:
        return self.db.column(f"SELECT item FROM mutes WHERE is_muted = 1 AND {own('mutes')} ORDER BY item")

    def set_muted(self, items: Sequence[str], is_muted: bool, now: float) -> None:
        self.db.execute(f"DELETE FROM mutes WHERE item IN (:items) AND {own('mutes')}", items=items)
        rows = [{"item": item, "person": self.db.person, "at": now, "is_muted": int(is_muted)} for item in items]
        self.db.insert("mutes", rows)
