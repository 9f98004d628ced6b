"""Tasks, threads, capabilities, and the next brief."""

from collections import defaultdict

from hardwon.brief.actions import compose_brief
from hardwon.core.model import Json
from hardwon.reports.pages.asked import paging, scope
from hardwon.runtime.page import View, Visit
from hardwon.runtime.sections import LeftOut
from hardwon.state.actions import list_capabilities
from hardwon.state.records import Capability
from hardwon.tasks.actions import described_thread, list_tasks, states_named
from hardwon.tasks.queries import ThreadQueries
from hardwon.tasks.records import TASK_STATES, THREAD_STATES, UNFINISHED_STATES, Task

_GROUPS = (("", "Together"), ("agent", "By agent"), ("model", "By model"), ("project", "By project"))
_GROUPS_SHOWN, _THREADS_SHOWN = 6, 10
_LEFT_OUT_SHOWN = 10  # for each reason


def tasks(visit: Visit) -> View:
    """Each with its neighbours in the order of work."""
    states = states_named(visit.given("state"), TASK_STATES, UNFINISHED_STATES)
    every = {task.id: task for task in list_tasks(visit.runtime, state="all", **visit.scope)}
    page = paging(visit).of([task for task in every.values() if task.state in states])

    def linked(task: Task) -> Json:
        unblocks = [other for other in every.values() if task.id in other.depends_on]
        return {"task": task, "needs": [every[id] for id in task.depends_on], "unblocks": unblocks}

    return View("tasks.html", {"tasks": page.holding(map(linked, page.items))})


def threads(visit: Visit) -> View:
    """Only this page's evidence is held against the files."""
    states = states_named(visit.given("state"), THREAD_STATES, ("open",))
    rows = ThreadQueries(visit.runtime.store).listed(scope(visit), states)
    page = paging(visit, _THREADS_SHOWN).of(sorted(rows, key=lambda row: -row["updated_at"]))
    found = (described_thread(visit.runtime, row, scope(visit), visit.project) for row in page.items)
    return View("threads.html", {"threads": page.holding(found)})


def capabilities(visit: Visit) -> View:
    groups: dict[str, list[Capability]] = defaultdict(list)
    for one in list_capabilities(visit.runtime, **visit.scope, by=visit.given("by") or ()):
        groups[one.agent or one.model or one.project or ""].append(one)
    busiest = sorted(groups.items(), key=lambda group: -sum(one.tried for one in group[1]))
    return View("capabilities.html", {"groups": paging(visit, _GROUPS_SHOWN).of(busiest), "groupings": _GROUPS})


def brief(visit: Visit) -> View:
    found = compose_brief(visit.runtime, visit.given("task"), project=visit.project) if visit.project else None
    left_out: dict[str, list[LeftOut]] = defaultdict(list)
    for one in found.left_out if found else ():
        left_out[one.cause or one.reason].append(one)
    return View("brief.html", {"brief": found, "left_out": left_out, "shown": _LEFT_OUT_SHOWN})
