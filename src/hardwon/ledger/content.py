"""What is in a file, as hashes. Tool hooks use this, so it is quick and imports little."""

import hashlib
import os
import stat
import zlib
from typing import NamedTuple

from hardwon.core.decoding import BOM, encoding_of

MAX_BYTES = 2**20

_QUOTES = bytes.maketrans(b"'`", b'""')
_LAYOUT = b" \t\r\f\v,;"


class Content(NamedTuple):
    sha: str | None  # '' when there is no such file, None when it is unknown
    lines: list[int]  # a hash of each line that is not blank


ABSENT = Content("", [])


def read(path: str) -> bytes | None:
    """None for what is too large, unreadable or no regular file. Raises `FileNotFoundError`."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:  # opening a pipe would never return
            return None
        with open(path, "rb") as file:
            return file.read(MAX_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError(path) from None
    except (OSError, ValueError):
        return None


def of_file(path: str) -> Content | None:
    try:
        data = read(path)
    except FileNotFoundError:
        return ABSENT
    return None if data is None else of_bytes(data)


def text_of(path: str) -> str:
    try:
        return decoded(read(path) or b"")
    except FileNotFoundError:
        return ""


def of_bytes(data: bytes) -> Content:
    return Content(hashlib.sha256(data).hexdigest(), line_hashes(decoded(data)))


def decoded(data: bytes) -> str:
    """A binary file has no lines."""
    encoding = encoding_of(data)
    return "" if b"\0" in data and encoding != "utf-16" else data.decode(encoding, "replace")


def line_hashes(text: str) -> list[int]:
    """Layout, line ends and the kind of quote do not count."""
    bare = text.removeprefix(BOM).encode("utf-8", "replace").translate(_QUOTES, _LAYOUT)
    return list(map(zlib.crc32, filter(None, bare.split(b"\n"))))
