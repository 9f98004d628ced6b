"""Exports that can be run again at any time: each replaces or removes only what an earlier one wrote."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from hardwon.agents.paths import side_file
from hardwon.agents.settings.file import read
from hardwon.capture.project_queries import Project
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import digest
from hardwon.memories.records import Triggers
from hardwon.memories.rows import MemoryRow
from hardwon.memories.trigger_queries import TriggerQueries
from hardwon.notes.finding import is_markdown
from hardwon.publishing import block, skills
from hardwon.publishing.choosing import bullet, chosen
from hardwon.publishing.records import HeldBack, Published
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.runtime import Folder, Runtime

HEADINGS = {
    "rule": "Rules",
    "decision": "Decisions",
    "preference": "Preferences",
    "procedure": "Commands that worked",
    "lesson": "Lessons",
    "fact": "Facts",
}
_ROOM = 16 * 2**10  # bytes: half of what Codex reads of a project's AGENTS.md


@reads(Fresh.LEARNED)
def export_agents_md(
    runtime: Runtime, path: str | os.PathLike[str] | None = None, *, project: Folder = None
) -> Published:
    """Write the project's playbook as a marked block in its AGENTS.md, or in the file at `path`."""
    known, place = _known(runtime, project), runtime.place(project)
    if path is None and not place.exists:
        raise NotFound(f"The project {known.name} has no folder on this machine. Name a file to write.")
    target = Path(place.root, "AGENTS.md") if path is None else Path(path).expanduser().absolute()
    if target.is_symlink() and not is_markdown(real := os.path.realpath(target)):  # a clone can bring any link
        raise InvalidInput(f"{target} is a link to {real}, which is not Markdown. Nothing was written.")
    file = read(target)
    start, end = block.span(file.text, target) or (len(file.text), len(file.text))
    before, after, newline = file.text[:start], file.text[end:], "\r\n" if "\r\n" in file.text else "\n"
    rows, held = chosen(runtime.store, known.id, list(HEADINGS), time.time())
    waiting, said = _triggers(runtime, rows), {line.strip("-* \t.") for line in (before + after).splitlines()}
    held += [HeldBack(id, "it has triggers, so it goes out with --skills") for id in waiting]
    body, count = _playbook(
        [row for row in rows if row["id"] not in waiting and row["text"].rstrip(".") not in said], held
    )
    if not body:
        text = before.removesuffix(newline) + after.removeprefix(newline) if start < end else file.text
    elif start < end:
        text = before + block.wrapped(body).replace("\n", newline) + after
    else:
        gap = newline * (0 if not before else 1 if before.endswith("\n") else 2)
        text = before + gap + f"{block.wrapped(body)}\n".replace("\n", newline)
    with _failures_named():
        if text != file.text and not text and not target.is_symlink():
            target.unlink()
        elif text != file.text:
            block.save(target, text.encode(file.encoding))
    return Published(count, (str(target),) * bool(body), (str(target),) * (start < end and not body), (), tuple(held))


@reads(Fresh.LEARNED)
def export_skills(runtime: Runtime, folder: str | os.PathLike[str], *, project: Folder = None) -> Published:
    """Write the project's commands and lessons as Agent Skills, each in a folder of its own under `folder`."""
    known, top = _known(runtime, project), Path(folder).expanduser().absolute()
    rows, held = chosen(runtime.store, known.id, ["procedure", "lesson"], time.time())
    # Projects can share a folder of skills. This one may have had no remote at its last export.
    owner, former = digest(known.remote or known.id, size=4), digest(known.id, size=4)
    wanted = {
        top / skill.name / "SKILL.md": skills.page(skill, owner)
        for skill in skills.of(known.name, rows, _triggers(runtime, rows))
    }
    earlier = {
        path: text
        for path in sorted(top.glob("*/SKILL.md"))
        if skills.owner_of(text := side_file(path)) in (owner, former)
    }
    edited = [path for path, text in earlier.items() if not block.is_all_ours(text)]
    if taken := [path for path in wanted if os.path.lexists(path) and path not in earlier]:
        raise InvalidInput(f"{taken[0]} is another skill of the same name. Nothing was written.")
    removed = [path for path in earlier if path not in wanted and path not in edited]
    with _failures_named():
        for path, text in wanted.items():
            if path not in edited and text != earlier.get(path):  # which is read with any line endings
                block.save(path, text.encode())
        for path in removed:
            path.unlink()
            with suppress(OSError):  # someone has put files of their own there
                path.parent.rmdir()
    files = [path for path in wanted if path not in edited]
    return Published(len(rows), tuple(map(str, files)), tuple(map(str, removed)), tuple(map(str, edited)), tuple(held))


def _known(runtime: Runtime, project: Folder) -> Project:
    if not (known := runtime.project(project)):
        raise NotFound("Hardwon knows nothing of this project yet, so nothing was written.")
    return known


def _triggers(runtime: Runtime, rows: Sequence[MemoryRow]) -> dict[str, Triggers]:
    lessons = TriggerQueries(runtime.store).by_ids([row["id"] for row in rows if row["kind"] == "lesson"])
    return {id: row["triggers"] for id, row in sorted(lessons.items()) if row["triggers"]}


def _playbook(rows: Sequence[MemoryRow], held: list[HeldBack]) -> tuple[str, int]:
    """The text and the number of memories in it. Those for which there is no room are added to `held`."""
    parts, room, count = ["## What this project has learned"], _ROOM, 0
    for kind, heading in HEADINGS.items():
        lines = []
        for row in (row for row in rows if row["kind"] == kind):
            if (size := len((line := bullet(row)).encode()) + 1) > room:
                held.append(HeldBack(row["id"], f"the block is limited to {_ROOM >> 10} KB"))
            else:
                lines.append(line)
                room, count = room - size, count + 1
        parts += [f"### {heading}", "\n".join(lines)] if lines else []
    return "\n\n".join(parts) if count else "", count


@contextmanager
def _failures_named() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"Cannot write {error.filename or 'the export'}: {error.strerror}.") from error
