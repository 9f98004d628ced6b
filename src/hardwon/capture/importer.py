"""Reads agents' logs into the store: only what is new, a batch at a time, and past any bad line or file."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from hardwon import agents
from hardwon.agents import paths as log_paths
from hardwon.agents.base import LogFormat, SpreadFormat
from hardwon.agents.logfile import Cursor, LogFile
from hardwon.capture import places, revising, rows
from hardwon.capture.imported import Imported
from hardwon.capture.ingest import Ingest
from hardwon.capture.log_queries import LogQueries, LogRow
from hardwon.capture.paused import PauseFilter
from hardwon.capture.sanitise import formerly_safe, safe_event, safe_session
from hardwon.core import pauses
from hardwon.core.config import Config
from hardwon.core.errors import NotFound, UnreadableLog
from hardwon.core.findings import Skipped
from hardwon.core.home import Home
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
COUNTS = ("sessions", "prompts", "tool_calls", "failed_tool_calls", "rejection_notes", "hidden_failures")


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
            if _written(path) >= moment:
                yield log_id(path)


class Importer:
    def __init__(self, store: Store, config: Config, filed_under: Place | None = None) -> None:
        self._store, self._config, self._filed_under = store, config, filed_under
        self._own_calls = Home(config.home).model_call.resolve()
        self._ingest = Ingest(store, live=False)
        self._formats = agents.log_formats()
        self._spread = [format for format in self._formats.values() if isinstance(format, SpreadFormat)]
        self._finished: list[LogRow] = []
        self._untyped: list[str] = []
        self._skipped: list[Skipped] = []
        self._places: dict[tuple[str, str, str], Place] = {}
        self._pauses = pauses.every(config.home)
        self._files = 0
        self._labels: set[str] = set()  # the tombstones that the sessions of the current log could have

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

    def read(self, pending: Sequence[Pending], report: Callable[[int], None] = lambda size: None) -> Imported:
        """`report` is told the size of each file that is done."""
        for log in pending:
            try:
                self._read(log.path, log.stamp, log.known)
            except (UnreadableLog, OSError) as error:
                self._skip(log.path, getattr(error, "strerror", None) or str(error))
            report(log.size)
        self._commit()
        counts: dict[str, Any] = {name: self._ingest.counts[name] for name in COUNTS}
        return Imported(files=self._files, skipped=tuple(self._skipped), **counts)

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

    def _read(self, path: Path, stamp: str, known: LogRow | None) -> None:
        if not path.is_file():
            raise UnreadableLog("not a regular file")
        same_terms = known and known["stamp"].partition(" ")[0] == stamp.partition(" ")[0]
        log = LogFile(path, Cursor(**json.loads(known["resume"])) if known and same_terms else None)
        agent = next((agent for agent, format in self._formats.items() if format.recognises(log)), None)
        if not agent:
            raise UnreadableLog(log.why_unrecognised())
        events = known["events"] if known and (log.cursor.offset or log.cursor.state) else 0
        sieve = PauseFilter(self._pauses, log_id(path), _written(path))
        try:
            items = sieve.kept(_items(self._formats[agent], log))
            events += self._take(items, log, afresh=is_outdated(known)) + sieve.dropped
        finally:
            if sieve.dropped:
                self._skip(path, "Hardwon was paused for all or part of it")
            for problem in log.problems:
                self._skip(path, problem)
        self._files += 1
        self._untyped += [rows.event_id(session, "prompt", key) for session, key in log.untyped]
        # The cursor would hold the folder, branch and title that were forgotten.
        resume = (
            "{}" if TombstoneQueries(self._store).among(list(self._labels)) else json.dumps(asdict(log.final_cursor()))
        )
        self._finished.append({"id": log_id(path), "agent": agent, "stamp": stamp, "events": events, "resume": resume})

    def _stamp(self, path: Path, companions: list[Path]) -> str:
        """Changes when the file does. Its first word changes when the terms on which it was read do."""
        terms = digest(self._filed_under.root if self._filed_under else "", *self._config.exclude)
        return f"{_EDITION}{terms} {digest(*map(_version, [path, *companions]))}"

    def _take(self, items: Iterator[Event | SessionRef], log: LogFile, *, afresh: bool) -> int:
        count, at, path = 0, 0.0, log.path
        raw = session = place = None
        self._labels.clear()
        for item in items:
            at = at or log.began or path.stat().st_mtime
            ref = item.session if isinstance(item, Event) else item
            if ref is not raw and ref != raw:
                raw, session = ref, self._safe_session(ref)
                place = self._place(session, path)
                self._labels |= {session.key, *tombstones.of_labels(session.key, session.branch, session.title)}
                if place:
                    self._ingest.add_session(session, place, at, filed_under=self._filed_under, afresh=afresh)
            if not isinstance(item, Event):
                continue
            count += 1
            at = item.at or at
            dated = item if item.at else replace(item, at=at)
            if place and session and (event := safe_event(dated, session, self._config.exclude)):
                self._ingest.add_event(event, is_undated=not item.at, raw=item)
                if self._ingest.pending_size > _BATCH_SIZE:
                    self._commit()
                    raw = None
        return count

    def _safe_session(self, raw: SessionRef) -> SessionRef:
        """A title may have been forgotten as an older masking had left it."""
        session = safe_session(raw)
        if raw.title and (former := formerly_safe(raw.title)) != session.title:
            labels = tombstones.of_labels(session.key, "", former)
            if "title" in map(labels.get, TombstoneQueries(self._store).among(list(labels))):
                return replace(session, title="")
        return session

    def _place(self, session: SessionRef, path: Path) -> Place | None:
        if Path(session.folder).is_relative_to(self._own_calls):
            self._skip(path, "it is Hardwon's own question to a model")
            return None
        where = (session.folder, session.branch, session.remote)
        place = self._places[where] = self._places.get(where) or places.of_session(session)
        judged = filter(None, [place, self._filed_under])
        if any(places.is_excluded(one, session.folder, self._config.exclude) for one in judged):
            self._skip(path, "its project is excluded")
            return None
        return place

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


def _items(format: LogFormat, log: LogFile) -> Iterator[Event | SessionRef]:
    """A fault in one reader must not cost the user every other log."""
    try:
        yield from format.read(log)
    except (UnreadableLog, OSError):
        raise
    except Exception as error:
        raise UnreadableLog(f"Hardwon's reader failed on it; please report this ({error!r:.200})") from error


def _written(path: Path) -> float:
    """A database's own file lags behind its write-ahead log."""
    journal = Path(f"{path}-wal")
    return max(path.stat().st_mtime, journal.stat().st_mtime if journal.exists() else 0)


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
