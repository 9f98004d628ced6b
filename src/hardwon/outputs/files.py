"""An output on its way to the store: one file of redacted, compressed chunks, there whole or not at all.

Each chunk is its length and a Zstandard frame. A length of 0 ends them. Then come the facts as JSON, and their length.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

from hardwon.core import zstd
from hardwon.core.files import private_folder, remove_file, replace_file
from hardwon.core.home import Home
from hardwon.core.model import Json
from hardwon.outputs import spill

WAITING = ".waiting"
KEPT = ".kept"  # in the store already. A sandbox that cannot reach the store reads this for a day
_KEPT_SECONDS = 86_400


def new_id() -> str:
    return "o" + os.urandom(8).hex()[:15]


class Draft:
    """Any method can raise OSError, after which only `discard` is of use."""

    def __init__(self, home: Path, id: str) -> None:
        def create(base: Path) -> tuple[Path, int]:
            path = private_folder(Home(base).outputs) / f"{id}.draft"
            return path, os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0), 0o600)

        self._path, descriptor = spill.first_writable(home, create)
        self._file = os.fdopen(descriptor, "wb")

    def write(self, data: bytes) -> None:
        frame = zstd.compress(data, 1)
        self._file.write(len(frame).to_bytes(4, "big") + frame)

    def finish(self, facts: Json) -> None:
        trailer = json.dumps(facts).encode()
        self._file.write(bytes(4) + trailer + len(trailer).to_bytes(4, "big"))
        self._file.close()
        replace_file(self._path, self._path.with_suffix(WAITING))

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()
        with contextlib.suppress(OSError):
            self._path.unlink()


class OutputFile:
    """Held open, so that it stays readable when another process moves it into the store."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        try:
            end = self._file.seek(-4, os.SEEK_END)
            self._file.seek(end - (length := int.from_bytes(self._file.read(4), "big")))
            self.facts: Json = json.loads(self._file.read(length))
        except (OSError, ValueError) as error:
            self._file.close()
            raise ValueError(f"{path} is damaged") from error

    def frames(self) -> Iterator[bytes]:
        self._file.seek(0)
        while length := int.from_bytes(self._file.read(4), "big"):
            yield self._file.read(length)

    def chunks(self) -> Iterator[bytes]:
        return map(zstd.decompress, self.frames())

    def close(self) -> None:
        self._file.close()


def present(home: Path, prefix: str = "") -> list[Path]:
    found = []
    for base in [home, *spill.existing(home)]:
        with contextlib.suppress(OSError):
            found += [Home(base).outputs / name for name in os.listdir(Home(base).outputs) if name.startswith(prefix)]
    return found


def has(home: Path, id: str) -> bool:
    return id.isalnum() and any(path.suffix in (WAITING, KEPT) for path in present(home, id + "."))


def opened(home: Path, id: str) -> OutputFile | None:
    """The file of an output with this whole id, if there still is one."""
    for path in present(home, id + ".") if id.isalnum() else ():
        with contextlib.suppress(OSError, ValueError):
            if path.suffix in (WAITING, KEPT):
                return OutputFile(path)
    return None


def retire(home: Path, path: Path) -> None:
    with contextlib.suppress(FileNotFoundError):  # another process was quicker
        if path.is_relative_to(home):
            remove_file(path)
        else:
            replace_file(path, path.with_suffix(KEPT))


def waiting(home: Path) -> list[Path]:
    """Also clears away old copies, and the drafts of killed runs."""
    paths = present(home)
    for path in paths:
        with contextlib.suppress(OSError):
            if path.suffix in (KEPT, ".draft") and path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()
    return [path for path in paths if path.suffix == WAITING]
