"""Long lists, a page at a time. `since` and `until` take what `search` takes."""

import time
from collections.abc import Sequence
from dataclasses import replace

from hardwon.api.core import Folder, moment, one_of
from hardwon.api.gates import Gates
from hardwon.api.projects import Projects
from hardwon.api.tasks import Tasks, states_named
from hardwon.errors import NotFound
from hardwon.gates import standing
from hardwon.model import CURRENT_STATUSES, DIARY, EVENT_KINDS, GATE_STOPS, LEARNED_KINDS, MEMORY_KINDS, MEMORY_STATUSES
from hardwon.recall import report
from hardwon.results import (
    TASK_STATES,
    THREAD_STATES,
    UNFINISHED_STATES,
    Belief,
    GateEntry,
    GateStanding,
    LinkedTask,
    Memory,
    Page,
    Paging,
    RecallUse,
    Session,
    Shortening,
    StoredEvent,
    Thread,
)
from hardwon.store.browsing import FOREVER, Within
from hardwon.store.database import Row
from hardwon.store.events import described
from hardwon.text.plain import clean

Moment = str | float | None

SIZE = 30
_KINDS = (*MEMORY_KINDS, *LEARNED_KINDS)
_OUTCOMES = {"stopped": GATE_STOPS, "warned": ("warned",)}


