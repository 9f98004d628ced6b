"""Asking the memory. What needs numpy is imported when it is used, to keep the other commands quick."""

import os
import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.api.core import Folder, count, moment, one_of
from hardwon.api.session import CURRENT, InSession
from hardwon.capture import places, telemetry
from hardwon.continuity import finding, unfinished
from hardwon.errors import InvalidInput, NotFound
from hardwon.model import DIARY, LEARNED_KINDS, MEMORY_KINDS, Place, SessionRef
from hardwon.recall import brief, brief_files, items, report, trial
from hardwon.recall.news import News
from hardwon.results import Brief, FileHistory, Hits, Recall, RecallReport, StoredEvent, iso
from hardwon.store.database import Row
from hardwon.store.projects import Project
from hardwon.text.plain import clean

if TYPE_CHECKING:
    from hardwon.recall.ambient import Relevant

_NO_PROJECT = -1  # a folder that is no project yet has only the global memories
_NOBODY = SessionRef("", "")


class Recalling(InSession):
    def search(
        self,
        query: str,
        *,
        project: Folder = None,
        all_projects: bool = False,
        limit: int = 10,
        kind: str | Sequence[str] | None = None,
        agent: str | None = None,
        session: str | None = None,
        since: str | float | None = None,
        until: str | float | None = None,
        asker: SessionRef = _NOBODY,
        explain: bool = False,
    ) -> Hits:
        """Memories, notes and events, the best first. A `session` is searched whichever project it is in.

        `asker` is the agent's session that wants to know, for the recall log. `explain` gives hits their `ranking`.
        """
        from hardwon.recall.search import KINDS, Filters

        started, query = time.time(), clean(query)
        if not query.strip():
            raise InvalidInput("The query is empty. Give some words to search for.")
        session = self._session(None, project)["native_id"] if session == CURRENT else session
        named = [kind] if isinstance(kind, str) else kind or ()
        searched = [name for name in (*MEMORY_KINDS, *LEARNED_KINDS, *KINDS, *finding.KINDS) if name != DIARY]
        kinds = [one_of("kind", name, searched) for name in named]
        self.follow_notes([self._place(project)])
        found = self._project(None if all_projects else project)
        self.check_code(self._place(project))
        filters = Filters(
            None if all_projects or session else _number(found),
            kinds,
            self._session_numbers(agent, session),
            since=moment(since, started, end=False),
            until=moment(until, started, end=True),
        )
        hits = self.searcher.hits(query, filters, count("limit", limit), started, explain=explain)
        if (found or all_projects) and not (agent or session or since or until):
            scope = found.id if found and not all_projects else None
            hits[:] = finding.merged(self.store, hits, query, scope, kinds, started)[:limit]
        paths = (path for hit in hits for path in hit.paths)
        ids = [hit.id for hit in hits[:20]]
        telemetry.log_recall(
            self.spool,
            "search",
            self._place(project),
            started,
            agent=asker.agent,
            session=asker.id,
            items=ids,
            paths=paths,
        )
        return hits

    def context(
        self, task: str | None = None, *, project: Folder = None, budget: int | None = None, asker: SessionRef = _NOBODY
    ) -> Brief:
        """The brief, as an agent that started here would get it."""
        self._catch_up_learning()
        if task:
            self.follow_notes([self._place(project)])
        found, place = self._project(project), self._place(project)
        self.check_code(place)
        budget = self.config.brief_tokens if budget is None else count("budget", budget)
        if places.is_excluded(place, "", self.config.exclude):
            return Brief("", 0, budget, (), (), "This project is excluded, so agents are told nothing here.")
        entries, degraded = self._bearing_on(clean(task), found, place, asker) if task else ([], None)
        audience = brief.Audience(place, found.id if found else "", asker.key, agent=asker.agent)
        withhold = partial(trial.withhold, self.config, asker)
        composed = brief.compose(self.store, audience, entries, budget, time.time(), withhold, unfinished.for_brief)
        return replace(composed, degraded=degraded)

    def context_file(self, *, project: Folder = None) -> Path:
        """A file in the home folder that holds this worktree's brief, and is kept up to date from now on."""
        self._catch_up()
        if not (place := self._place(project)).exists:
            raise NotFound(f"There is no folder {place.root}.")
        path = brief_files.add(self.config.home, place)
        brief_files.refresh(self.store, self.config.home, unfinished.for_brief)
        return path

    def ambient(
        self, prompt: str, place: Place, session: str, told: Collection[str] = (), agent: str = ""
    ) -> list["Relevant"]:
        """What clearly bears on a prompt, for the session with this key. Hooks fit it to their budget."""
        from hardwon.recall import ambient
        from hardwon.recall.search import Filters

        now, project = time.time(), self.project_at(place)
        filters = Filters(_number(project), ambient.KINDS, not_sessions=self._not_history(project, session, now))
        return ambient.relevant(self.searcher, prompt, filters, told, now, is_news=News(agent, place))[0]

    def related(self, id: str, *, limit: int = 10, project: Folder = None) -> Hits:
        """What shares files, symbols, commands, errors or packages with a memory or an event."""
        from hardwon.recall import explore

        _, row = self._item(id)
        found = self.store.projects.get(row["project"]) or self._project(project)
        return explore.related(self.searcher, row, _number(found), count("limit", limit))

    def timeline(self, id: str, *, before: int = 5, after: int = 5) -> list[StoredEvent]:
        """The events around an event, or around a memory's latest evidence."""
        from hardwon.recall import explore

        kind, row = self._item(id)
        return explore.timeline(self.store, kind, row, count("before", before, 0), count("after", after, 0))

    def history(self, path: str | os.PathLike[str], *, project: Folder = None, limit: int = 10) -> FileHistory:
        """What agents did to a file and why, the latest first, and the memories tied to it."""
        from hardwon.recall import explore

        found, place = self._project(project), self._place(project)
        folder = self._folder(project)
        name = places.relative(clean(os.fspath(path)), folder, place.root)
        history = explore.file_history(self.searcher, name, _number(found), count("limit", limit))
        if history.changes or history.memories or os.path.isabs(path):
            return history
        return explore.file_history(self.searcher, places.normal(clean(os.fspath(path))), _number(found), limit)

    def last(self, *, project: Folder = None, session: str | None = None, limit: int = 1) -> list[Recall]:
        """What agents were last told unasked, exactly, the latest first."""
        scope = self._scope(project, all_projects=bool(session))
        rows = self.store.recalls.latest(scope, told=True, session=clean(session or ""), limit=count("limit", limit))
        return [report.described(row) for row in rows]

    def report_recall(
        self, *, project: Folder = None, all_projects: bool = False, since: str | float | None = None
    ) -> RecallReport:
        rows = self.store.recalls.latest(
            self._scope(project, all_projects), since=moment(since, time.time(), end=False) or 0
        )
        return RecallReport(iso(rows[-1]["at"]) if rows else None, report.rates(self.store, rows))

    def _bearing_on(
        self, task: str, project: Project | None, place: Place, asker: SessionRef
    ) -> tuple[list[brief.Entry], str | None]:
        from hardwon.recall import ambient
        from hardwon.recall.search import Filters

        now = time.time()
        filters = Filters(_number(project), ambient.KINDS, not_sessions=self._not_history(project, asker.key, now))
        found, degraded = ambient.relevant(
            self.searcher, task, filters, (), now, asked=True, is_news=News(asker.agent, place)
        )
        return [one.entry for one in found], degraded

    def _not_history(self, project: Project | None, session: str, now: float) -> list[int]:
        """The asking session knows its own past, and a running session's task must not be handed to another."""
        rows = [self.store.sessions.get(session), *(self.store.sessions.running(project.id, now) if project else ())]
        return list({row["number"] for row in rows if row})

    def _session_numbers(self, agent: str | None, session: str | None) -> list[int] | None:
        agent = clean(agent or "").strip().lower()
        if session:
            if not (rows := self.store.sessions.named(clean(session))):
                raise NotFound(f"There is no session {session!r}. `hardwon sessions` lists them.")
            return [row["number"] for row in rows if agent in ("", row["agent"])]
        if agent:
            from hardwon.agents import AGENTS

            return self.store.sessions.numbers_of_agent(
                one_of("agent", agent, AGENTS | self.store.sessions.count_by_agent(None))
            )
        return None

    def _item(self, id: str) -> tuple[str, Row]:
        self._catch_up()
        kind, row = items.resolve(self.store, id)
        if kind in ("session", "checkpoint", "task", "thread"):
            raise InvalidInput(f"{id} is a {kind}. `show` opens it; this takes a memory or an event.")
        telemetry.log_opened(self.spool, row["id"])
        return kind, row


def _number(project: Project | None) -> int:
    return project.number if project else _NO_PROJECT
