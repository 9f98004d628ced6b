"""The playbook, the review queue, a memory's own page, and the form for a new one."""

from collections.abc import Sequence

from hardwon.capture.project_queries import ProjectQueries
from hardwon.claims import explaining
from hardwon.core.model import CURRENT_STATUSES, DIARY, LEARNED_KINDS, MEMORY_KINDS, MEMORY_STATUSES
from hardwon.core.paging import Page, Paging
from hardwon.gates import exact
from hardwon.gates.gate import Form as GateForm
from hardwon.memories import feedback_queries
from hardwon.memories.feedback_queries import FeedbackQueries
from hardwon.memories.lookup import find_memory
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Memory
from hardwon.recall import explore
from hardwon.recall.prompting import searcher
from hardwon.reports.dossier import quotations, surroundings
from hardwon.reports.pages.asked import paging, scope
from hardwon.reports.queries import BrowsingQueries, MemoryFilter, Within
from hardwon.runtime.arguments import one_of
from hardwon.runtime.page import ALL, Form, View, Visit

_TABS = (
    ("", "Playbook"),
    ("fix", "Fixes"),
    ("procedure", "Procedures"),
    ("map", "Map"),
    ("diary", "Diary"),
    (ALL, "Everything"),
)
_KINDS = (*MEMORY_KINDS, *LEARNED_KINDS)
_REVIEWED, _QUOTES = 20, 5  # on a page
_RELATED = 6


def playbook(visit: Visit) -> View:
    kind, status = visit.text("kind"), visit.text("status") or "active"
    kinds = () if kind == ALL else (kind,) if kind else MEMORY_KINDS
    wanted = memory_filter(kinds, "" if status == "current" else status, visit.text("author"), visit.text("q"))
    found = listed_memories(visit, wanted, paging(visit))
    around = surroundings(visit.runtime.store, [one.id for one in found.items])
    return View("playbook.html", {"memories": found, "around": around, "tabs": _TABS, "kind": kind, "status": status})


def review(visit: Visit) -> View:
    kinds = [one_of("kind", visit.text("kind"), MEMORY_KINDS)] if visit.text("kind") else MEMORY_KINDS
    wanted = memory_filter(kinds, visit.text("status"), visit.text("author"), visit.text("q"))
    store = visit.runtime.store
    rows = BrowsingQueries(store).memories(scope(visit), wanted, paging(visit, _REVIEWED), unruled=True)
    around = surroundings(store, [row["id"] for row in rows.items])
    return View("review.html", {"queue": rows.holding(explaining.beliefs(store, rows.items)), "around": around})


def memory(visit: Visit, id: str) -> View:
    store, row = visit.runtime.store, find_memory(visit.runtime, id)
    id, why, owner = row["id"], explaining.why(store, row), ProjectQueries(store).get(row["project"])
    memories, marks = MemoryQueries(store), FeedbackQueries(store).on_memories([id]).get(id, [])
    values = {
        "memory": memories.described([row])[0],
        "owner": row["project"] and visit.project_with(row["project"]),
        "why": why,
        "evidence": quotations(store, why, paging(visit, _QUOTES)),
        "marks": [feedback_queries.described(mark) for mark in reversed(marks)],
        "around": surroundings(store, [id])[id],
        "successors": memories.described(list(memories.by_ids([row["superseded_by"]]).values())),
        "neighbours": explore.related(searcher(visit.runtime), row, owner.number if owner else None, _RELATED),
        "recalled": BrowsingQueries(store).recalls(Within(None), "", "", id, Paging(1, 1)).total,
    }
    return View("memory.html", values)


def new(visit: Visit) -> View:
    return View("new.html", {})


def preview(visit: Visit) -> View:
    """With `id`, of an edit."""
    from hardwon.reports.previews import preview_edit, preview_rule  # it loads the grammar

    text, kind, owner = visit.text("text"), visit.text("kind"), visit.text("in") or visit.project_id
    parts, found = exact_parts(visit.parameters), None
    if text and visit.text("id"):
        found = preview_edit(visit.runtime, visit.text("id"), text, kind)
    elif text or parts:
        form: GateForm | None = exact.form(visit.text("command"), **parts) if parts else None
        found = preview_rule(visit.runtime, text, kind, "" if owner == ALL else visit.project_with(owner).id, form)
    return View("preview.html", {"preview": found, "kind": kind})


def exact_parts(form: Form) -> exact.Parts:
    """Empty unless the form spells a gate out."""
    command, path, instead = (form.get(name, "").strip() for name in ("command", "path", "instead"))
    parts: exact.Parts = {"paths": [path] if path else [], "ask": bool(form.get("ask")), "instead": instead}
    return parts if command or any(parts.values()) else {}


def memory_filter(kinds: Sequence[str] = (), status: str = "", author: str = "", words: str = "") -> MemoryFilter:
    """By default, the candidate and active ones of every kind but the diary."""
    return MemoryFilter(
        [one_of("status", status, MEMORY_STATUSES)] if status else CURRENT_STATUSES,
        [one_of("kind", kind, _KINDS) for kind in kinds] or [kind for kind in _KINDS if kind != DIARY],
        one_of("author", author, ("user", "agent", "learned")) if author else "",
        words,
    )


def listed_memories(visit: Visit, wanted: MemoryFilter, part: Paging) -> Page[Memory]:
    rows = BrowsingQueries(visit.runtime.store).memories(scope(visit), wanted, part, unruled=False)
    return rows.holding(MemoryQueries(visit.runtime.store).described(rows.items))
