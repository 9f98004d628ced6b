"""The living state's result, and what it and the loop notice need to know of sessions."""

from collections.abc import Sequence
from typing import TypedDict

from hardwon.capture.row_types import SessionRow
from hardwon.core.model import RUNNING_FOR
from hardwon.store.queries import Queries

_MAX_SUBJECTS = 1000


class ConcernRow(TypedDict):
    event: str
    kind: str
    agent: str
    branch: str
    until: float
    text: str


class StateQueries(Queries):
    def concerns(self, project: str) -> list[ConcernRow]:
        rows = self.db.rows(
            """SELECT c.* FROM concerns c
               WHERE (SELECT s.project FROM events e JOIN sessions s ON s.id = e.session WHERE e.id = c.event) = :id""",
            ConcernRow,
            id=project,
        )
        return sorted(rows, key=_key)

    def save(self, project: str, concerns: Sequence[ConcernRow]) -> None:
        if sorted(concerns, key=_key) == self.concerns(project):
            return
        with self.db.transaction():
            self.db.execute_many("DELETE FROM concerns WHERE event = :event", self.concerns(project))
            # An event may have been forgotten meanwhile.
            present = self.db.column("SELECT id FROM events WHERE id IN (:ids)", ids=[c["event"] for c in concerns])
            self.db.insert("concerns", [concern for concern in concerns if concern["event"] in present])

    def gated(self, session: SessionRow) -> list[float]:
        """When gates objected to the session's calls."""
        return self.db.column(
            """SELECT at FROM gate_log WHERE project = :project AND at >= :started_at AND agent = :agent
                   AND session = :native_id AND action IN ('warned', 'blocked')""",
            **session,
        )

    def live_subjects(self, now: float, each: int) -> list[tuple[str, str]]:
        """The latest commands and edited files of each agent that is at work, as (event, text)."""
        return self.db.tuples(
            """SELECT id, text FROM events WHERE seq IN (
                   SELECT seq FROM (
                       SELECT seq, ROW_NUMBER() OVER (PARTITION BY session, subagent ORDER BY at DESC, seq DESC) AS age
                       FROM events WHERE action IN ('shell', 'edit') AND at > :since AND session IN (
                           SELECT id FROM sessions WHERE live_at > :since AND live_at > ended_at)
                   ) latest WHERE age <= :each
               ) ORDER BY seq DESC LIMIT :limit""",
            since=now - RUNNING_FOR,
            each=each,
            limit=_MAX_SUBJECTS,
        )


def _key(concern: ConcernRow) -> tuple[str, str]:
    return concern["event"], concern["kind"]
