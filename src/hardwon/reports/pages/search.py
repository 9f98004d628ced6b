"""Search. The hits are also served alone, for searching as you type."""

from hardwon import agents
from hardwon.runtime.page import View, Visit
from hardwon.runtime.runtime import Runtime
from hardwon.search.actions import search_memory

_KINDS = {
    "Memories": ("memory", "rule", "preference", "decision", "lesson", "fact", "fix", "procedure"),
    "Sessions": ("prompt", "reply", "tool", "failure", "edit", "output"),
    "Others": ("note", "commit", "task", "thread"),
}
_AGES = (("1d", "Last day"), ("7d", "Last week"), ("30d", "Last 30 days"), ("365d", "Last year"))
_PAGE = 20
_PAGES = 5  # each ranks all the earlier ones again, and past these another query serves better


def search(visit: Visit) -> View:
    return View("search.html", hits(visit).values | {"kinds": _KINDS, "ages": _AGES, "agents": agents.AGENTS})


def hits(visit: Visit) -> View:
    query, page = visit.text("q"), min(visit.page, _PAGES)
    kind, agent, since = map(visit.given, ("kind", "agent", "since"))
    first = (page - 1) * _PAGE
    values = {"query": query, "page": page, "first": first, "hits": [], "degraded": None, "more": False, "best": 1}
    if query:
        found = search_memory(
            visit.runtime,
            query,
            **visit.scope,
            limit=first + _PAGE + 1,
            kind=kind,
            agent=agent,
            since=since,
            explain=True,
        )
        values |= {"hits": found[first : first + _PAGE], "degraded": found.degraded}
        values |= {"more": len(found) > first + _PAGE and page < _PAGES, "best": found[0].score if found else 1}
    return View("hits.html", values)


def warm_up(reader: Runtime) -> None:
    """Loads the index and the model."""
    search_memory(reader, "warm", all_projects=True, limit=1)
