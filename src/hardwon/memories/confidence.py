"""How far a memory has earned trust, from its marks in the feedback log. Pure: the clock is handed in."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hardwon.core.model import STANDING_KINDS
from hardwon.memories.rows import FeedbackRow, MemoryRow

HALF_LIFE = 90 * 86_400
HARM_WEIGHT = 4
DOUBTED = 0.3  # below this, likeness to a prompt is no longer reason enough to bring a memory up

_LEVELS = (("proven", 10, 0.85), ("established", 3, 0.6))  # the helpful marks and the confidence that each needs
_STANDING_WORTH = 8  # what having been said is worth, in helpful marks
_USERS_WORTH = 2
_MARKS_TO_RATE = 3


class Confidence(NamedTuple):
    """A Beta distribution over "it helps", in its parts."""

    founding: float
    help: float
    harm: float
    standing: bool

    @property
    def alpha(self) -> float:
        return 1 + self.founding + self.help

    @property
    def beta(self) -> float:
        return 1 + HARM_WEIGHT * self.harm

    @property
    def value(self) -> float:
        return self.alpha / (self.alpha + self.beta)

    @property
    def is_rated(self) -> bool:
        return round(self.help + self.harm) >= _MARKS_TO_RATE

    @property
    def lift(self) -> float:
        """What the marks have done to the value, as a factor."""
        return self.value / self._replace(help=0, harm=0).value

    @property
    def maturity(self) -> str:
        for name, marks, least in _LEVELS:
            if self.value >= least and (round(self.help) >= marks or (self.standing and name == "established")):
                return name
        return "candidate"


def is_standing(memory: MemoryRow) -> bool:
    """A rule that the user laid down, by writing it or by typing it in a prompt."""
    return memory["kind"] in STANDING_KINDS and memory["author"] != "agent" and memory["status"] != "candidate"


def assess(memory: MemoryRow, marks: Sequence[FeedbackRow], now: float) -> Confidence:
    ups, downs = ([mark for mark in marks if mark["verdict"] == verdict] for verdict in ("up", "down"))
    if is_standing(memory):
        harm = weight((mark for mark in downs if mark["author"] == "user"), now)
        return Confidence(_STANDING_WORTH * memory["quality"], len(ups), harm, standing=True)
    worth = memory["quality"] * (_USERS_WORTH if memory["author"] == "user" else 1)
    return Confidence(worth * _decay(memory["updated_at"], now), weight(ups, now), weight(downs, now), standing=False)


def currency(memory: MemoryRow) -> float:
    """What a memory's rank is multiplied by, once its code has changed or gone."""
    return 0.5 if memory["file_gone"] else 0.7 if memory["outgrown"] else 1.0


def weight(marks: Iterable[FeedbackRow], now: float) -> float:
    return sum(_decay(mark["at"], now) for mark in marks)


def _decay(at: float, now: float) -> float:
    return float(0.5 ** (max(0.0, now - at) / HALF_LIFE))
