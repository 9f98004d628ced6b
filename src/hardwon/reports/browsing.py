"""Long lists, a page at a time. `since` and `until` take what `search` takes."""

import time
from collections.abc import Sequence
from dataclasses import replace

from hardwon.capture.event_queries import EventQueries, described
from hardwon.capture.records import Session, StoredEvent
from hardwon.capture.session_queries import SessionQueries
from hardwon.claims import explaining
from hardwon.claims.records import Belief
from hardwon.core.errors import NotFound
from hardwon.core.model import (
    CURRENT_STATUSES,
    DIARY,
    EVENT_KINDS,
    GATE_STOPS,
    LEARNED_KINDS,
    MEMORY_KINDS,
    MEMORY_STATUSES,
)
from hardwon.core.paging import Page, Paging
from hardwon.gates import state as gate_state
from hardwon.gates.queries import GateQueries
from hardwon.gates.records import GateEntry, GateStanding
from hardwon.gates.rows import GateRow
from hardwon.memories.lookup import find_memory
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Memory
from hardwon.memories.rows import MemoryRow
from hardwon.outputs.compaction_queries import CompactionQueries
from hardwon.recall import report
from hardwon.recall.records import RecallUse
from hardwon.reports import outputs, trends
from hardwon.reports.queries import FOREVER, BrowsingQueries, MemoryFilter, Within
from hardwon.reports.records import LinkedTask, Shortening
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.arguments import moment, one_of
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.tasks.actions import described_thread, list_tasks, states_named
from hardwon.tasks.queries import ThreadQueries
from hardwon.tasks.records import TASK_STATES, THREAD_STATES, UNFINISHED_STATES, Thread
from hardwon.text.plain import clean
from hardwon.told.queries import RecallQueries

Moment = str | float | None

SIZE = 30
_REVIEWED = 20
_KINDS = (*MEMORY_KINDS, *LEARNED_KINDS)
_OUTCOMES = {"stopped": GATE_STOPS, "warned": ("warned",)}


@reads(Fresh.LEARNED)
def browse_memories(
    runtime: Runtime,
    *,
    project: Folder = None,
    all_projects: bool = False,
    wanted: MemoryFilter | None = None,
    page: int = 1,
    page_size: int = SIZE,
) -> Page[Memory]:
    """The latest first. By default, the candidate and active ones of every kind but the diary."""
    scope, paging = runtime.scope(project, all_projects), Paging(page, page_size)
    ids = BrowsingQueries(runtime.store).memories(scope, wanted or memory_filter(), paging, unruled=False)
    return ids.holding(MemoryQueries(runtime.store).described(_memories_in(runtime, ids)))


@reads(Fresh.LEARNED)
def browse_review(
    runtime: Runtime, wanted: MemoryFilter, *, project: Folder = None, all_projects: bool = False, page: int = 1
) -> Page[Belief]:
    """What `review` lists."""
    scope, paging = runtime.scope(project, all_projects), Paging(page, _REVIEWED)
    ids = BrowsingQueries(runtime.store).memories(scope, wanted, paging, unruled=True)
    return ids.holding(explaining.beliefs(runtime.store, _memories_in(runtime, ids)))


def memory_filter(kinds: Sequence[str] = (), status: str = "", author: str = "", words: str = "") -> MemoryFilter:
    return MemoryFilter(
        [one_of("status", status, MEMORY_STATUSES)] if status else CURRENT_STATUSES,
        [one_of("kind", kind, _KINDS) for kind in kinds] or [kind for kind in _KINDS if kind != DIARY],
        one_of("author", author, ("user", "agent", "learned")) if author else "",
        words,
    )


@reads()
def browse_sessions(
    runtime: Runtime,
    *,
    project: Folder = None,
    all_projects: bool = False,
    agent: str | None = None,
    since: Moment = None,
    until: Moment = None,
    page: int = 1,
) -> Page[Session]:
    """Those with an event in the span, the latest first."""
    within = _within(runtime, project, all_projects, since, until, agent)
    rows = BrowsingQueries(runtime.store).sessions(within, Paging(page, SIZE))
    return rows.holding(SessionQueries(runtime.store).described(rows.items, time.time()))


@reads()
def browse_events(
    runtime: Runtime,
    *,
    project: Folder = None,
    all_projects: bool = False,
    kind: str | None = None,
    error: str | None = None,
    agent: str | None = None,
    since: Moment = None,
    until: Moment = None,
    page: int = 1,
    page_size: int = SIZE,
) -> Page[StoredEvent]:
    """The latest first. `kind` may also be "failure". `error` is the `key` of a repeated error."""
    within, paging = _within(runtime, project, all_projects, since, until, agent), Paging(page, page_size)
    failed = (kind := one_of("kind", kind, (*EVENT_KINDS, "failure")) if kind else "") == "failure"
    if error:
        ids = paging.of(trends.occurrences(runtime.store, within, error))
    else:
        ids = BrowsingQueries(runtime.store).events(within, "" if failed else kind, failed, paging)
    rows = EventQueries(runtime.store).by_ids(ids.items)
    return ids.holding([described(rows[id]) for id in ids.items if id in rows])


