"""How things stand, and what a history holds that is worth a look."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Paused:
    paused: bool
    since: str | None


@dataclass(frozen=True, slots=True)
class RepeatedError:
    project: str
    error: str
    sessions: int
    event: str  # its latest occurrence
    fix: str | None  # the id of what cured it


@dataclass(frozen=True, slots=True)
class Stated:
    id: str
    project: str | None  # None for a global memory
    text: str


@dataclass(frozen=True, slots=True)
class Highlights:
    errors: tuple[RepeatedError, ...]
    stated: tuple[Stated, ...]  # learned from what the user typed, and in force
    to_review: int
    learning: bool  # some sessions have not been learned from yet


@dataclass(frozen=True, slots=True)
class Holdings:
    sessions: int = 0
    memories: int = 0
    gates: int = 0
    to_review: int = 0


@dataclass(frozen=True, slots=True)
class NextStep:
    command: str
    reason: str


@dataclass(frozen=True, slots=True)
class Status:
    paused_since: str | None
    agents: tuple[str, ...]  # connected
    unconnected: tuple[str, ...]  # on this machine, but not set up
    project: str | None
    here: Holdings
    everywhere: Holdings
    learning: bool
    unembedded: int  # passages
    worker_running: bool
    problem: str | None
    next: NextStep


@dataclass(frozen=True, slots=True)
class DemoLine:
    voice: Literal["scene", "you", "terminal", "agent", "to agent", "to you"]  # the last two are Hardwon's
    text: str
    agent: str = ""
