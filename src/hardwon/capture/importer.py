"""Reads agents' logs into the store: only what is new, a batch at a time, and past any bad line or file."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from hardwon import agents
from hardwon.agents import paths as log_paths
from hardwon.agents.base import SpreadFormat
from hardwon.capture import revising
from hardwon.capture.imported import Imported
from hardwon.capture.ingest import Ingest, Site
from hardwon.capture.log_queries import LogQueries, LogRow
from hardwon.capture.log_reader import Announced, LogReader, Reading, Recording, written
from hardwon.capture.sanitise import formerly_safe
from hardwon.core.config import Config
from hardwon.core.errors import NotFound
from hardwon.core.findings import Progress, Skipped
from hardwon.core.identity import host_key
from hardwon.core.model import Event, Place, SessionRef, digest
from hardwon.core.redact import redact
from hardwon.store import Store, tombstones
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text.plain import clean

_BATCH_SIZE = 8 * 2**20
# Starts each log's stamp. A new one has all logs read again, so that what is stored gains from better readers.
_EDITION = "2-"
_NEVER_LOGS = {".git", "node_modules", "__pycache__", ".venv"}
_COUNTS = ("sessions", "prompts", "tool_calls", "failed_tool_calls", "rejection_notes", "hidden_failures")


class Pending(NamedTuple):
    path: Path
    size: int
    stamp: str
    known: LogRow | None  # how far it was read before


def log_id(path: Path) -> str:
    """Machines that share a database can have different files at one path."""
    return digest(host_key(), os.path.realpath(path))


def known_logs() -> list[Path]:
    return [path for format in agents.log_formats().values() for path in format.locations(os.environ)]


def is_outdated(known: LogRow | None) -> bool:
    """Whether an earlier version was the last to read this log."""
    return bool(known and not known["stamp"].startswith(_EDITION))


def logs_written_since(moment: float) -> Iterator[str]:
    for path in known_logs():
        with suppress(OSError):
            if written(path) >= moment:
                yield log_id(path)


class Importer:
    def __init__(self, store: Store, config: Config, filed_under: Place | None = None) -> None:
        self._store, self._config, self._filed_under = store, config, filed_under
        self._ingest, self._reader = Ingest(store, live=False), LogReader(config, filed_under)
        self._spread = [format for format in agents.log_formats().values() if isinstance(format, SpreadFormat)]
        self._finished: list[LogRow] = []
        self._untyped: list[str] = []
        self._skipped: list[Skipped] = []
        self._files = 0
        # Of the current log:
        self._labels: set[str] = set()  # the tombstones that its sessions could have
        self._afresh = False
        self._announced: Announced | None = None

    def pending(self, paths: Sequence[Path]) -> list[Pending]:
        """The files among and under `paths` that have changed since they were last read."""
        if missing := [path for path in paths if not os.path.lexists(path)]:
            raise NotFound(f"There is no file or folder {missing[0]}.")
        files: dict[str, Path] = {}  # links can lead to one by several names
        for file in (file for path in paths for file in self._walk(path)):
            files.setdefault(os.path.realpath(file), file)
        companions = {file: self._companions(file) for file in files.values()}
        parts = {part for each in companions.values() for part in each}
        parts |= {Path(f"{file.absolute()}-shm") for file in companions}  # not a companion, as reading changes it
        found = [
            Pending(file, _size(file), self._stamp(file, each), LogQueries(self._store).get(log_id(file)))
            for file, each in companions.items()
            if file.absolute() not in parts
        ]
        return [log for log in found if not log.known or log.known["stamp"] != log.stamp]

    def read(self, pending: Sequence[Pending]) -> Imported:
        return self._read(pending, [None] * len(pending), None)

    def read_on_all_cores(self, pending: Sequence[Pending], progress: Progress | None) -> Imported:
        from hardwon.capture import parallel  # hooks need not load it

        logs, size = [_to_read(log) for log in pending], sum(log.size for log in pending)
        with closing(parallel.recordings(self._config, self._filed_under, logs, size)) as recordings:
            return self._read(pending, recordings, progress)

    def add_session(self, announced: Announced) -> None:
        session = self._without_forgotten_title(announced.session, announced.raw_title)
        self._labels |= {session.key, *tombstones.of_labels(session.key, session.branch, session.title)}
        self._announced = announced._replace(session=session)
        self._announce()

    def add_event(self, event: Event, raw: Event) -> None:
        self._make_room()
        self._ingest.add_event(event, is_undated=not raw.at, raw=raw)

    def _walk(self, path: Path) -> Iterator[Path]:
        if not path.is_dir():
            yield path
            return
        yield from log_paths.walk([path], _NEVER_LOGS, lambda error: self._skip(error.filename, str(error)))

    def _companions(self, path: Path) -> list[Path]:
        path = path.absolute()
        with suppress(OSError):  # reading the log itself will name the cause
            return [Path(f"{path}-wal"), *(part for format in self._spread for part in format.companions(path))]
        return []

    def _read(
        self,
        pending: Sequence[Pending],
        recordings: Iterable[tuple[Reading, Recording] | None],
        progress: Progress | None,
    ) -> Imported:
        done, total = 0, sum(log.size for log in pending)
        for log, recorded in zip(pending, recordings, strict=True):
            self._labels, self._afresh = set(), is_outdated(log.known)
            if recorded and self._replay(recorded[1]):
                self._finish(log, recorded[0])
            else:
                self._finish(log, self._reader.read(*_to_read(log), self))
            if progress:
                progress(done := done + log.size, total)
        self._commit()
        counts: dict[str, Any] = {name: self._ingest.counts[name] for name in _COUNTS}
        skipped = sorted(self._skipped, key=lambda entry: entry.path)
        return Imported(files=self._files, skipped=tuple(skipped), **counts)

    def _replay(self, recording: Recording) -> bool:
        """Returns False, and takes nothing, if its rows were made on a wrong guess."""
        for session, _, place, _ in (step for step in recording.steps if isinstance(step, Announced)):
            if place and self._ingest.site(session, place, afresh=self._afresh) != Site(*recording.sites[session.key]):
                return False
        for step in recording.steps:
            if isinstance(step, Announced):
                self.add_session(step)
            elif self._announced:
                self._make_room()
                self._ingest.add_prepared(self._announced.session, step)
        return True

    def _finish(self, log: Pending, reading: Reading) -> None:
        for problem in reading.problems:
            self._skip(log.path, problem)
        if reading.resume:
            self._files += 1
            self._untyped += reading.untyped
            events = reading.events + (log.known["events"] if log.known and reading.is_continued else 0)
            # The cursor would hold the folder, branch and title that were forgotten.
            resume = "{}" if TombstoneQueries(self._store).among(list(self._labels)) else reading.resume
            self._finished.append(
                {"id": log_id(log.path), "agent": reading.agent, "stamp": log.stamp, "events": events, "resume": resume}
            )

    def _announce(self) -> None:
        if (one := self._announced) and one.place:
            self._ingest.add_session(one.session, one.place, one.at, filed_under=self._filed_under, afresh=self._afresh)

    def _make_room(self) -> None:
        if self._ingest.pending_size > _BATCH_SIZE:
            self._commit()
            self._announce()

    def _stamp(self, path: Path, companions: list[Path]) -> str:
        """Changes when the file does. Its first word changes when the terms on which it was read do."""
        terms = digest(self._filed_under.root if self._filed_under else "", *self._config.exclude)
        return f"{_EDITION}{terms} {digest(*map(_version, [path, *companions]))}"

    def _without_forgotten_title(self, session: SessionRef, raw_title: str) -> SessionRef:
        """A title may have been forgotten as an older masking had left it."""
        if raw_title and (former := formerly_safe(raw_title)) != session.title:
            labels = tombstones.of_labels(session.key, "", former)
            if "title" in map(labels.get, TombstoneQueries(self._store).among(list(labels))):
                return replace(session, title="")
        return session

    def _commit(self) -> None:
        """A log counts as read only together with its events."""
        if self._finished or self._ingest.pending_size:
            with self._store.transaction():
                self._ingest.commit()
                revising.disown(self._store, self._untyped)
                LogQueries(self._store).save(self._finished)
            self._finished, self._untyped = [], []

    def _skip(self, path: Path | str, reason: str) -> None:
        entry = Skipped(clean(str(path)), redact(clean(reason)))
        if self._skipped[-1:] != [entry]:
            self._skipped.append(entry)


def _to_read(log: Pending) -> tuple[Path, str, str]:
    """On other terms, it is read from its start."""
    same_terms = log.known and log.known["stamp"].partition(" ")[0] == log.stamp.partition(" ")[0]
    return log.path, log_id(log.path), log.known["resume"] if log.known and same_terms else "{}"


def _version(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0
