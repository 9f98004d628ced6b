"""What was found in each session's tool calls, and the upkeep of the memories that are drawn from it."""

import json
from collections.abc import Mapping, Sequence
from typing import TypedDict

from hardwon.capture.row_types import EventRow
from hardwon.core.model import LEARNED_KINDS, Json
from hardwon.store.database import in_batches
from hardwon.store.queries import Queries


class QuotingRow(TypedDict):
    id: str
    retired: int


class FindingQueries(Queries):
    def of_session(self, session: str, kind: str) -> dict[str, Json]:
        return {key: json.loads(data) for key, data in self._held(session, kind).items()}

    def replace(self, session: str, kind: str, findings: Mapping[str, Json]) -> bool:
        """Returns whether any of them changed."""
        held, wanted = self._held(session, kind), {key: json.dumps(data) for key, data in findings.items()}
        if held == wanted:
            return False
        with self.db.transaction():
            held = self._held(session, kind)
            changed = [key for key in held | wanted if held.get(key) != wanted.get(key)]
            rows = [{"session": session, "kind": kind, "key": key, "data": wanted.get(key)} for key in changed]
            self.db.execute_many("DELETE FROM findings WHERE session = :session AND kind = :kind AND key = :key", rows)
            self.db.insert("findings", [row for row in rows if row["data"]])
        return True

    def _held(self, session: str, kind: str) -> dict[str, str]:
        select = "SELECT key, data FROM findings WHERE session = :session AND kind = :kind"
        return dict(self.db.tuples(select, session=session, kind=kind))

    def findings(self, project: str | None, kind: str, sessions: int = 2**31) -> list[Json]:
        """From the latest `sessions` that have any, the oldest first. Each is its data, with whose it is."""
        rows = self.db.tuples(
            f"""SELECT s.started_at, s.id, f.key, s.project, f.data FROM findings f JOIN (
                    SELECT id, started_at, project FROM sessions
                    WHERE {"project = :project AND" if project is not None else ""}
                        id IN (SELECT session FROM findings WHERE kind = :kind)
                    ORDER BY started_at DESC, id LIMIT :limit
                ) s ON s.id = f.session WHERE f.kind = :kind""",
            project=project,
            kind=kind,
            limit=sessions,
        )
        # Sorted here, because the databases order text differently.
        return [{**json.loads(data), "session": id, "project": owner} for _, id, _, owner, data in sorted(rows)]

    def evidence(self, memories: Sequence[str]) -> dict[str, list[str]]:
        """The events behind each memory, the oldest first."""
        found: dict[str, list[str]] = {id: [] for id in memories}
        for batch in in_batches(memories):
            select = "SELECT memory, event FROM evidence WHERE memory IN (:ids) AND event <> '' ORDER BY at, event"
            for memory, event in self.db.tuples(select, ids=batch):
                found[memory].append(event)
        return found

    def keep_evidence(self, memory: str, events: Sequence[str]) -> None:
        self.db.execute(
            "DELETE FROM evidence WHERE memory = :id AND event <> '' AND event NOT IN (:events)",
            id=memory,
            events=events,
        )

    def undo(self, events: Sequence[EventRow]) -> list[QuotingRow]:
        """Have these events' sessions learned from afresh. Returns the memories that may hold the events' words."""
        quoting: dict[str, QuotingRow] = {}
        for batch in in_batches([event["id"] for event in events]):
            rows = self.db.rows(
                """SELECT m.id, (m.status = 'archived' OR COALESCE(next.author, 'learned') <> 'learned') AS retired
                   FROM memories m LEFT JOIN memories next ON next.id = m.superseded_by
                   WHERE m.author = 'learned' AND m.kind IN (:kinds)
                       AND m.id IN (SELECT memory FROM evidence WHERE event IN (:ids))""",
                QuotingRow,
                kinds=LEARNED_KINDS,
                ids=batch,
            )
            quoting |= {row["id"]: row for row in rows}
        for session, project in {(event["session"], event["project"]) for event in events}:
            # A diary's findings are only the times at which its entries begin.
            self.db.execute("DELETE FROM findings WHERE session = :id AND kind <> 'diary'", id=session)
            self.db.execute("DELETE FROM studies WHERE session = :id", id=session)
            # The session itself may be on its way out, so another one brings the project up for learning.
            self.db.execute(
                """UPDATE sessions SET revision = revision + 1 WHERE id = :id
                   OR id = (SELECT MAX(id) FROM sessions WHERE project = :project AND id <> :id)""",
                id=session,
                project=project,
            )
        return list(quoting.values())
