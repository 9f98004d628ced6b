"""What `status` returns."""

from dataclasses import dataclass

from hardwon.offers.records import Offer
from hardwon.setup.records import Highlight, NextStep
from hardwon.syncing.records import Synced


@dataclass(frozen=True, slots=True)
class Holdings:
    sessions: int = 0
    memories: int = 0
    gates: int = 0
    to_review: int = 0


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
    cut_off: Highlight | None = None  # work here that nobody has carried on
