"""What setting up and checking return."""

from dataclasses import dataclass

from hardwon.capture.imported import Imported
from hardwon.core.findings import Check
from hardwon.reflection.records import Reflected
from hardwon.repair.records import Repaired
from hardwon.retention.records import Expired
from hardwon.teams.records import Sharing
from hardwon.upkeep.status_records import Highlights


@dataclass(frozen=True, slots=True)
class Learned:
    events: int  # taken from the spool
    sessions: int  # learned from
    embedded: int
    degraded: str | None
    reflected: Reflected | None = None  # when a language model is set
    expired: Expired | None = None
    team_problem: str | None = None  # why the team's database could not be reached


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
class SetUp:
    changes: Changes
    imported: Imported
    sessions: dict[str, int]  # all that the store now holds, by agent
    store: str
    degraded: str | None
    highlights: Highlights
    in_background: bool  # the worker is finishing the learning and the embedding
    team: Sharing | None = None


@dataclass(frozen=True, slots=True)
class Diagnosis:
    ok: bool  # nothing is broken, though there may be warnings
    checks: tuple[Check, ...]
    repaired: Repaired | None = None  # by `doctor --repair`, before the checks
