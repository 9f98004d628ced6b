"""An export's lines: a header, the rows, and an end.

Each line closes with a CRC-32 of itself and all lines before it, so the first one that was edited, added, dropped or
moved can be named. That guards against accidents. It is no signature.
"""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import orjson

from hardwon.agents.streams import as_utf8, decompressed
from hardwon.core.errors import BadExport, UnreadableLog
from hardwon.core.model import Json
from hardwon.store.migrations import MIGRATIONS

FORMAT = 1  # raise it when the lines change. New tables and columns raise `schema` by themselves

_CHECK = b',"check":"%08x"}'
_CHECK_SIZE = len(_CHECK % 0)
_OPENING = re.compile(rb'\s*\{\s*"(?:hardwon"\s*:\s*"export"|table":"\w+","row":\{)')
_AGAIN = "Export it again."


class ExportWriter:
    def __init__(self, stream: IO[bytes], header: Json) -> None:
        self._stream, self._sum, self.size, self.rows = stream, 0, 0, 0
        self._write({"hardwon": "export", "format": FORMAT, "schema": len(MIGRATIONS), **header})

    def add(self, table: str, row: Json) -> None:
        self._write({"table": table, "row": row})
        self.rows += 1

    def end(self) -> None:
        self._write({"end": self.rows})

    def _write(self, record: Json) -> None:
        body = orjson.dumps(record)[:-1]
        self._sum = zlib.crc32(body, self._sum)
        line = body + _CHECK % self._sum + b"\n"
        self._stream.write(line)
        self.size += len(line)


def is_export(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with _opened(path) as stream:
            return bool(_OPENING.match(stream.read(4096)))
    except (OSError, BadExport):
        return False


def verified(path: Path) -> Json:
    """The header, once every line has been checked."""
    lines = _checked(path)
    header = _header(next(lines)[1])
    for _ in lines:
        pass
    return header


def records(path: Path) -> Iterator[tuple[int, Json]]:
    """Each row's line number and content."""
    lines = _checked(path)
    next(lines)
    for number, line in lines:
        yield number, _parsed(number, line)


def unpacked(data: bytes) -> tuple[Json, list[tuple[int, Json]]]:
    """The header and the records of an export that is small enough to hold."""
    (_, first), *lines = _checked(data)
    return _header(first), [(number, _parsed(number, line)) for number, line in lines]


def _checked(source: Path | bytes) -> Iterator[tuple[int, bytes]]:
    """All but the end."""
    total, last, ended = 0, 0, False
    with _opened(source) as stream:
        for number, raw in enumerate(stream, 1):
            if not (line := raw.strip()):
                continue
            if ended:
                raise BadExport(f"line {number} comes after the export's end. Give each export a file of its own.")
            total = zlib.crc32(line[:-_CHECK_SIZE], total)
            is_whole = line.endswith(_CHECK % total)
            if not is_whole and not raw.endswith(b"\n") and not line.endswith(b'"}'):
                raise BadExport(f"it is cut short in line {number}. Copy or export it again.")
            if not last:  # before the check, since a newer format may make that another way
                _header(line)
            if not is_whole:
                raise BadExport(f"line {number} has been changed, or a line before it is missing. {_AGAIN}")
            last, ended = number, line.startswith(b'{"end":')
            if not ended:
                yield number, line
    if not ended:
        raise BadExport(f"it is cut short after line {last}. Copy or export it again." if last else "it is empty.")


def _header(line: bytes) -> Json:
    try:
        header = orjson.loads(line)
    except orjson.JSONDecodeError:
        header = None
    if not isinstance(header, dict) or header.get("hardwon") != "export":
        raise BadExport(f"its first line is not an export's header. {_AGAIN}")
    for name, known in (("format", FORMAT), ("schema", len(MIGRATIONS))):
        if not isinstance(found := header.get(name), int):
            raise BadExport(f"its header has no {name} number. {_AGAIN}")
        if found > known:
            raise BadExport(
                f"a newer Hardwon wrote it ({name} {found}; this one reads up to {known}). Upgrade Hardwon."
            )
    return header


def _parsed(number: int, line: bytes) -> Json:
    try:
        return dict(orjson.loads(line))
    except orjson.JSONDecodeError as error:
        raise BadExport(f"line {number} is not JSON: {error.msg}.") from error


@contextmanager
def _opened(source: Path | bytes) -> Iterator[IO[bytes]]:
    try:
        raw: Any = io.FileIO(source) if isinstance(source, Path) else io.BytesIO(source)
        with io.BufferedReader(raw) as file:
            yield as_utf8(decompressed(file))
    except UnreadableLog as error:
        raise BadExport(f"{error}.") from error
