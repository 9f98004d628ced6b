"""The rules that wait for trust, and what is shared."""

from dataclasses import dataclass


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
