"""What was learned from people's words, and on what grounds."""

from dataclasses import dataclass

from hardwon.memories.records import Evidence, Memory


@dataclass(frozen=True, slots=True)
class Belief:
    id: str
    kind: str
    text: str
    status: str
    author: str
    reason: str  # why it has that status
    quality: float
    confidence: float  # that it helps, from the feedback log
    maturity: str
    support: float | None  # sessions for / (for + against + 1); None for what was not learned from statements
    sessions: int
    evidence: tuple[Evidence, ...]
    against: tuple[Evidence, ...]
    conflicts: tuple[Memory, ...]  # what accepting it would replace


@dataclass(frozen=True, slots=True)
class Happening:
    at: str
    change: str  # written, learned, confirmed, accepted, edited, rejected, superseded, archived or restored
    memory: str
    text: str


@dataclass(frozen=True, slots=True)
class Why(Belief):
    superseded_by: str | None
    history: tuple[Happening, ...]  # the earliest first, with the memories that it replaced or was replaced by


@dataclass(frozen=True, slots=True)
class Pattern:
    project: str
    kind: str
    text: str
    status: str  # what it would be
    was: str | None  # what it is now, or None if it is new
    reason: str
    sessions: int
    support: float


@dataclass(frozen=True, slots=True)
class Scan:
    sessions: int
    prompts: int
    patterns: tuple[Pattern, ...]
