"""The overview, and one memory, session or output in all its detail."""

import time
from collections import Counter

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.records import KnownProject
from hardwon.capture.row_types import SessionRow
from hardwon.capture.session_queries import SessionQueries
from hardwon.claims import explaining
from hardwon.core.errors import InvalidInput
from hardwon.core.findings import Check
from hardwon.core.paging import Page, Paging
from hardwon.core.times import iso
from hardwon.gates.queries import GateQueries
from hardwon.ledger.queries import LedgerQueries
from hardwon.ledger.report import of_changes
from hardwon.memories.lookup import find_memory
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.standing_queries import StandingQueries
from hardwon.outputs import savings
from hardwon.outputs.actions import opened
from hardwon.outputs.queries import OutputQueries
from hardwon.recall import explore, report
from hardwon.recall.prompting import searcher
from hardwon.reports import dossier, outputs, pulse, replay, trends
from hardwon.reports.browsing import SIZE, browse_gate_log, browse_memories, in_full
from hardwon.reports.queries import BrowsingQueries, Within
from hardwon.reports.records import Dossier, ErrorTrend, OutputPair, Overview, RecallQuality, Replay, Survival
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.arguments import count
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text import digests
from hardwon.text.plain import clean
from hardwon.told.queries import RecallQueries

_SHOWN = 6  # of each list in the overview
_QUOTES_A_PAGE = 5
_ANSWERS_CHECKED = 30
_MOST_DAYS = 3660
_RELATED = 6


@reads(Fresh.LEARNED)
def overview(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, days: int | None = None
) -> Overview:
    """Of the last `days`, or of all time."""
    store, scope, now = runtime.store, runtime.scope(project, all_projects), time.time()
    work = trends.activity(store, scope, _days(days), now)
    week, since = int(now) - 7 * trends.DAY, work.within.since if days else 0
    stops, warnings = (
        browse_gate_log(runtime, project=project, all_projects=all_projects, outcome=outcome, since=since, page_size=1)
        for outcome in ("stopped", "warned")
    )
    return Overview(
        span=work.span,
        sessions=len({row["session"] for row in work.counts}),
        prompts=work.total("prompts"),
        tool_calls=work.total("calls"),
        failed_tool_calls=work.total("failures"),
        week_since=iso(week),
        learned=browse_memories(runtime, project=project, all_projects=all_projects, since=week, page_size=_SHOWN),
        to_review=BrowsingQueries(store).count_unruled(scope),
        errors=trends.repeated_errors(store, work, Paging(1, _SHOWN)),
        gate_stops=stops.total,
        gate_warnings=warnings.total,
        savings=savings.compose(store, scope, since),
        recall=_recall_quality(runtime, Within(scope, since)),
    )


@reads()
def repeated_errors(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, days: int | None = None, page: int = 1
) -> Page[ErrorTrend]:
    """Those met in the most sessions first."""
    work = trends.activity(runtime.store, runtime.scope(project, all_projects), _days(days), time.time())
    return trends.repeated_errors(runtime.store, work, Paging(page, SIZE))


def take_pulse(runtime: Runtime) -> list[Check]:
    """The checks that need no writing and start no process. `doctor` is the thorough one."""
    return list(pulse.checks(runtime.config, runtime.store, runtime.embedder, time.time()))


@reads(Fresh.LEARNED)
def memory_dossier(runtime: Runtime, id: str, *, page: int = 1) -> Dossier:
    """`page` is of the evidence."""
    store, row = runtime.store, find_memory(runtime, id)
    why = explaining.why(store, row)
    owner = ProjectQueries(store).get(row["project"])
    gate = GateQueries(store).get(row["id"])
    successor = MemoryQueries(store).described(list(MemoryQueries(store).by_ids([row["superseded_by"]]).values()))
    standing = in_full(runtime, gate) if gate else None
    return Dossier(
        memory=MemoryQueries(store).described([row])[0],
        project=row["project"] or None,
        why=why,
        evidence=dossier.quotations(store, why, Paging(page, _QUOTES_A_PAGE)),
        confidence=dossier.confidence_over_time(store, row, time.time()),
        supersedes=tuple(MemoryQueries(store).described(StandingQueries(store).replaced_by([row["id"]]))),
        successor=next(iter(successor), None),
        related=tuple(explore.related(searcher(runtime), row, owner.number if owner else None, _RELATED)),
        gate=standing if standing and standing.gate.understood else None,
        recalled=BrowsingQueries(store).recalls(Within(None), "", "", row["id"], Paging(1, 1)).total,
    )


