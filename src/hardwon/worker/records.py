"""Whether the worker is running."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class WorkerStatus:
    running: bool
    pid: int | None
