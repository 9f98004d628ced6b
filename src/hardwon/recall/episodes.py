"""The past turns that a prompt is told of, each with what came of it."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.index.blocks import SPOKEN
from hardwon.memories import wording
from hardwon.memories.queries import MemoryQueries
from hardwon.recall import items, telling, turns
from hardwon.recall.items import Findings, Found, FoundItem
from hardwon.recall.search import Search
from hardwon.recall.telling import Line
from hardwon.recall.turns import Course, Weights
from hardwon.runtime.sections import BriefEntry
from hardwon.store import Store
from hardwon.text.excerpts import gist, undecorated
from hardwon.text.plain import verbatim

_MOST = 2
_CONSIDERED = 6
_LEAST_BYTES, _MOST_BYTES = 480, 1400  # of one turn
_LITTLE_MORE = 200  # characters
_FRAME = 130  # bytes of its date, labels and id


class Relevant(NamedTuple):
    entry: BriefEntry
    paths: tuple[str, ...]


def entries(search: Search, found: Sequence[Found], findings: Findings, told: set[str], room: int) -> list[Relevant]:
    """`told` are the ids of what the session has heard or is about to, and `room` the bytes that all should fit in.

    The best turn takes what it needs: one that is told whole answers more often than two that are cut.
    """
    store, weights, found = search.store, findings.weights, found[:_CONSIDERED]
    courses = search.courses(found, weights, [one for one in findings.found if one.item.role in SPOKEN][:_CONSIDERED])
    chosen: list[Relevant] = []
    covered: set[str] = set()
    for item, rank in found:
        assert item.event
        course = courses.get(item.id) or Course(turns.turn_of(store, item.event))
        # What ranks below something known is no news either.
        if room < _LEAST_BYTES or len(chosen) == _MOST or not told.isdisjoint([item.id, *course.turn.ids]):
            break
        ids = {id for turn in (course.turn, course.sequel) if turn for id in turn.ids}
        if covered.isdisjoint(ids) and not _is_summed_up(store, item, course, told):
            entry = _fitted(store, item, course, weights, min(room, _MOST_BYTES))
            chosen.append(Relevant(entry, rank.paths))
            covered, room = covered | ids, room - len(entry.line.encode())
    return chosen


def _fitted(store: Store, item: FoundItem, course: Course, weights: Weights, room: int) -> BriefEntry:
    entry = _entry(store, item, course, weights, size := room - _FRAME)
    while (over := len(entry.line.encode()) - room) > 0 and (size := size - over - 10) > _FRAME:
        entry = _entry(store, item, course, weights, size)
    return entry


def _is_summed_up(store: Store, item: FoundItem, course: Course, told: set[str]) -> bool:
    """Whether the last word of its course says little more than a memory that was drawn from it, and is told."""
    events, said = [item.id], item.text
    if item.role in SPOKEN:
        objection = course.reaction if course.reaction and course.reaction.objects else None
        last = course.sequel or objection or course.turn
        events, said = last.ids, "".join(undecorated(row["text"]) for row in (last.ask, last.conclusion) if row)
    memories = MemoryQueries(store)
    drawn = memories.by_ids([id for id in memories.quoting(events) if id in told])
    return any(len(said) < len(row["text"]) + _LITTLE_MORE for row in drawn.values())


def _entry(store: Store, item: FoundItem, course: Course, weights: Weights, size: int) -> BriefEntry:
    assert item.event
    if item.role in SPOKEN:
        parts = telling.told(store, item, course, weights, size)
    else:
        parts = [Line("Failed", item.id, items.call_line(item.event, 100))]
        if ending := course.turn.conclusion:
            parts.append(Line("The turn ended", ending["id"], gist(ending["text"], weights, min(size, 300))))
    words = " ".join(f"{label}: {verbatim(text)}" if id else text for label, id, text in parts)
    quoted = tuple(dict.fromkeys([item.id, *(id for _, id, _ in parts if id)]))
    return BriefEntry(quoted, f"- {wording.source(store, item.event, item.event['at'])}. {words} [{item.id}]")
