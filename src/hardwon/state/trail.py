"""A session's latest beats, on disk for its hooks.

They have a file of their own because the session's state is read whole by every hook. Only this file's end is read,
and only after a failure or an edit.
"""

import contextlib
from pathlib import Path

from hardwon.core.home import Home
from hardwon.state.loops import EDITED, FAILED, WINDOW, Beat, name_of

_LONGEST_LINE = 48


def extend(home: Path, session: str, subagent: str, beat: Beat) -> list[Beat]:
    """Add a beat. Returns the trail that ends with it, or nothing where it cannot close a loop."""
    line = f"{beat.kind} {beat.at:.1f} {beat.subject} {beat.what} {beat.inverse}".encode()
    file = Home(home).session(session, f"{name_of(subagent)}.trail")
    try:
        tail = file.append(line, look_back=WINDOW * _LONGEST_LINE if beat.kind in (FAILED, EDITED) else 0)
    except OSError:  # a full or read-only disk, which the spool reports
        return []
    return _parsed(tail) if b" ".join(tail).count(beat.what.encode()) > 1 and beat.what != "-" else []


def _parsed(tail: list[bytes]) -> list[Beat]:
    beats = []
    for line in tail:
        with contextlib.suppress(ValueError):  # cut short by a full disk
            kind, at, subject, what, inverse = line.decode("ascii").split()
            beats.append(Beat(kind, float(at), subject, what, inverse))
    return beats
