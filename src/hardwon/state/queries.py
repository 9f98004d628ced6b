"""What capabilities need to know of the gates."""

from hardwon.capture.row_types import SessionRow
from hardwon.store.queries import Queries


class StateQueries(Queries):
    def gated(self, session: SessionRow) -> list[float]:
        """When gates objected to the session's calls."""
        return self.db.column(
            """SELECT at FROM gate_log WHERE project = :project AND at >= :started_at AND agent = :agent
                   AND session = :native_id AND action IN ('warned', 'blocked')""",
            **session,
        )
