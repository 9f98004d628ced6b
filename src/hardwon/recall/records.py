"""What recall returns."""

from dataclasses import dataclass

from hardwon.memories.records import Memory


@dataclass(frozen=True, slots=True)
class Recall:
    """One occasion on which memory was consulted."""

    source: str  # "brief", "prompt", "file" or "search"
    at: str
    agent: str | None
    session: str | None
    query: str
    text: str  # exactly what the agent was told
    hits: tuple[str, ...]
    paths: tuple[str, ...]
    tokens: int
    milliseconds: float
    id: str = ""


@dataclass(frozen=True, slots=True)
class RecallUse:
    recall: Recall
    opened: bool
    acted_on: bool


@dataclass(frozen=True, slots=True)
class Ranking:
    """Why a hit has its score: the sum of the parts, times each of the factors."""

    parts: dict[str, float]  # "text", "vector", "context" and "graph"
    factors: dict[str, float]  # those that are not 1, of "kind", "recency", "time", "same session" and "trust"
    words: tuple[str, ...]  # of the hit's text, those that match the query


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    kind: str
    text: str
    session: str | None
    score: float
    paths: tuple[str, ...]  # what found it: "text", "vector", "graph" or "time"
    at: str
    agent: str | None
    project: str | None
    via: tuple[str, ...] = ()  # from `related`: the entities that it shares with the starting item
    author: str | None = None  # of a memory
    status: str | None = None  # of a memory or a tool call
    source: str | None = None  # of a note: its file; of a commit: its hash
    heading: str | None = None
    outgrown: str | None = None  # of a memory whose code has changed or gone, or a commit that was reverted
    ranking: Ranking | None = None  # when asked for


class Hits(list[Hit]):
    """A list of hits, best first, that also says when recall ran without one of its paths."""

    degraded: str | None = None
    nearest: tuple[Hit, ...] = ()  # when nothing bears on the query: what came closest


@dataclass(frozen=True, slots=True)
class FileChange:
    """What one request led to in one file."""

    id: str  # the last edit
    path: str
    session: str
    agent: str
    at: str
    edits: int
    lines_added: int
    lines_removed: int
    request: str | None
    outcome: str | None


@dataclass(frozen=True, slots=True)
class FileHistory:
    path: str
    changes: tuple[FileChange, ...]
    memories: tuple[Memory, ...]


@dataclass(frozen=True, slots=True)
class RecallRates:
    """Every count is of queries, never of rows."""

    source: str
    queries: int
    answered: int  # queries with at least one hit
    opened: int  # answered queries of which a hit was later opened
    acted_on: int  # answered queries after which the agent used a file or command that only a hit had named
    tokens: int
    median_milliseconds: float
    p95_milliseconds: float
    paths: dict[str, int]  # answered queries to which each path contributed


@dataclass(frozen=True, slots=True)
class RecallReport:
    since: str | None
    sources: tuple[RecallRates, ...]
