"""What a learner is handed, and what it must offer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.config import Config
from hardwon.store import Store

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder


@dataclass(frozen=True, slots=True)
class LearningRun:
    """One pass over a project's new history."""

    store: Store
    config: Config
    project: str
    now: float
    embedder: Callable[[], "Embedder"]  # loads the model on first use; raises `ProviderError` when there is none
    flags: set[str] = field(default_factory=set)  # what a learner notes for its later steps in this pass


class Learner(Protocol):
    """A module in `wiring.LEARNERS`. A session is offered again whenever it grows, so both steps must be idempotent."""

    def from_session(
        self, study: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool
    ) -> None: ...

    def from_project(self, study: LearningRun) -> None:
        """After some of the project's sessions: what needs more than one of them."""
