"""What an export wrote."""

from dataclasses import dataclass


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
