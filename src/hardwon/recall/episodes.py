"""The past turns that a prompt is told of, each with what came of it."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.memories import wording
from hardwon.recall import items, telling, turns
from hardwon.recall.items import Found
from hardwon.recall.search import Search
from hardwon.recall.telling import Line
from hardwon.recall.turns import Course, Weights
from hardwon.runtime.sections import BriefEntry
from hardwon.text.excerpts import gist

_MOST = 2
_CONSIDERED = 5
_LEAST_BYTES, _MOST_BYTES = 300, 850  # of one turn's words
_FRAME = 170  # bytes of its date, labels and id


class Relevant(NamedTuple):
    entry: BriefEntry
    paths: tuple[str, ...]


def entries(search: Search, found: Sequence[Found], weights: Weights, told: set[str], room: int) -> list[Relevant]:
    """`told` are the ids of what the session has heard, and `room` the bytes that all should fit in."""
    store, found = search.store, found[:_CONSIDERED]
    courses = search.courses(found, weights)
    chosen: list[tuple[Found, Course]] = []
    covered: set[str] = set()
    for one in found:
        assert one.item.event
        course = courses.get(one.item.id) or Course(turns.turn_of(store, one.item.event))
        ids = {id for turn in (course.turn, course.last_word) if turn for id in turn.ids}
        if not told.isdisjoint([one.item.id, *course.turn.ids]):
            break  # what ranks below something known is no news either
        if len(chosen) < _MOST and covered.isdisjoint(ids):
            chosen.append((one, course))
            covered |= ids
    chosen = chosen[: max(1, room // (_LEAST_BYTES + _FRAME))]
    lines = []
    for number, ((item, rank), course) in enumerate(chosen):
        size = min(max(room // (len(chosen) - number) - _FRAME, _LEAST_BYTES), _MOST_BYTES)
        assert item.event
        if item.id in courses:
            parts = telling.told(store, item, course, weights, size)
        else:
            parts = [Line("Failed", item.id, items.call_line(item.event, 100))]
            if ending := course.turn.conclusion:
                parts.append(Line("The turn ended", ending["id"], gist(ending["text"], weights, _LEAST_BYTES)))
        words = " ".join(f"{label}: {wording.verbatim(text)}" if id else text for label, id, text in parts)
        quoted = tuple(dict.fromkeys([item.id, *(id for _, id, _ in parts if id)]))
        line = f"- {wording.source(store, item.event, item.event['at'])}. {words} [{item.id}]"
        lines.append(Relevant(BriefEntry(quoted, line), rank.paths))
        room -= len(line.encode())
    return lines
