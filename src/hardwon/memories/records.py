"""Memories, their evidence and triggers, their gates, and feedback on them."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Gate:
    id: str  # its memory's
    rule: str
    understood: str | None  # what it looks for; None when the rule could not be compiled
    state: str  # "block", "ask", "warn", "advice" or "off"
    reason: str  # why it is in that state
    origin: str
    scope: str  # "project", "global" or "session"
    instead: str | None
    confirmations: int
    overrides: int
    undo: str | None  # a command
    example: str | None = None  # of a call that it meets; only for a gate that has just been made
    nearest: str | None = None  # likewise, for a rule that stays advice: a `gate add` that comes close
    change: str | None = None  # what an edit of its rule has just done to it


@dataclass(frozen=True, slots=True)
class Triggers:
    """Any one of them is enough."""

    keywords: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # globs

    def __bool__(self) -> bool:
        return bool(self.keywords or self.patterns or self.tools or self.files)


@dataclass(frozen=True, slots=True)
class Evidence:
    session: str | None
    quote: str
    event: str | None = None


@dataclass(frozen=True, slots=True)
class Memory:
    id: str
    kind: str
    text: str
    status: str
    scope: str  # "project" or "global"
    author: str  # "user", "agent", or "learned" for what Hardwon inferred
    tags: tuple[str, ...]
    created_at: str
    updated_at: str
    superseded_by: str | None
    quality: float  # from 0 to 1: how clear and well founded it is
    confidence: float  # from 0 to 1, by the feedback log
    maturity: str  # "candidate", "established" or "proven"
    triggers: Triggers | None
    evidence: tuple[Evidence, ...]
    outgrown: str | None = None  # such as "cart.py has changed", since it was last said
    gate: Gate | None = field(default=None, compare=False)  # only from writing a rule: what was understood of it
    person: str = ""  # whose word or work it first came from
    machine: str = ""
    is_teammates: bool = False  # whether that is someone else in a shared store
    is_rated: bool = False  # whether there has been enough feedback for `confidence` to mean something


@dataclass(frozen=True, slots=True)
class Feedback:
    id: str
    verdict: str  # "up" or "down"
    memory: str | None  # what is judged; without one, the event is
    event: str | None
    session: str | None
    author: str  # "user", "agent" or "automatic"
    note: str | None
    tags: tuple[str, ...]
    context: str
    at: str
    judged: Memory | None = None  # from giving a mark: the memory as that has left it
    gate: Gate | None = None  # likewise: the gate that it made, or bore on
