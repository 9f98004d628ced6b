"""The fixes for an error."""

from dataclasses import dataclass

from hardwon.memories.records import Memory


@dataclass(frozen=True, slots=True)
class Fixes:
    error: str  # the line that was taken to be the error
    signature: str
    fixes: tuple[Memory, ...]  # the best first
