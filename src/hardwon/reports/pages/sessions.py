"""Sessions, and the replay of one."""

from hardwon.reports.actions import replay_session, survival
from hardwon.reports.browsing import browse_sessions
from hardwon.runtime.page import View, Visit

_STEPS = 100


def sessions(visit: Visit) -> View:
    agent, since, until = map(visit.given, ("agent", "since", "until"))
    found = browse_sessions(visit.runtime, **visit.scope, agent=agent, since=since, until=until, page=visit.page)
    return View("sessions.html", {"sessions": found})


def replay(visit: Visit, id: str = "", agent: str = "") -> View:
    """The id is a parameter and no part of the path, since an agent may put any character in it."""
    event = None if visit.text("page") else visit.given("event")
    found = replay_session(
        visit.runtime,
        id or visit.text("id"),
        agent=agent or visit.given("agent"),
        event=event,
        page=visit.page,
        page_size=_STEPS,
    )
    return View("replay.html", {"replay": found, "session": found.session, "page_size": _STEPS})


def edits(visit: Visit) -> View:
    found = survival(visit.runtime, visit.text("id"), agent=visit.given("agent"), page=visit.page)
    return View("edits.html", {"survival": found, "session": found.session})
