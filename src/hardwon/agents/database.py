"""Reads another program's SQLite database without changing it or leaving a file beside it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hardwon.agents.logfile import LogFile, parse_object
from hardwon.core.errors import UnreadableLog
from hardwon.core.model import Json, digest

_MAGIC = b"SQLite format 3\x00"
_WAL_FLAG = slice(18, 19)


def tables(log: LogFile) -> set[str]:
    """Empty if the file is not a database."""
    if not log.start.startswith(_MAGIC):
        return set()
    with connect(log) as database:
        return table_names(database)


def table_names(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


@contextmanager
def connect(log: LogFile) -> Iterator[sqlite3.Connection]:
    with ExitStack() as stack:
        try:
            database = stack.enter_context(closing(sqlite3.connect(_address(log, stack), uri=True, timeout=5)))
            database.text_factory = lambda data: data.decode("utf-8", "replace")
            yield database
        except (sqlite3.Error, OSError) as error:
            raise UnreadableLog(f"the database cannot be read: {error}") from error


def named_rows(database: sqlite3.Connection, query: str, *values: object) -> Iterator[Json]:
    """For a table that has gained columns from version to version."""
    cursor = database.execute(query, values)
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def row_object(log: LogFile, name: str, value: object) -> Json:
    """The JSON object in a row. A bad one is reported, and read as empty."""
    if not isinstance(value, str | bytes):
        log.problem(f"row {name}: {'NULL' if value is None else 'not a JSON object'}")
        return {}
    return parse_object(log, f"row {name}", value.encode() if isinstance(value, str) else value)


class Progress:
    """Remembers the sessions as they were last read, since a database changes whenever any one of them does."""

    def __init__(self, log: LogFile) -> None:
        self._log = log
        self._before = set(log.state.get("read", "").split())
        self._now: list[str] = []

    def is_new(self, *fingerprint: object) -> bool:
        self._now.append(digest(*map(str, fingerprint), size=6))
        return self._now[-1] not in self._before

    def save(self) -> None:
        self._log.state["read"] = " ".join(self._now)
        self._log.settle_whole()


def _address(log: LogFile, stack: ExitStack) -> str:
    """Even a read-only connection creates the `-wal` and `-shm` files of a WAL database that lacks them."""
    path = log.path.resolve()
    wal, shared = Path(f"{path}-wal"), Path(f"{path}-shm")
    if not log.packed:
        if log.start[_WAL_FLAG] != b"\x02" or (wal.exists() and shared.exists()):
            return f"{path.as_uri()}?mode=ro"
        if not wal.exists():  # so nobody has it open
            return f"{path.as_uri()}?immutable=1"
    copy = Path(stack.enter_context(TemporaryDirectory(prefix="hardwon-")), "copy")
    with log.open() as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    if wal.exists():
        shutil.copyfile(wal, f"{copy}-wal")
    return f"{copy.as_uri()}?mode=ro"
