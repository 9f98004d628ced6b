"""What setting up and checking return."""

from dataclasses import dataclass
from typing import Literal

from hardwon.results.exchange import Sharing
from hardwon.results.status import Highlights
from hardwon.results.totals import Imported


@dataclass(frozen=True, slots=True)
class WorkerStatus:
    running: bool
    pid: int | None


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
class Check:
    """One link in the chain. A warning is a degraded mode; only "broken" fails `doctor`."""

    name: str
    status: Literal["ok", "warning", "broken"]
    detail: str
    mend: str = ""


@dataclass(frozen=True, slots=True)
class Salvaged:
    damage: str
    kept_in: str  # the folder with the damaged files
    recovered: dict[str, int]  # rows, by table
    incomplete: tuple[str, ...]  # the tables that lost rows, or may have
    cut: int  # events and memories that came back without all of their text or output


@dataclass(frozen=True, slots=True)
class Repaired:
    salvaged: Salvaged | None  # None if the store was sound, or is PostgreSQL
    reindexed: int  # items whose passages were missing or wrong
    sessions: int  # learned from again


@dataclass(frozen=True, slots=True)
class Diagnosis:
    ok: bool  # nothing is broken, though there may be warnings
    checks: tuple[Check, ...]
    repaired: Repaired | None = None  # by `doctor --repair`, before the checks
