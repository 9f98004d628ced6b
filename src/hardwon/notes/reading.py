"""Reads a note's file the same however it was saved, without its secrets."""

import os
import stat
from collections.abc import Callable
from pathlib import Path

from hardwon.capture.sanitise import safe_text
from hardwon.core.decoding import text_of
from hardwon.core.errors import InvalidInput
from hardwon.core.identity import host_key
from hardwon.core.model import digest

MAX_BYTES = 2 * 2**20
MACHINE = digest(host_key())  # machines that share a database can have different files at one path


def version(path: str | Path) -> str:
    """Changes whenever the file does. Empty if there is no such regular file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    if not stat.S_ISREG(status.st_mode):
        return ""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def size(version: str) -> int:
    return int(version.split(":")[1])


def read(path: str | Path, made_safe: Callable[[str], str] = safe_text) -> str:
    """The whole file is redacted at once, since a key or a private span can run past a heading."""
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InvalidInput(f"it is larger than {MAX_BYTES // 2**20} MiB")
    text = text_of(data)
    return made_safe(text.replace("\r\n", "\n").replace("\r", "\n"))


def words(text: str) -> str:
    """For comparing texts, whatever their layout."""
    return " ".join(text.casefold().split())
