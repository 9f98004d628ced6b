"""Lessons: their files, how well their triggers aim, and what they achieve."""

from dataclasses import dataclass

from hardwon.core.findings import Skipped
from hardwon.memories.records import Triggers


@dataclass(frozen=True, slots=True)
class LessonsImported:
    changed: tuple[str, ...]  # the ids of the lessons that were new or different
    unchanged: int
    skipped: tuple[Skipped, ...]


@dataclass(frozen=True, slots=True)
class LessonsExported:
    folder: str
    files: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TriggerCheck:
    id: str
    text: str
    triggers: Triggers
    verdict: str  # "fine", "broad", "silent" or "too little data"
    matches: int  # prompts and calls
    sessions: int
    proposal: Triggers | None
    proposal_matches: int


@dataclass(frozen=True, slots=True)
class TriggerAudit:
    sessions: int  # replayed
    occasions: int  # their prompts and calls
    checks: tuple[TriggerCheck, ...]
    applied: tuple[str, ...] = ()  # the lessons that now have their proposals


@dataclass(frozen=True, slots=True)
class Effect:
    """The mean grade of sessions that were shown a lesson, less that of those from which it was withheld."""

    shown: int
    withheld: int
    verdict: str  # "helps", "harms", "unclear" or "too little data"
    difference: float | None = None
    low: float | None = None  # of the 95% interval
    high: float | None = None


@dataclass(frozen=True, slots=True)
class LessonEffect:
    id: str
    text: str
    effect: Effect
    by_agent: dict[str, Effect]
    by_model: dict[str, Effect]


@dataclass(frozen=True, slots=True)
class LessonReport:
    trial: bool  # whether it is on now
    graded_sessions: int
    mean_grade: float | None
    sessions_needed: int  # in each arm, before an effect is given
    lessons: tuple[LessonEffect, ...]
