"""Reads whatever the user names: agents' logs, notes, lessons or exports."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hardwon.capture import clock
from hardwon.capture.imported import Imported
from hardwon.capture.importer import Importer, known_logs
from hardwon.core.actor import Actor
from hardwon.core.errors import NotFound
from hardwon.core.findings import Progress
from hardwon.exchange.actions import NOTHING, merge_exports
from hardwon.exchange.framing import is_export
from hardwon.lessons.actions import lessons_among, take_lessons
from hardwon.notes.actions import import_notes
from hardwon.projects.actions import join_vanished, watch_moves
from hardwon.runtime.action import ANYONE, USER_ONLY, Fresh, require, writes
from hardwon.runtime.drain import drain
from hardwon.runtime.runtime import Folder, Runtime

_UNNAMED = "an export is merged only when you name the file itself"


@writes(ANYONE, Fresh.AS_IS)  # catching up would read the logs before the import could count them or file them
def import_logs(
    runtime: Runtime,
    actor: Actor,
    paths: Sequence[str | os.PathLike[str]] = (),
    *,
    project: Folder = None,
    progress: Progress | None = None,
    trust: bool = False,
) -> Imported:
    """Import files and folders or, given none, the agents' own. `project` files all of it under that project.

    An export among the named files is merged, as by `import_export`, which is what `trust` is for.
    """
    named = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    exports = list(filter(is_export, named))
    logs = [path for path in named if path not in exports]
    if not actor.is_user and (named or project is not None):
        lesson_files, others = lessons_among(named)
        if others or exports or not named:  # a log's prompts count as typed by the user, and --project moves sessions
            require(USER_ONLY, actor, "import an export, logs or notes by name, or use --project")
        lessons = take_lessons(runtime, actor, lesson_files, project)
        return replace(NOTHING, lessons=len(lessons.changed), skipped=lessons.skipped)
    imported = _import_logs(runtime, actor, logs, project, progress) if logs or not named else NOTHING
    # One that merely lies in a folder, perhaps a stranger's repository, must not delete or block anything.
    skipped = (replace(one, reason=_UNNAMED) if is_export(Path(one.path)) else one for one in imported.skipped)
    return merge_exports(runtime, exports, replace(imported, skipped=tuple(skipped)), project, trust)


def _import_logs(
    runtime: Runtime, actor: Actor, named: list[Path], project: Folder, progress: Progress | None
) -> Imported:
    place = runtime.place(project) if project is not None else None
    if place and not (place.exists or place.project):
        raise NotFound(f"There is no folder {place.root}.")
    drain(runtime.store, runtime.config, logs=False)
    files = named or known_logs()
    moves = watch_moves(runtime) if place else tuple
    importer = Importer(runtime.store, runtime.config, place)
    imported = replace(importer.read_on_all_cores(importer.pending(files), progress), moved=moves())
    clock.redate(runtime.store, time.time())
    if imported.files:
        join_vanished(runtime)
    lesson_files, others = lessons_among(files if named else [])
    if others or not named:
        imported = import_notes(runtime, others, project, imported)
    lessons, read = take_lessons(runtime, actor, lesson_files, project), set(map(os.path.realpath, lesson_files))
    skipped = [one for one in imported.skipped if not read or os.path.realpath(one.path) not in read]
    return replace(imported, lessons=len(lessons.changed), skipped=(*skipped, *lessons.skipped))