class Browsing(Gates, Tasks, Projects):
    def browse_memories(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        kinds: Sequence[str] = (),
        status: str | None = None,
        author: str | None = None,
        since: Moment = None,
        page: int = 1,
        page_size: int = SIZE,
    ) -> Page[Memory]:
        """The latest first. By default, the candidate and active ones of every kind but the diary."""
        self._catch_up_learning()
        ids = self.store.browsing.memories(
            self._within(project, all_projects, since),
            [one_of("status", status, MEMORY_STATUSES)] if status else CURRENT_STATUSES,
            [one_of("kind", kind, _KINDS) for kind in kinds] or [kind for kind in _KINDS if kind != DIARY],
            one_of("author", author, ("user", "agent", "learned")) if author else "",
            Paging(page, page_size),
        )
        return ids.holding(self.store.memories.described(self._memories_in(ids)))

    def browse_review(
        self, *, project: Folder = None, all_projects: bool = False, page: int = 1, page_size: int = SIZE
    ) -> Page[Belief]:
        """What `review` lists."""
        from hardwon.learning.beliefs import accounts

        self._catch_up_learning()
        ids = self.store.browsing.unruled(self._scope(project, all_projects), Paging(page, page_size))
        return ids.holding(accounts.beliefs(self.store, self._memories_in(ids)))

    def browse_sessions(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        agent: str | None = None,
        since: Moment = None,
        until: Moment = None,
        page: int = 1,
        page_size: int = SIZE,
    ) -> Page[Session]:
        """Those with an event in the span, the latest first."""
        within = self._within(project, all_projects, since, until, agent)
        rows = self.store.browsing.sessions(within, Paging(page, page_size))
        return rows.holding(self.store.sessions.described(rows.items, time.time()))

    def browse_events(
        self,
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
        from hardwon.insight import trends

        within, paging = self._within(project, all_projects, since, until, agent), Paging(page, page_size)
        failed = (kind := one_of("kind", kind, (*EVENT_KINDS, "failure")) if kind else "") == "failure"
        if error:
            ids = paging.of(trends.occurrences(self.store, within, error))
        else:
            ids = self.store.browsing.events(within, "" if failed else kind, failed, paging)
        rows = self.store.events.by_ids(ids.items)
        return ids.holding([described(rows[id]) for id in ids.items if id in rows])

    def browse_gates(
        self, *, project: Folder = None, all_projects: bool = False, page: int = 1, page_size: int = SIZE
    ) -> Page[GateStanding]:
        """What `gates` lists: those that block, then those that warn, then the rest."""
        order = ("block", "warn", "off", "advice")
        self._catch_up_learning()
        rows = filter(standing.is_listed, reversed(self.store.gates.active(self._scope(project, all_projects))))
        found = Paging(page, page_size).of(sorted(rows, key=lambda row: order.index(standing.state_of(row))))
        return found.holding([self._standing(row) for row in found.items])

    def gate_standing(self, id: str) -> GateStanding:
        """With its posterior, what it has done, and any lift that is in force."""
        self._catch_up()
        if not (row := self.store.gates.get(self._memory(id)["id"])):
            raise NotFound(f"{id} has no gate. `hardwon gate list` shows the gates.")
        return self._standing(row)

    def browse_gate_log(
        self,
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
        rows = self.store.browsing.gate_log(
            self._within(project, all_projects or id is not None, since),
            "" if id is None else self._memory(id)["id"],
            _OUTCOMES[one_of("outcome", outcome, _OUTCOMES)] if outcome else (),
            Paging(page, page_size),
        )
        return rows.holding([standing.entry_of(row) for row in rows.items])

    def browse_recalls(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        source: str | None = None,
        only: str | None = None,
        item: str | None = None,
        since: Moment = None,
        page: int = 1,
        page_size: int = SIZE,
    ) -> Page[RecallUse]:
        """The recall log, the latest first. `only` is "answered" or "opened". `item` keeps those that gave it."""
        ids = self.store.browsing.recalls(
            self._within(project, all_projects or bool(item), since),
            clean(source or ""),
            one_of("filter", only, ("answered", "opened")) if only else "",
            clean(item or ""),
            Paging(page, page_size),
        )
        rows = self.store.browsing.recalls_by_ids(ids.items)
        return ids.holding([report.use(self.store, rows[id]) for id in ids.items if id in rows])

    def browse_shortenings(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        since: Moment = None,
        page: int = 1,
        page_size: int = SIZE,
    ) -> Page[Shortening]:
        """The entries that `report_compaction` adds up, the latest first."""
        from hardwon.insight import outputs

        within = self._within(project, all_projects, since)
        within = replace(within, since=max(within.since, self.store.compactions.injections_known_since()))
        rows = self.store.browsing.shortenings(within, "", Paging(page, page_size))
        return rows.holding([outputs.shortening(row) for row in rows.items])

    def browse_tasks(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        state: str | None = None,
        page: int = 1,
        page_size: int = SIZE,
    ) -> Page[LinkedTask]:
        """What `tasks` lists, each with its neighbours in the order of work."""
        states = states_named(state, TASK_STATES, UNFINISHED_STATES)
        every = {task.id: task for task in self.tasks(state="all", project=project, all_projects=all_projects)}
        found = Paging(page, page_size).of([task for task in every.values() if task.state in states])
        return found.holding(
            LinkedTask(
                task,
                tuple(every[id] for id in task.depends_on),
                tuple(other for other in every.values() if task.id in other.depends_on),
            )
            for task in found.items
        )

    def browse_threads(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        state: str | None = None,
        page: int = 1,
        page_size: int = SIZE,
    ) -> Page[Thread]:
        """What `threads` lists. Only this page's evidence is held against the files."""
        scope = self._scope(project, all_projects)
        rows = self.store.threads.listed(scope, states_named(state, THREAD_STATES, ("open",)))
        found = Paging(page, page_size).of(sorted(rows, key=lambda row: -row["updated_at"]))
        return found.holding([self._thread(row, scope, project) for row in found.items])

    def _standing(self, row: Row) -> GateStanding:
        return standing.in_full(row, self.store.browsing.gate_actions(row["memory"]), self.config.home, time.time())

    def _memories_in(self, ids: Page[str]) -> list[Row]:
        rows = self.store.memories.by_ids(ids.items)
        return [rows[id] for id in ids.items if id in rows]

    def _within(
        self, project: Folder, all_projects: bool, since: Moment, until: Moment = None, agent: str | None = None
    ) -> Within:
        now = time.time()
        span = moment(since, now, end=False) or 0, moment(until, now, end=True) or FOREVER
        return Within(self._scope(project, all_projects), *span, clean(agent or "").strip().lower())
