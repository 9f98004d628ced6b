"""Copies every row that can still be read from a damaged SQLite store into a new one. It only reads the old one."""

import io
import sqlite3
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from hardwon.capture.event_queries import pack_detail
from hardwon.core import zstd
from hardwon.core.errors import InvalidInput, StoreTooNew
from hardwon.core.model import ToolCall
from hardwon.repair.pages import Pages, SalvagedRow, page_size_of, read_log
from hardwon.store import catalogue, migrations
from hardwon.store.sqlite import SQLite

_TYPES: dict[str, Any] = {"TEXT": str, "BLOB": bytes, "DOUBLE PRECISION": int | float}

Readers = Mapping[tuple[str, str], Callable[[str], object]]  # by table and column. Each raises on a spoilt value


class _Column(NamedTuple):
    name: str
    type: Any
    is_required: bool
    has_default: bool
    is_rowid: bool


@dataclass(slots=True)
class Rescue:
    rows: Counter[str] = field(default_factory=Counter)  # recovered, by table
    incomplete: set[str] = field(default_factory=set)  # the tables that lost some, or may have
    cut: int = 0  # events, memories and threads that were recovered without all of their text


def rescue(source: Path, target: Path, readers: Readers) -> Rescue:
    """`target` gets the schema of the version that `source` had."""
    size, log_path = page_size_of(source), Path(f"{source}-wal")
    log = read_log(log_path, size)
    with ExitStack() as files:
        log_file = files.enter_context(log_path.open("rb")) if log.pages else io.BytesIO()
        pages = Pages(files.enter_context(source.open("rb")), size, log_file, log)
        new = files.enter_context(closing(sqlite3.connect(target, isolation_level=None)))
        return _Copy(pages, new, readers).run()


def damage_in_values(connection: sqlite3.Connection, readers: Readers) -> str:
    """SQLite's own check does not look inside a value, so it misses a changed byte, or the last page of a long one."""
    for table, column, is_sound in (("events", "detail", _is_detail), ("output_chunks", "data", _unpacks)):
        if not all(map(is_sound, _values(connection, table, column))):
            return "an output cannot be unpacked"
    for (table, column), read in readers.items():
        if not all(_reads(read, value) for value in _values(connection, table, column)):
            return f"a row of {table} cannot be read"
    for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        deque(connection.execute(f'SELECT * FROM "{table}"'), maxlen=0)  # raises on a text that is not UTF-8
    return ""


def damage_in_catalogue(connection: sqlite3.Connection) -> str:
    """A changed letter in a column's name leaves a sound database, but not this one."""
    if list(_values(connection, "hardwon_schema", "version")) == [len(migrations.MIGRATIONS)]:
        for table, columns in catalogue.schema().items():
            found = connection.execute("SELECT name FROM pragma_table_info(?)", [table])
            if [name for (name,) in found] != list(columns):
                return f"the table {table} has lost a column"
    return ""


def _values(connection: sqlite3.Connection, table: str, column: str) -> Iterator[Any]:
    """None from a store that is older than the column."""
    if connection.execute("SELECT 1 FROM pragma_table_info(?) WHERE name = ?", [table, column]).fetchone():
        for (value,) in connection.execute(f"SELECT {column} FROM {table} WHERE {column} IS NOT NULL"):
            yield value


