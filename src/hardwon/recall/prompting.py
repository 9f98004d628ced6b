"""Recall for a prompt, and the search that it runs on."""

import time
from collections.abc import Collection
from typing import TYPE_CHECKING

from hardwon.capture.project_queries import Project
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.model import Place
from hardwon.notes.relevance import NoteFilter
from hardwon.runtime.runtime import Runtime
from hardwon.text.prompts import subject_of, topic_terms

if TYPE_CHECKING:
    from hardwon.recall.episodes import Relevant
    from hardwon.recall.search import Search


_NO_PROJECT = -1  # a folder that is no project yet has only the global memories


def bearing_on_prompt(
    runtime: Runtime, prompt: str, place: Place, session: str, told: Collection[str] = (), agent: str = ""
) -> list["Relevant"]:
    """What clearly bears on a prompt, for the session with this key. Hooks fit it to their budget."""
    from hardwon.recall import ambient, reasons
    from hardwon.recall.search import Filters

    if topic_terms(subject := subject_of(prompt)):
        searcher(runtime).expect(subject, time.time())
    now, project = time.time(), runtime.project_at(place)
    left_out = sessions_left_out(runtime, project, session, now)
    filters = Filters(project_number(project), ambient.KINDS, not_sessions=left_out, is_for_prompt=True)
    search = searcher(runtime)
    commits = reasons.entries(search, prompt, filters, place, session, told, now)
    taken, is_news = sum(len(entry.line.encode()) for entry in commits), NoteFilter(agent, place)
    return reasons.among(ambient.relevant(search, prompt, filters, told, now, taken=taken, is_news=is_news)[0], commits)


def sessions_left_out(runtime: Runtime, project: Project | None, session: str, now: float) -> list[int]:
    """The asking session knows its own past, and a running session's task must not be handed to another."""
    sessions = SessionQueries(runtime.store)
    rows = [sessions.get(session), *(sessions.running(project.id, now) if project else ())]
    return list({row["number"] for row in rows if row})


def project_number(project: Project | None) -> int:
    return project.number if project else _NO_PROJECT


def searcher(runtime: Runtime) -> "Search":
    return runtime.helper(_new_search)


def _new_search(runtime: Runtime) -> "Search":
    from hardwon.index.index import Index
    from hardwon.recall.search import Search

    return Search(runtime.store, Index(runtime.store, runtime.config.home), runtime.embedder)
