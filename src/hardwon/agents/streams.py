"""Reads a file as UTF-8 however it was saved: with a BOM, as UTF-16 or compressed."""

import io
from collections.abc import Iterator
from typing import IO, Any, cast

from hardwon.core.decoding import encoding_of
from hardwon.core.errors import UnreadableLog

MAX_UNPACKED_BYTES = 4096 * 2**20
MAX_EXPANSION = 200  # times the packed size; real logs stay under 30
ANY_EXPANSION_BYTES = 256 * 2**20  # below this, the expansion is not judged


def as_utf8(stream: IO[bytes]) -> IO[bytes]:
    """Takes a stream that can `peek`."""
    encoding = encoding_of(cast(io.BufferedReader, stream).peek(4)[:4])
    if encoding.startswith("utf-8"):  # the same stream, so that a growing log can be resumed at an offset
        stream.read(3 if encoding == "utf-8-sig" else 0)
        return stream
    text = io.TextIOWrapper(stream, encoding, "replace", newline="")
    return io.BufferedReader(_Chunks(chunk.encode("utf-8", "replace") for chunk in iter(lambda: text.read(2**16), "")))


def decompressed(file: io.BufferedReader) -> IO[bytes]:
    magic = file.peek(6)[:6]
    packed: Any
    if magic.startswith(b"\x1f\x8b"):
        import gzip

        packed = gzip.GzipFile(fileobj=file)
    elif magic.startswith(b"\x28\xb5\x2f\xfd"):
        from hardwon.core import zstd

        packed = zstd.ZstdFile(file)
    elif magic.startswith(b"\xfd7zXZ"):
        import lzma

        packed = lzma.LZMAFile(file)  # noqa: SIM115 (it owns nothing but `file`)
    elif magic.startswith(b"BZh") and magic[4:] == b"1A":
        import bz2

        packed = bz2.BZ2File(file)
    else:
        return file
    return guarded(packed)


def guarded(packed: IO[bytes]) -> IO[bytes]:
    """An unpacking stream whose failures are all `UnreadableLog`."""
    return io.BufferedReader(_Chunks(_pieces(packed)))


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        raise UnreadableLog(f"unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
    if unpacked > max(ANY_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise UnreadableLog(f"unpacks to more than {MAX_EXPANSION} times its size; if it is a log, unpack it first")


def check_unpacked_size(stream: IO[bytes], packed: int) -> None:
    total = 2**16
    while True:
        try:
            size = len(stream.read(2**20))
        except UnreadableLog:  # reported when the reader gets there, after what comes before the damage
            return
        if not size:
            return
        total += size
        check_expansion(packed, total)


def _pieces(packed: IO[bytes]) -> Iterator[bytes]:
    while True:
        try:
            chunk = packed.read(2**16)
        except Exception as error:  # each decompressor has its own exception types
            raise UnreadableLog(f"cannot be unpacked: {error}") from error
        if not chunk:
            return
        yield chunk


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
