"""OpenCode's sessions: its database, its older store of JSON files, and the output of `opencode export`.

A session can be in all three, and a fork copies messages under new ids. Copies keep their times, so keys rest on those.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.agents import database
from hardwon.agents.fields import mapping
from hardwon.agents.keys import EventKeys
from hardwon.agents.logfile import LogFile
from hardwon.agents.opencode import data_folder, events, stores
from hardwon.core.model import Event, SessionRef

_EXPORT = re.compile(rb'\s*\{\s*"info"\s*:\s*\{.{0,4000}?"(?:projectID"|id"\s*:\s*"ses_)', re.DOTALL)
_KILO_EXPORT = re.compile(rb'\s*\{\s*"info"(?:(?!"messages").){0,4000}?"version"\s*:\s*"[7-9]\.', re.DOTALL)
_MESSAGES_FIRST = re.compile(rb'\s*\{\s*"messages"\s*:\s*\[\s*\{\s*"(?:info|parts)"')


def locations(environ: Mapping[str, str]) -> list[Path]:
    folder = data_folder(environ)
    return [*sorted(folder.glob("opencode*.db")), *sorted(folder.glob("storage/session/*/*.json"))]


def companions(path: Path) -> list[Path]:
    return stores.files_of(path) if path.parent.parent.name == "session" and path.suffix == ".json" else []


def recognises(log: LogFile) -> bool:
    return has_format(log) and not is_kilos(log)


def is_kilos(log: LogFile) -> bool:
    """Kilo is a fork with the same format. Its versions went on from those of its older extension, at 7."""
    if tables := database.tables(log):
        return log.name.startswith("kilo") or "kilo_board" in tables
    return log.path.absolute().parts[-5:-3] == ("kilo", "storage") or bool(_KILO_EXPORT.match(log.start))


def has_format(log: LogFile) -> bool:
    return (
        bool(_EXPORT.match(log.start) or _MESSAGES_FIRST.match(log.start)) or _is_session_file(log) or _is_database(log)
    )


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    if _is_database(log):
        for session in stores.from_database(log):
            yield from _events(session)
    else:
        document = mapping(log.document())
        yield from _events(
            stores.from_export(document) if "info" in document else stores.from_files(log, document), log.name
        )


def _is_database(log: LogFile) -> bool:
    return {"session", "message", "part"} <= database.tables(log)


def _is_session_file(log: LogFile) -> bool:
    start = log.start.lstrip()
    return start.startswith(b"{") and b'"projectID"' in start and log.path.absolute().parent.parent.name == "session"


def _events(stored: stores.StoredSession, fallback_id: str = "") -> Iterator[Event | SessionRef]:
    session = events.session_of(stored.info, fallback_id)
    keys = EventKeys(session.id)
    for message, parts in stored.messages:
        yield from events.of_message(session, keys, message, parts, headless=events.is_headless(stored.info))
    yield session
