"""The pages' templates, and all that they may use."""

from collections.abc import Callable
from typing import Any

from hardwon import agents
from hardwon.core.figures import counted, minute
from hardwon.core.model import MEMORY_KINDS
from hardwon.reports import stamps
from hardwon.reports.pages import wording
from hardwon.reports.pages.asked import scope
from hardwon.reports.pages.history import is_on_offer
from hardwon.reports.queries import BrowsingQueries
from hardwon.runtime.page import Templates, Visit, pages_around
from hardwon.text.digests import sized
from hardwon.text.plain import one_line


def _to_review(visit: Visit) -> int:
    return BrowsingQueries(visit.runtime.store).count_unruled(scope(visit))


def _home_of(visit: Visit, id: str) -> str:
    """The name of an item's project."""
    found = BrowsingQueries(visit.runtime.store).project_of(id)
    return "every project" if found == "" and id.startswith("m") else _name_of(visit, found or "")


def _name_of(visit: Visit, project: str) -> str:
    return next((one.name for one in visit.projects if one.id == project), "")


_FILTERS: dict[str, Callable[..., Any]] = {
    "agent": agents.title,
    "counted": counted,
    "minute": minute,
    "one_line": one_line,
    "sized": sized,
    "stamp": stamps.stamp,
}
TEMPLATES = Templates(
    "hardwon.reports.pages",
    filters=wording.FILTERS | _FILTERS,
    values={
        "to_review": _to_review,
        "home_of": _home_of,
        "name_of": _name_of,
        "is_on_offer": is_on_offer,
        "pages_around": pages_around,
        "SEEN": stamps.FIELD,
        "WRITTEN_KINDS": MEMORY_KINDS,
    },
)
