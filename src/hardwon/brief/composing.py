"""The brief: what an agent is told when a session starts, in whole items, within a budget."""

from collections.abc import Sequence

from hardwon import wiring
from hardwon.brief.fitting import fitted
from hardwon.brief.known import known_to_host
from hardwon.brief.records import Brief
from hardwon.core.loading import load
from hardwon.recall.muted import muted_ids
from hardwon.runtime.sections import Audience, BriefEntry, LeftOut, Room, Section, Withhold
from hardwon.store import Store
from hardwon.text.plain import one_line


def compose(
    store: Store, audience: Audience, budget: int, now: float, withhold: Withhold = lambda source, ids: ()
) -> Brief:
    offered, left_out = on_offer(store, audience, now)
    return fitted(offered, budget, audience.already_told, withhold, left_out)


def on_offer(
    store: Store, audience: Audience, now: float, sections: Sequence[str] = wiring.BRIEF_SECTIONS
) -> tuple[dict[Room, list[BriefEntry]], list[LeftOut]]:
    offered, left_out = dict[Section, list[BriefEntry]](), list[LeftOut]()
    for section in map(load, sections):
        if section.for_subagents or not audience.is_subagent:
            offered[section], passed_over = section.find(store, audience, now)
            left_out += passed_over
    known = known_to_host(store, audience, [entry.ids[0] for entries in offered.values() for entry in entries])
    muted = muted_ids(store)
    for one in (one for entries in offered.values() for one in entries if not muted.isdisjoint(one.ids)):
        known[one.ids[0]] = LeftOut(one.ids[0], one_line(one.line[2:], 100), "you marked it wrong")
    offered = {section: [one for one in entries if one.ids[0] not in known] for section, entries in offered.items()}
    left_out += known.values()
    return {Room(one.heading, one.share): entries for one, entries in offered.items()}, left_out
