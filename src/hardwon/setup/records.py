"""What setting up returns."""

from dataclasses import dataclass

from hardwon.capture.imported import Imported
from hardwon.offers.records import Offer
from hardwon.teams.records import Sharing


@dataclass(frozen=True, slots=True)
class FileEdit:
    path: str
    description: str
    backup: str | None = None


@dataclass(frozen=True, slots=True)
class AgentChanges:
    agent: str
    edits: tuple[FileEdit, ...] = ()
    steps: tuple[str, ...] = ()  # left to the user
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Changes:
    """What will be changed, or what was."""

    home: str
    agents: tuple[AgentChanges, ...]
    edits: tuple[FileEdit, ...]  # of Hardwon's own files


@dataclass(frozen=True, slots=True)
class RepeatedError:
    project: str
    error: str
    sessions: int
    event: str  # its latest occurrence
    fix: str | None  # the id of what cured it


@dataclass(frozen=True, slots=True)
class Stated:
    id: str
    project: str | None  # None for a global memory
    text: str


@dataclass(frozen=True, slots=True)
class Highlights:
    errors: tuple[RepeatedError, ...]
    stated: tuple[Stated, ...]  # learned from what the user typed, and in force
    to_review: int
    learning: bool  # some sessions have not been learned from yet
    offers: tuple[Offer, ...] = ()  # gates for the rules in instruction files, the most often broken first


@dataclass(frozen=True, slots=True)
class SetUp:
    changes: Changes
    imported: Imported
    sessions: dict[str, int]  # all that the store now holds, by agent
    store: str
    degraded: str | None
    highlights: Highlights
    in_background: bool  # the worker is finishing the learning and the embedding
    team: Sharing | None = None
