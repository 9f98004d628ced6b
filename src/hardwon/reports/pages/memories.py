"""The playbook, the review queue, a memory's own page, and the form for a new one."""

from hardwon.core.model import MEMORY_KINDS
from hardwon.gates import exact
from hardwon.gates.gate import Form as GateForm
from hardwon.reports.actions import memory_dossier
from hardwon.reports.browsing import browse_memories, browse_review, memory_filter
from hardwon.reports.dossier import surroundings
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


def playbook(visit: Visit) -> View:
    kind, status = visit.text("kind"), visit.text("status") or "active"
    kinds = () if kind == ALL else (kind,) if kind else MEMORY_KINDS
    wanted = memory_filter(kinds, "" if status == "current" else status, visit.text("author"), visit.text("q"))
    found = browse_memories(visit.runtime, **visit.scope, wanted=wanted, page=visit.page)
    around = surroundings(visit.runtime.store, [one.id for one in found.items])
    return View("playbook.html", {"memories": found, "around": around, "tabs": _TABS, "kind": kind, "status": status})


def review(visit: Visit) -> View:
    kinds = [one_of("kind", visit.text("kind"), MEMORY_KINDS)] if visit.text("kind") else MEMORY_KINDS
    wanted = memory_filter(kinds, visit.text("status"), visit.text("author"), visit.text("q"))
    found = browse_review(visit.runtime, wanted, **visit.scope, page=visit.page)
    around = surroundings(visit.runtime.store, [one.id for one in found.items])
    return View("review.html", {"queue": found, "around": around})


def memory(visit: Visit, id: str) -> View:
    found = memory_dossier(visit.runtime, id, page=visit.page)
    return View("memory.html", {"dossier": found, "owner": found.project and visit.project_with(found.project)})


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
