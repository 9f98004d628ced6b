"""Stand-ins for the home folder, for commands that run in a sandbox where only temporary folders are writable.

Whatever runs in that sandbox can write here too, so only outputs and their accounts are ever read from them.
"""

import contextlib
import os
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from hardwon.core.model import digest

T = TypeVar("T")


def existing(home: Path) -> list[Path]:
    return [folder for folder in _folders(home) if _is_ours(folder)]


def first_writable(home: Path, write: Callable[[Path], T]) -> T:
    """Write under the home folder, or else under a stand-in. If all fail, the home folder's error is raised."""
    try:
        return write(home)
    except OSError:
        for folder in _folders(home):
            with contextlib.suppress(OSError):
                folder.mkdir(mode=0o700, exist_ok=True)
                if _is_ours(folder):
                    return write(folder)
        raise


def _folders(home: Path) -> list[Path]:
    if sys.platform == "win32":
        return [Path(base, f"hardwon-{digest(str(home))}") for base in filter(None, [os.environ.get("TEMP")])]
    # /tmp comes first, because the process that empties it may have another TMPDIR.
    bases = dict.fromkeys(["/tmp", os.environ.get("TMPDIR", "").rstrip("/") or "/tmp"])
    return [Path(base, f"hardwon-{os.getuid()}-{digest(str(home))}") for base in bases]


def _is_ours(folder: Path) -> bool:
    try:
        status = folder.lstat()
    except OSError:
        return False
    private = sys.platform == "win32" or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
    return stat.S_ISDIR(status.st_mode) and private
