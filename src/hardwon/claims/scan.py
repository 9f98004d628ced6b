"""What learning would make of a project's prompts. It does the work, and takes it all back."""

from contextlib import suppress

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.claims import explaining, learn
from hardwon.claims.records import Pattern
from hardwon.claims.settling import settle
from hardwon.memories.standing_queries import StandingQueries
from hardwon.runtime.learning_run import LearningRun


class _RollBack(Exception):
    pass


def scan(run: LearningRun, name: str) -> tuple[int, int, list[Pattern]]:
    """The numbers of sessions and prompts, and the patterns in them."""
    store, patterns = run.store, []
    sessions = [row for row in SessionQueries(store).recent(run.project, 2**31) if not row["received"]]
    with suppress(_RollBack), store.transaction():
        before = {row["id"]: row["status"] for row in StandingQueries(store).memories(run.project)}
        for session in (row for row in reversed(sessions) if row["learned"] < row["revision"]):
            learn.Tally().add(run, session, EventQueries(store).of_session(session["id"]))
        settle(store, run.project)
        rows = [row for row in StandingQueries(store).memories(run.project) if row["status"] == row["given_status"]]
        patterns = [
            Pattern(
                name, one.kind, one.text, one.status, before.get(one.id), one.reason, one.sessions, one.support or 0
            )
            for one in explaining.beliefs(store, rows)
            if one.author != "user"
        ]
        raise _RollBack
    return len(sessions), EventQueries(store).totals(run.project)["prompts"], patterns
