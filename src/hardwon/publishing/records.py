"""What an export into the repository did."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class HeldBack:
    id: str
    reason: str


@dataclass(frozen=True, slots=True)
class Published:
    memories: int
    files: tuple[str, ...]  # all that hold them now, changed or not
    removed: tuple[str, ...]  # files from which an earlier export's text was taken
    edited: tuple[str, ...]  # skills that someone has changed, and so were left as they are
    held_back: tuple[HeldBack, ...]
