"""The sections of the brief that hold what is remembered, and what bears on the task."""

from hardwon.capture import places, projects
from hardwon.core.model import STANDING_KINDS
from hardwon.lessons.snapshot import waiting_for_triggers
from hardwon.memories import wording
from hardwon.memories.confidence import currency
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.runtime.sections import Audience, BriefEntry, LeftOut, Offer, Section
from hardwon.store import Store
from hardwon.text.plain import one_line

_FOR_SUBAGENTS = ("rule", "preference")
_MAX_MEMORIES = 300  # of each kind, the newest


def _standing(store: Store, audience: Audience, now: float) -> Offer:
    """A submodule's sessions also get those of the repositories around it."""
    offer, memories = Offer([], []), MemoryQueries(store)
    superprojects = list(filter(None, (projects.find(store, one) for one in places.superprojects(audience.place))))
    for kind in _FOR_SUBAGENTS if audience.is_subagent else STANDING_KINDS:
        rows = memories.listed(audience.project, ["active"], [kind], limit=_MAX_MEMORIES)
        for outer in superprojects:
            rows += [row for row in memories.listed(outer.id, ["active"], [kind]) if row["project"]]
        _add_by_trust(offer, store, rows, now)
    return offer


def _others(store: Store, audience: Audience, now: float) -> Offer:
    offer = Offer([], [])
    for kind in ("lesson", "fact"):
        rows = MemoryQueries(store).listed(audience.project, ["active"], [kind], limit=_MAX_MEMORIES)
        _add_by_trust(offer, store, rows, now)
    return offer


def _add_by_trust(offer: Offer, store: Store, rows: list[MemoryRow], now: float) -> None:
    trust, waiting = MemoryQueries(store).confidences(rows, now), waiting_for_triggers(store, rows)
    offer.left_out.extend(
        LeftOut(r["id"], one_line(r["text"], 100), "it waits for its trigger") for r in rows if r["id"] in waiting
    )
    due = [row for row in rows if row["id"] not in waiting]
    due.sort(key=lambda row: -trust[row["id"]].value * currency(row))
    offer.entries.extend(BriefEntry((row["id"],), wording.memory_line(store, row)) for row in due)


def _on_task(store: Store, audience: Audience, now: float) -> Offer:
    return Offer(list(audience.on_task), [])


STANDING = Section("Standing rules, preferences and decisions:", 0.5, _standing, for_subagents=True)
ON_TASK = Section("Related to the task:", 0.3, _on_task)
OTHERS = Section("Also remembered:", 0.15, _others)
