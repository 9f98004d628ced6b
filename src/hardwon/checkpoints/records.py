"""Checkpoints, and recaps of a session."""

from dataclasses import dataclass

from hardwon.capture.records import StoredEvent


@dataclass(frozen=True, slots=True)
class Checkpoint:
    id: str
    session: str
    agent: str
    at: str
    cause: str  # "compaction" or "request"
    note: str | None
    text: str


@dataclass(frozen=True, slots=True)
class Turn:
    number: int
    events: tuple[StoredEvent, ...]
    left_out: int  # events of it that were not asked for, or had no room


@dataclass(frozen=True, slots=True)
class Recap:
    session: str
    agent: str
    unit: str  # "turn", a prompt and all that followed; or "step", one call, where there are too few turns
    total: int
    turns: tuple[Turn, ...]
    detail: str | None  # for the last error: the digest of its output
