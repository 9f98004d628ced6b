"""Notes each shortening of an output, and each fetch of one, without ever making an answer wait or fail."""

import contextlib
import os
import time
from pathlib import Path

from hardwon.capture.spool import Spool
from hardwon.core.model import Json, Place, digest
from hardwon.outputs import spill

HOST_CAP = 30_000  # bytes: Claude Code shows no more of one output, and other hosts little more


def shortened(home: Path, place: Place, item: str, way: str, *, whole: int, before: int, after: int) -> None:
    """`before` is what the agent would have been shown. The id makes a second report of the same thing harmless."""
    sizes = {"whole": whole, "before_size": before, "after_size": after}
    _note(home, place, {"id": digest(item, way), "item": item, "way": way, **sizes})


def fetched(home: Path, item: str, size: int) -> None:
    sizes = {"whole": 0, "before_size": 0, "after_size": min(size, HOST_CAP)}
    _note(home, None, {"id": os.urandom(8).hex(), "item": item, "way": "refetch", **sizes})


def _note(home: Path, place: Place | None, entry: Json) -> None:
    with contextlib.suppress(OSError):
        spill.first_writable(home, lambda base: Spool(base).put("account", at=time.time(), place=place, **entry))
