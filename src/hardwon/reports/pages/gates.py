"""The gates, their log, and the box that tries a command."""

import time
from collections.abc import Sequence

from hardwon.core.errors import NotFound
from hardwon.core.model import GATE_STOPS
from hardwon.core.paging import Page
from hardwon.gates import state as gate_state
from hardwon.gates.actions import check_command
from hardwon.gates.queries import GateQueries
from hardwon.gates.records import GateEntry, GateStanding
from hardwon.gates.rows import GateRow
from hardwon.memories.lookup import find_memory
from hardwon.reports.pages.asked import paging, scope, within
from hardwon.reports.queries import BrowsingQueries, Within
from hardwon.runtime.action import reads
from hardwon.runtime.arguments import one_of
from hardwon.runtime.page import View, Visit
from hardwon.runtime.runtime import Runtime

_STATES = ("block", "ask", "warn", "off", "advice")  # in the order of the list
_OUTCOMES = {"stopped": GATE_STOPS, "warned": ("warned",)}


def gates(visit: Visit) -> View:
    states = [one_of("state", visit.text("state"), _STATES)] if visit.text("state") else _STATES
    active = GateQueries(visit.runtime.store).active(scope(visit))
    rows = [row for row in reversed(active) if gate_state.is_listed(row) and gate_state.state_of(row) in states]
    page = paging(visit).of(sorted(rows, key=lambda row: _STATES.index(gate_state.state_of(row))))
    found = page.holding(_in_full(visit.runtime, row) for row in page.items)
    return View("gates.html", verdict(visit).values | {"gates": found})


def gate(visit: Visit, id: str) -> View:
    found = gate_standing(visit.runtime, id)
    entries = _entries(visit, Within(None), gate=found.gate.id)
    return View("gate.html", verdict(visit, found.project).values | {"standing": found, "entries": entries})


def log(visit: Visit) -> View:
    outcome = visit.text("outcome")
    actions = _OUTCOMES[one_of("outcome", outcome, _OUTCOMES)] if outcome else ()
    return View("gate_log.html", {"entries": _entries(visit, within(visit), actions=actions)})


def verdict(visit: Visit, owner: str | None = None) -> View:
    """A command is judged in some one project, since each has its own gates."""
    named = visit.text("in") or owner
    place = visit.project_with(named) if named else visit.project or next(iter(visit.projects), None)
    command = visit.text("command")
    found = check_command(visit.runtime, command, project=place) if command else None
    return View("verdict.html", {"command": command, "place": place, "verdict": found})


@reads()
def gate_standing(runtime: Runtime, id: str) -> GateStanding:
    """With what it has done, and any lift that is in force."""
    if not (row := GateQueries(runtime.store).get(find_memory(runtime, id)["id"])):
        raise NotFound(f"{id} has no gate. `hardwon gate list` shows the gates.")
    return _in_full(runtime, row)


def _in_full(runtime: Runtime, row: GateRow) -> GateStanding:
    done = BrowsingQueries(runtime.store).gate_actions(row["memory"])
    return gate_state.in_full(row, done, runtime.config.home, time.time())


def _entries(visit: Visit, span: Within, *, gate: str = "", actions: Sequence[str] = ()) -> Page[GateEntry]:
    rows = BrowsingQueries(visit.runtime.store).gate_log(span, gate, actions, paging(visit))
    return rows.holding(map(gate_state.entry_of, rows.items))
