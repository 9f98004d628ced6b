"""What setting up returns."""

from dataclasses import dataclass
from typing import Literal

from hardwon.capture.imported import Imported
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
class Highlight:
    """Something from the user's own history that is worth knowing."""

    kind: Literal["offer", "cut off", "stated", "fix", "repeated", "commit", "answer", "procedure"]
    id: str  # of what it rests on
    project: str | None  # its name; None for all projects
    heading: str
    text: str
    agent: str | None = None  # the one that was cut off


@dataclass(frozen=True, slots=True)
class NextStep:
    command: str
    reason: str


@dataclass(frozen=True, slots=True)
class SetUp:
    changes: Changes
    imported: Imported
    sessions: dict[str, int]  # all that the store now holds, by agent
    store: str
    degraded: str | None
    highlights: tuple[Highlight, ...]  # at most three
    next: NextStep
    learning: bool  # some sessions have not been learned from yet
    in_background: bool  # the worker is finishing the learning and the embedding
    team: Sharing | None = None
