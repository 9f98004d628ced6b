"""A gate, and how it is decided whether it warns or blocks."""

from dataclasses import dataclass
from random import Random
from typing import Literal

from hardwon.core.model import Json
from hardwon.gates.pattern import CallPattern

Decision = Literal["allow", "warn", "block"]

COMPILER_VERSION = 1  # raise it when rules would compile differently: those in stores are then compiled again

_WEIGHT = 4  # of each word from a person, against a prior of one each way
_BLOCKS_ABOVE = 0.5
_RETIRED_BELOW = 0.1


@dataclass(frozen=True, slots=True)
class Form:
    """What a rule was understood to mean."""

    patterns: tuple[CallPattern, ...] = ()  # any of them
    needs: tuple[CallPattern, ...] = ()  # with these, a match is allowed once all have passed since the last edit
    instead: str = ""
    grave: bool = False  # the user has said that it destroys something

    @classmethod
    def from_json(cls, data: Json) -> "Form":
        patterns, needs = (tuple(map(CallPattern.from_json, data[name])) for name in ("patterns", "needs"))
        return cls(patterns, needs, data["instead"], data["grave"])

    def to_json(self) -> Json:
        patterns, needs = ([one.to_json() for one in part] for part in (self.patterns, self.needs))
        return {"patterns": patterns, "needs": needs, "instead": self.instead, "grave": self.grave}

    @property
    def needed(self) -> str:
        return f"a passing run of {' and '.join(map(str, self.needs))} since the last edit"

    def __str__(self) -> str:
        return "; ".join(map(str, self.patterns)) + (f" without {self.needed}" if self.needs else "")


@dataclass(frozen=True, slots=True)
class CompiledGate:
    id: str  # its memory's
    project: str  # '' for a global one
    form: Form
    rule: str = ""
    origin: str = ""
    firm: bool = False  # a person forbade it on purpose
    confirmations: int = 0
    overrides: int = 0

    def decide(self, random: Random | None) -> Decision:
        """Thompson sampling. Without a random source, the posterior's mean stands in for a draw."""
        if self.firm:
            return "block"
        belief = random.betavariate(*self.posterior) if random else self.belief
        return "block" if self.confirmations and belief > _BLOCKS_ABOVE else "warn"

    @property
    def belief(self) -> float:
        """That a person would want a matching call stopped."""
        return self.posterior[0] / sum(self.posterior)

    @property
    def is_overridden(self) -> bool:
        return not self.firm and self.belief < _RETIRED_BELOW

    @property
    def posterior(self) -> tuple[int, int]:
        return 1 + _WEIGHT * self.confirmations, 1 + _WEIGHT * self.overrides


def session_random(gate: CompiledGate, session: str) -> Random | None:
    """Seeded, so that a retry draws the same, in any process and with nothing written down."""
    return Random(f"{session} {gate.id}") if session and not gate.firm else None
