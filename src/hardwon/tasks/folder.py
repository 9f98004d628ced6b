"""Moves tasks between the store and a folder of Markdown files. Either way, it is all of them or none."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hardwon.core.errors import InvalidInput
from hardwon.core.files import write_atomically
from hardwon.core.findings import Skipped
from hardwon.core.model import digest
from hardwon.notes import reading
from hardwon.notes.reading import words
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.store.tombstones import TombstoneQueries
from hardwon.tasks import board, changes
from hardwon.tasks import files as task_files
from hardwon.tasks.files import TaskFile
from hardwon.tasks.queries import TaskQueries, TaskRow
from hardwon.tasks.work import WorkWriter, id_of, renamed
from hardwon.text.markdown import OPENING
from hardwon.text.plain import clean

_OUR_ID = re.compile(r"t[0-9a-f]{12}")
_TEXTS = ("title", "state", "next_action", "blocker", "notes")
_SLUG_WORDS = 5


class Read(NamedTuple):
    path: Path
    task: TaskFile


def read(path: Path) -> Read:
    with _blaming(path):
        task = task_files.parse(reading.read(path))
    for name in _TEXTS:
        with _blaming(path, task.lines.get(name)):
            task = replace(task, **changes.checked(changes.TaskUpdate(**{name: getattr(task, name)})))
    return Read(path, task)


def has_front_matter(path: Path) -> bool:
    with _blaming(path):
        return bool(OPENING.match(reading.read(path)))


def take(writer: WorkWriter, files: Sequence[Read]) -> tuple[list[str], list[Skipped]]:
    """The ids of the tasks that changed, and the files of forgotten ones."""
    store, changed, skipped = writer.store, dict[str, TaskRow](), []
    with store.transaction():
        known = {row["id"]: row for row in TaskQueries(store).listed(writer.project)}
        sources = _identified(writer, files, known)
        names = _names(known, sources)
        for id, (path, task) in sources.items():
            keys = [id, task.id.lower(), id_of("task", writer.project, task.title)]
            if id not in known and TombstoneQueries(store).among(keys):
                skipped.append(Skipped(str(path), "this task was forgotten. `hardwon task add` brings it back."))
            # A file that has not changed says nothing new, so what has become of its task since then stands.
            elif id not in known or known[id]["file_version"] != _version(task):
                with _blaming(path, task.lines.get("depends_on")):
                    needs = [_needed(writer, name, names) for name in task.depends_on]
                changed[id] = _row(writer, id, known.get(id), path, task) | {"depends_on": "\n".join(needs)}
        rows = [*known.values(), *changed.values()]
        if culprit := next((sources[row["id"]] for row in changes.cycle(rows) if row["id"] in changed), None):
            with _blaming(culprit.path, culprit.task.lines.get("depends_on")):
                changes.refuse_cycles(rows)
        for row in changed.values():
            TaskQueries(store).save(row)
    return list(changed), skipped


def export(store: Store, rows: Sequence[TaskRow], folder: Path, *, overwrite: bool) -> list[Path]:
    ids = {row["id"] for row in rows}
    wanted: dict[Path, tuple[TaskRow, TaskFile]] = {}
    taken: set[str] = set()
    for row in rows:
        path = folder / _name(row)
        if path.name.casefold() in taken:
            path = path.with_stem(f"{path.stem}-{row['id']}")
        taken.add(path.name.casefold())
        wanted[path] = row, _as_file(row, ids)
    there = {path: _version_at(path) for path in wanted if os.path.lexists(path)}
    for path, (row, task) in wanted.items():
        if not overwrite and path in there and there[path] not in (row["file_version"], _version(task)):
            raise InvalidInput(f"{path} has changes that the store has not. Import it first, or pass --overwrite.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, (row, task) in wanted.items():
        if there.get(path) != _version(task):  # one that says the same keeps its own layout and comments
            write_atomically(path, task_files.dump(task).encode(), mode=0o644)
        with store.transaction():
            if now := TaskQueries(store).get(row["id"]):
                TaskQueries(store).save(now | {"file": clean(path.name), "file_version": _version(task)})
    return list(wanted)


def _identified(writer: WorkWriter, files: Sequence[Read], known: dict[str, TaskRow]) -> dict[str, Read]:
    by_title = {words(row["title"]): id for id, row in known.items()}
    sources: dict[str, Read] = {}
    for file in files:
        id = file.task.id.lower()
        if not id:
            id = by_title.get(words(file.task.title)) or id_of("task", writer.project, file.task.title)
        elif not _OUR_ID.fullmatch(id) or (id not in known and TaskQueries(writer.store).get(id)):  # another project's
            id = id_of("task", writer.project, id, "id")
        if id in sources:
            field = "id" if file.task.id else "title"
            with _blaming(file.path, file.task.lines.get(field)):
                raise InvalidInput(f"{sources[id].path} has the same {field}. Give each an `id` of its own.")
        sources[id] = file
    return sources


def _names(known: dict[str, TaskRow], sources: dict[str, Read]) -> dict[str, str]:
    """All that `depends_on` may call a task. An id outranks a file's name, and that a title."""
    named = [(row["title"], id) for id, row in known.items()] + [(one.task.title, id) for id, one in sources.items()]
    named += [(Path(row["file"]).stem, id) for id, row in known.items()]
    named += [(one.path.stem, id) for id, one in sources.items()]
    named += [(id, id) for id in known] + [(one.task.id, id) for id, one in sources.items()]
    return {words(name): id for name, id in named if name}


