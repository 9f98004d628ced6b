"""Where agents are at work just now."""

from hardwon.capture import places
from hardwon.capture.session_queries import SessionQueries, is_running
from hardwon.core.model import Place
from hardwon.store import Store

_SESSIONS_CONSIDERED = 50


def in_use(store: Store, now: float) -> list[Place]:
    """For each project with a running session, the worktree of the latest."""
    rows = SessionQueries(store).recent(None, _SESSIONS_CONSIDERED, mine=True)
    roots = {row["project"]: row["root"] for row in reversed(rows) if is_running(row, now) and row["root"]}
    return [places.locate(root) for root in roots.values()]
