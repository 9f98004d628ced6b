"""Asking the memory. What needs numpy is imported when it is used, to keep the other commands quick."""

import os
import time
from collections.abc import Sequence

from hardwon.agents import AGENTS
from hardwon.capture import places
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.records import StoredEvent
from hardwon.capture.session_queries import SessionQueries
from hardwon.checkpoints.actions import CURRENT, find_session
from hardwon.commits.reading import read_commits
from hardwon.core.actor import NO_SESSION
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import DIARY, LEARNED_KINDS, MEMORY_KINDS, SessionRef
from hardwon.core.times import iso
from hardwon.ledger.checking import check_code
from hardwon.notes.following import follow_notes
from hardwon.recall import report
from hardwon.recall.items import ItemRow
from hardwon.recall.prompting import project_number, searcher
from hardwon.recall.records import FileHistory, Hits, Recall, RecallReport
from hardwon.runtime.action import reads
from hardwon.runtime.arguments import count, moment, one_of
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.tasks import finding
from hardwon.text.plain import clean
from hardwon.told.logging import log_opened, log_recall
from hardwon.told.queries import RecallQueries


@reads()
def search_memory(
    runtime: Runtime,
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
    asker: SessionRef = NO_SESSION,
    explain: bool = False,
) -> Hits:
    """Memories, notes and events, the best first. A `session` is searched whichever project it is in.

    `asker` is the agent's session that wants to know, for the recall log. `explain` gives hits their `ranking`.
    """
    from hardwon.recall.search import KINDS, Filters

    started, query = time.time(), clean(query)
    if not query.strip():
        raise InvalidInput("The query is empty. Give some words to search for.")
    session = find_session(runtime, None, project)["native_id"] if session == CURRENT else session
    named = [kind] if isinstance(kind, str) else kind or ()
    searched = [name for name in (*MEMORY_KINDS, *LEARNED_KINDS, *KINDS, *finding.KINDS) if name != DIARY]
    kinds = [one_of("kind", name, searched) for name in named]
    follow_notes(runtime, [runtime.place(project)])
    read_commits(runtime, [runtime.place(project)])
    found = runtime.project(None if all_projects else project)
    check_code(runtime, runtime.place(project))
    filters = Filters(
        None if all_projects or session else project_number(found),
        kinds,
        _session_numbers(runtime, agent, session),
        since=moment(since, started, end=False),
        until=moment(until, started, end=True),
    )
    hits = searcher(runtime).hits(query, filters, count("limit", limit), started, explain=explain)
    if (found or all_projects) and not (agent or session or since or until):
        scope = found.id if found and not all_projects else None
        hits[:] = finding.merged(runtime.store, hits, query, scope, kinds, started)[:limit]
    hits.nearest = () if hits else hits.nearest
    paths = (path for hit in hits for path in hit.paths)
    ids = [hit.id for hit in hits[:20]]
    log_recall(runtime.spool, "search", runtime.place(project), started, asker, ids, paths)
    return hits


@reads()
def related(runtime: Runtime, id: str, *, limit: int = 10, project: Folder = None) -> Hits:
    """What shares files, symbols, commands, errors or packages with a memory or an event."""
    from hardwon.recall import explore

    row = _item(runtime, id)
    found = ProjectQueries(runtime.store).get(row["project"]) or runtime.project(project)
    return explore.related(searcher(runtime), row, project_number(found), count("limit", limit))


@reads()
def timeline(runtime: Runtime, id: str, *, before: int = 5, after: int = 5) -> list[StoredEvent]:
    """The events around an event, or around a memory's latest evidence."""
    from hardwon.recall import explore

    row = _item(runtime, id)
    return explore.timeline(runtime.store, row, count("before", before, 0), count("after", after, 0))


@reads()
def file_history(
    runtime: Runtime, path: str | os.PathLike[str], *, project: Folder = None, limit: int = 10
) -> FileHistory:
    """What agents did to a file and why, the latest first, and the memories tied to it."""
    from hardwon.recall import explore

    found, place = runtime.project(project), runtime.place(project)
    folder = runtime.folder(project)
    name = places.relative(clean(os.fspath(path)), folder, place.root)
    history = explore.file_history(searcher(runtime), name, project_number(found), count("limit", limit))
    if history.changes or history.memories or os.path.isabs(path):
        return history
    return explore.file_history(searcher(runtime), places.normal(clean(os.fspath(path))), project_number(found), limit)


@reads()
def last(runtime: Runtime, *, project: Folder = None, session: str | None = None, limit: int = 1) -> list[Recall]:
    """What agents were last told unasked, exactly, the latest first."""
    scope = runtime.scope(project, all_projects=bool(session))
    recalls = RecallQueries(runtime.store)
    rows = recalls.latest(scope, told=True, session=clean(session or ""), limit=count("limit", limit))
    return [report.described(row) for row in rows]


@reads()
def report_recall(
    runtime: Runtime, *, project: Folder = None, all_projects: bool = False, since: str | float | None = None
) -> RecallReport:
    scope = runtime.scope(project, all_projects)
    rows = RecallQueries(runtime.store).latest(scope, since=moment(since, time.time(), end=False) or 0)
    return RecallReport(iso(rows[-1]["at"]) if rows else None, report.rates(runtime.store, rows))


def _session_numbers(runtime: Runtime, agent: str | None, session: str | None) -> list[int] | None:
    agent = clean(agent or "").strip().lower()
    if session:
        if not (rows := SessionQueries(runtime.store).named(clean(session))):
            raise NotFound(f"There is no session {session!r}. `hardwon sessions` lists them.")
        return [row["number"] for row in rows if agent in ("", row["agent"])]
    if agent:
        sessions = SessionQueries(runtime.store)
        return sessions.numbers_of_agent(one_of("agent", agent, AGENTS | sessions.count_by_agent(None)))
    return None


def _item(runtime: Runtime, id: str) -> ItemRow:
    kind, row = resolve(runtime.store, id)
    if kind in ("session", "checkpoint", "task", "thread"):
        raise InvalidInput(f"{id} is a {kind}. `show` opens it; this takes a memory or an event.")
    item: ItemRow = row
    log_opened(runtime.spool, item["id"])
    return item
