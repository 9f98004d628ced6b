"""A note in the home that a database's server has been too slow, so that the next hooks do not wait for it again."""

import contextlib
import time
from pathlib import Path

from hardwon.core.files import write_atomically

STORE, TEAM = "outage", "team-outage"


def note(home: Path, server: str = STORE) -> None:
    with contextlib.suppress(OSError):
        write_atomically(home / "run" / server, b"")


def clear(home: Path, server: str = STORE) -> None:
    with contextlib.suppress(OSError):
        (home / "run" / server).unlink()


def age(home: Path, server: str = STORE) -> float | None:
    """Seconds since it was noted, or None if all is well."""
    try:
        return abs(time.time() - (home / "run" / server).stat().st_mtime)
    except OSError:
        return None
