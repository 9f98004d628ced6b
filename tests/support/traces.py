"""Looks for a marker in every byte of a home and every table of its database."""

import contextlib
import gzip
import re
import sqlite3
from pathlib import Path

from hardwon.core import zstd
from hardwon.text.terms import term_set, unpack

_FRAME = re.compile(re.escape(b"\x28\xb5\x2f\xfd"))


def tables(store):
    if store.shared:
        return store.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
    return store.column("SELECT name FROM sqlite_master WHERE type = 'table'")


def holding(memory, marker):
    """The tables and files that hold it. "index" means that a passage has the hash of the word."""
    found, needle = set(), marker.lower().encode()
    for table in tables(memory.store):
        for row in memory.store.tuples(f"SELECT * FROM {table}"):
            if any(_holds(value if isinstance(value, bytes) else str(value).encode(), needle) for value in row):
                found.add(table)
    if any(term_set(marker) & set(unpack(terms)) for terms in memory.store.column("SELECT terms FROM passages")):
        found.add("index")
    memory.close()  # reading a SQLite file would take this process's locks on it away
    home = memory.config.home
    for path in (path for path in Path(home).rglob("*") if path.is_file()):
        if _holds(path.read_bytes(), needle) or needle in path.name.lower().encode():
            found.add(path.relative_to(home).parts[0] + "/" * (path.parent != home))
    return found


@contextlib.contextmanager
def wal_kept(home):
    """Another program has the store open, so its WAL outlives ours."""
    with contextlib.closing(sqlite3.connect(home / "hardwon.db")) as other:
        other.execute("SELECT 1 FROM sqlite_master").fetchall()
        yield


def _holds(data, needle):
    if data[:2] == b"\x1f\x8b":
        with contextlib.suppress(OSError, EOFError):
            data = gzip.decompress(data)
    return needle in data.lower() or any(needle in _unpacked(data, frame.start()) for frame in _FRAME.finditer(data))


def _unpacked(data, start):
    """As much of a frame as can be read: one that lies across pages breaks off."""
    reader, found = zstd.ZstdDecompressor(), b""
    with contextlib.suppress(zstd.ZstdError):
        for at in range(start, len(data), 4096):
            found += reader.decompress(data[at : at + 4096])
            if reader.eof:
                break
    return found.lower()
