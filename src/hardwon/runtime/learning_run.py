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
    """A module in `wiring.LEARNERS`. A session is offered again whenever it grows, so its steps must be idempotent.

    It may also have `from_project(run)`, for what needs more than one session. That runs after some of them.
    """

    def from_session(
        self, run: LearningRun, session: SessionRow, events: Sequence[EventRow], *, ended: bool
    ) -> None: ...
