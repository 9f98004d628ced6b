"""What `stats` counts, and the parts of the dashboard's pages."""

from dataclasses import dataclass

from hardwon.capture.records import StoredEvent
from hardwon.gates.records import GateEntry
from hardwon.memories.records import Gate, Memory
from hardwon.recall.records import Recall
from hardwon.state.records import Packet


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
class Surroundings:
    """What a memory's row shows beside its words."""

    replaced: tuple[Memory, ...]
    gate: Gate | None


@dataclass(frozen=True, slots=True)
class GatePreview:
    """What a rule that is still being typed would do."""

    understood: str | None  # None if it would match no call
    state: str  # "block", "ask", "warn" or "off"
    before: Gate | None  # of the rule that is being edited
    example: str | None = None
    searched: int | None = None  # past calls; None where they cannot show it
    is_partial: bool = False  # there are earlier ones
    met: int = 0  # of those
    sessions: int = 0
    latest: tuple[StoredEvent, ...] = ()  # each with the part of its call that matches


@dataclass(frozen=True, slots=True)
class ToldLine:
    """One thing that an agent was told, with how it stands today."""

    text: str
    id: str
    subject: str  # "memory", "gate", or "told" for anything else
    standing: str  # "told", "withdrawn", or "gone" where nothing is left to rule on
    has_page: bool = True
    seen: str = ""  # see `stamps`


@dataclass(frozen=True, slots=True)
class Step:
    """One point of a session: an event, something that the agent was told, or a gate's act."""

    at: str
    event: StoredEvent | None = None
    packet: Packet | None = None
    shortened: bool = False
    told: Recall | None = None
    gate: GateEntry | None = None
    lines: tuple[ToldLine, ...] = ()  # of either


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
class Trend:
    """In how many sessions an error came, among the earlier and the later half of its projects' sessions."""

    earlier: int
    later: int
    of: int  # in each half


@dataclass(frozen=True, slots=True)
class RecurringError:
    key: str  # for the page of its events
    error: str  # as it last appeared
    count: int
    sessions: int
    last_at: str
    projects: tuple[str, ...]  # their ids
    trend: Trend | None  # None unless the sessions clearly show one
    fix: str | None  # the memory that says what cured it
