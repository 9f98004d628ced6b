"""What a learner is handed, and the one way in which it writes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from hardwon.capture.event_queries import EventQueries
from hardwon.core.config import Config
from hardwon.core.model import CURRENT_STATUSES
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.store import Store
from hardwon.store.database import Row
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text.plain import one_line

if TYPE_CHECKING:
    from hardwon.providers.base import Embedder

_QUOTE = 400


@dataclass(frozen=True, slots=True)
class LearningRun:
    """One pass over a project's new history."""

    store: Store
    config: Config
    project: str
    now: float
    embedder: Callable[[], "Embedder"]  # loads the model on first use; raises `ProviderError` when there is none
    flags: set[str] = field(default_factory=set)  # what a learner notes for its later steps in this pass

    def propose(
        self,
        kind: str,
        text: str,
        evidence: Sequence[tuple[Row, str]],
        *,
        status: str = "candidate",
        key: str = "",
        files: Sequence[str] = (),
        quality: float = 0.5,
    ) -> Row | None:
        """Write an inferred memory with its (event, quote) evidence, or add to the one that is there.

        `key` identifies a memory whose words may change. Returns None for what a person has forgotten or retired:
        that sticks. A memory is dated by its latest evidence, not by when it was learned.
        """
        id = writing.id_in(self.store, self.project, kind, key or text)
        with self.store.transaction():
            old = MemoryQueries(self.store).by_ids([id]).get(id)
            present = EventQueries(self.store).by_ids(
                [event["id"] for event, _ in evidence]
            )  # some may be forgotten by now
            quotes = [
                {
                    "event": event["id"],
                    "session": event["native_id"],
                    "at": event["at"],
                    "quote": one_line(quote, _QUOTE),
                }
                for event, quote in evidence
                if event["id"] in present
            ]
            if (
                not quotes
                or TombstoneQueries(self.store).among([id])
                or (old and old["status"] not in CURRENT_STATUSES)
            ):
                return None
            return writing.write(
                self.store,
                project=self.project,
                kind=kind,
                text=old["text"] if old and old["author"] == "user" else text,
                author="learned",
                evidence=quotes,
                now=max(old["updated_at"] if old else 0, *(quote["at"] for quote in quotes)),
                files=files,
                status="active" if old and old["status"] == "active" else status,
                key=key,
                quality=quality,
            )


class Learner(Protocol):
    """A module of `learning`. A session is offered again whenever it grows, so both steps must be idempotent."""

    def from_session(self, study: LearningRun, session: Row, events: Sequence[Row], *, ended: bool) -> None: ...

    def from_project(self, study: LearningRun) -> None:
        """After some of the project's sessions: what needs more than one of them."""
