"""The accounts of compaction: each shortening of an output, and each fetch of one."""

from typing import SupportsInt, TypedDict

from hardwon.store.queries import Queries, scoped
from hardwon.told.queries import KEPT

REFETCH = "refetch"


class CompactionRow(TypedDict):
    id: str
    project: str
    at: float
    item: str
    way: str
    whole: int
    before_size: int
    after_size: int
    person: str


class CompactionTotalsRow(TypedDict):
    """PostgreSQL gives the sums as decimals."""

    way: str
    count: int
    whole: SupportsInt
    before_size: SupportsInt
    after_size: SupportsInt


class CompactionQueries(Queries):
    def add(self, row: CompactionRow) -> None:
        """A re-fetch counts only if its output was shortened, and in the project where it was."""
        if row["way"] == REFETCH:
            project = self.db.value("SELECT project FROM compactions WHERE item = :item LIMIT 1", item=row["item"])
            if project is None:
                return
            row = row | {"project": project}
        self.db.insert("compactions", [row], "ON CONFLICT DO NOTHING")

    def totals(self, project: str | None, since: float) -> list[CompactionTotalsRow]:
        return self.db.rows(
            """SELECT way, COUNT(*) AS count, SUM(whole) AS whole, SUM(before_size) AS before_size,
                      SUM(after_size) AS after_size
               FROM compactions WHERE at >= :since AND (:all OR project = :project) GROUP BY way ORDER BY way""",
            CompactionTotalsRow,
            since=since,
            **scoped(project),
        )

    def injected(self, project: str | None, since: float) -> dict[str, int]:
        """Tokens that Hardwon put before agents, by source."""
        totals = self.db.tuples(
            """SELECT source, SUM(tokens) FROM recalls
               WHERE at >= :since AND tokens > 0 AND (:all OR project = :project) GROUP BY source ORDER BY source""",
            since=since,
            **scoped(project),
        )
        return {source: int(tokens) for source, tokens in totals}

    def injections_known_since(self) -> float:
        """The recall log is trimmed, and savings from before its start would have nothing to be set against."""
        count, first = self.db.tuples("SELECT COUNT(*), MIN(at) FROM recalls")[0]
        return float(first) if count >= KEPT else 0.0

    def shortened_in(self, session: str) -> set[str]:
        select = "SELECT e.id FROM events e JOIN compactions c ON c.item = e.id WHERE e.session = :session"
        return set(self.db.column(select, session=session))
