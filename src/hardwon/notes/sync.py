"""Keeps the store true to the note files. An unchanged file costs one `stat`, an unchanged section keeps its vector."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from hardwon.capture import places, projects
from hardwon.capture.project_queries import Project
from hardwon.capture.sanitise import formerly_safe
from hardwon.capture.withholding import Viewpoint
from hardwon.core.config import Config
from hardwon.core.errors import InvalidInput
from hardwon.core.model import Place, digest
from hardwon.index.queries import PassageQueries, passage_rows
from hardwon.notes import finding, reading
from hardwon.notes.finding import Base, Source
from hardwon.notes.queries import NoteQueries
from hardwon.notes.reading import MACHINE
from hardwon.notes.rows import BareNoteRow, NoteFileRow, NoteRow
from hardwon.store import Store
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text import markdown, passages
from hardwon.text.passages import Passage, Role
from hardwon.text.plain import clean
from hardwon.told.queries import RecallQueries

QUICK, THOROUGH = 300, 20_000  # folders of a repository in which new files are looked for

_FILES_AT_ONCE = 50
_MASKING = "2"


class _File(NamedTuple):
    row: NoteFileRow
    sections: dict[str, BareNoteRow]
    passages: dict[str, list[Passage]]


class Sync:
    def __init__(
        self,
        store: Store,
        config: Config,
        *,
        wait: float | None = None,
        stop: Callable[[], bool] = lambda: False,
        max_bytes: int | None = None,
    ) -> None:
        """A file that comes after `stop`, or is larger than `max_bytes`, is left for the next time."""
        self._max_bytes = max_bytes
        self._store, self._config, self._wait, self._stop = store, config, wait, stop
        self._bases = [Base.parse(entry, config.home) for entry in config.notes if entry]
        self._terms = digest(_MASKING, *sorted(set(config.exclude)), size=4)  # a file is read again when these change
        self._users = list(finding.of_user())
        self.added = 0  # sections

    def run(self, where: Iterable[Place], max_folders: int = QUICK) -> int:
        """These projects' notes, then the global ones. Returns how many sections were new."""
        for place in where:
            if place.exists and not self._stop():
                self._project(place, max_folders)
        bases = [base for base in self._bases if not base.project]
        self._follow(None, "", [*self._users, *self._of_bases(bases)])
        return self.added

    def _project(self, place: Place, max_folders: int) -> None:
        store, project = self._store, projects.find(self._store, place)
        if places.is_excluded(place, "", self._config.exclude):
            self._drop([row["id"] for row in NoteQueries(store).files(project.id)] if project else [])
            return
        root = place.root if place.repository or not project or not os.path.isdir(project.root) else project.root
        # A plain folder could be the home or a disk's top, so only a repository is searched below its top.
        found = finding.of_project(
            places.on_disk(root), place.repository or root, max_folders if place.repository else 1
        )
        users = {source.path for source in self._users}
        bases = [base for base in self._bases if base.project and self._is_of(base, place, project)]
        sources = [*(source for source in found if source.path not in users), *self._of_bases(bases)]
        if sources and not project:
            with store.transaction(self._wait):
                project = projects.ensure(store, place)
        if project:
            self._follow(project, root, sources)

    def _is_of(self, base: Base, place: Place, project: Project | None) -> bool:
        other = places.locate(base.project)
        same_folder = (other.repository or other.root) == (place.repository or place.root)
        return same_folder or bool(project and projects.find(self._store, other) == project)

    def _of_bases(self, bases: list[Base]) -> list[Source]:
        return [Source(file, base.entry) for base in bases for file in finding.markdown_in(base.path)]

    def _follow(self, project: Project | None, root: str, sources: list[Source]) -> None:
        known = {row["name"]: row for row in NoteQueries(self._store).files(project.id if project else "")}
        wanted = {_name(source.path, root): source for source in reversed(sources)}
        gone = []
        for name, row in known.items():
            if name in wanted or row["machine"] != MACHINE:
                continue
            # Found by a deeper look, in another worktree, or by a process with other variables: it is still followed.
            if row["origin"] in finding.OWN_ORIGINS and reading.version(row["path"]):
                wanted[name] = Source(row["path"], row["origin"])
            else:
                gone.append(row["id"])
        batch: list[_File] = []
        for name, source in reversed(wanted.items()):
            old, version = known.get(name), reading.version(source.path)
            stamp = f"{version} {self._terms}"
            if old and (old["stamp"], old["origin"], old["path"]) == (stamp, source.origin, clean(source.path)):
                continue
            if not version or self._is_excluded(source.path):
                gone += [old["id"]] if old else []
            elif not self._stop() and reading.size(version) <= (self._max_bytes or sys.maxsize):
                batch.append(self._read(project.id if project else "", name, source, stamp))
                if len(batch) == _FILES_AT_ONCE:
                    self._save(project, batch)
                    batch = []
        self._save(project, batch)
        self._drop(gone)

    def _is_excluded(self, path: str) -> bool:
        return bool(Viewpoint("", self._config.exclude).objection([path]))

    def _read(self, project: str, name: str, source: Source, stamp: str) -> _File:
        file: NoteFileRow = {
            "id": digest(project, name),
            "project": project,
            "name": name,
            "machine": MACHINE,
            "path": clean(source.path),
            "origin": source.origin,
            "stamp": stamp,
            "problem": "",
            "person": "",
        }
        try:
            document, at = reading.read(source.path), min(os.path.getmtime(source.path), time.time())
        except (InvalidInput, OSError) as error:
            return _File(file | {"problem": getattr(error, "strerror", None) or str(error)}, {}, {})
        if source.origin == finding.MIXED and self._names_excluded(document):
            return _File(file | {"problem": "it mixes all projects, and names one that is excluded"}, {}, {})
        if markdown.is_lesson(document):  # as a note, it would be recalled without its triggers and outside the trial
            return _File(file | {"problem": "it is a lesson, which `hardwon import` reads"}, {}, {})
        read = _File(file, {}, {})
        for heading, text in self._sections(document, source.path):
            id, fingerprint = "n" + digest(file["id"], heading, text, size=6), _fingerprint(text)
            read.sections[id] = {
                "id": id,
                "file": file["id"],
                "fingerprint": fingerprint,
                "at": at,
                "heading": heading,
                "text": text,
            }
            read.passages[id] = passages_of(read.sections[id], file["path"])
        return read

    def _sections(self, document: str, path: str) -> list[markdown.Section]:
        """Without those that were forgotten as an older masking had left them."""
        sections = list(markdown.sections(document))
        with contextlib.suppress(InvalidInput, OSError):
            former = reading.read(path, formerly_safe) if TombstoneQueries(self._store).count() else document
            if former != document and len(old := list(markdown.sections(former))) == len(sections):
                prints = [_fingerprint(text) for _, text in old]
                forgotten = TombstoneQueries(self._store).among(prints)
                return [section for section, one in zip(sections, prints, strict=True) if one not in forgotten]
        return sections

    def _names_excluded(self, text: str) -> bool:
        names = (os.path.expanduser(pattern).partition("*")[0].rstrip("/") for pattern in self._config.exclude)
        return any(name.casefold() in text.casefold() for name in names)

    def _save(self, project: Project | None, batch: list[_File]) -> None:
        if not batch:
            return
        store, number, rows = self._store, project.number if project else 0, []
        with store.transaction(self._wait):
            for file, sections, found in batch:
                forgotten = TombstoneQueries(store).among(
                    [*sections, *(row["fingerprint"] for row in sections.values())]
                )
                kept = {id: row for id, row in sections.items() if not forgotten & {id, row["fingerprint"]}}
                held = set(NoteQueries(store).of_file(file["id"]))
                new = [row for id, row in kept.items() if id not in held]
                NoteQueries(store).save_file(file)
                NoteQueries(store).delete(list(held - kept.keys()))
                NoteQueries(store).add(new)
                rows += [one for row in new for one in passage_rows(row["id"], found[row["id"]], number, 0, row["at"])]
                self.added += len(new)
            PassageQueries(store).add(rows)

    def _drop(self, files: list[str]) -> None:
        if files:
            with self._store.transaction(self._wait):
                NoteQueries(self._store).delete_files(files)


def passages_of(section: BareNoteRow, path: str) -> list[Passage]:
    return passages.of_prose(Role.NOTE, section["text"], f"{section['heading']} {Path(path).stem}")


def forget(store: Store, row: NoteRow, now: float) -> int:
    """A section and its copies. The files are the user's, and stay as they are."""
    with store.transaction():
        ids = NoteQueries(store).copies(row["fingerprint"])
        TombstoneQueries(store).add([row["fingerprint"], *ids], now)
        RecallQueries(store).delete_quoting(ids)
        NoteQueries(store).delete(ids)
    return len(ids)


def _fingerprint(text: str) -> str:
    return "n" + digest(reading.words(text))


def _name(path: str, root: str) -> str:
    inside = root and path.startswith(root.rstrip("/") + "/")
    return clean(path[len(root) :].lstrip("/") if inside else f"{MACHINE}:{path}")
