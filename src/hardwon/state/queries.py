"""What the capabilities and the loop notice need to know of sessions."""

from hardwon.capture.row_types import SessionRow
from hardwon.core.model import RUNNING_FOR
from hardwon.store.queries import Queries

_MAX_SUBJECTS = 1000


class StateQueries(Queries):
    def gated(self, session: SessionRow, since: float) -> list[float]:
        """When gates objected to the session's calls."""
        return self.db.column(
            """SELECT at FROM gate_log WHERE project = :project AND at >= :since AND agent = :agent
                   AND session = :native_id AND action IN ('warned', 'blocked')""",
            **session,
            since=max(since, session["started_at"]),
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
