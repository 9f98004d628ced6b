"""Reads rows out of a SQLite file without SQLite, which gives up on a table at its first bad page.

It follows https://www.sqlite.org/fileformat.html, and trusts nothing that it reads.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

_HEADER = 100
_MAGIC = b"SQLite format 3\0"
_OUR_PAGE_SIZE = 4096
_INTERIOR, _LEAF = 5, 13  # of a table
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_WAL_HEADER, _FRAME_HEADER = 32, 24
_WAL_MAGIC = {b"\x37\x7f\x06\x82": "<", b"\x37\x7f\x06\x83": ">"}  # with the byte order of its checksums


class SalvagedRow(NamedTuple):
    rowid: int
    values: list[Any]
    is_whole: bool  # otherwise its last values are missing, or text is cut short


class Log(NamedTuple):
    """A write-ahead log."""

    pages: dict[int, int]  # each page's last committed version, as an offset in the log
    size: int  # of the database in pages, or 0
    is_broken: bool  # SQLite would ignore commits that it holds


def read_log(path: Path, page_size: int) -> Log:
    """Each frame is checked against the checksum stored in the one before, so a bad frame hides no later one."""
    pages, pending, size, bad, is_broken = dict[int, int](), dict[int, int](), 0, False, False
    if not path.is_file():
        return Log(pages, size, is_broken)
    with path.open("rb") as file:
        header = file.read(_WAL_HEADER)
        if len(header) < _WAL_HEADER:
            return Log(pages, size, is_broken)
        order = _WAL_MAGIC.get(header[:4], "=")
        salt, previous = header[16:24], header[24:]
        if order == "=" or _checksum(order, bytes(8), header[:24]) != previous:
            bad = is_broken = True
            salt = b""
        while len(frame := file.read(_FRAME_HEADER + page_size)) == _FRAME_HEADER + page_size:
            number, commit = struct.unpack_from(">II", frame)
            is_valid = _checksum(order, previous, frame[:8] + frame[_FRAME_HEADER:]) == frame[16:24]
            if not salt and file.tell() == _WAL_HEADER + len(frame):
                salt, is_valid = frame[8:16], any(frame[8:16])  # the checksum that it goes on from is lost
            previous = frame[16:24]
            if not (is_valid and number and frame[8:16] == salt):  # other salts are from before the last checkpoint
                bad = True
                continue
            pending[number] = file.tell() - page_size
            if commit:
                pages.update(pending)
                pending, size, is_broken = {}, commit, is_broken or bad
    return Log(pages, size, is_broken)


def page_size_of(path: Path) -> int:
    with path.open("rb") as file:
        header = file.read(_HEADER)
    size = int.from_bytes(header[16:18], "big")
    size = 65_536 if size == 1 else size
    return size if header.startswith(_MAGIC) and size >= 512 and size.bit_count() == 1 else _OUR_PAGE_SIZE


class Pages:
    def __init__(self, file: BinaryIO, size: int, log_file: BinaryIO, log: Log) -> None:
        self._file, self._size, self._log_file, self._log = file, size, log_file, log
        self.count = log.size or -(-file.seek(0, 2) // size)
        self.leaves: list[int] = []
        self.children: dict[int, list[int]] = {}
        for number in range(1, self.count + 1):
            page, start = self._page(number), _HEADER * (number == 1)
            if page[start] == _LEAF:
                self.leaves.append(number)
            elif page[start] == _INTERIOR:
                cells = [*self._cells(page, start, 12), start + 8]
                self.children[number] = [int.from_bytes(page[at : at + 4], "big") for at in cells]

    def under(self, root: int) -> set[int]:
        """The pages that should be the leaves of a tree."""
        seen, waiting = {root}, [root]
        for number in waiting:
            waiting += (new := set(self.children.get(number, ())) - seen)
            seen |= new
        return seen - self.children.keys()

    def records(self, number: int) -> Iterator[SalvagedRow | None]:
        """None for a cell that makes no sense."""
        page = self._page(number)
        for at in self._cells(page, _HEADER * (number == 1), 8):
            try:
                length, at = _varint(page, at)
                rowid, at = _varint(page, at)
                payload = self._payload(page, at, length)
                yield SalvagedRow(rowid, _values(payload, length), len(payload) == length)
            except (IndexError, ValueError, struct.error):
                yield None

    def _page(self, number: int) -> bytes:
        is_logged = number in self._log.pages
        file = self._log_file if is_logged else self._file
        file.seek(self._log.pages[number] if is_logged else (number - 1) * self._size)
        return file.read(self._size).ljust(self._size, b"\0")

    def _cells(self, page: bytes, start: int, header: int) -> list[int]:
        count = min(int.from_bytes(page[start + 3 : start + 5], "big"), (self._size - start - header) // 2)
        return list(struct.unpack_from(f">{count}H", page, start + header))

    def _payload(self, page: bytes, at: int, length: int) -> bytes:
        size = self._size
        if length <= size - 35:
            return page[at : at + length]
        least = (size - 12) * 32 // 255 - 23
        local = least + (length - least) % (size - 4)
        local = local if local <= size - 35 else least
        payload, link, seen = bytearray(page[at : at + local]), page[at + local : at + local + 4], set()
        while len(payload) < length and 0 < (number := int.from_bytes(link, "big")) <= self.count:
            if number in seen or not any(overflow := self._page(number)):
                break
            seen.add(number)
            link = overflow[:4]
            payload += overflow[4:]
        return bytes(payload[:length])


def _values(payload: bytes, length: int) -> list[Any]:
    end, at = _varint(payload, 0)
    values, position = list[Any](), end
    while at < end:
        kind, at = _varint(payload, at)
        size = (kind - 12) // 2 if kind >= 12 else 8 if kind == 7 else _INTEGER_SIZES.get(kind, 0)
        data, position = payload[position : position + size], position + size
        if kind >= 12 and kind % 2:
            values.append(data.decode(errors="strict" if len(data) == size else "ignore"))
        elif len(data) < size or kind == 0:
            values.append(None)
        elif kind >= 12:
            values.append(data)
        elif kind == 7:
            values.append(struct.unpack(">d", data)[0])
        else:
            values.append(kind - 8 if kind >= 8 else int.from_bytes(data, "big", signed=True))
    if not values or position != length:
        raise ValueError("its header does not fit its length")
    return values


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index in range(at, at + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    return value << 8 | data[at + 8], at + 9


def _checksum(order: str, previous: bytes, data: bytes) -> bytes:
    first, second = struct.unpack(">II", previous)
    for one, other in struct.iter_unpack(order + "II", data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return struct.pack(">II", first, second)
