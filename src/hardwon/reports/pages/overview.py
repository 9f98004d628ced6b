"""The overview, and the errors that keep coming back."""

from datetime import UTC, datetime, timedelta

from hardwon.reports import actions
from hardwon.reports.actions import repeated_errors, take_pulse
from hardwon.reports.browsing import browse_memories
from hardwon.runtime.page import ALL, View, Visit

_SPANS = (("7", "7 days"), ("30", "30 days"), ("90", "90 days"), (ALL, "All time"))
_USUAL_DAYS = 30
_EARLIER = 5


def overview(visit: Visit) -> View:
    days = _days(visit)
    found = actions.overview(visit.runtime, **visit.scope, days=days)
    span = {"spans": _SPANS, "days": str(days or ALL), "since": found.span.since if days else None}
    earlier = () if found.learned.items else browse_memories(visit.runtime, **visit.scope, page_size=_EARLIER).items
    return View("overview.html", {"overview": found, "earlier": earlier, "checks": take_pulse(visit.runtime), **span})


def errors(visit: Visit) -> View:
    days = _days(visit)
    found = repeated_errors(visit.runtime, **visit.scope, days=days, page=visit.page)
    return View("errors.html", {"errors": found, "spans": _SPANS, "days": str(days or ALL)})


def _days(visit: Visit) -> int | None:
    """Unless a span is chosen, a project that has lain still shows all of its past and not an empty month."""
    if visit.text("days"):
        return None if visit.text("days") == ALL else visit.number("days")
    latest = next((one.last_at for one in ([visit.project] if visit.project else visit.projects)), None)
    is_lively = not latest or datetime.fromisoformat(latest) > datetime.now(UTC) - timedelta(_USUAL_DAYS - 1)
    return _USUAL_DAYS if is_lively else None
