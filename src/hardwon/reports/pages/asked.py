"""Which part of a long list a visit asks for."""

import time

from hardwon.core.paging import Paging
from hardwon.reports.queries import FOREVER, Within
from hardwon.runtime.arguments import moment
from hardwon.runtime.page import Visit

SIZE = 30


def scope(visit: Visit) -> str | None:
    """The project's id, or None for all."""
    return visit.project.id if visit.project else None


def paging(visit: Visit, size: int = SIZE) -> Paging:
    return Paging(visit.page, size)


def within(visit: Visit) -> Within:
    """`since` and `until` take what `search` takes."""
    now = time.time()
    since, until = moment(visit.given("since"), now, end=False), moment(visit.given("until"), now, end=True)
    return Within(scope(visit), since or 0, until or FOREVER, visit.text("agent").lower())