def _needed(writer: WorkWriter, name: str, names: dict[str, str]) -> str:
    if id := names.get(words(name)) or names.get(words(name).removesuffix(".md")):
        return id
    keys = [name.lower(), id_of("task", writer.project, name), id_of("task", writer.project, name, "id")]
    if forgotten := TombstoneQueries(writer.store).among(keys):
        return forgotten.pop()
    if TaskQueries(writer.store).get(keys[2]):
        return keys[2]
    raise InvalidInput(f"it depends on {name!r}, which is no task's id, file name or title.")


def _row(writer: WorkWriter, id: str, old: TaskRow | None, path: Path, task: TaskFile) -> TaskRow:
    if old:
        row = changes.adopted(old, writer) | {"updated_at": writer.now}
        row["session"] = old["session"] if old["state"] == task.state else ""
    else:
        row = changes.blank(replace(writer, author=task.author) if writer.author == "user" else writer, id)
        row |= {"created_at": task.created_at or writer.now, "updated_at": task.updated_at or writer.now}
    return row | {
        "title": renamed(writer, row, task.title),
        "state": task.state,
        "next_action": task.next_action,
        "blocker": task.blocker,
        "notes": task.notes,
        "other_keys": task.other_keys,
        "file": clean(path.name),
        "file_version": _version(task),
    }


def _as_file(row: TaskRow, ids: set[str]) -> TaskFile:
    return TaskFile(
        depends_on=tuple(id for id in lines(row["depends_on"]) if id in ids),
        author="agent" if row["author"] == board.TODO else row["author"],
        id=row["id"],
        title=row["title"],
        state=row["state"],
        next_action=row["next_action"],
        blocker=row["blocker"],
        notes=row["notes"],
        created_at=row["created_at"],
        updated_at=row["updated_at"],
        other_keys=row["other_keys"],
    )


def _name(row: TaskRow) -> str:
    if row["file"] and row["file"] == Path(row["file"]).name:  # it may be from a shared database
        return row["file"]
    return (
        "-".join([*(word[:12] for word in re.findall(r"\w+", row["title"].lower())[:_SLUG_WORDS]), row["id"][:7]])
        + ".md"
    )


def _version(task: TaskFile) -> str:
    return digest(task_files.dump(task))


def _version_at(path: Path) -> str | None:
    with suppress(OSError, InvalidInput):
        return _version(read(path).task)
    return None


@contextmanager
def _blaming(path: Path, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {f'line {line}: ' if line else ''}{error}") from error
