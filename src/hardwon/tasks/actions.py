"""Tasks, threads and the handoff."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from hardwon.capture import places, projects
from hardwon.capture.project_queries import ProjectQueries
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.findings import Skipped
from hardwon.core.model import SessionRef
from hardwon.runtime.action import ANYONE, Fresh, reads, writes
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.tasks import board, work
from hardwon.tasks import changes as task_changes
from hardwon.tasks.queries import TaskQueries, ThreadQueries, ThreadRow, Work, WorkQueries
from hardwon.tasks.records import (
    TASK_STATES,
    THREAD_STATES,
    UNFINISHED_STATES,
    Handoff,
    HypothesisChange,
    Task,
    TasksImported,
    Thread,
)
from hardwon.tasks.threads import changes as thread_changes
from hardwon.tasks.threads import review
from hardwon.tasks.threads.evidence import PathBase
from hardwon.tasks.work import WorkWriter

ALL = "all"


@writes(ANYONE)
def add_task(
    runtime: Runtime,
    actor: Actor,
    title: str,
    *,
    state: str | None = None,
    next_action: str | None = None,
    blocker: str | None = None,
    notes: str | None = None,
    depends_on: Sequence[str] | None = None,
    project: Folder = None,
) -> Task:
    """If an unfinished task has this title, that one is updated."""
    change = task_changes.TaskUpdate(title, state, next_action, blocker, notes, _many(depends_on))
    with runtime.store.transaction():
        writer = _writer(runtime, runtime.own_project(project), actor)
        row = task_changes.add(writer, change)
        projects.note_written(runtime.store, row["project"], runtime.place(project), [row["id"]])
    return board.one(runtime.store, row, writer.now, writer.session)


@writes(ANYONE)
def update_task(
    runtime: Runtime,
    actor: Actor,
    id: str,
    *,
    title: str | None = None,
    state: str | None = None,
    next_action: str | None = None,
    blocker: str | None = None,
    notes: str | None = None,
    depends_on: Sequence[str] | None = None,
) -> Task:
    """None leaves a field as it is, and an empty value clears it."""
    change = task_changes.TaskUpdate(title, state, next_action, blocker, notes, _many(depends_on))
    if change == task_changes.TaskUpdate():
        raise InvalidInput("Nothing was given to change.")
    with runtime.store.transaction():
        old = _to_change(runtime, TaskQueries(runtime.store), id, actor)
        writer = _writer(runtime, old["project"], actor)
        row = task_changes.update(writer, old, change)
    return board.one(runtime.store, row, writer.now, writer.session)


@reads()
def get_task(runtime: Runtime, id: str) -> Task:
    return board.one(runtime.store, work.find(TaskQueries(runtime.store), id), time.time())


@reads(Fresh.LEARNED)
def list_tasks(
    runtime: Runtime, *, state: str | None = None, project: Folder = None, all_projects: bool = False
) -> list[Task]:
    """By default the unfinished ones. `state` may also be "all"."""
    states = states_named(state, TASK_STATES, UNFINISHED_STATES)
    found = board.tasks(runtime.store, runtime.scope(project, all_projects), time.time())
    return [task for task in found if task.state in states]


@reads(Fresh.LEARNED)
def ready_tasks(runtime: Runtime, *, project: Folder = None, asker: SessionRef | None = None) -> list[Task]:
    """Those that can start now."""
    found = board.tasks(runtime.store, runtime.scope(project, False), time.time(), _key(asker))
    return [task for task in found if task.ready]


@writes(ANYONE)
def import_tasks(
    runtime: Runtime, actor: Actor, paths: Sequence[str | os.PathLike[str]], *, project: Folder = None
) -> TasksImported:
    """From Markdown files and folders of them. If one file is faulty, nothing is imported."""
    from hardwon.lessons import folder as lesson_folder  # these two load YAML, which a hook must not wait for
    from hardwon.tasks import folder

    files, skipped = {}, []
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if not (path := Path(given).expanduser()).exists():
            raise NotFound(f"There is no file or folder {path}.")
        for file in lesson_folder.markdown_in(path) if path.is_dir() else [path]:
            if file == path or folder.has_front_matter(file):
                files[os.path.realpath(file)] = folder.read(file)
            else:
                skipped.append(Skipped(str(file), "it has no front matter"))
    with runtime.store.transaction():
        writer = _writer(runtime, runtime.own_project(project), actor)
        changed, forgotten = folder.take(writer, list(files.values()))
    tasks = tuple(task for task in board.tasks(runtime.store, writer.project, writer.now) if task.id in changed)
    return TasksImported(tasks, len(files) - len(changed) - len(forgotten), (*skipped, *forgotten))


@reads()
def export_tasks(
    runtime: Runtime, folder: str | os.PathLike[str], *, project: Folder = None, overwrite: bool = False
) -> list[Path]:
    """A file for each task. To-dos, which come and go with their lists, are left out."""
    from hardwon.tasks.folder import export

    listed = TaskQueries(runtime.store).listed(runtime.scope(project, False))
    rows = [row for row in listed if row["author"] != board.TODO]
    return export(runtime.store, rows, Path(folder).expanduser(), overwrite=overwrite)


@writes(ANYONE)
def save_thread(
    runtime: Runtime,
    actor: Actor,
    id: str | None = None,
    *,
    question: str | None = None,
    hypotheses: Sequence[HypothesisChange] = (),
    retract: Sequence[str] = (),
    next_action: str | None = None,
    conclusion: str | None = None,
    state: str | None = None,
    project: Folder = None,
) -> Thread:
    """Change the thread with this id, or the open one with this question, or start one. A conclusion ends it."""
    change = thread_changes.ThreadUpdate(question, hypotheses, _many(retract) or (), next_action, conclusion, state)
    store, place = runtime.store, runtime.place(project)
    here = runtime.scope(project, False)  # which also takes in the calls that it may cite
    site = PathBase(runtime.folder(project), place.root)
    with store.transaction():
        if id is None:
            row = thread_changes.start(_writer(runtime, runtime.own_project(project), actor), site, change)
            projects.note_written(store, row["project"], place, [row["id"]])
        else:
            old = _to_change(runtime, ThreadQueries(store), id, actor)
            site = site if old["project"] == here else PathBase(old["root"], old["root"])
            row = thread_changes.update(_writer(runtime, old["project"], actor), site, old, change)
    return review.described(store, row, time.time())


@reads()
def get_thread(runtime: Runtime, id: str, *, project: Folder = None) -> Thread:
    here = runtime.scope(project, False)
    return described_thread(runtime, work.find(ThreadQueries(runtime.store), id), here, project)


@reads()
def list_threads(
    runtime: Runtime, *, state: str | None = None, project: Folder = None, all_projects: bool = False
) -> list[Thread]:
    """The latest first; by default the open ones. `state` may also be "all"."""
    scope = runtime.scope(project, all_projects)
    rows = ThreadQueries(runtime.store).listed(scope, states_named(state, THREAD_STATES, ("open",)))
    return [described_thread(runtime, row, scope, project) for row in sorted(rows, key=lambda row: -row["updated_at"])]


@reads(Fresh.LEARNED)
def compose_handoff(runtime: Runtime, *, project: Folder = None, session: str | None = None) -> Handoff:
    """It tells where `session` stopped; by default, the latest on this branch."""
    from hardwon.tasks import handoff

    if not (found := runtime.project(project)):
        return Handoff("", 0, 0)
    row = None
    if session:
        kind, row = resolve(runtime.store, session)
        if kind != "session" or row["project"] != found.id:
            raise InvalidInput(f"{session} is not a session of this project. `hardwon sessions` lists them.")
    return handoff.compose(runtime.store, found, runtime.place(project), row, time.time())


def described_thread(runtime: Runtime, row: ThreadRow, here: str | None, folder: Folder) -> Thread:
    place = runtime.place(folder)
    root = place.root if row["project"] == here and place.exists else ""
    return review.described(runtime.store, row, time.time(), root)


def _writer(runtime: Runtime, project: str, actor: Actor) -> WorkWriter:
    return WorkWriter(runtime.store, project, time.time(), actor.kind, _key(actor.session))


def _to_change(runtime: Runtime, table: WorkQueries[Work], id: str, actor: Actor) -> Work:
    row = work.find(table, id)
    if (folder := actor.session.folder) and runtime.own_project(folder) != row["project"]:
        raise InvalidInput(f"{row['id']} is a {table.kind} of another project.")
    owner = ProjectQueries(runtime.store).get(row["project"])
    if owner and places.is_excluded(places.locate(owner.root), owner.root, runtime.config.exclude):
        raise InvalidInput(f"{owner.root} is excluded. `hardwon exclude --remove` includes it again.")
    return row


def _key(asker: SessionRef | None) -> str:
    return asker.key if asker and asker.id else ""


def _many(values: Sequence[str] | None) -> Sequence[str] | None:
    return values and [value for value in ([values] if isinstance(values, str) else values) if value.strip()]


def states_named(state: str | None, choices: tuple[str, ...], default: tuple[str, ...]) -> tuple[str, ...]:
    if not state:
        return default
    return choices if (word := work.choice("state", state, (*choices, ALL))) == ALL else (word,)
