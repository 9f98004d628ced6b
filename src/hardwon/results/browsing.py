"""Long lists a page at a time, and one thing in all its detail."""

from dataclasses import dataclass

from hardwon.results.beliefs import Why
from hardwon.results.experience import Packet
from hardwon.results.feedback import Feedback
from hardwon.results.found import Hit, Recall
from hardwon.results.gates import Gate, GateEntry
from hardwon.results.items import Memory, Session, StoredEvent
from hardwon.results.ledger import Change
from hardwon.results.pages import Page
from hardwon.results.tasks import Task

__all__ = [
    "ConfidencePoint",
    "Dossier",
    "GateStanding",
    "LinkedTask",
    "OutputPair",
    "Quotation",
    "RecallUse",
    "Replay",
    "Shortening",
    "Step",
    "Stretch",
    "Survival",
]


@dataclass(frozen=True, slots=True)
class Quotation:
    """A piece of evidence, with what was said and done around it."""

    quote: str
    supports: bool
    session: str | None
    event: StoredEvent | None  # None for words that were written directly
    before: tuple[StoredEvent, ...]
    after: tuple[StoredEvent, ...]


@dataclass(frozen=True, slots=True)
class ConfidencePoint:
    at: str
    value: float
    uncertainty: float  # one standard deviation
    mark: Feedback | None  # that moved it here


@dataclass(frozen=True, slots=True)
class GateStanding:
    gate: Gate
    project: str | None  # its id; None for a global gate
    firm: bool  # a person forbade it on purpose, so the posterior is not consulted
    alpha: int  # of the Beta posterior that a person would want a matching call stopped
    beta: int
    belief: float  # its mean
    stops: int
    warnings: int
    lifted_until: str | None
    lifted_once: bool


@dataclass(frozen=True, slots=True)
class Dossier:
    """All that is known of one memory."""

    memory: Memory
    project: str | None  # its id; None for a global memory
    why: Why
    evidence: Page[Quotation]  # what speaks against it, then the latest first
    confidence: tuple[ConfidencePoint, ...]  # from its first day until now
    supersedes: tuple[Memory, ...]
    successor: Memory | None
    related: tuple[Hit, ...]
    gate: GateStanding | None
    recalled: int  # occasions in the recall log


@dataclass(frozen=True, slots=True)
class RecallUse:
    recall: Recall
    opened: bool
    acted_on: bool


@dataclass(frozen=True, slots=True)
class Shortening:
    """One entry in the accounts of compaction."""

    item: str
    way: str  # "refetch" where the agent asked for the whole after all
    at: str
    tokens_before: int
    tokens_after: int
    text: str | None  # its command; None if it is no longer stored


@dataclass(frozen=True, slots=True)
class OutputPair:
    """An output in compact form, and a page of the whole."""

    id: str
    size: int  # in bytes
    compact: str | None  # None where an agent is given all of it
    shortenings: tuple[Shortening, ...]  # none if the agent was never shown the compact form
    lines: Page[str]


@dataclass(frozen=True, slots=True)
class LinkedTask:
    task: Task
    needs: tuple[Task, ...]  # what it depends on
    unblocks: tuple[Task, ...]  # what depends on it


@dataclass(frozen=True, slots=True)
class Step:
    """One point of a session: an event, something that the agent was told, or a gate's act."""

    at: str
    event: StoredEvent | None = None
    packet: Packet | None = None
    shortened: bool = False
    told: Recall | None = None
    gate: GateEntry | None = None


@dataclass(frozen=True, slots=True)
class Stretch:
    """A run of a session's steps, for a picture of the whole."""

    first: int  # the number of its first step, from 0
    steps: int
    at: str
    prompts: int
    calls: int
    failures: int
    told: int
    stops: int


@dataclass(frozen=True, slots=True)
class Survival:
    """A session's changes to files, held against today's files."""

    session: Session
    project: str  # its id
    changes: Page[Change]
    degraded: str | None


@dataclass(frozen=True, slots=True)
class Replay:
    session: Session
    project: str  # its id
    outline: tuple[Stretch, ...]
    steps: Page[Step]
