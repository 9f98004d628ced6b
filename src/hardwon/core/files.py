"""Files that only their owner can read, and that no reader ever sees half written."""

import contextlib
import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

DRAFTS = ".*.tmp"  # the names of files that are being written

_BUSY_SECONDS = 1.0 if sys.platform == "win32" else 0.0

_never_made: set[Path] = set()


def never_make(folder: Path) -> None:
    """For a process that outlives its home: a folder that the user has deleted must stay deleted."""
    _never_made.add(folder)


def private_folder(path: Path) -> Path:
    if not path.is_dir():
        if path in _never_made:
            raise FileNotFoundError(errno.ENOENT, "it has been removed", str(path))
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def open_private(path: Path, how: str, *, mode: int = 0o600, buffering: int = -1) -> IO[bytes]:
    """`open`, for bytes to be written. The file, and any folder above it that is missing, are made private."""

    def opener(name: str, flags: int) -> int:
        try:
            return os.open(name, flags, mode)
        except (FileNotFoundError, NotADirectoryError):
            private_folder(path.parent)
            return os.open(name, flags, mode)

    return open(path, how, buffering, opener=opener)


@contextlib.contextmanager
def replacing(path: Path, *, mode: int = 0o600, sync: bool = False) -> Iterator[IO[bytes]]:
    """A draft that takes the file's place once it is whole. With `sync`, it is on the disk by then."""
    draft = path.with_name(DRAFTS.replace("*", f"{path.name[:50]}.{os.urandom(6).hex()}"))
    try:
        with open_private(draft, "xb", mode=mode) as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        replace_file(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise


def write_atomically(path: Path, *parts: bytes | memoryview, mode: int = 0o600) -> None:
    with replacing(path, mode=mode) as file:
        file.writelines(parts)


def write_if_changed(path: Path, data: bytes) -> None:
    """For a file that readers load again whenever it is replaced."""
    if not path.exists() or path.read_bytes() != data:
        write_atomically(path, data)


def stamp(path: Path) -> tuple[int, int] | None:
    """The inode and the time of the last change, if it is there."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def replace_file(source: str | Path, target: Path) -> None:
    _patiently(lambda: os.replace(source, target))


def remove_file(path: Path) -> None:
    _patiently(lambda: path.unlink(missing_ok=True))


def _patiently(change: Callable[[], None]) -> None:
    """Windows refuses to move or delete a file that is open, as it is for a moment in a hook or a virus scanner."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            return change()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.01)


@contextlib.contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """Hold a lock that ends with the process. Yields False if `wait` is off and someone else has it."""
    private_folder(path.parent)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield _lock(descriptor, wait)
    finally:
        os.close(descriptor)


def _lock(descriptor: int, wait: bool) -> bool:
    while True:
        try:
            if sys.platform == "win32":
                import msvcrt

                os.lseek(descriptor, 1 << 30, os.SEEK_SET)  # a locked byte can be neither read nor written
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)  # its own way of waiting gives up after ten seconds
            else:
                import fcntl

                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            return True
        except (BlockingIOError, PermissionError):
            if not wait:
                return False
            time.sleep(0.02)
