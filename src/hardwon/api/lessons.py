"""Lessons: their triggers, their Markdown files, and what they achieve."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from hardwon import config
from hardwon.api.core import Core, Folder
from hardwon.capture import memories, projects
from hardwon.errors import InvalidInput, NotFound
from hardwon.model import CURRENT_STATUSES
from hardwon.recall import items
from hardwon.results import LessonReport, LessonsExported, LessonsImported, Memory, Skipped, TriggerAudit, Triggers
from hardwon.store.database import Row
from hardwon.text.plain import clean

Paths = Sequence[str | os.PathLike[str]]


class Lessons(Core):
    def lessons(self, *, project: Folder = None, all_projects: bool = False) -> list[Memory]:
        """The current lessons, and any other memory that has triggers. The most trusted first."""
        self._catch_up_learning()
        store, scope = self.store, self._scope(project, all_projects)
        rows = [*store.memories.listed(scope, CURRENT_STATUSES, ["lesson"]), *store.triggers.listed(scope)]
        found = store.memories.described(list({row["id"]: row for row in rows}.values()))
        return sorted((one for one in found if one.kind == "lesson" or one.triggers), key=lambda one: -one.confidence)

    def set_triggers(self, id: str, triggers: Triggers) -> Memory:
        """Replace a memory's triggers. Empty ones remove them."""
        triggers = memories.checked_triggers(triggers)
        with self.store.transaction():
            kind, row = items.resolve(self.store, id)
            if kind != "memory":
                raise InvalidInput(f"{id} is not a memory, but a recorded {kind}. Only memories have triggers.")
            self.store.triggers.save(row["id"], triggers)
        self.refresh_snapshot()
        return self.store.memories.described([row])[0]

    def check_triggers(self, *, project: Folder = None, apply: bool = False) -> TriggerAudit:
        """Replay triggers over the project's history. `apply` takes the proposals for the project's own lessons."""
        from hardwon.learning.trigger_audit import audit

        found = audit(self.store, self._scope(project, all_projects=False) or "")
        if not apply:
            return found
        with self.store.transaction():
            rows = self.store.memories.by_ids([check.id for check in found.checks])
            # One project's history cannot speak for a lesson that all projects share.
            taken = {c.id: c.proposal for c in found.checks if c.proposal and rows.get(c.id, {}).get("project")}
            for id, proposal in taken.items():
                self.store.triggers.save(id, proposal)
        self.refresh_snapshot()
        return replace(found, applied=tuple(taken))

    def import_lessons(self, paths: Paths, *, project: Folder = None, is_global: bool = False) -> LessonsImported:
        """Read Markdown lessons from files and folders. It fails only if there is none that can be read."""
        from hardwon.capture import lesson_folder

        named = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        if missing := next((path for path in named if not path.exists()), None):
            raise NotFound(f"There is no file or folder {missing}.")
        files = {
            file: path for path in named for file in (lesson_folder.markdown_in(path) if path.is_dir() else [path])
        }
        done = self._take_lessons(files, project, is_global)
        if not (done.changed or done.unchanged):
            problems = "\n".join(f"{one.path}: {one.reason}" for one in done.skipped)
            raise InvalidInput(problems or f"There is no Markdown in {', '.join(map(str, named))}.")
        return done

    def export_lessons(
        self, folder: str | os.PathLike[str], *, project: Folder = None, overwrite: bool = False
    ) -> LessonsExported:
        """Write the project's and the global lessons as Markdown, one file each."""
        from hardwon.capture import lesson_folder

        target = Path(folder).expanduser()
        if target.exists() and not target.is_dir():
            raise InvalidInput(f"{target} is a file. Lessons are exported to a folder.")
        scope = self._scope(project, all_projects=False)
        rows = self.store.memories.listed(scope, (*CURRENT_STATUSES, "archived"), ["lesson"])
        files = lesson_folder.export(self.store, sorted(rows, key=lambda row: row["id"]), target, overwrite=overwrite)
        return LessonsExported(str(target), tuple(map(str, files)))

    def set_trial(self, on: bool) -> bool:
        """Start or stop withholding advisory lessons at random."""
        config.save(self.config, "lesson_trial", word := "on" if on else "off")
        self.config = replace(self.config, lesson_trial=word)
        self.refresh_snapshot()
        return on

    def report_lessons(self, *, project: Folder = None, all_projects: bool = False) -> LessonReport:
        """Each lesson's effect on how sessions went, as far as the trial can tell."""
        from hardwon.learning import effects

        self._catch_up_learning()
        store, scope = self.store, self._scope(project, all_projects)
        outcomes: dict[str, list[Row]] = {row["id"]: [] for row in store.memories.advisory(scope)}
        for row in store.trial.outcomes(scope):
            outcomes.setdefault(row["memory"], []).append(row)
        lessons = [effects.of_lesson(row, outcomes[id]) for id, row in store.memories.by_ids(list(outcomes)).items()]
        lessons.sort(key=lambda one: (-one.effect.shown - one.effect.withheld, one.id))
        scores = [row["score"] for row in store.trial.grades(scope)]
        mean = round(fmean(scores), 3) if scores else None
        return LessonReport(
            self.config.lesson_trial == "on", len(scores), mean, effects.SESSIONS_NEEDED, tuple(lessons)
        )

    def _lessons_among(self, named: Sequence[Path]) -> tuple[dict[Path, Path], list[Path]]:
        """The lesson files, each with the path that led to it, and the paths that may still hold notes."""
        from hardwon.capture import lesson_folder

        found = {path: lesson_folder.markdown_in(path) for path in named}
        lessons = {file: path for path, files in found.items() for file in files if lesson_folder.is_lesson(file)}
        return lessons, [path for path, files in found.items() if not files or not lessons.keys() >= set(files)]

    def _take_lessons(self, files: dict[Path, Path], folder: Folder, is_global: bool = False) -> LessonsImported:
        from hardwon.capture import lesson_folder

        if not files:
            return LessonsImported((), 0, ())
        project, now, ids, skipped = "" if is_global else self._own_project(folder), time.time(), [], []
        for file, named in files.items():
            name = file.relative_to(named).as_posix() if named.is_dir() else file.name
            try:
                ids.append(lesson_folder.take(self.store, file, name, project, now))
            except (InvalidInput, OSError) as error:
                skipped.append(Skipped(clean(str(file)), getattr(error, "strerror", None) or str(error)))
        projects.note_written(self.store, project, self._place(folder), list(filter(None, ids)))
        self.refresh_snapshot()
        return LessonsImported(tuple(filter(None, ids)), ids.count(None), tuple(skipped))
