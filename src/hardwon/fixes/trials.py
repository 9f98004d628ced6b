"""One thing that was tried against an error, and how it went."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.fixes.attempts import Attempt
from hardwon.fixes.conditions import Conditions
from hardwon.fixes.retries import code


class Trial(NamedTuple):
    error: str
    key: str  # the same for the same cure, whatever command it was applied to
    failed: str  # what failed, in words
    told: str  # what then happened
    attempts: Sequence[Attempt]  # those that `told` tells of
    when: Conditions = Conditions()
    remedy: str = ""  # a command that was run first
    needs: int = 1  # sessions, before it is believed
    worked: bool = True
    files: tuple[str, ...] = ()  # that the cure changed


def where(folder: str) -> str:
    return f"in {code(folder + '/')}" if folder else "at the top of the project"
