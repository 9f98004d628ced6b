"""An entry of the journal."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class DiaryEntry:
    id: str
    session: str
    agent: str
    branch: str
    at: str
    text: str  # all of the rest, as labelled lines
    goal: str
    done: tuple[str, ...]  # the files that were edited, and the agent's last word
    decisions: tuple[str, ...]
    milestones: tuple[str, ...]
    errors: tuple[str, ...]  # each with how it ended
    left_open: tuple[str, ...]
