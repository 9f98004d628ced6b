"""Recall for a prompt, and the search that it runs on."""

import time
from collections.abc import Collection
from typing import TYPE_CHECKING

from hardwon.capture.project_queries import Project
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.model import Place
from hardwon.runtime.runtime import Runtime
from hardwon.text.prompts import subject_of, topic_terms

if TYPE_CHECKING:
    from hardwon.recall.episodes import Relevant
    from hardwon.recall.relevance import Asker
    from hardwon.recall.search import Search


_NO_PROJECT = -1  # a folder that is no project yet has only the global memories


def bearing_on_prompt(
    runtime: Runtime,
    prompt: str,
    place: Place,
    session: str,
    told: Collection[str] = (),
    agent: str = "",
    typed_at: float = 0,
) -> list["Relevant"]:
    """What clearly bears on a prompt, for the session with this key. Hooks fit it to their budget."""
    from hardwon.index.turn_queries import TurnQueries
    from hardwon.recall.relevance import Asker

    said = TurnQueries(runtime.store).words_said(session, typed_at)
    return bearing_on(runtime, prompt, runtime.project_at(place), Asker(place, session, agent, told, said))[0]


def bearing_on(
    runtime: Runtime, text: str, project: Project | None, asker: "Asker"
) -> tuple[list["Relevant"], str | None]:
    """The asking session knows its own past, and a running session's task must not be handed to another."""
    from hardwon.recall import ambient
    from hardwon.recall.search import Filters

    now, sessions = time.time(), SessionQueries(runtime.store)
    rows = [sessions.get(asker.session), *(sessions.running(project.id, now) if project else ())]
    left_out = list({row["number"] for row in rows if row})
    filters = Filters(project_number(project), ambient.KINDS, not_sessions=left_out, is_for_prompt=not asker.wants_more)
    return ambient.relevant(searcher(runtime), text, filters, asker, now)


def expect(runtime: Runtime, prompt: str) -> None:
    if topic_terms(subject := subject_of(prompt)):
        searcher(runtime).expect(subject, time.time())


def project_number(project: Project | None) -> int:
    return project.number if project else _NO_PROJECT


def searcher(runtime: Runtime) -> "Search":
    return runtime.helper(_new_search)


def _new_search(runtime: Runtime) -> "Search":
    from hardwon.index.index import Index
    from hardwon.recall.search import Search

    return Search(runtime.store, Index(runtime.store, runtime.config.home), runtime.embedder)
