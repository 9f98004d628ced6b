"""The parts of a memory's dossier that `why` does not have."""

from collections.abc import Sequence

from hardwon.capture import event_queries as events
from hardwon.capture.event_queries import EventQueries
from hardwon.claims.records import Why
from hardwon.core.model import EVENT_KINDS
from hardwon.core.paging import Page, Paging
from hardwon.gates.arming import gate_of_memory
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.records import Evidence
from hardwon.memories.standing_queries import StandingQueries
from hardwon.reports.records import Quotation, Surroundings
from hardwon.store import Store


def quotations(store: Store, why: Why, paging: Paging) -> Page[Quotation]:
    page = paging.of([*((one, False) for one in why.against), *((one, True) for one in reversed(why.evidence))])
    return page.holding(_in_context(store, *one) for one in page.items)


def surroundings(store: Store, ids: Sequence[str]) -> dict[str, Surroundings]:
    replaced = MemoryQueries(store).described(StandingQueries(store).replaced_by(ids))
    return {
        id: Surroundings(tuple(one for one in replaced if one.superseded_by == id), gate_of_memory(store, id))
        for id in ids
    }


def _in_context(store: Store, evidence: Evidence, supports: bool) -> Quotation:
    if not (row := EventQueries(store).by_ids([evidence.event or ""]).get(evidence.event or "")):
        return Quotation(evidence.quote, supports, evidence.session, None, (), ())
    before, after = (beside(row, 1, EVENT_KINDS) for beside in (EventQueries(store).before, EventQueries(store).after))
    around = tuple(map(events.described, before)), tuple(map(events.described, after))
    return Quotation(evidence.quote, supports, evidence.session, events.described(row), *around)
