"""Reads one log into safe events. It needs no store, so that another process can do it."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from hardwon import agents
from hardwon.agents.base import LogFormat
from hardwon.agents.logfile import Cursor, LogFile
from hardwon.capture import places, rows
from hardwon.capture.paused import PauseFilter
from hardwon.capture.sanitise import safe_event, safe_session
from hardwon.core import pauses
from hardwon.core.config import Config
from hardwon.core.errors import UnreadableLog
from hardwon.core.home import Home
from hardwon.core.model import Event, Place, SessionRef


class Announced(NamedTuple):
    """A session, ahead of its events, and again whenever its description changes."""

    session: SessionRef
    raw_title: str
    place: Place | None  # None where nothing may be stored
    at: float


class Sink(Protocol):
    def add_session(self, announced: Announced) -> None: ...
    def add_event(self, event: Event, raw: Event) -> None: ...


@dataclass(slots=True)
class Reading:
    agent: str = ""
    events: int = 0
    is_continued: bool = False  # from an earlier reading
    resume: str = ""  # the cursor; empty if the log could not be read to its end
    untyped: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Recording:
    """A sink that prepares the rows for another process, on the guess that no session is stored at another site."""

    steps: list[Announced | rows.Prepared] = field(default_factory=list)
    sites: dict[str, tuple[str, str]] = field(default_factory=dict)  # each session's folder and root
    room: int = 128 * 2**20  # characters

    def add_session(self, announced: Announced) -> None:
        self.steps.append(announced)
        if announced.place:
            self.sites.setdefault(
                announced.session.key, (places.normal(announced.session.folder), announced.place.root)
            )

    def add_event(self, event: Event, raw: Event) -> None:
        key = event.session.key
        if prepared := rows.prepare(event, key, *self.sites[key], rows.SEEN_IN_LOG, is_undated=not raw.at):
            self.steps.append(prepared)
            self.room -= prepared.size
        if self.room < 0:
            raise MemoryError("The log is too large to hold whole.")


class LogReader:
    def __init__(self, config: Config, filed_under: Place | None) -> None:
        self._exclude, self._filed_under = config.exclude, filed_under
        self._own_calls = Home(config.home).model_call.resolve()
        self._formats = agents.log_formats()
        self._places: dict[tuple[str, str, str], Place] = {}
        self._pauses = pauses.every(config.home)

    def read(self, path: Path, id: str, resume: str, sink: Sink) -> Reading:
        reading = Reading()
        try:
            self._read(path, id, resume, sink, reading)
        except (UnreadableLog, OSError) as error:
            reading.problems.append(getattr(error, "strerror", None) or str(error))
        return reading

    def _read(self, path: Path, id: str, resume: str, sink: Sink, reading: Reading) -> None:
        if not path.is_file():
            raise UnreadableLog("not a regular file")
        log = LogFile(path, Cursor(**json.loads(resume)))
        reading.agent = next((agent for agent, format in self._formats.items() if format.recognises(log)), "")
        if not reading.agent:
            raise UnreadableLog(log.why_unrecognised())
        reading.is_continued = bool(log.cursor.offset or log.cursor.state)
        sieve = PauseFilter(self._pauses, id, written(path))
        try:
            self._take(sieve.kept(_items(self._formats[reading.agent], log)), log, sink, reading)
        finally:
            reading.problems += ["Hardwon was paused for all or part of it"] * bool(sieve.dropped) + log.problems
        reading.events += sieve.dropped
        reading.untyped = [rows.event_id(session, "prompt", key) for session, key in log.untyped]
        reading.resume = json.dumps(asdict(log.final_cursor()))

    def _take(self, items: Iterator[Event | SessionRef], log: LogFile, sink: Sink, reading: Reading) -> None:
        at, raw, session, place = 0.0, None, None, None
        for item in items:
            at = at or log.began or log.path.stat().st_mtime
            ref = item.session if isinstance(item, Event) else item
            if ref is not raw and ref != raw:
                raw, session = ref, safe_session(ref)
                place = self._place(session, reading)
                sink.add_session(Announced(session, ref.title, place, at))
            if isinstance(item, Event):
                reading.events += 1
                at = item.at or at
                dated = item if item.at else replace(item, at=at)
                if place and session and (event := safe_event(dated, session, self._exclude)):
                    sink.add_event(event, item)

    def _place(self, session: SessionRef, reading: Reading) -> Place | None:
        if Path(session.folder).is_relative_to(self._own_calls):
            reading.problems.append("it is Hardwon's own question to a model")
            return None
        where = (session.folder, session.branch, session.remote)
        place = self._places[where] = self._places.get(where) or places.of_session(session)
        if any(places.is_excluded(one, session.folder, self._exclude) for one in (place, self._filed_under) if one):
            reading.problems.append("its project is excluded")
            return None
        return place


def written(path: Path) -> float:
    """A database's own file lags behind its write-ahead log."""
    journal = Path(f"{path}-wal")
    return max(path.stat().st_mtime, journal.stat().st_mtime if journal.exists() else 0)


def _items(format: LogFormat, log: LogFile) -> Iterator[Event | SessionRef]:
    """A fault in one reader must not cost the user every other log."""
    try:
        yield from format.read(log)
    except (UnreadableLog, OSError):
        raise
    except Exception as error:
        raise UnreadableLog(f"Hardwon's reader failed on it; please report this ({error!r:.200})") from error
