"""Tries gates on a project's history."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hardwon.capture.event_queries import EventQueries, bare_call, unpack_call
from hardwon.capture.row_types import JudgedCallRow, SessionRow, SiteRow
from hardwon.core.model import Place, ToolCall
from hardwon.gates import checks
from hardwon.gates.calls import line_of
from hardwon.gates.gate import CompiledGate, Form
from hardwon.gates.location import CallLocation
from hardwon.gates.rows import PastCallRow
from hardwon.gates.rulebook import GateMatch, Rulebook
from hardwon.shell.tools import as_shell

MOST_CALLS = 20_000  # the latest of a project

_SWITCHES = re.compile(r"\bgit\b[^\n;&|]* (?:checkout|switch) |\bgh pr (?:checkout|merge) |worktree")
_WENT_THROUGH = ("ok", "unknown")


def site_of(session: SiteRow, call: ToolCall) -> CallLocation:
    """For a stored call: its files are named from the worktree's top, and a command ran in the session's folder."""
    folder = session["folder"] if call.action == "shell" else session["root"]
    place = Place(session["root"], branch=session["branch"])
    return CallLocation(place, folder, lambda place: session["project"], live=False).of_call(call)


def hits(gates: Iterable[CompiledGate], calls: Sequence[PastCallRow]) -> Iterator[tuple[PastCallRow, GateMatch]]:
    """What the gates would have met among the calls that went through. `calls` are in the order of time."""
    book, standing = Rulebook.of(gates), dict[str, set[str]]()
    reads_details = any(gate.form.needs or any(one.path for one in gate.form.patterns) for gate in book.gates)
    # A session's row has only its last branch, so before its first switch the branch is unknown.
    switches = {row["id"]: _switched_to(row) for row in calls if _SWITCHES.search(row["text"])}
    branches = {row["session"]: "" for row in calls if row["id"] in switches}
    for row in calls:
        row = row | {"branch": "" if row["id"] in switches else branches.get(row["session"], row["branch"])}
        if row["id"] in switches:
            branches[row["session"]] = switches[row["id"]]
        before = standing.get(row["session"], set())
        call = unpack_call(row, row["detail"]) if row["detail"] and reads_details else bare_call(row)
        site = site_of(row, call)
        if row["status"] in _WENT_THROUGH:
            yield from ((row, hit) for hit in book.hits(call, site, before))
        standing[row["session"]] = _after(book, before, row, call, site)


def can_show(form: Form) -> bool:
    """The calls alone do not tell where a turn ended, or whether a file was there."""
    return not all(one.finish or {"create", "modify"} >= set(one.access or [""]) for one in form.patterns)


def passed(book: Rulebook, session: SessionRow, events: EventQueries) -> set[str]:
    """The checks that stand passed at the end of a session's events."""
    standing = set[str]()
    for row in (row for row in events.of_session(session["id"]) if row["kind"] == "tool"):
        call = events.call(row) or bare_call(row)
        standing = _after(book, standing, row, call, site_of(session, call))
    return standing


def _switched_to(row: PastCallRow) -> str:
    """Empty where the line does not tell for certain."""
    line = line_of(ToolCall("", "shell", row["text"] + "\ngit status")) if row["status"] in _WENT_THROUGH else []
    return line[-1].branch if line else ""


def _after(book: Rulebook, before: set[str], row: JudgedCallRow, call: ToolCall, site: CallLocation) -> set[str]:
    if not (needs := book.needs(site)):
        return before
    call, ok = as_shell(call), row["status"] in _WENT_THROUGH and not row["hidden_failure"]
    return checks.after(before, needs, call, line_of(call), site, ok)
