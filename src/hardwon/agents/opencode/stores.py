"""The three places in which OpenCode keeps sessions, each read into the shape of its export."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from hardwon.agents import database, paths
from hardwon.agents.fields import embedded, mapping, mappings, string, timestamp
from hardwon.agents.logfile import LogFile
from hardwon.core.errors import UnreadableLog
from hardwon.core.model import Json


class Message(NamedTuple):
    info: Json
    parts: list[Json]


class StoredSession(NamedTuple):
    info: Json
    messages: Iterable[Message]


def from_export(document: Json) -> StoredSession:
    messages = mappings(document.get("messages"))
    return StoredSession(
        mapping(document.get("info")),
        (Message(mapping(each.get("info")), mappings(each.get("parts"))) for each in messages),
    )


def from_database(log: LogFile) -> Iterator[StoredSession]:
    """The sessions that changed since the last reading. The same file holds credentials, which no query touches."""
    progress = database.Progress(log)
    with database.connect(log) as db:
        changes = "SELECT session_id, count(*), max(time_updated) FROM part GROUP BY session_id"
        versions = {session: version for session, *version in db.execute(changes)}
        # Older databases have no such column.
        rules = "permission" if "permission" in [row[1] for row in db.execute("PRAGMA table_info(session)")] else "''"
        sessions = db.execute(f"SELECT id, parent_id, directory, title, {rules} FROM session ORDER BY time_created, id")
        for session, parent, folder, title, permission in sessions.fetchall():
            if not string(session):
                log.problem("a session row has no id")
            elif progress.is_new(session, title, versions.get(session)):
                info = embedded(f'{{"permission": {permission}}}')
                info |= {"id": session, "parentID": parent, "directory": folder, "title": title}
                yield StoredSession(info, _rows(log, db, session))
    progress.save()


def _rows(log: LogFile, db: sqlite3.Connection, session: str) -> Iterator[Message]:
    parts: dict[str, list[Json]] = {}
    for part, message, data in db.execute(
        "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id", [session]
    ):
        parts.setdefault(message, []).append(database.row_object(log, part, data))
    messages = "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    for message, created, data in db.execute(messages, [session]):
        yield Message({"time": {"created": created}} | database.row_object(log, message, data), parts.get(message, []))


def from_files(log: LogFile, info: Json) -> StoredSession:
    """The older store: `session/<project>/<id>.json`, `message/<session>/*.json` and `part/<message>/*.json`."""
    store = log.path.absolute().parent.parent.parent
    found = [_file(log, path) for path in _inside(store / "message", info.get("id"))]
    found.sort(key=lambda message: timestamp(mapping(message.get("time")).get("created")))
    return StoredSession(
        info, (Message(each, [_file(log, path) for path in _inside(store / "part", each.get("id"))]) for each in found)
    )


def files_of(session: Path) -> list[Path]:
    """All that the older store holds for one session's file."""
    store = session.parent.parent.parent
    messages = _inside(store / "message", _id_in(session))
    parts = [
        part
        for message in messages
        for part in _inside(store / "part", message.stem) or _inside(store / "part", _id_in(message))
    ]
    rest = store / "project" / f"{session.parent.name}.json", store / "session_diff" / session.name, store / "migration"
    return [*messages, *parts, *rest]


def _id_in(path: Path) -> object:
    return embedded(paths.side_file(path)).get("id") or path.stem


def _inside(folder: Path, name: object) -> list[Path]:
    """An id comes from a file's content, so it must not be able to name some other folder."""
    if not (isinstance(name, str) and len(name) < 100 and name.replace("-", "_").isidentifier() and name.isascii()):
        return []
    return sorted((folder / name).glob("*.json"))


def _file(log: LogFile, path: Path) -> Json:
    try:
        return mapping(LogFile(path).document())
    except UnreadableLog as error:
        log.problem(f"{'/'.join(path.parts[-3:])}: {error}")
        return {}
