"""Tasks, threads, capabilities, and the next brief."""

from collections import defaultdict

from hardwon.brief.actions import compose_brief
from hardwon.core.paging import Paging
from hardwon.reports.browsing import browse_tasks, browse_threads
from hardwon.runtime.page import View, Visit
from hardwon.runtime.sections import LeftOut
from hardwon.state.actions import list_capabilities
from hardwon.state.records import Capability

_GROUPS = (("", "Together"), ("agent", "By agent"), ("model", "By model"), ("project", "By project"))
_GROUPS_SHOWN = 6
_LEFT_OUT_SHOWN = 10  # for each reason


def tasks(visit: Visit) -> View:
    found = browse_tasks(visit.runtime, **visit.scope, state=visit.given("state"), page=visit.page)
    return View("tasks.html", {"tasks": found})


def threads(visit: Visit) -> View:
    found = browse_threads(visit.runtime, **visit.scope, state=visit.given("state"), page=visit.page, page_size=10)
    return View("threads.html", {"threads": found})


def capabilities(visit: Visit) -> View:
    groups: dict[str, list[Capability]] = defaultdict(list)
    for one in list_capabilities(visit.runtime, **visit.scope, by=visit.given("by") or ()):
        groups[one.agent or one.model or one.project or ""].append(one)
    busiest = sorted(groups.items(), key=lambda group: -sum(one.tried for one in group[1]))
    return View("capabilities.html", {"groups": Paging(visit.page, _GROUPS_SHOWN).of(busiest), "groupings": _GROUPS})


def brief(visit: Visit) -> View:
    found = compose_brief(visit.runtime, visit.given("task"), project=visit.project) if visit.project else None
    left_out: dict[str, list[LeftOut]] = defaultdict(list)
    for one in found.left_out if found else ():
        left_out[one.cause or one.reason].append(one)
    return View("brief.html", {"brief": found, "left_out": left_out, "shown": _LEFT_OUT_SHOWN})
