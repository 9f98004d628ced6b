"""What `status` returns."""

from dataclasses import dataclass

from hardwon.offers.records import Offer
from hardwon.syncing.records import Synced


@dataclass(frozen=True, slots=True)
class Holdings:
    sessions: int = 0
    memories: int = 0
    gates: int = 0
    to_review: int = 0


@dataclass(frozen=True, slots=True)
class NextStep:
    command: str
    reason: str


@dataclass(frozen=True, slots=True)
class Status:
    paused_since: str | None
    agents: tuple[str, ...]  # connected
    unconnected: tuple[str, ...]  # on this machine, but not set up
    project: str | None
    here: Holdings
    everywhere: Holdings
    learning: bool
    unembedded: int  # passages
    worker_running: bool
    problem: str | None
    next: NextStep
    offers: tuple[Offer, ...] = ()  # gates that this project could have
    sync: Synced | None = None
