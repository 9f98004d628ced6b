"""Lessons: their triggers, their Markdown files, and what they achieve."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from hardwon.capture import projects
from hardwon.core import config
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.findings import Skipped
from hardwon.core.model import CURRENT_STATUSES
from hardwon.gates.ownership import require_right_to
from hardwon.lessons import effects
from hardwon.lessons.queries import OutcomeRow, TrialQueries
from hardwon.lessons.records import LessonReport, LessonsExported, LessonsImported, TriggerAudit
from hardwon.lessons.trigger_audit import audit
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Memory, Triggers
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.runtime.action import ANYONE, USER_ONLY, Fresh, reads, require, writes
from hardwon.runtime.ids import resolve
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text.plain import clean

Paths = Sequence[str | os.PathLike[str]]


@reads(Fresh.LEARNED)
def list_lessons(runtime: Runtime, *, project: Folder = None, all_projects: bool = False) -> list[Memory]:
    """The current lessons, and any other memory that has triggers. The most trusted first."""
    store, scope = runtime.store, runtime.scope(project, all_projects)
    rows = [*MemoryQueries(store).listed(scope, CURRENT_STATUSES, ["lesson"]), *TriggerQueries(store).listed(scope)]
    found = MemoryQueries(store).described(list({row["id"]: row for row in rows}.values()))
    return sorted((one for one in found if one.kind == "lesson" or one.triggers), key=lambda one: -one.confidence)


@writes(ANYONE)
def set_triggers(runtime: Runtime, actor: Actor, id: str, triggers: Triggers) -> Memory:
    """Replace a memory's triggers. Empty ones remove them."""
    triggers = writing.checked_triggers(triggers)
    with runtime.store.transaction():
        kind, row = resolve(runtime.store, id)
        if kind != "memory":
            raise InvalidInput(f"{id} is not a memory, but a recorded {kind}. Only memories have triggers.")
        require_right_to(runtime, actor, row, "change the triggers of")
        TriggerQueries(runtime.store).save(row["id"], triggers)
    return MemoryQueries(runtime.store).described([row])[0]


@writes(ANYONE)
def check_triggers(runtime: Runtime, actor: Actor, *, project: Folder = None, apply: bool = False) -> TriggerAudit:
    """Replay triggers over the project's history. `apply` takes the proposals for the project's own lessons."""
    found = audit(runtime.store, runtime.scope(project, all_projects=False) or "")
    if not apply:
        return found
    require(USER_ONLY, actor, "apply the proposals")
    with runtime.store.transaction():
        rows = MemoryQueries(runtime.store).by_ids([check.id for check in found.checks])
        # One project's history cannot speak for a lesson that all projects share.
        taken = {c.id: c.proposal for c in found.checks if c.proposal and c.id in rows and rows[c.id]["project"]}
        for id, proposal in taken.items():
            TriggerQueries(runtime.store).save(id, proposal)
    return replace(found, applied=tuple(taken))


@writes(ANYONE)
def import_lessons(
    runtime: Runtime, actor: Actor, paths: Paths, *, project: Folder = None, is_global: bool = False
) -> LessonsImported:
    """Read Markdown lessons from files and folders. It fails only if there is none that can be read."""
    from hardwon.lessons import folder as lesson_folder

    named = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if missing := next((path for path in named if not path.exists()), None):
        raise NotFound(f"There is no file or folder {missing}.")
    files = {file: path for path in named for file in (lesson_folder.markdown_in(path) if path.is_dir() else [path])}
    done = take_lessons(runtime, actor, files, project, is_global)
    if not (done.changed or done.unchanged):
        problems = "\n".join(f"{one.path}: {one.reason}" for one in done.skipped)
        raise InvalidInput(problems or f"There is no Markdown in {', '.join(map(str, named))}.")
    return done


@reads()
def export_lessons(
    runtime: Runtime, folder: str | os.PathLike[str], *, project: Folder = None, overwrite: bool = False
) -> LessonsExported:
    """Write the project's and the global lessons as Markdown, one file each."""
    from hardwon.lessons import folder as lesson_folder

    target = Path(folder).expanduser()
    if target.exists() and not target.is_dir():
        raise InvalidInput(f"{target} is a file. Lessons are exported to a folder.")
    scope = runtime.scope(project, all_projects=False)
    rows = MemoryQueries(runtime.store).listed(scope, (*CURRENT_STATUSES, "archived"), ["lesson"])
    files = lesson_folder.export(runtime.store, sorted(rows, key=lambda row: row["id"]), target, overwrite=overwrite)
    return LessonsExported(str(target), tuple(map(str, files)))


@writes(USER_ONLY)
def set_trial(runtime: Runtime, actor: Actor, on: bool) -> bool:
    """Start or stop withholding advisory lessons at random."""
    config.save(runtime.config, "lesson_trial", word := "on" if on else "off")
    runtime.config = replace(runtime.config, lesson_trial=word)
    return on


@reads(Fresh.LEARNED)
def report_lessons(runtime: Runtime, *, project: Folder = None, all_projects: bool = False) -> LessonReport:
    """Each lesson's effect on how sessions went, as far as the trial can tell."""
    store, scope = runtime.store, runtime.scope(project, all_projects)
    outcomes: dict[str, list[OutcomeRow]] = {row["id"]: [] for row in MemoryQueries(store).advisory(scope)}
    for row in TrialQueries(store).outcomes(scope):
        outcomes.setdefault(row["memory"], []).append(row)
    lessons = [effects.of_lesson(row, outcomes[id]) for id, row in MemoryQueries(store).by_ids(list(outcomes)).items()]
    lessons.sort(key=lambda one: (-one.effect.shown - one.effect.withheld, one.id))
    scores = [row["score"] for row in TrialQueries(store).grades(scope)]
    mean = round(fmean(scores), 3) if scores else None
    return LessonReport(runtime.config.lesson_trial == "on", len(scores), mean, effects.SESSIONS_NEEDED, tuple(lessons))


def lessons_among(named: Sequence[Path]) -> tuple[dict[Path, Path], list[Path]]:
    """The lesson files, each with the path that led to it, and the paths that may still hold notes."""
    from hardwon.lessons import folder as lesson_folder

    found = {path: lesson_folder.markdown_in(path) for path in named}
    lessons = {file: path for path, files in found.items() for file in files if lesson_folder.is_lesson(file)}
    return lessons, [path for path, files in found.items() if not files or not lessons.keys() >= set(files)]


def take_lessons(
    runtime: Runtime, actor: Actor, files: dict[Path, Path], folder: Folder, is_global: bool = False
) -> LessonsImported:
    from hardwon.lessons import folder as lesson_folder

    if not files:
        return LessonsImported((), 0, ())
    project, now, ids, skipped = "" if is_global else runtime.own_project(folder), time.time(), [], []
    for file, named in files.items():
        name = file.relative_to(named).as_posix() if named.is_dir() else file.name
        try:
            ids.append(lesson_folder.take(runtime, actor, file, name, project, now))
        except (InvalidInput, OSError) as error:
            skipped.append(Skipped(clean(str(file)), getattr(error, "strerror", None) or str(error)))
    projects.note_written(runtime.store, project, runtime.place(folder), list(filter(None, ids)))
    return LessonsImported(tuple(filter(None, ids)), ids.count(None), tuple(skipped))
