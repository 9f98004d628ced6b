"""The playbook, the review queue, and a memory's own page."""

from collections.abc import Iterator
from typing import NamedTuple

from hardwon.core.model import MEMORY_KINDS
from hardwon.reports.actions import memory_dossier
from hardwon.reports.browsing import browse_memories, browse_review
from hardwon.reports.records import Dossier
from hardwon.runtime.page import ALL, View, Visit

_TABS = (
    ("", "Playbook"),
    ("fix", "Fixes"),
    ("procedure", "Procedures"),
    ("map", "Map"),
    ("diary", "Diary"),
    (ALL, "Everything"),
)
_MOST_LINKS = 6  # on each side of the graph


class MemoryLink(NamedTuple):
    kind: str  # "source", "lineage", "conflict" or "related"
    relation: str
    text: str
    url: str


def playbook(visit: Visit) -> View:
    kind = visit.text("kind")
    kinds = () if kind == ALL else (kind,) if kind else MEMORY_KINDS
    status, author, since = visit.text("status") or "active", visit.given("author"), visit.given("since")
    found = browse_memories(
        visit.runtime,
        **visit.scope,
        kinds=kinds,
        status=None if status == "current" else status,
        author=author,
        since=since,
        page=visit.page,
    )
    return View("playbook.html", {"memories": found, "tabs": _TABS, "kind": kind, "status": status})


def review(visit: Visit) -> View:
    return View("review.html", {"queue": browse_review(visit.runtime, **visit.scope, page=visit.page, page_size=20)})


def memory(visit: Visit, id: str) -> View:
    found = memory_dossier(visit.runtime, id, page=visit.page)
    sides = (list(side(visit, found))[:_MOST_LINKS] for side in (_origins, _relations))
    owner = visit.project_with(found.project) if found.project else None
    return View("memory.html", {"dossier": found, "owner": owner, "sides": list(sides)})


def _origins(visit: Visit, found: Dossier) -> Iterator[MemoryLink]:
    for old in found.supersedes[: _MOST_LINKS // 2]:
        yield MemoryLink("lineage", "supersedes", old.text, visit.url("/memory", old.id))
    for one in {one.session: one for one in found.why.evidence if one.session and one.event}.values():
        yield MemoryLink(
            "source", "evidence", one.quote, visit.url("/session", id=one.session, event=one.event) + f"#{one.event}"
        )


def _relations(visit: Visit, found: Dossier) -> Iterator[MemoryLink]:
    if found.successor:
        yield MemoryLink("lineage", "superseded by", found.successor.text, visit.url("/memory", found.successor.id))
    for rival in found.why.conflicts:
        yield MemoryLink("conflict", "conflicts with", rival.text, visit.url("/memory", rival.id))
    own = {one.event for one in found.why.evidence}
    for hit in found.related:
        if hit.id not in own:
            shared = f" · shares {hit.via[0]}" if hit.via else ""
            yield MemoryLink("related", hit.kind + shared, hit.text, visit.url("/item", hit.id))
