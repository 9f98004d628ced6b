"""Which turns' edits a later turn took out again. Recall asks, so it reads the ledger alone and never the worktree."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypedDict

from hardwon.capture.row_types import EventRow
from hardwon.ledger.outcomes import WINDOW
from hardwon.store import Store
from hardwon.store.queries import Queries


class EffectRow(TypedDict):
    turn: str
    path: str
    sha_before: str | None
    sha_after: str | None
    added: str
    removed: str
    at: float


class EffectQueries(Queries):
    def since(self, ask: EventRow) -> list[EffectRow]:
        """What this turn and later ones did to the files that it changed, the oldest first."""
        select = "SELECT DISTINCT path FROM changes WHERE session = :session AND turn = :id LIMIT 100"
        paths = self.db.column(select, session=ask["session"], id=ask["id"])
        return paths and self.db.rows(
            """SELECT c.turn, c.path, c.sha_before, c.sha_after, c.added, c.removed, e.at
               FROM sessions s JOIN changes c ON c.session = s.id JOIN events e ON e.id = c.event
               WHERE s.project = :project AND s.last_at >= :at AND s.started_at < :until AND c.path IN (:paths)
                   AND e.at >= :at ORDER BY e.at, e.seq""",
            EffectRow,
            project=ask["project"],
            at=ask["at"],
            until=ask["at"] + WINDOW,
            paths=paths,
        )


def taken_back_at(store: Store, ask: EventRow) -> float | None:
    """When the last of a turn's edits went, if none of them is left."""
    by_file = defaultdict(list)
    for row in EffectQueries(store).since(ask):
        by_file[row["path"]].append(row)
    moments = []
    for rows in by_file.values():
        own, later = ([row for row in rows if (row["turn"] == ask["id"]) == is_own] for is_own in (True, False))
        if own and (added := +_net(own)):
            is_restored = later and own[0]["sha_before"] is not None and later[-1]["sha_after"] == own[0]["sha_before"]
            if not is_restored and not added <= -_net(later):
                return None
            moments.append(max(row["at"] for row in later if is_restored or added.keys() & row["removed"].split()))
    return max(moments, default=None)


def _net(rows: Sequence[EffectRow]) -> Counter[str]:
    lines = Counter(line for row in rows for line in row["added"].split())
    lines.subtract(line for row in rows for line in row["removed"].split())
    return lines
