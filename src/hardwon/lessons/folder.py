"""Moves lessons between the store and a folder of Markdown files."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput
from hardwon.core.files import write_atomically
from hardwon.core.model import CURRENT_STATUSES, digest
from hardwon.gates.ownership import require_right_to
from hardwon.lessons import files
from hardwon.lessons.files import STATUSES, LessonFile
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Triggers
from hardwon.memories.rows import MemoryRow
from hardwon.memories.trigger_queries import LessonRow, TriggerQueries
from hardwon.notes import finding, reading
from hardwon.runtime.runtime import Runtime
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text import markdown
from hardwon.text.plain import clean

_SLUG_WORDS = 6


def markdown_in(path: Path) -> list[Path]:
    return [Path(file) for file in finding.markdown_in(path) if finding.is_markdown(os.path.basename(file))]


def is_lesson(file: Path) -> bool:
    with suppress(OSError, InvalidInput):
        with file.open("rb") as stream:
            has_rule = b"---" in stream.read(1024).replace(b"\0", b"")  # spares reading every long note and log
        return has_rule and markdown.is_lesson(reading.read(file))
    return False


def take(runtime: Runtime, actor: Actor, file: Path, name: str, project: str, now: float) -> str | None:
    """Returns the lesson's id, or None if the store has this version. What became of it since then stands."""
    store, lesson = runtime.store, files.parse(reading.read(file))
    text, project = writing.checked_text(lesson.text), "" if lesson.scope == "global" else project
    id, version = writing.id_in(store, project, "lesson", text), digest(files.dump(lesson))
    source = digest(reading.MACHINE, os.path.realpath(file))
    with store.transaction():
        if TombstoneQueries(store).among([id]):
            raise InvalidInput("this lesson was forgotten. `hardwon remember` brings it back.")
        known, old = TriggerQueries(store).by_ids([id]).get(id), MemoryQueries(store).by_ids([id]).get(id)
        earlier = [
            row for row in TriggerQueries(store).from_source(source) if row["project"] == project and row["id"] != id
        ]
        if known and known["origin"].get("version") == version and not earlier:
            return None
        for touched in MemoryQueries(store).by_ids([id, *(row["id"] for row in earlier)]).values():
            require_right_to(runtime, actor, touched, "change")
        author = old["author"] if old and lesson.written_by != "user" else lesson.written_by
        row = writing.write(
            store,
            project=project,
            kind="lesson",
            text=text,
            author=author if actor.is_user else actor.kind,
            evidence=[{"event": "", "session": "", "at": now, "quote": f"Imported from {clean(name)}"}],
            now=now,
            tags=lesson.tags,
            files=lesson.tied_files,
            status=STATUSES[lesson.status],
            key=text,
        )
        kept = {field: getattr(lesson, field) for field in ("status", "others", "others_in_match")}
        TriggerQueries(store).save(id, lesson.triggers, {"name": name, "source": source, "version": version, **kept})
        for wording in earlier:
            TriggerQueries(store).save(wording["id"], wording["triggers"], wording["origin"] | {"source": ""})
            if wording["status"] in CURRENT_STATUSES:
                writing.set_status(
                    store, MemoryQueries(store).by_ids([wording["id"]])[wording["id"]], "superseded", now, id
                )
                TriggerQueries(store).save(id, lesson.triggers)  # the file decides, even where it has none
    return row["id"]


def export(store: Store, rows: Iterable[MemoryRow], folder: Path, *, overwrite: bool) -> list[Path]:
    """Writes nothing unless it can write everything."""
    wanted: dict[Path, LessonFile] = {}
    for memory in rows:
        plain: LessonRow = {**memory, "conditions": "{}", "triggers": Triggers(), "origin": {}}
        row = TriggerQueries(store).by_ids([memory["id"]]).get(memory["id"], plain)
        path = folder / _name(row)
        if str(path).casefold() in {str(other).casefold() for other in wanted}:
            path = path.with_stem(f"{path.stem}-{row['id']}")
        wanted[path] = _as_file(row)
    stale = [path for path, lesson in wanted.items() if not _holds(path, lesson)]
    if not overwrite and (taken := next((path for path in stale if os.path.lexists(path)), None)):
        raise InvalidInput(f"{taken} exists and says something else. Choose another folder, or pass --overwrite.")
    for path in stale:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, files.dump(wanted[path]).encode(), mode=0o644)
    return list(wanted)


def _as_file(row: LessonRow) -> LessonFile:
    origin = row["origin"]
    return LessonFile(
        row["text"],
        row["triggers"],
        origin["status"] if STATUSES.get(origin.get("status", "")) == row["status"] else row["status"],
        lines(row["tags"]),
        tuple(file for file in lines(row["files"]) if file not in row["text"]),
        "project" if row["project"] else "global",
        row["author"],
        origin.get("others", ""),
        origin.get("others_in_match", ""),
    )


def _name(row: LessonRow) -> str:
    name = row["origin"].get("name", "")
    if name and not Path(name).is_absolute() and ".." not in Path(name).parts:  # it may be from a shared database
        return str(name)
    return "-".join(re.findall(r"\w{1,20}", row["text"].lower())[:_SLUG_WORDS] or [row["id"]]) + ".md"


def _holds(path: Path, lesson: LessonFile) -> bool:
    """A file that already says the same keeps its own layout and comments."""
    with suppress(OSError, InvalidInput):
        there = files.parse(reading.read(path))
        return replace(there, tags=tuple(map(str.lower, there.tags))) == lesson
    return False
