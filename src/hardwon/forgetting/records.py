"""What was forgotten."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Forgotten:
    id: str  # or the project's name, or the pattern
    kind: str  # "memory", "event", "session" and so on, "project" or "pattern"
    items: int
    counts: dict[str, int] = field(default_factory=dict)  # by kind
    preview: bool = False  # nothing has gone yet
    examples: tuple[str, ...] = ()
    teammates: dict[str, int] = field(default_factory=dict)  # what was left alone, by kind
    remains: tuple[str, ...] = ()  # where it may still be, and what to do about that
