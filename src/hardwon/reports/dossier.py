"""The parts of a memory's dossier that `why` does not have."""

import math

from hardwon.capture import event_queries as events
from hardwon.capture.event_queries import EventQueries
from hardwon.claims.records import Why
from hardwon.core.model import EVENT_KINDS
from hardwon.core.paging import Page, Paging
from hardwon.core.times import iso
from hardwon.memories import feedback_queries as feedback
from hardwon.memories.confidence import assess
from hardwon.memories.feedback_queries import FeedbackQueries
from hardwon.memories.records import Evidence
from hardwon.memories.rows import FeedbackRow, MemoryRow
from hardwon.reports.records import ConfidencePoint, Quotation
from hardwon.store import Store

_SAMPLES = 40  # of the decay between marks
_MOST_MARKS = 100


def quotations(store: Store, why: Why, paging: Paging) -> Page[Quotation]:
    page = paging.of([*((one, False) for one in why.against), *((one, True) for one in reversed(why.evidence))])
    return page.holding(_in_context(store, *one) for one in page.items)


def confidence_over_time(store: Store, memory: MemoryRow, now: float) -> tuple[ConfidencePoint, ...]:
    """As the marks up to each moment would have it, with the memory's present status and author."""
    marks = FeedbackQueries(store).on_memories([memory["id"]]).get(memory["id"], [])
    start = min(memory["created_at"], now, *(mark["at"] for mark in marks[:1]))

    def point(at: float, known: int, mark: FeedbackRow | None = None) -> ConfidencePoint:
        belief = assess(memory, marks[:known], at)
        spread = math.sqrt(belief.value * (1 - belief.value) / (belief.alpha + belief.beta + 1))
        described = feedback.described(mark) if mark else None
        return ConfidencePoint(iso(at), round(belief.value, 3), round(spread, 3), described)

    moments: list[tuple[float, int, FeedbackRow | None]] = []
    for step in range(_SAMPLES + 1):
        at = now - (now - start) * step / _SAMPLES
        moments.append((at, sum(mark["at"] < at or not step for mark in marks), None))
    for number, mark in list(enumerate(marks))[-_MOST_MARKS:]:
        moments += [(mark["at"], number, None), (mark["at"], number + 1, mark)]
    return tuple(point(*moment) for moment in sorted(moments, key=lambda moment: moment[:2]))


def _in_context(store: Store, evidence: Evidence, supports: bool) -> Quotation:
    if not (row := EventQueries(store).by_ids([evidence.event or ""]).get(evidence.event or "")):
        return Quotation(evidence.quote, supports, evidence.session, None, (), ())
    before, after = (beside(row, 1, EVENT_KINDS) for beside in (EventQueries(store).before, EventQueries(store).after))
    around = tuple(map(events.described, before)), tuple(map(events.described, after))
    return Quotation(evidence.quote, supports, evidence.session, events.described(row), *around)
