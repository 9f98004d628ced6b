"""A session's latest beats, on disk for its hooks.

They have a file of their own because the session's state is read whole by every hook. Only this file's end is read,
and only after a failure or an edit. Lines are appended whole, so parallel hooks need no lock.
"""

import contextlib
import os
from pathlib import Path

from hardwon.state.loops import EDITED, FAILED, WINDOW, Beat, name_of

_LONGEST_LINE = 48


def extend(home: Path, session: str, subagent: str, beat: Beat) -> list[Beat]:
    """Add a beat. Returns the trail that ends with it, or nothing where it cannot close a loop."""
    line = f"\n{beat.kind} {beat.at:.1f} {beat.subject} {beat.what} {beat.inverse}".encode()
    try:
        flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
        file = os.open(f"{home}/sessions/{session}.{name_of(subagent)}.trail", flags, 0o600)
        try:
            os.write(file, line)
            if beat.kind not in (FAILED, EDITED):
                return []
            end = os.lseek(file, 0, os.SEEK_CUR)
            start = os.lseek(file, max(0, end - WINDOW * _LONGEST_LINE), os.SEEK_SET)
            tail = os.read(file, end - start)
        finally:
            os.close(file)
    except OSError:  # a full or read-only disk, which the spool reports
        return []
    return _parsed(tail) if tail.count(beat.what.encode()) > 1 and beat.what != "-" else []


def _parsed(tail: bytes) -> list[Beat]:
    beats = []
    for line in tail.decode("ascii", "replace").split("\n")[1:]:
        with contextlib.suppress(ValueError):  # cut short by a full disk
            kind, at, subject, what, inverse = line.split()
            beats.append(Beat(kind, float(at), subject, what, inverse))
    return beats
