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
from hardwon.core.model import GATE_STOPS
from hardwon.core.paging import Page, Paging
from hardwon.core.times import iso
from hardwon.gates.state import entry_of
from hardwon.ledger.journal import is_inside
from hardwon.ledger.queries import LedgerQueries
from hardwon.ledger.report import of_changes
from hardwon.memories import feedback_queries
from hardwon.memories.feedback_queries import FeedbackQueries
from hardwon.memories.lookup import find_memory
from hardwon.memories.queries import MemoryQueries
from hardwon.outputs import savings
from hardwon.outputs.actions import opened
from hardwon.outputs.queries import OutputQueries
from hardwon.recall import explore, report
from hardwon.recall.muted import muted_ids
from hardwon.recall.prompting import searcher
from hardwon.reports import dossier, outputs, pulse, replay, trends
from hardwon.reports.browsing import SIZE, browse_memories
from hardwon.reports.queries import BrowsingQueries, Within
from hardwon.reports.records import Dossier, OutputPair, Overview, RecurringError, Replay, Step, Survival
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text import digests
from hardwon.text.plain import clean
from hardwon.told.queries import RecallQueries

_MOMENTS, _SHOWN = 3, 5  # of each list in the overview
_QUOTES_A_PAGE = 5
_RELATED = 6


@reads(Fresh.LEARNED)
def overview(runtime: Runtime, *, project: Folder = None, all_projects: bool = False, since: float = 0) -> Overview:
    store, scope, now = runtime.store, runtime.scope(project, all_projects), time.time()
    browsing, within, muted = BrowsingQueries(store), Within(scope, since), muted_ids(store)
    work = browsing.activity(within)

    def told(source: str, only: str) -> Page[Step]:
        ids = browsing.recalls(within, source, only, "", Paging(1, _MOMENTS))
        rows = RecallQueries(store).by_ids(ids.items)
        return ids.holding(replay.told_step(store, report.described(rows[id]), muted) for id in ids.items if id in rows)

    stops = browsing.gate_log(within, "", GATE_STOPS, Paging(1, _MOMENTS))
    return Overview(
        since=iso(since) if since else None,
        stopped=stops.holding(map(entry_of, stops.items)),
        answered=told("fix", "answered"),
        recalled=told("", "recalled"),
        running=tuple(SessionQueries(store).described(browsing.running(scope, now), now)),
        agents=dict(Counter(row["agent"] for row in work).most_common()),
        prompts=sum(row["prompts"] for row in work),
        tool_calls=sum(row["calls"] for row in work),
        failed_tool_calls=sum(row["failures"] for row in work),
        learned=browse_memories(runtime, project=project, all_projects=all_projects, page_size=_SHOWN),
        errors=trends.repeated_errors(store, within, work, Paging(1, _SHOWN)),
        savings=savings.compose(store, scope, since),
    )


@reads()
def repeated_errors(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, since: float = 0, page: int = 1
) -> Page[RecurringError]:
    """Those met in the most sessions first."""
    store, within = runtime.store, Within(runtime.scope(project, all_projects), since)
    return trends.repeated_errors(store, within, BrowsingQueries(store).activity(within), Paging(page, SIZE))


def take_pulse(runtime: Runtime) -> list[Check]:
    """The checks that need no writing and start no process. `doctor` is the thorough one."""
    return list(pulse.checks(runtime.config, runtime.store, runtime.embedder, time.time()))


@reads(Fresh.LEARNED)
def memory_dossier(runtime: Runtime, id: str, *, page: int = 1) -> Dossier:
    """`page` is of the evidence."""
    store, row = runtime.store, find_memory(runtime, id)
    why = explaining.why(store, row)
    owner = ProjectQueries(store).get(row["project"])
    marks = FeedbackQueries(store).on_memories([row["id"]]).get(row["id"], [])
    successor = MemoryQueries(store).described(list(MemoryQueries(store).by_ids([row["superseded_by"]]).values()))
    return Dossier(
        memory=MemoryQueries(store).described([row])[0],
        project=row["project"] or None,
        why=why,
        evidence=dossier.quotations(store, why, Paging(page, _QUOTES_A_PAGE)),
        marks=tuple(map(feedback_queries.described, reversed(marks))),
        around=dossier.surroundings(store, [row["id"]])[row["id"]],
        successor=next(iter(successor), None),
        related=tuple(explore.related(searcher(runtime), row, owner.number if owner else None, _RELATED)),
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
    outside = {file: id for file, id in BrowsingQueries(store).edited(row["id"]).items() if not is_inside(file)}
    return Survival(described, row["project"], ids.holding(changes), degraded, outside)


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


def _session_of(runtime: Runtime, session: str, agent: str | None) -> SessionRow:
    """Two agents may use one id."""
    named = [row for row in SessionQueries(runtime.store).named(clean(session)) if row["agent"] == agent]
    kind, row = ("session", named[0]) if len(named) == 1 else resolve(runtime.store, session)
    if kind != "session":
        raise InvalidInput(f"{session} is not a session, but a {kind}.")
    return row