@reads(Fresh.LEARNED)
def browse_gates(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, state: str = "", page: int = 1
) -> Page[GateStanding]:
    """What `gates` lists: those that block, then those that warn, then the rest."""
    order = ("block", "ask", "warn", "off", "advice")
    active = GateQueries(runtime.store).active(runtime.scope(project, all_projects))
    states = [one_of("state", state, order)] if state else order
    rows = [row for row in reversed(active) if gate_state.is_listed(row) and gate_state.state_of(row) in states]
    found = Paging(page, SIZE).of(sorted(rows, key=lambda row: order.index(gate_state.state_of(row))))
    return found.holding([in_full(runtime, row) for row in found.items])


@reads()
def gate_standing(runtime: Runtime, id: str) -> GateStanding:
    """With what it has done, and any lift that is in force."""
    if not (row := GateQueries(runtime.store).get(find_memory(runtime, id)["id"])):
        raise NotFound(f"{id} has no gate. `hardwon gate list` shows the gates.")
    return in_full(runtime, row)


@reads()
def browse_gate_log(
    runtime: Runtime,
    id: str | None = None,
    *,
    project: Folder = None,
    all_projects: bool = False,
    outcome: str | None = None,
    since: Moment = None,
    page: int = 1,
    page_size: int = SIZE,
) -> Page[GateEntry]:
    """The latest first. `outcome` is "stopped" (blocked, stopped once, or put to the user) or "warned"."""
    rows = BrowsingQueries(runtime.store).gate_log(
        _within(runtime, project, all_projects or id is not None, since),
        "" if id is None else find_memory(runtime, id)["id"],
        _OUTCOMES[one_of("outcome", outcome, _OUTCOMES)] if outcome else (),
        Paging(page, page_size),
    )
    return rows.holding([gate_state.entry_of(row) for row in rows.items])


@reads()
def browse_recalls(
    runtime: Runtime,
    *,
    project: Folder = None,
    all_projects: bool = False,
    source: str | None = None,
    only: str | None = None,
    item: str | None = None,
    since: Moment = None,
    page: int = 1,
) -> Page[RecallUse]:
    """The recall log, the latest first. `item` keeps those that gave it."""
    ids = BrowsingQueries(runtime.store).recalls(
        _within(runtime, project, all_projects or bool(item), since),
        clean(source or ""),
        one_of("filter", only, ("answered", "opened", "recalled")) if only else "",
        clean(item or ""),
        Paging(page, SIZE),
    )
    rows = RecallQueries(runtime.store).by_ids(ids.items)
    return ids.holding([report.use(runtime.store, rows[id]) for id in ids.items if id in rows])


@reads()
def browse_shortenings(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, since: Moment = None, page: int = 1
) -> Page[Shortening]:
    """The entries that `report_compaction` adds up, the latest first."""
    within = _within(runtime, project, all_projects, since)
    within = replace(within, since=max(within.since, CompactionQueries(runtime.store).injections_known_since()))
    rows = BrowsingQueries(runtime.store).shortenings(within, "", Paging(page, SIZE))
    return rows.holding([outputs.shortening(row) for row in rows.items])


@reads()
def browse_tasks(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, state: str | None = None, page: int = 1
) -> Page[LinkedTask]:
    """What `tasks` lists, each with its neighbours in the order of work."""
    states = states_named(state, TASK_STATES, UNFINISHED_STATES)
    every = {task.id: task for task in list_tasks(runtime, state="all", project=project, all_projects=all_projects)}
    found = Paging(page, SIZE).of([task for task in every.values() if task.state in states])
    return found.holding(
        LinkedTask(
            task,
            tuple(every[id] for id in task.depends_on),
            tuple(other for other in every.values() if task.id in other.depends_on),
        )
        for task in found.items
    )


@reads()
def browse_threads(
    runtime: Runtime,
    *,
    project: Folder = None,
    all_projects: bool = False,
    state: str | None = None,
    page: int = 1,
    page_size: int = SIZE,
) -> Page[Thread]:
    """What `threads` lists. Only this page's evidence is held against the files."""
    scope = runtime.scope(project, all_projects)
    rows = ThreadQueries(runtime.store).listed(scope, states_named(state, THREAD_STATES, ("open",)))
    found = Paging(page, page_size).of(sorted(rows, key=lambda row: -row["updated_at"]))
    return found.holding([described_thread(runtime, row, scope, project) for row in found.items])


def in_full(runtime: Runtime, row: GateRow) -> GateStanding:
    done = BrowsingQueries(runtime.store).gate_actions(row["memory"])
    return gate_state.in_full(row, done, runtime.config.home, time.time())


def _memories_in(runtime: Runtime, ids: Page[str]) -> list[MemoryRow]:
    rows = MemoryQueries(runtime.store).by_ids(ids.items)
    return [rows[id] for id in ids.items if id in rows]


def _within(
    runtime: Runtime, project: Folder, all_projects: bool, since: Moment, until: Moment = None, agent: str | None = None
) -> Within:
    now = time.time()
    span = moment(since, now, end=False) or 0, moment(until, now, end=True) or FOREVER
    return Within(runtime.scope(project, all_projects), *span, clean(agent or "").strip().lower())
