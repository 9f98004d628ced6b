"""The work ledger."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Change:
    """One call's change to one file. Blank lines, and changes of layout alone, are not counted."""

    path: str
    session: str
    state: str  # "active", "partly_superseded", "superseded" or "reverted"; "unknown" if the file cannot be read
    lines_added: int
    lines_surviving: int | None
    lines_removed: int
    call: str  # the event
    agent: str
    model: str | None
    at: str
    source: str  # "edit" or "shell"
    kind: str  # "edit", "write", "rename" or "delete"
    sha256_before: str | None  # None if it is unknown, or if there was no file
    sha256_after: str | None
    renamed_from: str | None
    now_in: tuple[str, ...]  # the other files that hold its lines today
    kept_in: str | None  # the branch or the stash that holds what this worktree lacks
    added_hashes: tuple[str, ...] = ()  # only when asked for
    removed_hashes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Ledger:
    changes: tuple[Change, ...]  # the oldest first
    degraded: str | None = None


@dataclass(frozen=True, slots=True)
class BlamedLines:
    """A run of lines with one origin. All but the first three fields are None where no agent is known to be it."""

    line: int
    last_line: int
    text: str
    session: str | None = None
    request: str | None = None
    call: str | None = None
    agent: str | None = None
    model: str | None = None
    at: str | None = None


@dataclass(frozen=True, slots=True)
class Blame:
    path: str
    lines: tuple[BlamedLines, ...]
    degraded: str | None = None
