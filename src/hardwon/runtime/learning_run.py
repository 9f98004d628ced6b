"""What a learner is handed, and what it must offer.

A learner is a module in `wiring.LEARNERS` with a `Tally`. It may also have `from_project(run)`, for what needs more
than one session, which runs after some of them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.core.config import Config
from hardwon.core.model import Json
from hardwon.store import Store

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder

EVERYTHING = "everything"  # as a change: more has happened than that a running session grew


@dataclass(frozen=True, slots=True)
class LearningRun:
    """One pass over a project's new history."""

    store: Store
    config: Config
    project: str
    now: float
    embedder: Callable[[], "Embedder"]  # loads the model on first use; raises `ProviderError` when there is none
    changes: set[str] = field(default_factory=set)  # kinds of finding, and what else a learner notes for itself

    def keep(self, session: SessionRow, kind: str, findings: Mapping[str, Json]) -> None:
        if FindingQueries(self.store).replace(session["id"], kind, findings):
            self.changes.add(kind)

    def has_changed(self, kind: str) -> bool:
        return kind in self.changes or EVERYTHING in self.changes


@dataclass
class LearnerTally:
    """What one learner has made of a session's events so far.

    It is stored between readings, so its fields are JSON, or dataclasses of JSON, and must stay small however long the
    session gets. Its result must not depend on how the events are split among the calls of `add`. After a late event
    an earlier tally is given the same events again, so what it writes must be harmless to write twice.
    """

    def add(self, run: LearningRun, session: SessionRow, events: Sequence[EventRow]) -> None:
        """The next events, in order."""

    def conclude(self, run: LearningRun, session: SessionRow, *, ended: bool) -> None:
        """Write what the session has shown up to now. It leaves the tally as it is."""


def keep_latest(entries: dict[str, Any], limit: int, but: Sequence[str] = ()) -> list[Any]:
    """Takes out the oldest entries beyond the limit, and returns their values."""
    spare = [key for key in entries if key not in but][: len(entries) - limit] if len(entries) > limit else []
    return [entries.pop(key) for key in spare]
