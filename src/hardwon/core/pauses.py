"""Whether Hardwon is paused, and when it was. What happened during a pause is never imported.

The file `paused` exists during a pause, so that the hook client needs only one look. `pauses/` has those that ended.
"""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hardwon.core.errors import ConfigError
from hardwon.core.files import write_atomically
from hardwon.core.home import Home

NOTICE = "Hardwon is paused: nothing is recorded, recalled or blocked. `hardwon resume` switches it on."


class Pause(NamedTuple):
    start: float
    end: float = math.inf
    logs: frozenset[str] = frozenset()  # the ids of those that were written to meanwhile


def since(home: Path) -> float | None:
    """When the pause began, or None if there is none."""
    path = Home(home).paused.path
    try:
        written, text = path.stat().st_mtime, path.read_bytes()
    except OSError:
        return None
    try:
        return float(text)
    except ValueError:  # made by hand
        return written


def begin(home: Path, now: float) -> None:
    if since(home) is None:
        Home(home).paused.set(repr(now).encode())


def end(home: Path, now: float, logs: Iterable[str]) -> None:
    if (start := since(home)) is not None:
        record = {"start": start, "end": now, "logs": sorted(logs)}
        write_atomically(Home(home).past_pauses / f"{start}.json", json.dumps(record).encode())
        Home(home).paused.clear()


def every(home: Path) -> list[Pause]:
    found = [] if (start := since(home)) is None else [Pause(start)]
    for path in Home(home).past_pauses.glob("[!.]*.json"):
        try:
            record = json.loads(path.read_bytes())
            found.append(Pause(float(record["start"]), float(record["end"]), frozenset(record["logs"])))
        except (ValueError, KeyError, TypeError) as error:
            raise ConfigError(f"{path} is damaged. Once it is deleted, that pause's work can be imported.") from error
    return found
