"""The records behind the overview's figures, and the page of anything that has an id."""

from hardwon.capture.records import StoredEvent, Transcript
from hardwon.memories.records import Memory
from hardwon.outputs.actions import report_compaction
from hardwon.outputs.records import StoredOutput
from hardwon.reports.actions import output_pair
from hardwon.reports.browsing import browse_events, browse_recalls, browse_shortenings
from hardwon.reports.pages import memories, sessions
from hardwon.runtime.page import View, Visit
from hardwon.search.showing import show
from hardwon.tasks.actions import get_task
from hardwon.tasks.records import Task, Thread


def events(visit: Visit) -> View:
    kind, error, agent, since, until = map(visit.given, ("kind", "error", "agent", "since", "until"))
    found = browse_events(
        visit.runtime,
        **visit.scope,
        kind=kind,
        error=error,
        agent=agent,
        since=since,
        until=until,
        page=visit.page,
        page_size=50,
    )
    return View("events.html", {"events": found})


def recalls(visit: Visit) -> View:
    source, only, item, since = map(visit.given, ("source", "only", "item", "since"))
    found = browse_recalls(
        visit.runtime, **visit.scope, source=source, only=only, item=item, since=since, page=visit.page
    )
    return View("recalls.html", {"recalls": found})


def savings(visit: Visit) -> View:
    report = report_compaction(visit.runtime, **visit.scope, since=visit.given("since"))
    entries = browse_shortenings(visit.runtime, **visit.scope, since=visit.given("since"), page=visit.page)
    return View("savings.html", {"report": report, "entries": entries})


def item(visit: Visit, id: str) -> View:
    found = show(visit.runtime, id, page_size=1)
    if isinstance(found, Memory):
        return memories.memory(visit, found.id)
    if isinstance(found, Transcript):
        return sessions.replay(visit, found.id, found.session.agent)
    if isinstance(found, StoredEvent | StoredOutput):
        has_output = isinstance(found, StoredOutput) or found.output
        pair = output_pair(visit.runtime, found.id, page=visit.page) if has_output else None
        return View("event.html", {"event": found, "is_event": isinstance(found, StoredEvent), "pair": pair})
    if isinstance(found, Task):
        return View("task.html", {"task": found, "needs": [get_task(visit.runtime, id) for id in found.depends_on]})
    return View("thread.html", {"thread": found}) if isinstance(found, Thread) else View("text.html", {"item": found})
