"""Exports, the team's rules file, and the team's database."""

from dataclasses import dataclass

__all__ = ["Exported", "ExportedPages", "Merged", "RuleChange", "SharedProject", "Sharing", "TeamRules"]


@dataclass(frozen=True, slots=True)
class Exported:
    path: str | None  # None for a stream
    bytes: int
    projects: int
    sessions: int
    events: int
    memories: int  # in any status, without the diary
    tasks: int
    tombstones: int


@dataclass(frozen=True, slots=True)
class ExportedPages:
    folder: str
    files: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Merged:
    """What one export added or changed, besides sessions and events."""

    path: str
    person: str
    machine: str
    exported_at: str
    trusted: bool  # the user's own, or taken for it. Any other only adds
    memories: int
    tasks: int
    threads: int
    outputs: int
    feedback: int
    gates_switched: int
    gates_held: int  # left off, because the export is not trusted
    deleted: int
    spared_teammates: bool  # some of its deletions were of their work in a shared store, and were left out


@dataclass(frozen=True, slots=True)
class RuleChange:
    change: str  # "added", "changed" or "removed"
    text: str
    blocks: str | None  # what it would stop; None for advice
    instead: str | None
    blocked: str | None  # what it stops at present
    person: str | None = None  # the teammate whose rule it is, if it came through the team's database


@dataclass(frozen=True, slots=True)
class SharedProject:
    name: str
    remote: str
    sent: int  # the user's sessions, memories, tasks and threads
    teammates: tuple[str, ...]
    paused: str | None  # why nothing is sent or taken in


@dataclass(frozen=True, slots=True)
class Sharing:
    database: str
    projects: tuple[SharedProject, ...] = ()
    elsewhere: tuple[str, ...] = ()  # remotes that only the user's other machines share
    exposed: tuple[str, ...] = ()  # what it holds of theirs as a whole store, whether chosen or not
    is_the_store: bool = False  # everything new still goes there
    withdrawn: tuple[str, ...] = ()  # just now
    problem: str | None = None  # why it could not be asked


@dataclass(frozen=True, slots=True)
class TeamRules:
    path: str
    exists: bool
    version: str  # of the rules in the file, whatever their layout and comments
    trusted: int  # how many rules are, at present
    changes: tuple[RuleChange, ...]  # what trusting the file would do, or has just done
