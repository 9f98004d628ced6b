"""The default database: one private file."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from types import MappingProxyType

from hardwon.core.errors import StoreError
from hardwon.core.files import locked, private_folder
from hardwon.core.home import Home
from hardwon.core.identity import Identity
from hardwon.store.database import Store

REPAIR = "Run `hardwon doctor --repair`, which keeps a copy and recovers what it can."

_PRAGMAS = (
    "synchronous=NORMAL",
    "foreign_keys=ON",
    "secure_delete=ON",
    "journal_size_limit=16777216",
    "cache_size=-16000",
)
_MENDS = {
    "SQLITE_BUSY": "Another process is holding it; try again.",
    "SQLITE_FULL": "Free some disk space.",
    "SQLITE_READONLY": "Make the file and its folder writable, and see that the disk is not full.",
    "SQLITE_IOERR": "See that the disk is not full.",
    "SQLITE_CANTOPEN": "Check the permissions of the file and its folder.",
    "SQLITE_NOTADB": REPAIR,
    "SQLITE_CORRUPT": REPAIR,
}
_CHECKPOINT_WAIT = 5000  # milliseconds
_PAGES_AT_ONCE = 1000
_CANNOT_WRITE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_FULL")


class _Connection(sqlite3.Connection):
    inode = 0  # of the file that it opened


class _Frozen(_Connection):
    """It only reads, and would never see a later write, so it serves one query."""


class SQLite(Store):
    shared = False
    column_types = MappingProxyType({"VECTOR": "BLOB"})
    placeholder = "?"
    begin_snapshot = "BEGIN"
    backup_suffix = ".db"
    driver_error = sqlite3.Error

    def __init__(self, path: Path, identity: Identity, wait: float) -> None:
        super().__init__(identity, wait)
        if sqlite3.sqlite_version_info < (3, 35):  # which brought RETURNING
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Hardwon needs 3.35 or newer. "
                "Install Hardwon with a Python that brings its own, such as uv's or conda-forge's."
            )
        self.name = str(path)
        self._watcher: _Connection | None = None
        self._repair_lock = Home(path.parent).repair_lock
        if not path.exists():
            try:
                private_folder(path.parent)
                os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))  # the WAL files copy this mode
            except OSError as error:
                raise StoreError(f"Cannot create the store {path}: {error.strerror}.") from error
        self._inode = self._current_inode()

    def _current_inode(self) -> int:
        try:
            return os.stat(self.name).st_ino
        except OSError:
            return 0

    @contextmanager
    def _pooled(self) -> Iterator[sqlite3.Connection]:
        if (inode := self._current_inode()) and inode != self._inode:  # a salvage has put another file in its place
            self.close()
            self._inode = inode
        with super()._pooled() as connection:
            yield connection

    def _connect(self) -> _Connection:
        try:
            return self._open(self.name, _Connection)
        except sqlite3.OperationalError as error:
            # In an agent's sandbox or on a full disk, the WAL cannot be made. Without one, the file holds everything.
            log = Path(self.name + "-wal")
            if _code(error) not in _CANNOT_WRITE or (log.exists() and log.stat().st_size):
                raise
            return self._open(Path(self.name).as_uri() + "?immutable=1", _Frozen)

    def _is_reusable(self, connection: _Connection) -> bool:
        return not isinstance(connection, _Frozen) and connection.inode == self._inode

    def _open(self, name: str, kind: type[_Connection]) -> _Connection:
        inode = self._current_inode()
        connection = sqlite3.connect(
            name, timeout=self.wait, isolation_level=None, check_same_thread=False, factory=kind, uri=kind is _Frozen
        )
        connection.inode = inode
        try:
            with _garbled_as_damage():
                for pragma in _PRAGMAS:
                    connection.execute("PRAGMA " + pragma)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _begin(self, connection: _Connection, wait: float) -> None:
        connection.execute(f"PRAGMA busy_timeout={int(wait * 1000)}")
        connection.execute("BEGIN IMMEDIATE")
        # Asked as the only writer, so a repair that has had its turn to write knows that no write will follow.
        if _is_held(self._repair_lock) or self._current_inode() not in (connection.inode, 0):
            raise StoreError(f"The store {self.name} is being repaired. Try again when that has finished.")

    def _explain(self, error: Exception) -> str:
        return f"The store {self.name} failed: {error}. {_MENDS.get(_code(error), '')}".strip()

    def version(self) -> object:
        """SQLite counts other connections' commits, so the one that is asked never writes."""
        try:
            if not (self._watcher and self._is_reusable(self._watcher)):
                self._watcher = self._connect()
            return (watcher := self._watcher), watcher.execute("PRAGMA data_version").fetchone()[0]
        except sqlite3.Error as error:
            raise StoreError(self._explain(error)) from error

    def close(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            watcher.close()
        super().close()

    def has_table(self, name: str) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = :name", name=name))

    def damage(self) -> str:
        with self._connection() as connection:
            return damage_in(connection, "quick_check")

    def prepare(self) -> None:
        deadline = time.monotonic() + self.wait
        while True:
            try:
                with self._connection() as connection:
                    if not connection.execute("PRAGMA page_count").fetchone()[0]:
                        connection.execute("PRAGMA auto_vacuum=INCREMENTAL")
                    connection.execute("PRAGMA journal_mode=WAL").fetchall()
                return
            except StoreError:  # processes that make this change together are refused without the usual wait
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    def scrub(self) -> list[str]:
        """`secure_delete` misses the copies of a row that were left in a page when the row moved to another."""
        try:
            with self._connection() as connection:
                connection.execute(f"PRAGMA busy_timeout={int(self.wait * 1000)}")
                connection.execute("PRAGMA auto_vacuum=INCREMENTAL")
                connection.execute("VACUUM")
                connection.execute(f"PRAGMA busy_timeout={_CHECKPOINT_WAIT}")
                is_busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except StoreError as error:
            return [f"The store's file could not be rewritten. {error} Then run `hardwon doctor --repair`."]
        held = f"{self.name} and its WAL, while another program is reading. Then run `hardwon doctor --repair`."
        return [held] if is_busy else []

    def back_up(self, file: Path, schema: Sequence[str]) -> None:
        # Not on this thread's connection: SQLite does not copy from one that is writing.
        with self._pooled() as source, closing(sqlite3.connect(file)) as target:
            target.execute("PRAGMA journal_mode=OFF")
            source.backup(target)

    def size(self) -> int:
        return int(self.value("PRAGMA page_count") * self.value("PRAGMA page_size"))

    def release_space(self) -> bool:
        with self._connection() as connection:
            before = connection.execute("PRAGMA freelist_count").fetchone()[0]
            if before:
                connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_AT_ONCE})")  # `execute` frees only one
            left = connection.execute("PRAGMA freelist_count").fetchone()[0]
            if before and not left:
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()  # the file is cut only then
        return bool(0 < left < before)


def damage_in(connection: sqlite3.Connection, check: str) -> str:
    """The first fault that SQLite's `check` finds, or ''."""
    with _garbled_as_damage():
        found = str(connection.execute(f"PRAGMA {check}(1)").fetchone()[0])
    return "" if found == "ok" else found.splitlines()[-1]


def is_damage(error: sqlite3.Error) -> bool:
    """A garbled header or catalogue is reported as a plain error, as in "unsupported file format"."""
    return _code(error) in ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR", "")


@contextmanager
def _garbled_as_damage() -> Iterator[None]:
    """SQLite quotes a garbled catalogue in its message, which Python then fails to decode."""
    try:
        yield
    except UnicodeDecodeError as cause:
        error = sqlite3.DatabaseError("malformed database schema")
        error.sqlite_errorname = "SQLITE_CORRUPT"
        raise error from cause


def _is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    with locked(lock, wait=False) as free:
        return not free


def _code(error: Exception) -> str:
    if str(error).startswith("Could not decode to UTF-8"):  # Python's error, which has no code
        return "SQLITE_CORRUPT"
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