class _Copy:
    def __init__(self, pages: Pages, new: sqlite3.Connection, readers: Readers) -> None:
        self._pages, self._new, self._readers, self._done = pages, new, readers, Rescue()
        self._roots = self._find_roots()
        self._columns: dict[str, list[_Column]] = {}

    def run(self) -> Rescue:
        self._create()
        rebuilt = {table.name for table in catalogue.tables() if table.rebuilt}
        leaves, owners = set(self._pages.leaves), dict[int, str]()
        for table in self._columns:
            expected = self._pages.under(self._roots[table]) if table in self._roots else {0}
            owners |= dict.fromkeys(expected, table)
            if not expected <= leaves:
                self._done.incomplete.add(table)
        orphaned = set(self._done.incomplete)
        for number in self._pages.leaves:
            if owners.get(number) not in rebuilt:
                records = list(self._pages.records(number))
                owner = owners.get(number) or self._by_shape([record for record in records if record], orphaned)
                for record in records if owner and owner not in rebuilt else ():
                    self._insert(owner, record)
        self._tie_up()
        self._done.incomplete -= rebuilt
        return self._done

    def _find_roots(self) -> dict[str, int]:
        """The catalogue's own root is the first page, so its leaves are known by their looks."""
        roots = {}
        for number in self._pages.leaves:
            for record in self._pages.records(number):
                if not record or len(record.values) != 5 or record.values[0] not in ("table", "index"):
                    break
                if record.values[0] == "table" and isinstance(record.values[3], int):
                    roots[record.values[1]] = record.values[3]
        return roots

    def _create(self) -> None:
        latest, root = len(migrations.MIGRATIONS), self._roots.get("hardwon_schema")
        said = [record.values for record in self._pages.records(root) if record] if root in self._pages.leaves else []
        version = said[0][0] if len(said) == 1 and isinstance(said[0][0], int) and said[0][0] > 0 else latest
        if version > latest:
            raise StoreTooNew(f"The store was written by a newer Hardwon (format {version}). Repair it with that one.")
        self._new.executescript("PRAGMA auto_vacuum=INCREMENTAL; PRAGMA secure_delete=ON; BEGIN")
        for statement in migrations.statements(SQLite.column_types, migrations.MIGRATIONS[:version]):
            self._new.execute(statement)
        self._new.execute("UPDATE hardwon_schema SET version = ?", [version])
        for (table,) in self._new.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            about = self._new.execute(f"PRAGMA table_info({table})").fetchall()
            is_simple = sum(bool(column[5]) for column in about) == 1
            self._columns[table] = [
                _Column(name, _TYPES.get(kind, int), bool(needed or key), default is not None, is_rowid)
                for _, name, kind, needed, default, key in about
                for is_rowid in [bool(key and is_simple and kind == "INTEGER")]
            ]

    def _by_shape(self, records: list[SalvagedRow], tables: set[str]) -> str:
        """A page that has lost its parent belongs to the one table, of those that miss pages, that its rows fit."""
        fitting = [table for table in tables if records and all(self._fits(table, record) for record in records)]
        exact = [table for table in fitting if self._is_exact(table, records[0])] if fitting[1:] else fitting
        return exact[0] if len(exact) == 1 else ""

    def _is_exact(self, table: str, record: SalvagedRow) -> bool:
        return len(self._columns[table]) == len(record.values)

    def _fits(self, table: str, record: SalvagedRow) -> bool:
        """A row from before a column was added lacks that column."""
        columns, count = self._columns[table], len(record.values)
        return (
            count <= len(columns)
            and all(column.has_default for column in columns[count:])
            and all(
                isinstance(value, column.type)
                or (value is None and (column.is_rowid or not column.is_required or not record.is_whole))
                for column, value in zip(columns, record.values, strict=False)
            )
        )

    def _insert(self, table: str, record: SalvagedRow | None) -> None:
        row = {}
        if record and self._fits(table, record) and (record.is_whole or table in ("events", "memories")):
            row = dict(zip((column.name for column in self._columns[table]), record.values, strict=False))
        is_cut = bool(record and not record.is_whole)
        if zeroed := [name for name, value in row.items() if isinstance(value, str) and "\0" in value]:
            is_cut = True  # no stored text has a NUL
            row = row | {"text": row["text"].partition("\0")[0]} if zeroed == ["text"] else {}
        if table == "events" and row.get("kind") == "tool" and not _is_detail(row["detail"]):
            row["detail"], is_cut = pack_detail(ToolCall("")), True
        for name, value in row.items():
            if (read := self._readers.get((table, name))) and not _reads(read, value):
                row, is_cut = row | {name: "{}"} if table == "threads" else {}, True  # its question is worth keeping
        if not row or (table == "output_chunks" and not _unpacks(row["data"])):
            self._done.incomplete.add(table)
            return
        insert = f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        if self._new.execute(insert, list(row.values())).rowcount:
            self._done.rows[table] += 1
            self._done.cut += is_cut
        elif is_cut:
            self._done.incomplete.add(table)

    def _tie_up(self) -> None:
        """An event outlives its session's row, which is made up. What else has lost its parent goes."""
        new = self._new
        for counter, column in ((table.name, table.number) for table in catalogue.tables() if table.number):
            new.execute(f"INSERT INTO counters SELECT ?, COALESCE(MAX({column}), 0) FROM {counter}", [counter])
        new.execute(
            """INSERT INTO sessions (id, number, agent, native_id, project, folder, root, branch, title, parent,
                   started_at, last_at, live_at, ended_at)
               SELECT session, (SELECT value FROM counters WHERE name = 'sessions') + ROW_NUMBER() OVER (),
                   'unknown', session, 'unfiled', '', '', '', '', '', MIN(at), MAX(at), 0, 0
               FROM events WHERE session NOT IN (SELECT id FROM sessions) GROUP BY session"""
        )
        new.execute("UPDATE counters SET value = value + changes() WHERE name = 'sessions'")
        while strays := new.execute("PRAGMA foreign_key_check").fetchall():
            for table, rowid, _, _ in strays:
                self._done.rows[table] -= new.execute(f"DELETE FROM {table} WHERE rowid = ?", [rowid]).rowcount
                self._done.incomplete.add(table)
        new.execute("COMMIT")
        new.execute("PRAGMA journal_mode=WAL").fetchall()


def _unpacks(data: bytes | None) -> bool:
    try:
        zstd.decompress(data or b"")
    except (zstd.ZstdError, MemoryError, TypeError):
        return False
    return True


def _is_detail(data: bytes | None) -> bool:
    """Compression has no checksum, so a changed byte may unpack into something else."""
    try:
        return [*map(type, orjson.loads(zstd.decompress(data or b"")))] == [dict, str, str]
    except (zstd.ZstdError, MemoryError, TypeError, ValueError):
        return False


def _reads(read: Callable[[str], object], text: str) -> bool:
    try:
        read(text)
    except (ValueError, TypeError, KeyError, AttributeError, InvalidInput):
        return False
    return True
