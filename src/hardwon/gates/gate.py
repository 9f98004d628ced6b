"""A gate, and how it is decided whether it warns or blocks."""

from dataclasses import dataclass
from random import Random
from typing import Literal

from hardwon.core.model import Json
from hardwon.gates.pattern import CallPattern

Decision = Literal["allow", "warn", "ask", "block"]

ARMED = ("block", "ask", "warn")  # the states in which a gate acts
STOPPING = ("block", "ask")

COMPILER_VERSION = 2  # raise it when rules would compile differently: those in stores are then compiled again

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
    ask: bool = False  # a match is put to the user, where it would otherwise be blocked
    exceptions: tuple[CallPattern, ...] = ()  # each names a command, a path, a tool, a branch or a text that is spared

    @classmethod
    def from_json(cls, data: Json) -> "Form":
        lists = data["patterns"], data["needs"], data.get("exceptions", ())
        patterns, needs, exceptions = (tuple(map(CallPattern.from_json, part)) for part in lists)
        return cls(patterns, needs, data["instead"], data["grave"], bool(data.get("ask")), exceptions)

    def to_json(self) -> Json:
        lists = self.patterns, self.needs, self.exceptions
        patterns, needs, exceptions = ([one.to_json() for one in part] for part in lists)
        rare = {name: value for name, value in (("ask", self.ask), ("exceptions", exceptions)) if value}
        return {"patterns": patterns, "needs": needs, "instead": self.instead, "grave": self.grave, **rare}

    @property
    def stop(self) -> Decision:
        return "ask" if self.ask else "block"

    @property
    def needed(self) -> str:
        return f"a passing run of {' and '.join(map(str, self.needs))} since the last edit"

    def __str__(self) -> str:
        return (
            "; ".join(map(str, self.patterns))
            + f" without {self.needed}" * bool(self.needs)
            + f", except {' or '.join(map(str, self.exceptions))}" * bool(self.exceptions)
        )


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
        """Thompson sampling, once a person has ruled both ways. Without a random source, the mean stands in."""
        if self.firm or (self.confirmations and not self.overrides):
            return self.form.stop
        belief = random.betavariate(*self.posterior) if random else self.belief
        return self.form.stop if self.confirmations and belief > _BLOCKS_ABOVE else "warn"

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
