"""What long jobs report: their progress, what they skipped, and what they found wrong."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Progress = Callable[[int, int], None]  # done, total


@dataclass(frozen=True, slots=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Check:
    """One link in the chain. A warning is a degraded mode; only "broken" fails `doctor`."""

    name: str
    status: Literal["ok", "warning", "broken"]
    detail: str
    mend: str = ""
