"""Chooses the few things that clearly bear on a prompt. For most prompts that is nothing.

Ranking says what is best; it cannot say whether the best is any good. That is judged here, by measures that do not
depend on what else was found.
"""

import json
import math
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow
from hardwon.core.model import FIX, MEMORY_KINDS
from hardwon.core.times import local_day
from hardwon.memories import wording
from hardwon.memories.confidence import DOUBTED
from hardwon.memories.queries import MemoryQueries
from hardwon.notes.rows import NoteRow
from hardwon.recall import items
from hardwon.recall.explore import outcome_of
from hardwon.recall.items import FoundItem
from hardwon.recall.search import Filters, Found, Search
from hardwon.runtime.sections import BriefEntry
from hardwon.store import Store
from hardwon.text.excerpts import around_match
from hardwon.text.passages import Role
from hardwon.text.plain import one_line
from hardwon.text.prompts import is_english, name_terms, topic_terms

KINDS = ("memory", "note", "prompt", "request", "reply", "failure")

_PROMPT_HEAD = 1500  # characters; what follows in a long prompt is nearly always pasted
_CONSIDERED = 12
_MAX_MEMORIES = 4
_MAX_NOTES = 2
_MAX_EPISODES = 2
_NARRATION_LENGTH = 600


class Relevant(NamedTuple):
    entry: BriefEntry
    paths: tuple[str, ...]


def relevant(
    search: Search,
    prompt: str,
    filters: Filters,
    told: Collection[str],
    now: float,
    *,
    asked: bool = False,
    is_news: Callable[[NoteRow], bool] = lambda note: True,
) -> tuple[list[Relevant], str | None]:
    """The best first, and why vectors took no part, if they did not. Whoever `asked` gets likely things too."""
    prompt = prompt[:_PROMPT_HEAD]
    if not (topic := topic_terms(prompt)):
        return [], None
    found, degraded = search.find(prompt, filters, _CONSIDERED, now, top_up=2)
    if not is_english(prompt):
        found = [one if is_english(one.item.text) else _by_words_alone(one) for one in found]
    everywhere = search.common_terms(topic, filters.project)
    clear = [one for one in found if _clearly_bears(one, topic, everywhere) or (asked and _may_bear(one, topic))]
    clear = [one for one in clear if not one.item.note or is_news(one.item.note)]
    clear = [one for one in clear if not _is_unconfirmed(one.item)]
    trust = MemoryQueries(search.store).confidences([one.item.memory for one in clear if one.item.memory], now)
    clear = [one for one in clear if not one.item.is_memory or trust[one.item.id].value >= DOUBTED]
    return list(_entries(search.store, clear, topic, told)), degraded


def _by_words_alone(found: Found) -> Found:
    """To an English model, any two texts in another language are close in meaning."""
    return Found(found.item, found.rank._replace(cosine=math.nan))


def _is_unconfirmed(item: FoundItem) -> bool:
    """A candidate may be the very opposite of what the user wants. It is found by search, and never volunteered."""
    return item.memory is not None and item.memory["status"] == "candidate" and item.row["kind"] in MEMORY_KINDS


def _clearly_bears(found: Found, topic: frozenset[int], everywhere: frozenset[int]) -> bool:
    """`everywhere` holds the prompt's words that most of the project's sessions have too, and so prove nothing."""
    item, rank = found
    own = topic_terms(f"{item.text} {item.row.get('tags', '')}")
    shared, telling = len(topic & own), len((topic & own) - everywhere)
    if not own:
        return False
    if item.memory and item.memory["kind"] == FIX and (parts := json.loads(item.memory["parts"])):
        # Every fix has "failed", a command and some paths, as does any pasted log. Only its error sets it apart.
        error = topic_terms(parts[0])
        return len(error & topic) >= max(min(2, len(error)), 1, len(error) / 2)
    if item.role in (Role.MEMORY, Role.NOTE):
        # These are short, so it also counts when the prompt holds much of one.
        overlap = max(rank.coverage, shared / len(topic), shared / len(own))
        if shared == len(topic) >= 2:
            return True
        named = bool(topic & name_terms(item.text) - everywhere)
        if math.isnan(rank.cosine):
            return telling >= 1 and (
                (shared >= 2 and overlap >= 0.3)
                or (shared >= 4 and overlap >= 0.2)
                or rank.coverage >= 0.6
                or (named and shared / len(topic) >= 0.125)
            )
        return len(topic) + shared >= 2 and (
            rank.cosine >= (0.5 if telling or not shared else 0.6)
            or (telling >= 1 and rank.cosine >= 0.4)
            or ((named or telling >= 2) and rank.cosine >= 0.32)
            or (telling >= 2 and rank.cosine >= 0.25 and overlap >= 0.3)
        )
    if len(topic) < 3 or telling < 2 or len(own) < 3:  # "run the tests" has been said often, and is no lead
        return False
    if math.isnan(rank.cosine):
        retold = telling >= 4 and shared / len(topic) >= 0.4 and shared / len(own) >= 0.6
        return retold or (shared >= 3 and rank.coverage >= 0.6)
    return rank.cosine >= 0.45 and rank.cosine + rank.coverage / 2 >= 0.78


