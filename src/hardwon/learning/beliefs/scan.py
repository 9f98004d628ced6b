"""What learning would make of a project's prompts, without writing any of it."""

from hardwon.learning.beliefs.settling import findings
from hardwon.learning.statements.learner import unread
from hardwon.learning.study import Study
from hardwon.results import Pattern


def scan(study: Study, name: str) -> tuple[int, int, list[Pattern]]:
    """The numbers of sessions and prompts, and the patterns in them."""
    store = study.store
    claims = {claim["id"]: claim for claim in store.claims.of_project(study.project)}
    sessions = [row for row in store.sessions.recent(study.project, 2**31) if not row["received"]]
    for session in (row for row in sessions if row["learned"] < row["revision"]):
        for event, _, found in unread(study, session, store.events.of_session(session["id"])):
            links = {
                id: claims.pop(id)["memory"]
                for id, one in list(claims.items())
                if one["event"] == event["id"] and one["source"] != "proposed"
            }
            where = {
                "at": event["at"],
                "session": session["id"],
                "native_id": session["native_id"],
                "parent": session["parent"],
            }
            claims |= {one["id"]: one | where | {"memory": links.get(one["id"])} for one in found}
    found_now = [one for one in findings(store, study.project, list(claims.values())) if not one.home]
    stored = store.memories.by_ids([one.id for one in found_now])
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
    return len(sessions), store.events.totals(study.project)["prompts"], patterns
