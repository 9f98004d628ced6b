"""What importing and counting return."""

from dataclasses import dataclass

from hardwon.results.exchange import Merged
from hardwon.results.items import KnowledgeBase
from hardwon.results.projects import Moved
from hardwon.results.reflection import Reflected
from hardwon.results.tidying import Expired


@dataclass(frozen=True, slots=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Imported:
    """What was new."""

    files: int
    sessions: int
    prompts: int
    tool_calls: int
    failed_tool_calls: int
    rejection_notes: int  # the part of `prompts` typed while rejecting a call
    hidden_failures: int  # the part of `failed_tool_calls` that the host took for successes
    skipped: tuple[Skipped, ...]
    notes: int = 0  # sections
    lessons: int = 0
    knowledge_bases: tuple[KnowledgeBase, ...] = ()  # the named paths that are now followed as notes
    exports: tuple[Merged, ...] = ()
    moved: tuple[Moved, ...] = ()  # sessions that were stored already, and that `project` has filed elsewhere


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
class Learned:
    events: int  # taken from the spool
    sessions: int  # learned from
    embedded: int
    degraded: str | None
    reflected: Reflected | None = None  # when a language model is set
    expired: Expired | None = None
    team_problem: str | None = None  # why the team's database could not be reached
