"""The brief, with what it left out."""

from dataclasses import dataclass

from hardwon.runtime.sections import LeftOut


@dataclass(frozen=True, slots=True)
class Brief:
    text: str
    tokens: int
    budget: int
    ids: tuple[str, ...]
    left_out: tuple[LeftOut, ...]
    degraded: str | None = None
