"""The brief, on request."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from hardwon.brief import composing, files
from hardwon.brief.records import Brief
from hardwon.capture import places
from hardwon.capture.project_queries import Project
from hardwon.commits.reading import read_commits
from hardwon.core.actor import NO_SESSION
from hardwon.core.errors import NotFound
from hardwon.core.model import Place, SessionRef
from hardwon.ledger.checking import check_code
from hardwon.lessons import trial
from hardwon.notes.following import follow_notes
from hardwon.recall.prompting import bearing_on
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.arguments import count
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.runtime.sections import Audience, BriefEntry
from hardwon.text.plain import clean


@reads(Fresh.LEARNED)
def compose_brief(
    runtime: Runtime,
    task: str | None = None,
    *,
    project: Folder = None,
    budget: int | None = None,
    asker: SessionRef = NO_SESSION,
) -> Brief:
    """The brief, as an agent that started here would get it."""
    if task:
        follow_notes(runtime, [runtime.place(project)])
        read_commits(runtime, [runtime.place(project)])
    found, place = runtime.project(project), runtime.place(project)
    check_code(runtime, place)
    budget = runtime.config.brief_tokens if budget is None else count("budget", budget)
    if places.is_excluded(place, "", runtime.config.exclude):
        return Brief("", 0, budget, (), (), "This project is excluded, so agents are told nothing here.")
    entries, degraded = _bearing_on(runtime, clean(task), found, place, asker) if task else ([], None)
    audience = Audience(
        place, found.id if found else "", asker.key, agent=asker.agent, task=clean(task or ""), on_task=entries
    )
    withhold = partial(trial.withhold, runtime.config, asker)
    composed = composing.compose(runtime.store, audience, budget, time.time(), withhold)
    return replace(composed, degraded=degraded)


@reads()
def context_file(runtime: Runtime, *, project: Folder = None) -> Path:
    """A file in the home folder that holds this worktree's brief, and is kept up to date from now on."""
    if not (place := runtime.place(project)).exists:
        raise NotFound(f"There is no folder {place.root}.")
    path = files.add(runtime.config.home, place)
    files.refresh(runtime.store, runtime.config.home)
    return path


def _bearing_on(
    runtime: Runtime, task: str, project: Project | None, place: Place, asker: SessionRef
) -> tuple[list[BriefEntry], str | None]:
    from hardwon.recall.relevance import Asker

    found, degraded = bearing_on(runtime, task, project, Asker(place, asker.key, asker.agent, wants_more=True))
    return [one.entry for one in found], degraded
