"""Streams a log as records, lines or one document, past any bad line, and remembers how far it got."""

import codecs
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any, cast

import orjson

from hardwon.agents.fields import MAX_NESTING, too_deep
from hardwon.agents.streams import as_utf8, check_unpacked_size, decompressed
from hardwon.core.errors import UnreadableLog
from hardwon.core.model import Json, SessionRef

MAX_LINE_BYTES = 64 * 2**20
MAX_DOCUMENT_BYTES = 512 * 2**20

_HEAD_BYTES = 64 * 2**10
_HEAD_RECORDS = 12
_HEAD_LINES = 240
_MAX_PROBLEMS = 20
_ARRAY_START = re.compile(rb"\s*\[\s*[{\[\]]")
_DEEP_START = re.compile(rb'(?:\s*(?:\[|\{\s*"\w*"\s*:)){%d}' % (MAX_NESTING + 1))
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_TOO_DEEP = f"nested more than {MAX_NESTING} deep"


@dataclass(slots=True)
class Cursor:
    """Where to go on reading a log that has grown."""

    offset: int = 0
    line: int = 0
    check: int = 0  # a checksum of the bytes before `offset`, which tells an appended file from a rewritten one
    state: Json = field(default_factory=dict)


class LogFile:
    def __init__(self, path: Path, cursor: Cursor | None = None) -> None:
        self.path = path
        self.problems: list[str] = []
        self.untyped: list[tuple[SessionRef, str]] = []  # keys under which a hook may have reported machine text
        self.began = 0.0  # for its first events, if they have no time and something else in it does
        self.cursor = cursor if cursor and cursor.check == self._check(cursor.offset) else Cursor()
        self.state: Json = dict(self.cursor.state)  # the reader's own: small, and free of users' text
        self._offset, self._line = self.cursor.offset, self.cursor.line
        self._resumable = self._unended = False
        self._refusal = ""
        self.packed = False  # known once the file has been opened

    @cached_property
    def start(self) -> bytes:
        """The first bytes, unpacked and as UTF-8."""
        with self.open() as stream:
            start = stream.read(_HEAD_BYTES)
            if self.packed:  # measured now, since unpacking is far quicker than parsing up to the limit
                check_unpacked_size(stream, self.path.stat().st_size)
            return start

    @cached_property
    def head(self) -> list[Json]:
        """The first records, if this is JSON Lines."""
        records: list[Json] = []
        if b"\x00" in self.start[:16] or b"{" not in self.start or _ARRAY_START.match(self.start):
            return records
        others = 0
        with self.open() as stream, suppress(UnreadableLog):  # a damaged archive is judged by what comes before
            for _, (line, _) in zip(range(_HEAD_LINES), _lines(stream), strict=False):
                found, problem = _parse_line(line)
                records += found
                others += bool(problem) and not found
                if problem in (_TOO_DEEP, _too_long()):
                    self._refusal = problem
                if len(records) >= _HEAD_RECORDS:
                    break
        return records if others <= len(records) + 1 else []  # prose can quote a record

    def why_unrecognised(self) -> str:
        """For a file that no format has claimed."""
        if self._refusal or _DEEP_START.match(self.start):
            return self._refusal or _TOO_DEEP
        if _ARRAY_START.match(self.start):
            return "a JSON array that is not an export of ChatGPT or Claude.ai; other logs have one record on each line"
        return "not a log of any agent that Hardwon knows" if self.start.strip() else "the file is empty"

    @property
    def name(self) -> str:
        """The file's name less its endings, which stays the same when it is compressed."""
        return self.path.name.lstrip(".").partition(".")[0] or self.path.name

    @property
    def line(self) -> int:
        """The number of the line that holds the current record."""
        return self._line + self._unended

    def records(self) -> Iterator[Json]:
        """Each JSON Lines record after the cursor. Bad lines go to `problems`."""
        with self.open() as stream:
            if self._offset:
                stream.seek(self._offset)
            for line, size in _lines(stream):
                records, problem = _parse_line(line)
                if problem and line and not line.endswith(b"\n") and problem != _TOO_DEEP:
                    self.problem(f"line {self._line + 1}: cut short; it is read once it has been written whole")
                    self._offset = self.cursor.offset
                    yield from records
                    return
                if len(records) > 1:  # a cursor must not pass the line before its last record has been seen
                    yield from records[:-1]
                    records = records[-1:]
                self._offset += size
                self._unended = line is not None and not line.endswith(b"\n")
                self._line += not self._unended
                if problem:
                    self.problem(f"line {self.line}: {problem}")
                yield from records

    def lines(self) -> Iterator[str]:
        """Each line of a text log, without its ending."""
        with self.open() as stream:
            for number, (line, _) in enumerate(_lines(stream), 1):
                if line is None:
                    self.problem(f"line {number}: {_too_long()}")
                else:
                    text = line.decode("utf-8", "replace").rstrip("\r\n").lstrip("\ufeff")
                    yield from text.split("\r") if number == 1 else [text]  # a file whose lines end in CR alone

    def document(self) -> Any:
        """The whole file as one JSON value."""
        with self.open() as stream:
            return parse_document(stream)

    def settle(self) -> None:
        """Promise that `state` is all that a reader needs to go on after the current record.

        The copy is shallow, so a value in `state` must be replaced, not changed.
        """
        if self._resumable and self._offset > self.cursor.offset:
            self.cursor = Cursor(self._offset, self._line, 0, self.state.copy())

    def rewind(self) -> None:
        self.cursor, self.state, self.problems, self._offset, self._line = Cursor(), {}, [], 0, 0

    def settle_whole(self) -> None:
        """Keep `state` for the next reading of a file in which offsets mean nothing."""
        self.cursor = Cursor(state=self.state.copy())

    def final_cursor(self) -> Cursor:
        self.cursor.check = self._check(self.cursor.offset)
        return self.cursor

    def problem(self, reason: str) -> None:
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(reason)
        elif len(self.problems) == _MAX_PROBLEMS:
            self.problems.append("more problems follow, and are not listed")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content as UTF-8 without a BOM. Failures to read or unpack it become `UnreadableLog`."""
        with ExitStack() as stack:
            try:
                file = stack.enter_context(self.path.open("rb", buffering=2**16))
                unpacked = decompressed(cast(io.BufferedReader, file))
                self.packed = unpacked is not file
                stream = as_utf8(unpacked)
                self._resumable = stream is file
                if self._resumable and not self._offset:
                    self._offset = file.tell()
                yield stream
            except OSError as error:
                raise UnreadableLog(error.strerror or str(error)) from error

    def _check(self, offset: int) -> int:
        if not offset:
            return 0
        with self.path.open("rb") as file:
            first = file.read(min(offset, 4096))
            file.seek(max(0, offset - 4096))
            return zlib.crc32(first + file.read(min(offset, 4096)))


def parse_document(stream: IO[bytes]) -> Any:
    data = bytearray()
    while chunk := stream.read(2**22):
        data += chunk
        if len(data) > MAX_DOCUMENT_BYTES:
            raise UnreadableLog(f"a JSON document larger than {MAX_DOCUMENT_BYTES >> 20} MB")
    try:
        try:
            document = orjson.loads(data)
        except orjson.JSONDecodeError:
            document = json.loads(data.decode("utf-8", "replace").rstrip("\x00\x1a"), strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableLog(f"line {error.lineno}: not valid JSON ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise UnreadableLog(_beyond_limits(error)) from error
    if _too_deep(document):
        raise UnreadableLog(_TOO_DEEP)
    return document


def parse_object(log: LogFile, where: str, data: bytes) -> Json:
    """One JSON object from a row or a side file. A bad one is reported, and read as empty."""
    records, problem = _parse_line(data if len(data) < MAX_LINE_BYTES else None)
    if problem:
        log.problem(f"{where}: {problem}")
    return records[0] if records else {}


def array_items(log: LogFile, stream: IO[bytes]) -> Iterator[Any]:
    """The items of a JSON array, one in memory at a time. A lone object is its only item."""
    read = codecs.getreader("utf-8")(stream, "replace").read
    text, decoder, number = read(_HEAD_BYTES, _HEAD_BYTES).lstrip(), json.JSONDecoder(strict=False), 1
    is_array = text.startswith("[")
    position = int(is_array)
    while True:
        position = cast(re.Match[str], _BETWEEN_ITEMS.match(text, position)).end()
        if text.startswith("]", position):
            return
        try:
            item, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            if error.pos < len(text) - 16 and not error.msg.startswith("Unterminated"):
                raise UnreadableLog(f"item {number}: not valid JSON ({error.msg})") from error
            if (held := len(text) - position) >= MAX_LINE_BYTES:
                raise UnreadableLog(f"item {number}: {_too_long()}") from error
            size = min(max(held, 2**20), MAX_LINE_BYTES - held)  # doubling keeps the retries linear
            if not (more := read(size, size)):
                raise UnreadableLog(f"item {number}: cut short") from error
            text, position = text[position:] + more, 0
            continue
        except (RecursionError, ValueError) as error:
            raise UnreadableLog(f"item {number}: {_beyond_limits(error)}") from error
        if _too_deep(item):
            log.problem(f"item {number}: {_TOO_DEEP}")
        else:
            yield item
        if not is_array:
            return
        number += 1


def _lines(stream: IO[bytes]) -> Iterator[tuple[bytes | None, int]]:
    """Each line and its size. A line over the limit is None, and is never held whole."""
    while line := stream.readline(MAX_LINE_BYTES):
        size = len(line)
        if size < MAX_LINE_BYTES or line.endswith(b"\n"):
            yield line, size
            continue
        while line and not line.endswith(b"\n"):
            line = stream.readline(2**20)
            size += len(line)
        yield None, size


def _parse_line(line: bytes | None) -> tuple[list[Json], str]:
    """The records on a line, and what was wrong with it."""
    if line is None:
        return [], _too_long()
    try:
        record = orjson.loads(line)
        if len(line) > 2 * MAX_NESTING and _too_deep(record):
            return [], _TOO_DEEP
        return ([record], "") if isinstance(record, dict) else ([], "not a JSON object")
    except orjson.JSONDecodeError:
        pass
    # The standard parser takes lone surrogates, and can part records that two writers ran together.
    text = line.decode("utf-8", "replace").strip("\ufeff\x00\x1a \t\r\n")
    records: list[Json] = []
    decoder, position = json.JSONDecoder(strict=False), 0
    while position < len(text):
        try:
            record, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            return records, f"not valid JSON ({error.msg}, column {error.colno})"
        except (RecursionError, ValueError) as error:
            return records, _beyond_limits(error)
        if not isinstance(record, dict):
            return records, "not a JSON object"
        if too_deep(record):
            return records, _TOO_DEEP
        records.append(record)
        while text[position : position + 1].isspace():
            position += 1
    return records, ""


def _too_deep(value: Any) -> bool:
    try:
        orjson.dumps(value)  # refuses the same depth, many times faster than a walk in Python
    except orjson.JSONEncodeError:
        return too_deep(value)
    return False


def _too_long() -> str:
    return f"longer than {MAX_LINE_BYTES >> 20} MB"


def _beyond_limits(error: Exception) -> str:
    return _TOO_DEEP if isinstance(error, RecursionError) else f"not valid JSON ({error})"
