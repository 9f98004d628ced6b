"""Sessions, and the replay of one."""

import time

from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.records import KnownProject
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import InvalidInput
from hardwon.ledger.journal import is_inside
from hardwon.ledger.queries import LedgerQueries
from hardwon.ledger.records import Ledger
from hardwon.ledger.report import of_changes
from hardwon.reports.pages.asked import paging, within
from hardwon.reports.queries import BrowsingQueries
from hardwon.reports.replay import of_session
from hardwon.runtime.ids import resolve
from hardwon.runtime.page import View, Visit

_STEPS = 100


def sessions(visit: Visit) -> View:
    store = visit.runtime.store
    rows = BrowsingQueries(store).sessions(within(visit), paging(visit))
    return View("sessions.html", {"sessions": rows.holding(SessionQueries(store).described(rows.items, time.time()))})


def replay(visit: Visit, id: str = "", agent: str = "") -> View:
    """The id is a parameter and no part of the path, since an agent may put any character in it."""
    store, row = visit.runtime.store, _session(visit, id, agent)
    event = None if visit.text("page") else visit.given("event")
    outline, steps = of_session(store, row, paging(visit, _STEPS), event)
    session = SessionQueries(store).described([row], time.time())[0]
    return View("replay.html", {"session": session, "outline": outline, "steps": steps, "page_size": _STEPS})


def edits(visit: Visit) -> View:
    """A session's part of the `ledger`, the oldest first. That does not follow the files `outside` its worktree."""
    store, row = visit.runtime.store, _session(visit)
    ids = paging(visit).of(LedgerQueries(store).ids_in_order(row["id"]))
    owner = ProjectQueries(store).get(row["project"])
    place = visit.runtime.place(KnownProject(row["project"], "", owner.root if owner else row["root"], 0, None))
    found = of_changes(store, row["project"], place, set(ids.items)) if ids.items else Ledger(())
    values = {
        "session": SessionQueries(store).described([row], time.time())[0],
        "changes": ids.holding(found.changes),
        "degraded": found.degraded,
        "outside": {file: id for file, id in BrowsingQueries(store).edited(row["id"]).items() if not is_inside(file)},
    }
    return View("edits.html", values)


def _session(visit: Visit, id: str = "", agent: str = "") -> SessionRow:
    """Two agents may use one id."""
    store, id, agent = visit.runtime.store, id or visit.text("id"), agent or visit.text("agent")
    named = [row for row in SessionQueries(store).named(id) if row["agent"] == agent]
    kind, row = ("session", named[0]) if len(named) == 1 else resolve(store, id)
    if kind != "session":
        raise InvalidInput(f"{id} is not a session, but a {kind}.")
    return row
