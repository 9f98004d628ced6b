"""The overview, and the errors that keep coming back."""

from collections import Counter
from datetime import UTC, date, datetime, time, timedelta

from hardwon.capture.session_queries import SessionQueries
from hardwon.core.model import GATE_STOPS, Json
from hardwon.core.paging import Page, Paging
from hardwon.core.times import iso
from hardwon.gates.state import entry_of
from hardwon.outputs import savings
from hardwon.recall import report
from hardwon.recall.muted import muted_ids
from hardwon.reports import pulse, trends
from hardwon.reports.pages.asked import paging, scope
from hardwon.reports.pages.memories import listed_memories, memory_filter
from hardwon.reports.queries import BrowsingQueries, Within
from hardwon.reports.records import Step
from hardwon.reports.replay import told_step
from hardwon.runtime.page import ALL, View, Visit

_SPANS = (("7", "7 days"), ("30", "30 days"), ("90", "90 days"), (ALL, "All time"))
_USUAL_DAYS = 30
_MOST_DAYS = 3660
_MOMENTS, _SHOWN = Paging(1, 3), Paging(1, 5)  # of each list


def overview(visit: Visit) -> View:
    runtime, store, days, now = visit.runtime, visit.runtime.store, _days(visit), datetime.now().timestamp()
    browsing, span, muted = BrowsingQueries(store), Within(scope(visit), _start(days)), muted_ids(store)
    work, stops = browsing.activity(span), browsing.gate_log(span, "", GATE_STOPS, _MOMENTS)

    def told(source: str, only: str) -> Page[Step]:
        rows = browsing.recalls(span, source, only, "", _MOMENTS)
        return rows.holding(told_step(store, report.described(row), muted) for row in rows.items)

    values = {
        "stopped": stops.holding(map(entry_of, stops.items)),
        "answered": told("fix", "answered"),
        "recalled": told("", "recalled"),
        "running": SessionQueries(store).described(browsing.running(span.project, now), now),
        "agents": dict(Counter(row["agent"] for row in work).most_common()),
        "prompts": sum(row["prompts"] for row in work),
        "tool_calls": sum(row["calls"] for row in work),
        "failed_tool_calls": sum(row["failures"] for row in work),
        "learned": listed_memories(visit, memory_filter(), _SHOWN),
        "errors": trends.repeated_errors(store, span, work, _SHOWN),
        "savings": savings.compose(store, span.project, span.since),
        "checks": list(pulse.checks(runtime.config, store, runtime.embedder, now)),
    }
    return View("overview.html", values | _span(days))


def errors(visit: Visit) -> View:
    store, days = visit.runtime.store, _days(visit)
    span = Within(scope(visit), _start(days))
    found = trends.repeated_errors(store, span, BrowsingQueries(store).activity(span), paging(visit))
    return View("errors.html", {"errors": found} | _span(days))


def _span(days: int | None) -> Json:
    return {"spans": _SPANS, "days": str(days or ALL), "since": iso(_start(days)) if days else None}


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
