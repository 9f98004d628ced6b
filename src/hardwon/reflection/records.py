"""What reflecting with a model returns."""

from dataclasses import dataclass
from typing import Any

from hardwon.capture.records import Session
from hardwon.memories.records import Memory


@dataclass(frozen=True, slots=True)
class Stored:
    position: int  # in the batch, from 1
    new: bool  # or else it was merged into a memory that was there
    reason: str  # for its status
    memory: Memory


@dataclass(frozen=True, slots=True)
class Rejected:
    position: int
    line: int | None  # in JSON Lines
    reason: str

    def __str__(self) -> str:
        return f"Entry {self.position}{f' (line {self.line})' if self.line else ''}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Batch:
    stored: tuple[Stored, ...]
    rejected: tuple[Rejected, ...]
    ignored_fields: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Onboarding:
    """Sessions that are still running are not counted."""

    read_by_agent: int
    read_by_llm: int
    unread: int
    memories: dict[str, int]  # by kind
    thin_kinds: tuple[str, ...]
    thin_areas: tuple[str, ...]  # folders that unread sessions edited, and that no memory speaks of


@dataclass(frozen=True, slots=True)
class Sampled:
    session: Session
    corrections: int
    recoveries: int  # commands that failed and later passed
    choices: int
    thin_areas: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reading:
    session: Session
    page: int
    pages: int
    left_out: int  # lines of a very long session that no page has room for
    text: str  # what is already known, and this page of the session, both fenced as data
    task: str | None
    template: dict[str, Any] | None


@dataclass(frozen=True, slots=True)
class MarkedDone:
    session: str
    unread: int  # left in its project


@dataclass(frozen=True, slots=True)
class Question:
    """All that one call sends, but for the key and the model's options."""

    session: str  # the first of those that it covers
    address: str
    most_tokens: int
    instructions: str
    material: str
    project: str
    sessions: int


@dataclass(frozen=True, slots=True)
class Reflected:
    sessions: int = 0
    calls: int = 0
    stored: tuple[Stored, ...] = ()
    rejected: tuple[Rejected, ...] = ()
    waiting: int = 0
    spent: int = 0  # tokens, in the last 24 hours
    budget: int = 0
    paused: str | None = None  # why it stopped early
    questions: tuple[Question, ...] = ()  # only in a dry run


@dataclass(frozen=True, slots=True)
class Offer:
    """What it would take to have one of the user's own agents read their past prompts."""

    agents: tuple[str, ...]  # the installed ones, the most used first
    sessions: int
    calls: int
    tokens: int  # an estimate
    daily_tokens: int
