"""Where hooks leave what they saw, so that they never wait for a database.

Each record is one file, renamed into place: it is there whole or not at all, and it outlives any process.
Everything in it has already been redacted.
"""

import itertools
import json
import os
import time
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from hardwon.core.files import write_atomically
from hardwon.core.home import Home
from hardwon.core.model import Event, Json, Place, SessionRef, ToolCall

FORMAT = 2

_sequence = itertools.count()


class Spool:
    def __init__(self, home: Path) -> None:
        self.folder = Home(home).spool
        self.rejected = Home(home).rejected

    def put(self, kind: str, **record: Any) -> None:
        """`kind` is "events", "log", or one that the wiring names."""
        name = f"{time.time_ns():020}-{os.getpid()}-{next(_sequence)}.{kind}"
        write_atomically(self.folder / name, json.dumps({"format": FORMAT, **record}, default=_plain).encode())

    def waiting(self) -> list[Path]:
        """The oldest first."""
        try:
            return [self.folder / name for name in sorted(os.listdir(self.folder)) if name[0].isdigit()]
        except (FileNotFoundError, NotADirectoryError):
            return []


class ClosedSpool(Spool):
    """For a reader whose looking must not count as use."""

    def put(self, kind: str, **record: Any) -> None:
        pass


def session_of(record: Json) -> tuple[SessionRef, Place]:
    return SessionRef(**record["session"]), Place(**record["place"])


def events_of(record: Json, session: SessionRef) -> list[Event]:
    events = []
    for event in record["events"]:
        call = event["call"] and ToolCall(**{**event["call"], "files": tuple(event["call"]["files"])})
        events.append(Event(**{**event, "session": session, "call": call, "polls": ()}))
    return events


def _plain(value: Any) -> Json:
    if not is_dataclass(value):
        raise TypeError(f"cannot spool a {type(value).__name__}")
    return {field.name: getattr(value, field.name) for field in fields(value)}
