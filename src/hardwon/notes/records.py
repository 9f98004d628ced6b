"""Notes, and the files that hold them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Note:
    """One section of a file."""

    id: str
    kind: str
    text: str
    source: str
    heading: str
    scope: str  # "project" or "global"
    at: str  # when the file was saved with these words


@dataclass(frozen=True, slots=True)
class NoteFile:
    path: str
    scope: str
    sections: int
    problem: str | None  # why it was not read
