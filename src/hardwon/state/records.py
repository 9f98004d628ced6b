"""Packets, capabilities and the living state."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Packet:
    """How the session was going at one tool call. The four numbers run from 0 to 1."""

    event: str
    session: str
    agent: str
    subagent: str | None
    at: str
    tool: str
    text: str
    status: str
    load: float
    frustration: float
    energy: float
    urgency: float
    stance: str
    state: str


@dataclass(frozen=True, slots=True)
class Drift:
    recent: float  # the rate of success in the last five sessions
    earlier: float
    chance: float  # of so large a drop if nothing had changed
    event: str  # the latest miss


@dataclass(frozen=True, slots=True)
class Capability:
    name: str
    project: str | None  # this and the next two are None unless the sessions were grouped by them
    agent: str | None
    model: str | None
    confidence: float
    uncertainty: float
    worked: int
    tried: int
    sessions: int
    drift: Drift | None


@dataclass(frozen=True, slots=True)
class Concern:
    kind: str
    text: str
    event: str
    agent: str | None  # whose capability drifts


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class LivingState:
    text: str  # a line for each
    concerns: tuple[Concern, ...]
    stages: tuple[Stage, ...]  # only when debugging
