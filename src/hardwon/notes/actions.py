"""The notes that users keep, and the folders that they name as knowledge bases."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from hardwon.capture import places
from hardwon.capture.imported import Imported, KnowledgeBase
from hardwon.capture.log_queries import LogQueries
from hardwon.capture.project_queries import ProjectQueries
from hardwon.core import config
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.findings import Skipped
from hardwon.notes import finding, following, sync
from hardwon.notes.finding import Base
from hardwon.notes.queries import NoteQueries
from hardwon.notes.records import NoteFile
from hardwon.runtime.action import USER_ONLY, Fresh, reads, writes
from hardwon.runtime.runtime import Folder, Runtime
from hardwon.text.plain import clean


@reads()
def list_notes(runtime: Runtime, *, project: Folder = None, all_projects: bool = False) -> list[NoteFile]:
    """The project's and the global note files, as they are now."""
    read_notes(runtime, project, everywhere=all_projects)
    rows = NoteQueries(runtime.store).counted_files(runtime.scope(project, all_projects))
    files = [
        NoteFile(row["path"], "project" if row["project"] else "global", row["sections"], row["problem"] or None)
        for row in rows
    ]
    return sorted(files, key=lambda file: (file.scope == "global", file.path))


@reads(Fresh.AS_IS)
def knowledge_bases(runtime: Runtime) -> list[KnowledgeBase]:
    return [_described(runtime, base) for base in _bases(runtime)]


@writes(USER_ONLY)
def add_notes(
    runtime: Runtime, actor: Actor, path: str | os.PathLike[str], *, project: Folder = None, is_global: bool = False
) -> KnowledgeBase:
    """Keep a Markdown file or folder searchable.

    It belongs to `project` if that is given, to the current repository if it lies inside it, and else to all.
    """
    base = _add_base(runtime, path, project, is_global)
    read_notes(runtime, base.project or None)
    return _described(runtime, base)


@writes(USER_ONLY)
def remove_notes(runtime: Runtime, actor: Actor, path: str | os.PathLike[str]) -> KnowledgeBase:
    """Stop following a knowledge base, and drop what was read from it. Its files are not touched."""
    real = os.path.realpath(os.path.expanduser(path))
    if not (base := next((base for base in _bases(runtime) if base.path == real), None)):
        raise NotFound(f"{path} was not added as notes. `hardwon notes list` shows what was.")
    removed, store = _described(runtime, base), runtime.store
    _save_bases(runtime, real)
    with store.transaction():
        queries = NoteQueries(store)
        queries.delete_files([row["id"] for row in queries.counted_files(None) if row["origin"] == base.entry])
    return removed


def import_notes(runtime: Runtime, named: Sequence[Path], project: Folder, imported: Imported) -> Imported:
    """What was named and holds Markdown but no log is a knowledge base, and was not skipped after all."""
    from hardwon.capture.importer import log_id

    skipped, added = list(imported.skipped), []
    for path in named:
        files = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
        if not any(LogQueries(runtime.store).get(log_id(file)) for file in (files if path.is_dir() else [path])):
            with suppress(InvalidInput):  # it stays skipped, for the reason that the importer gave
                added.append(_add_base(runtime, path, project, is_global=False))
                skipped = [one for one in skipped if not _is_accounted_for(Path(one.path), path)]
    new = read_notes(runtime, project, everywhere=not named)
    new += sum(read_notes(runtime, base.project) for base in added if base.project)
    entries = {base.entry for base in added}
    followed = NoteQueries(runtime.store).counted_files(None)
    unread = [row for row in followed if row["origin"] in entries and row["problem"]]
    skipped += [Skipped(row["path"], row["problem"]) for row in unread]
    bases = tuple(map(partial(_described, runtime), added))
    return replace(imported, skipped=tuple(skipped), notes=new, knowledge_bases=bases)


def read_notes(runtime: Runtime, folder: Folder, *, everywhere: bool = False) -> int:
    """Unlike the check before a search, this looks in every folder, and fails if the store does."""
    reader = sync.Sync(runtime.store, following.with_saved_notes(runtime))
    here = []
    with suppress(NotFound):  # the current folder is gone
        here.append(runtime.place(folder))
    if everywhere:
        roots = [
            *(project.root for project in ProjectQueries(runtime.store).all()),
            *(base.project for base in _bases(runtime)),
        ]
        reader.run(places.locate(root) for root in dict.fromkeys(roots) if os.path.isabs(root))
    return reader.run(here, sync.THOROUGH)


def _add_base(runtime: Runtime, path: str | os.PathLike[str], project: Folder, is_global: bool) -> Base:
    real = os.path.realpath(os.path.expanduser(path))
    if not os.fspath(path) or not os.path.exists(real):
        raise NotFound(f"There is no file or folder {path}.")
    if not any(map(finding.is_markdown, finding.markdown_in(real))):
        raise InvalidInput(f"There is no Markdown in {path}. Notes are files that end in .md or .markdown.")
    place = runtime.place(project)
    if not place.exists:
        raise NotFound(f"There is no folder {place.root}.")
    inside = place.repository and Path(real).is_relative_to(place.root)
    base = Base(real, "" if is_global or not (inside or project) else place.repository or place.root)
    if Base.parse(clean(base.entry), runtime.config.home) != base:
        raise InvalidInput(f"The settings cannot hold the name {base.entry!r}. Rename it.")
    for name in filter(None, base):
        folder = name if os.path.isdir(name) else os.path.dirname(name)
        if places.is_excluded(places.locate(folder), name, runtime.config.exclude):
            raise InvalidInput(f"{name} is excluded. `hardwon exclude --remove` includes it again.")
    _save_bases(runtime, real, base)
    return base


def _save_bases(runtime: Runtime, without: str, *more: Base) -> None:
    saved = following.with_saved_notes(runtime)
    entries = [entry for entry in saved.notes if Base.parse(entry, saved.home).path != without]
    entries += [base.entry for base in more]
    config.save(runtime.config, "notes", entries)
    runtime.config = replace(runtime.config, notes=tuple(entries))


def _bases(runtime: Runtime) -> list[Base]:
    return [Base.parse(entry, runtime.config.home) for entry in following.with_saved_notes(runtime).notes]


def _described(runtime: Runtime, base: Base) -> KnowledgeBase:
    followed = NoteQueries(runtime.store).counted_files(None)
    rows = [row for row in followed if Path(row["path"]).is_relative_to(base.path)]
    sections = sum(row["sections"] for row in rows)
    return KnowledgeBase(base.path, base.project or None, os.path.exists(base.path), len(rows), sections)


def _is_accounted_for(file: Path, base: Path) -> bool:
    """Markdown has been read, and a hidden folder is an editor's own. Anything else really was skipped."""
    if not file.is_relative_to(base):
        return False
    return finding.is_markdown(file.name) or any(part[0] == "." for part in file.relative_to(base).parts)
