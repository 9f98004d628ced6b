"""The gates, their log, and the box that tries a command."""

from hardwon.gates.actions import check_command
from hardwon.reports.browsing import browse_gate_log, browse_gates, gate_standing
from hardwon.runtime.page import View, Visit


def gates(visit: Visit) -> View:
    found = browse_gates(visit.runtime, **visit.scope, state=visit.text("state"), page=visit.page)
    return View("gates.html", verdict(visit).values | {"gates": found})


def gate(visit: Visit, id: str) -> View:
    found = gate_standing(visit.runtime, id)
    entries = browse_gate_log(visit.runtime, found.gate.id, page=visit.page)
    return View("gate.html", verdict(visit, found.project).values | {"standing": found, "entries": entries})


def log(visit: Visit) -> View:
    outcome, since = visit.given("outcome"), visit.given("since")
    found = browse_gate_log(visit.runtime, **visit.scope, outcome=outcome, since=since, page=visit.page)
    return View("gate_log.html", {"entries": found})


def verdict(visit: Visit, owner: str | None = None) -> View:
    """A command is judged in some one project, since each has its own gates."""
    named = visit.text("in") or owner
    place = visit.project_with(named) if named else visit.project or next(iter(visit.projects), None)
    command = visit.text("command")
    found = check_command(visit.runtime, command, project=place) if command else None
    return View("verdict.html", {"command": command, "place": place, "verdict": found})
