"""The one way in which a learner writes a memory."""

from collections.abc import Sequence

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.core.model import CURRENT_STATUSES
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow, QuoteRow
from hardwon.runtime.learning_run import LearningRun
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text.plain import one_line

_QUOTE = 400


def propose(
    run: LearningRun,
    kind: str,
    text: str,
    evidence: Sequence[tuple[EventRow, str]],
    *,
    status: str = "candidate",
    key: str = "",
    files: Sequence[str] = (),
    quality: float = 0.5,
    parts: Sequence[str] = (),
) -> MemoryRow | None:
    """Write an inferred memory with its (event, quote) evidence, or add to the one that is there.

    `key` identifies a memory whose words may change. Returns None for what a person has forgotten or retired:
    that sticks. A memory is dated by its latest evidence, not by when it was learned.
    """
    id = writing.id_in(run.store, run.project, kind, key or text)
    with run.store.transaction():
        old = MemoryQueries(run.store).by_ids([id]).get(id)
        # Some may be forgotten by now.
        present = EventQueries(run.store).by_ids([event["id"] for event, _ in evidence])
        quotes: list[QuoteRow] = [
            {"event": event["id"], "session": event["native_id"], "at": event["at"], "quote": one_line(quote, _QUOTE)}
            for event, quote in evidence
            if event["id"] in present
        ]
        if not quotes or TombstoneQueries(run.store).among([id]) or (old and old["status"] not in CURRENT_STATUSES):
            return None
        return writing.write(
            run.store,
            project=run.project,
            kind=kind,
            text=old["text"] if old and old["author"] == "user" else text,
            author="learned",
            evidence=quotes,
            now=max(old["updated_at"] if old else 0, *(quote["at"] for quote in quotes)),
            files=files,
            status="active" if old and old["status"] == "active" else status,
            key=key,
            quality=quality,
            parts=parts,
        )