@reads()
def replay_session(
    runtime: Runtime,
    session: str,
    *,
    agent: str | None = None,
    event: str | None = None,
    page: int = 1,
    page_size: int = 100,
) -> Replay:
    """A session with all that Hardwon told it or stopped. With `event`, the page is the one that holds it."""
    return replay.of_session(runtime.store, _session_of(runtime, session, agent), Paging(page, page_size), event)


@reads(Fresh.LEARNED)
def survival(runtime: Runtime, session: str, *, agent: str | None = None, page: int = 1) -> Survival:
    """A session's part of the `ledger`, the oldest first."""
    store, row = runtime.store, _session_of(runtime, session, agent)
    ids = Paging(page, SIZE).of(LedgerQueries(store).ids_in_order(row["id"]))
    owner = ProjectQueries(store).get(row["project"])
    place = runtime.place(KnownProject(row["project"], "", owner.root if owner else row["root"], 0, None))
    found = of_changes(store, row["project"], place, set(ids.items)) if ids.items else None
    changes, degraded = (found.changes, found.degraded) if found else ((), None)
    described = SessionQueries(store).described([row], time.time())[0]
    return Survival(described, row["project"], ids.holding(changes), degraded)


@reads()
def output_pair(runtime: Runtime, id: str, *, page: int = 1, page_size: int = 400) -> OutputPair:
    """Of a stored output or a tool call. `page` is of its lines. It does not count as fetching it back."""
    store = runtime.store
    with opened(runtime, id) as source:
        facts = source.facts
        lines = outputs.lines(source.chunks(), facts["lines"], Paging(page, page_size))
    event = EventQueries(store).by_ids([facts["id"]]).get(facts["id"])
    call = EventQueries(store).call(event) if event else None
    compact = outputs.compact_form(facts["id"], call) if call else facts.get("digest") or None
    if call and (stored := [one for one in digests.ids_in(call.output) if OutputQueries(store).by_ids([one])]):
        return output_pair(runtime, stored[0], page=page, page_size=page_size)  # the call ran through `hardwon run`
    entries = BrowsingQueries(store).shortenings(Within(None), facts["id"], Paging(1, SIZE)).items
    return OutputPair(facts["id"], facts["size"], compact, tuple(map(outputs.shortening, entries)), lines)


def _recall_quality(runtime: Runtime, within: Within) -> tuple[RecallQuality, ...]:
    browsing = BrowsingQueries(runtime.store)
    latest = RecallQueries(runtime.store).by_ids(browsing.latest_answers(within, _ANSWERS_CHECKED)).values()
    checked = Counter(row["source"] for row in latest)
    acted_on = Counter(row["source"] for row in latest if report.use(runtime.store, row).acted_on)
    return tuple(
        RecallQuality(**row, checked=checked[row["source"]], acted_on=acted_on[row["source"]])
        for row in browsing.recall_totals(within)
    )


def _session_of(runtime: Runtime, session: str, agent: str | None) -> SessionRow:
    """Two agents may use one id."""
    named = [row for row in SessionQueries(runtime.store).named(clean(session)) if row["agent"] == agent]
    kind, row = ("session", named[0]) if len(named) == 1 else resolve(runtime.store, session)
    if kind != "session":
        raise InvalidInput(f"{session} is not a session, but a {kind}.")
    return row


def _days(days: int | None) -> int | None:
    return None if days is None else min(count("days", days), _MOST_DAYS)
