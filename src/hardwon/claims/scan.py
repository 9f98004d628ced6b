"""What learning would make of a project's prompts, without writing any of it."""

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.claims.grammar.learner import unread
from hardwon.claims.queries import ClaimQueries
from hardwon.claims.records import Pattern
from hardwon.claims.settling import findings
from hardwon.memories.queries import MemoryQueries
from hardwon.runtime.learning_run import LearningRun


def scan(run: LearningRun, name: str) -> tuple[int, int, list[Pattern]]:
    """The numbers of sessions and prompts, and the patterns in them."""
    store = run.store
    claims = {claim["id"]: claim for claim in ClaimQueries(store).of_project(run.project)}
    sessions = [row for row in SessionQueries(store).recent(run.project, 2**31) if not row["received"]]
    for session in (row for row in sessions if row["learned"] < row["revision"]):
        for event, _, found in unread(run, session, EventQueries(store).of_session(session["id"])):
            links = {
                id: claims.pop(id)["memory"]
                for id, one in list(claims.items())
                if one["event"] == event["id"] and one["source"] != "proposed"
            }
            for one in found:
                claims[one["id"]] = {
                    **one,
                    "memory": links.get(one["id"]),
                    "at": event["at"],
                    "session": session["id"],
                    "native_id": session["native_id"],
                    "parent": session["parent"],
                }
    found_now = [one for one in findings(store, run.project, list(claims.values())) if not one.home]
    stored = MemoryQueries(store).by_ids([one.id for one in found_now])
    patterns = [
        Pattern(
            project=name,
            kind=one.thread.best["kind"],
            text=one.text,
            status=one.status,
            was=stored[one.id]["status"] if one.id in stored else None,
            reason=one.reason,
            sessions=len(one.thread.sessions),
            support=one.support,
        )
        for one in found_now
    ]
    return len(sessions), EventQueries(store).totals(run.project)["prompts"], patterns
