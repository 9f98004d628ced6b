"""Trends, long lists a page at a time, and one thing in all its detail."""

from dataclasses import dataclass

from hardwon.capture.records import Session, StoredEvent
from hardwon.claims.records import Why
from hardwon.core.paging import Page
from hardwon.gates.records import GateEntry, GateStanding
from hardwon.ledger.records import Change
from hardwon.memories.records import Feedback, Memory
from hardwon.outputs.records import CompactionReport
from hardwon.recall.records import Hit, Recall
from hardwon.state.records import Packet
from hardwon.tasks.records import Task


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


@dataclass(frozen=True, slots=True)
class Embeddings:
    model: str | None
    embedded: int
    total: int  # passages worth a vector
    degraded: str | None


@dataclass(frozen=True, slots=True)
class Stats:
    project: str | None
    projects: int
    sessions: int
    prompts: int
    tool_calls: int
    failed_tool_calls: int
    memories: int
    agents: dict[str, int]  # sessions by agent
    embeddings: Embeddings
    store: str


@dataclass(frozen=True, slots=True)
class Interval:
    since: str
    until: str
    events: dict[str, int]  # by agent


@dataclass(frozen=True, slots=True)
class Span:
    """Whole local days, in equal intervals."""

    since: str
    days: int  # in each interval
    intervals: tuple[Interval, ...]


@dataclass(frozen=True, slots=True)
class ErrorTrend:
    key: str  # for `browse_events`
    error: str  # as it last appeared
    count: int
    sessions: int
    since: str  # the start of the span
    last_at: str
    counts: tuple[int, ...]  # for each interval of the span
    trend: str  # its rate in the later half of the work against the earlier: "rising", "falling", "steady" or "unclear"
    fix: str | None  # the memory that says what cured it


@dataclass(frozen=True, slots=True)
class RecallQuality:
    source: str
    queries: int
    answered: int
    opened: int
    checked: int  # the latest answers, which were held against what the agent did next
    acted_on: int  # of those


@dataclass(frozen=True, slots=True)
class Overview:
    span: Span
    sessions: int
    prompts: int
    tool_calls: int
    failed_tool_calls: int
    week_since: str
    learned: Page[Memory]  # in the last seven days, whatever the span
    to_review: int
    errors: Page[ErrorTrend]
    gate_stops: int
    gate_warnings: int
    savings: CompactionReport
    recall: tuple[RecallQuality, ...]