def _is_narration(store: Store, item: FoundItem, event: EventRow) -> bool:
    """What an agent says between calls ("Now let me check...") is of no use later. Its closing reply is."""
    return (
        item.role == Role.REPLY
        and any(row["kind"] == "tool" for row in EventQueries(store).after(event, 1, ("prompt", "request", "tool")))
        and len(event["text"]) < _NARRATION_LENGTH
    )


def _may_bear(found: Found, topic: frozenset[int]) -> bool:
    item, rank = found
    shared = len(topic & topic_terms(item.text))
    return rank.cosine >= 0.4 or shared >= (1 if item.is_memory else min(2, len(topic)))


def _entries(store: Store, clear: list[Found], topic: frozenset[int], told: Collection[str]) -> Iterator[Relevant]:
    memories = [(item.memory, rank) for item, rank in clear if item.memory]
    notes = [(item, item.note, rank) for item, rank in clear if item.note and item.id not in told]
    # What a memory already says is not quoted again from the event that it came from.
    sources = {
        one.event for memory in MemoryQueries(store).described([row for row, _ in memories]) for one in memory.evidence
    }
    for row, rank in [(row, rank) for row, rank in memories if row["id"] not in told][:_MAX_MEMORIES]:
        yield Relevant(BriefEntry((row["id"],), wording.memory_line(store, row)), rank.paths)
    for item, note, rank in notes[:_MAX_NOTES]:
        excerpt = around_match(wording.undecorated(item.text), topic, 400)
        yield Relevant(BriefEntry((item.id,), _note_line(note, excerpt)), rank.paths)
    sessions: set[str] = set()
    for item, rank in clear:
        if not (event := item.event) or event["session"] in sessions or len(sessions) == _MAX_EPISODES:
            continue
        if _is_narration(store, item, event):
            continue
        sessions.add(event["session"])
        entry = _episode(store, item, event, topic)
        if item.id not in sources and not any(id in told for id in entry.ids):
            yield Relevant(entry, rank.paths)


def _note_line(row: NoteRow, excerpt: str) -> str:
    under = f", under {wording.quoted(row['heading'], 100)}" if row["heading"] else ""
    return f'- {local_day(row["at"])}, {one_line(row["path"])}{under}: "{excerpt}" [{row["id"]}]'


def _episode(store: Store, item: FoundItem, event: EventRow, topic: frozenset[int]) -> BriefEntry:
    start = f"- {wording.source(store, event, event['at'])}"
    if item.role == Role.FAILURE:
        text = f"{wording.quoted(items.call_line(event, 100), 260)}"
    else:
        excerpt = around_match(wording.undecorated(item.text), topic, 300 if item.role == Role.REPLY else 200)
        label = {Role.PROMPT: "the user asked", Role.REQUEST: "the task was", Role.REPLY: "the agent said"}[item.role]
        text = f'{label} "{excerpt}"'
    if item.role != Role.REPLY and (outcome := outcome_of(store, event)):
        return BriefEntry(
            (item.id, outcome["id"]),
            f"{start}: {text}; the turn ended {wording.quoted(outcome['text'], 220)} [{item.id}]",
        )
    return BriefEntry((item.id,), f"{start}: {text} [{item.id}]")
