"""Setting up and removing Hardwon."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from hardwon.agents.installer import InstallTarget
from hardwon.capture import places
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.projects import place_of
from hardwon.capture.session_queries import SessionQueries
from hardwon.commits.reading import read_commits
from hardwon.core import config
from hardwon.core.actor import Actor
from hardwon.core.config import Config
from hardwon.core.errors import ProviderError
from hardwon.core.findings import Progress
from hardwon.importing.actions import import_logs
from hardwon.offers.actions import offers_at_a_glance
from hardwon.providers.embeddings import fetch
from hardwon.resuming.starting import successor
from hardwon.runtime.action import ANYONE, USER_ONLY, Fresh, reads, require, writes
from hardwon.runtime.deadlines import until
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.setup import highlights
from hardwon.setup.connecting import connect, disconnect
from hardwon.setup.records import Changes, FileEdit, Highlight, NextStep, SetUp
from hardwon.store.upgrade import UpgradeQueries
from hardwon.teams.actions import join_at, join_described, offered_in_setup, sharing
from hardwon.teams.syncing import try_team
from hardwon.text.plain import short_id
from hardwon.worker.actions import learn_in_background, stop_worker

# Given the name of a slow stage, watches it. Progress is in bytes.
Watcher = Callable[[str], AbstractContextManager[Progress | None]]

_LEARNING_SECONDS = 10.0  # enough to have something to show; the worker does the rest
_SESSIONS = 50  # the latest, in whose folders commits are read


@reads(Fresh.AS_IS)
def plan_setup(
    runtime: Runtime, agents: Sequence[str] = (), *, own_database: bool = False, project: Folder = None
) -> Changes:
    """What `setup` would change. It writes nothing."""
    settings = replace(runtime.config, own_database="on") if own_database else runtime.config
    if not (url := _team_to_join(settings)):
        return connect(agent_site(runtime), settings, agents, write=False)
    saved = config.load(settings.home, environ={})
    settings = replace(settings, database_url=saved.database_url, team_url=saved.team_url)  # joining saves these
    plan = connect(agent_site(runtime), settings, agents, write=False)
    return replace(plan, edits=(*plan.edits, FileEdit(str(settings.file), join_described(runtime, url, project))))


@writes(ANYONE, Fresh.AS_IS)
def set_up(
    runtime: Runtime,
    actor: Actor,
    agents: Sequence[str] = (),
    *,
    own_database: bool = False,
    project: Folder = None,
    watch: Watcher = lambda stage: nullcontext(),
) -> SetUp:
    """Connect the named agents, or all that are detected, import their history and fetch the embedding model.

    An agent whose settings cannot be edited has an `error` in the result, and does not stop the others.
    A database that only the environment names is a team's, with which `project` alone is shared. With
    `own_database` it is the user's whole store.
    """
    if own_database or _team_to_join(runtime.config):
        require(USER_ONLY, actor, "join a team or choose the database")
    # A wrong name, like a store that cannot be opened, must leave nothing half done.
    plan_setup(runtime, agents, own_database=own_database, project=project)
    runtime.config = replace(runtime.config, own_database="on") if own_database else runtime.config
    if url := _team_to_join(runtime.config):
        stop_worker(runtime)
        with watch("Joining the team"):
            join_at(runtime, url, project, shares_it=bool(offered_in_setup(runtime, url, project)))
    store = runtime.store
    changes = connect(agent_site(runtime), runtime.config, agents, write=True)
    if UpgradeQueries(store).due():
        stop_worker(runtime)
        with watch("Upgrading"):
            runtime.upgrade()
    with watch("Importing") as progress:
        imported = import_logs(runtime, actor, progress=progress)
    degraded = None
    try:
        with watch("Fetching the embedding model") as progress:
            fetch(runtime.config, progress)
        if runtime.config.embeddings != "off":
            runtime.embedder().embed_query("setup")
    except ProviderError as error:
        degraded = str(error)
    stop_worker(runtime)  # it may be running the code or the settings from before
    with watch("Learning"):
        runtime.study(stop=until(_LEARNING_SECONDS))
    runtime.publish()
    try_team(runtime)
    found, step = _ending(runtime, project, [one.agent for one in changes.agents if not one.error])
    sessions, learning = SessionQueries(store).count_by_agent(None), SessionQueries(store).unlearned(time.time(), 1)
    background, team = learn_in_background(runtime), sharing(runtime)
    return SetUp(changes, imported, sessions, store.name, degraded, found, step, bool(learning), background, team)


def _ending(runtime: Runtime, folder: Folder, connected: Sequence[str]) -> tuple[tuple[Highlight, ...], NextStep]:
    """What is worth knowing across all projects, and the step that follows from it."""
    store = runtime.store
    recent = SessionQueries(store).recent(None, _SESSIONS, top_level=True, mine=True)
    # A session is not called cut off if a commit has finished its work.
    worked_in = filter(os.path.isdir, dict.fromkeys(row["root"] for row in recent))
    read_commits(runtime, map(runtime.place, [folder, *worked_in]))
    projects = [
        one
        for one in sorted(ProjectQueries(store).all(), key=lambda one: not os.path.isdir(one.root))
        if not places.is_excluded(place_of(store, one.id, one.root), "", runtime.config.exclude)
    ]
    names = {one.id: one.name for one in projects}
    offers = offers_at_a_glance(runtime, [one.root for one in projects if os.path.isdir(one.root)])
    found = highlights.find(store, names, offers)

    def within(command: str, name_or_id: str) -> str:
        project = next(one for one in projects if name_or_id in (one.id, one.name))
        if (here := runtime.project(folder)) and here.id == project.id and not folder:
            return f"hardwon {command}"
        is_plain = [*names.values()].count(project.name) == 1 and not os.path.exists(project.name)
        return f"hardwon {command} --project {shlex.quote(project.name) if is_plain else project.id}"

    for one in found:
        if one.kind == "offer":
            command = within("gate offers", one.project) if one.project else "hardwon gate offers"
            return found, NextStep(command, "shows each rule that it can enforce, for you to accept")
        if one.agent and (agent := successor(one.agent, connected)):
            return found, NextStep(f"hardwon resume-in {agent} {short_id(one.id)}", "carries that work on")
    if latest := next((row["project"] for row in recent if row["project"] in names), None):
        return found, NextStep(within("context", latest), "shows what your agents now start with")
    return found, NextStep("hardwon demo", "shows what will happen as you work")


@reads(Fresh.AS_IS)
def plan_uninstall(runtime: Runtime) -> Changes:
    return disconnect(agent_site(runtime), write=False)


@writes(USER_ONLY, Fresh.AS_IS)
def uninstall(runtime: Runtime, actor: Actor) -> Changes:
    """Remove what `setup` added and stop the worker. The memory stays."""
    changes = disconnect(agent_site(runtime), write=True)
    stop_worker(runtime)
    return changes


def agent_site(runtime: Runtime) -> InstallTarget:
    return InstallTarget(os.environ, runtime.config.home)


def _team_to_join(settings: Config) -> str:
    if not (settings.team_url or settings.database_url):
        return ""
    from hardwon.teams.joining import url_to_join

    return url_to_join(settings)
