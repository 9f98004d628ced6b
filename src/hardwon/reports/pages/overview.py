"""The overview, and the errors that keep coming back."""

from datetime import UTC, date, datetime, time, timedelta

from hardwon.reports import actions
from hardwon.runtime.page import ALL, View, Visit

_SPANS = (("7", "7 days"), ("30", "30 days"), ("90", "90 days"), (ALL, "All time"))
_USUAL_DAYS = 30
_MOST_DAYS = 3660


def overview(visit: Visit) -> View:
    days = _days(visit)
    found = actions.overview(visit.runtime, **visit.scope, since=_start(days))
    checks = actions.take_pulse(visit.runtime)
    return View("overview.html", {"overview": found, "checks": checks, "spans": _SPANS, "days": str(days or ALL)})


def errors(visit: Visit) -> View:
    days = _days(visit)
    found = actions.repeated_errors(visit.runtime, **visit.scope, since=_start(days), page=visit.page)
    since = days and datetime.fromtimestamp(_start(days), UTC).isoformat()
    return View("errors.html", {"errors": found, "spans": _SPANS, "days": str(days or ALL), "since": since})


def _days(visit: Visit) -> int | None:
    """Unless a span is chosen, a project that has lain still shows all of its past and not an empty month."""
    if visit.text("days"):
        return None if visit.text("days") == ALL else min(visit.number("days") or 1, _MOST_DAYS)
    latest = next((one.last_at for one in ([visit.project] if visit.project else visit.projects)), None)
    is_lively = not latest or datetime.fromisoformat(latest) > datetime.now(UTC) - timedelta(_USUAL_DAYS - 1)
    return _USUAL_DAYS if is_lively else None


def _start(days: int | None) -> float:
    """Of whole local days."""
    return datetime.combine(date.today() - timedelta(days - 1), time()).timestamp() if days else 0
