"""Unfinished work and unfinished reasoning."""

from dataclasses import dataclass

from hardwon.core.findings import Skipped

TASK_STATES = ("open", "active", "done", "dropped")
UNFINISHED_STATES = ("open", "active")
THREAD_STATES = ("open", "resolved", "dropped")
HYPOTHESIS_STATUSES = ("open", "supported", "ruled_out")


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    title: str
    state: str
    ready: bool  # unfinished, not blocked, waiting for nothing, and not in the hands of a running session
    next_action: str | None
    blocker: str | None
    depends_on: tuple[str, ...]
    waiting_for: tuple[str, ...]  # those of `depends_on` that are unfinished
    notes: str | None
    author: str  # "user", "agent", or "todo" for an item of an agent's own to-do list
    agent: str | None  # these three are of the session that last worked on it
    session: str | None
    running: bool
    created_at: str
    updated_at: str


@dataclass(frozen=True, slots=True)
class TasksImported:
    tasks: tuple[Task, ...]  # new or changed
    unchanged: int
    skipped: tuple[Skipped, ...]


@dataclass(frozen=True, slots=True)
class Ground:
    """One piece of evidence for a hypothesis."""

    kind: str  # "event", "output", "file", "hypothesis" or "note"
    ref: str  # its id, its path, or a note's words
    summary: str  # in words that need no id
    problem: str | None  # what has happened to it since it was cited


@dataclass(frozen=True, slots=True)
class Hypothesis:
    id: str  # within its thread
    text: str
    status: str
    parent: str | None  # the hypothesis that it branches from
    evidence: tuple[Ground, ...]
    review: tuple[str, ...]  # why it needs another look; empty when it does not


@dataclass(frozen=True, slots=True)
class Thread:
    id: str
    question: str
    state: str
    next_action: str | None
    conclusion: str | None
    hypotheses: tuple[Hypothesis, ...]  # each after the one that it branches from
    author: str
    agent: str | None
    session: str | None
    running: bool
    created_at: str
    updated_at: str


@dataclass(frozen=True, slots=True)
class HypothesisChange:
    """A new hypothesis, or a change to the one with this id or text. What is left empty stays as it is."""

    id: str = ""
    text: str = ""
    status: str = ""
    parent: str = ""
    evidence: tuple[str, ...] = ()  # added: paths, ids, `$ command` for its latest run, or observations in words
    rechecked: bool = False  # it has had another look, and stands on the evidence as that is now


@dataclass(frozen=True, slots=True)
class Handoff:
    text: str
    tasks: int
    threads: int
