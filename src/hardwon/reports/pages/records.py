"""The records behind the overview's figures, and the page of anything that has an id."""

from dataclasses import replace

from hardwon.capture.event_queries import EventQueries, described
from hardwon.capture.records import StoredEvent, Transcript
from hardwon.core.model import EVENT_KINDS
from hardwon.memories.records import Memory
from hardwon.outputs.records import StoredOutput
from hardwon.recall import report
from hardwon.reports import trends
from hardwon.reports.pages import memories, sessions
from hardwon.reports.pages.asked import paging, within
from hardwon.reports.pages.outputs import output_pair
from hardwon.reports.queries import BrowsingQueries
from hardwon.runtime.arguments import one_of
from hardwon.runtime.page import View, Visit
from hardwon.search.showing import show
from hardwon.tasks.actions import get_task
from hardwon.tasks.records import Task, Thread

_EVENTS = 50  # on a page


def events(visit: Visit) -> View:
    """`error` is the `key` of a repeated error."""
    store, span, kind = visit.runtime.store, within(visit), visit.text("kind")
    kind = kind and one_of("kind", kind, (*EVENT_KINDS, "failure"))
    if error := visit.text("error"):
        ids = paging(visit, _EVENTS).of(trends.occurrences(store, span, error))
    else:
        ids = BrowsingQueries(store).events(span, kind, paging(visit, _EVENTS))
    rows = ids.looked_up(EventQueries(store).by_ids)
    return View("events.html", {"events": rows.holding(map(described, rows.items))})


def recalls(visit: Visit) -> View:
    """With `item`, those that gave it, in any project."""
    store, span, item, only = visit.runtime.store, within(visit), visit.text("item"), visit.text("only")
    span = replace(span, project=None) if item else span
    only = only and one_of("filter", only, ("answered", "opened", "recalled"))
    rows = BrowsingQueries(store).recalls(span, visit.text("source"), only, item, paging(visit))
    return View("recalls.html", {"recalls": rows.holding(report.use(store, row) for row in rows.items)})


def item(visit: Visit, id: str) -> View:
    found = show(visit.runtime, id, page_size=1)
    if isinstance(found, Memory):
        return memories.memory(visit, found.id)
    if isinstance(found, Transcript):
        return sessions.replay(visit, found.id, found.session.agent)
    if isinstance(found, StoredEvent | StoredOutput):
        has_output = isinstance(found, StoredOutput) or found.output
        pair = output_pair(visit, found.id) if has_output else None
        return View("event.html", {"event": found, "is_event": isinstance(found, StoredEvent), "pair": pair})
    if isinstance(found, Task):
        return View("task.html", {"task": found, "needs": [get_task(visit.runtime, id) for id in found.depends_on]})
    return View("thread.html", {"thread": found}) if isinstance(found, Thread) else View("text.html", {"item": found})
