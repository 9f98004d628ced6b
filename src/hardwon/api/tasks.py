"""Tasks, threads and the handoff. `asker` is the agent's session, where an agent and not the user is calling."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from hardwon.api.core import Core, Folder
from hardwon.capture import places, projects
from hardwon.continuity import writer as shared
from hardwon.continuity.tasks import board
from hardwon.continuity.tasks import changes as task_changes
from hardwon.continuity.threads import changes as thread_changes
from hardwon.continuity.threads import review
from hardwon.continuity.threads.evidence import Site
from hardwon.continuity.writer import Writer
from hardwon.errors import InvalidInput, NotFound
from hardwon.model import SessionRef
from hardwon.recall import items
from hardwon.results import (
    TASK_STATES,
    THREAD_STATES,
    UNFINISHED_STATES,
    Handoff,
    HypothesisChange,
    Skipped,
    Task,
    TasksImported,
    Thread,
)
from hardwon.store.database import Row

ALL = "all"


class Tasks(Core):
    def add_task(
        self,
        title: str,
        *,
        state: str | None = None,
        next_action: str | None = None,
        blocker: str | None = None,
        notes: str | None = None,
        depends_on: Sequence[str] | None = None,
        project: Folder = None,
        asker: SessionRef | None = None,
    ) -> Task:
        """If an unfinished task has this title, that one is updated."""
        change = task_changes.Change(title, state, next_action, blocker, notes, _many(depends_on))
        self._catch_up()
        with self.store.transaction():
            writer = self._writer(self._own_project(project), asker)
            row = task_changes.add(writer, change)
            projects.note_written(self.store, row["project"], self._place(project), [row["id"]])
        self.refresh_brief_files()
        return board.one(self.store, row, writer.now, writer.session)

    def update_task(
        self,
        id: str,
        *,
        title: str | None = None,
        state: str | None = None,
        next_action: str | None = None,
        blocker: str | None = None,
        notes: str | None = None,
        depends_on: Sequence[str] | None = None,
        asker: SessionRef | None = None,
    ) -> Task:
        """None leaves a field as it is, and an empty value clears it."""
        change = task_changes.Change(title, state, next_action, blocker, notes, _many(depends_on))
        if change == task_changes.Change():
            raise InvalidInput("Nothing was given to change.")
        self._catch_up()
        with self.store.transaction():
            old = self._to_change("task", id, asker)
            writer = self._writer(old["project"], asker)
            row = task_changes.update(writer, old, change)
        self.refresh_brief_files()
        return board.one(self.store, row, writer.now, writer.session)

    def task(self, id: str) -> Task:
        self._catch_up()
        return board.one(self.store, shared.find(self.store, "task", id), time.time())

    def tasks(self, *, state: str | None = None, project: Folder = None, all_projects: bool = False) -> list[Task]:
        """By default the unfinished ones. `state` may also be "all"."""
        states = states_named(state, TASK_STATES, UNFINISHED_STATES)
        self._catch_up_learning()
        found = board.tasks(self.store, self._scope(project, all_projects), time.time())
        return [task for task in found if task.state in states]

    def ready_tasks(self, *, project: Folder = None, asker: SessionRef | None = None) -> list[Task]:
        """Those that can start now."""
        self._catch_up_learning()
        found = board.tasks(self.store, self._scope(project, False), time.time(), _key(asker))
        return [task for task in found if task.ready]

    def import_tasks(self, paths: Sequence[str | os.PathLike[str]], *, project: Folder = None) -> TasksImported:
        """From Markdown files and folders of them. If one file is faulty, nothing is imported."""
        from hardwon.capture import lesson_folder  # these two load YAML, which a hook must not wait for
        from hardwon.continuity.tasks import folder

        files, skipped = {}, []
        for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
            if not (path := Path(given).expanduser()).exists():
                raise NotFound(f"There is no file or folder {path}.")
            for file in lesson_folder.markdown_in(path) if path.is_dir() else [path]:
                if file == path or folder.has_front_matter(file):
                    files[os.path.realpath(file)] = folder.read(file)
                else:
                    skipped.append(Skipped(str(file), "it has no front matter"))
        with self.store.transaction():
            writer = self._writer(self._own_project(project), None)
            changed, forgotten = folder.take(writer, list(files.values()))
        self.refresh_brief_files()
        tasks = tuple(task for task in board.tasks(self.store, writer.project, writer.now) if task.id in changed)
        return TasksImported(tasks, len(files) - len(changed) - len(forgotten), (*skipped, *forgotten))

    def export_tasks(
        self, folder: str | os.PathLike[str], *, project: Folder = None, overwrite: bool = False
    ) -> list[Path]:
        """A file for each task. To-dos, which come and go with their lists, are left out."""
        from hardwon.continuity.tasks.folder import export

        rows = [row for row in self.store.tasks.listed(self._scope(project, False)) if row["author"] != board.TODO]
        return export(self.store, rows, Path(folder).expanduser(), overwrite=overwrite)

    def save_thread(
        self,
        id: str | None = None,
        *,
        question: str | None = None,
        hypotheses: Sequence[HypothesisChange] = (),
        retract: Sequence[str] = (),
        next_action: str | None = None,
        conclusion: str | None = None,
        state: str | None = None,
        project: Folder = None,
        asker: SessionRef | None = None,
    ) -> Thread:
        """Change the thread with this id, or the open one with this question, or start one. A conclusion ends it."""
        change = thread_changes.Change(question, hypotheses, _many(retract) or (), next_action, conclusion, state)
        store, place = self.store, self._place(project)
        here = self._scope(project, False)  # which also takes in the calls that it may cite
        site = Site(self._folder(project), place.root)
        with store.transaction():
            if id is None:
                row = thread_changes.start(self._writer(self._own_project(project), asker), site, change)
                projects.note_written(store, row["project"], place, [row["id"]])
            else:
                old = self._to_change("thread", id, asker)
                site = site if old["project"] == here else Site(old["root"], old["root"])
                row = thread_changes.update(self._writer(old["project"], asker), site, old, change)
        self.refresh_brief_files()
        return review.described(store, row, time.time())

    def thread(self, id: str, *, project: Folder = None) -> Thread:
        here = self._scope(project, False)
        return self._thread(shared.find(self.store, "thread", id), here, project)

    def threads(self, *, state: str | None = None, project: Folder = None, all_projects: bool = False) -> list[Thread]:
        """The latest first; by default the open ones. `state` may also be "all"."""
        scope = self._scope(project, all_projects)
        rows = self.store.threads.listed(scope, states_named(state, THREAD_STATES, ("open",)))
        return [self._thread(row, scope, project) for row in sorted(rows, key=lambda row: -row["updated_at"])]

    def handoff(self, *, project: Folder = None, session: str | None = None) -> Handoff:
        """It tells where `session` stopped; by default, the latest on this branch."""
        from hardwon.continuity import handoff

        self._catch_up_learning()
        if not (found := self._project(project)):
            return Handoff("", 0, 0)
        row = None
        if session:
            kind, row = items.resolve(self.store, session)
            if kind != "session" or row["project"] != found.id:
                raise InvalidInput(f"{session} is not a session of this project. `hardwon sessions` lists them.")
        return handoff.compose(self.store, found, self._place(project), row, time.time())

    def _thread(self, row: Row, here: str | None, folder: Folder) -> Thread:
        place = self._place(folder)
        root = place.root if row["project"] == here and place.exists else ""
        return review.described(self.store, row, time.time(), root)

    def _writer(self, project: str, asker: SessionRef | None) -> Writer:
        return Writer(self.store, project, time.time(), "agent" if asker else "user", _key(asker))

    def _to_change(self, kind: str, id: str, asker: SessionRef | None) -> Row:
        row = shared.find(self.store, kind, id)
        if asker and asker.folder and self._own_project(asker.folder) != row["project"]:
            raise InvalidInput(f"{row['id']} is a {kind} of another project.")
        owner = self.store.projects.get(row["project"])
        if owner and places.is_excluded(places.locate(owner.root), owner.root, self.config.exclude):
            raise InvalidInput(f"{owner.root} is excluded. `hardwon exclude --remove` includes it again.")
        return row


def _key(asker: SessionRef | None) -> str:
    return asker.key if asker and asker.id else ""


def _many(values: Sequence[str] | None) -> Sequence[str] | None:
    return values and [value for value in ([values] if isinstance(values, str) else values) if value.strip()]


def states_named(state: str | None, choices: tuple[str, ...], default: tuple[str, ...]) -> tuple[str, ...]:
    if not state:
        return default
    return choices if (word := shared.choice("state", state, (*choices, ALL))) == ALL else (word,)
