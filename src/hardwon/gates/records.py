"""Gates, and what they decide."""

from dataclasses import dataclass

from hardwon.memories.records import Gate


@dataclass(frozen=True, slots=True)
class Verdict:
    decision: str  # "allow", "warn", "ask" or "block"
    rule: str | None = None
    reason: str | None = None
    gate: str | None = None
    destructive: bool = False  # a warning then asks the user, or stops the first attempt


@dataclass(frozen=True, slots=True)
class Lift:
    id: str
    rule: str
    until: str
    once: bool


@dataclass(frozen=True, slots=True)
class GateEntry:
    at: str
    action: str
    gate: str | None
    rule: str | None
    subject: str | None
    agent: str | None
    session: str | None
    id: str = ""


@dataclass(frozen=True, slots=True)
class GateStanding:
    gate: Gate
    project: str | None  # its id; None for a global gate
    firm: bool  # a person forbade it on purpose
    stops: int
    warnings: int
    lifted_until: str | None
    lifted_once: bool
