"""What pausing returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Paused:
    paused: bool
    since: str | None
