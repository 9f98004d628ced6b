"""Chooses the few things that clearly bear on a prompt. For most prompts that is nothing."""

from collections.abc import Callable, Collection

from hardwon.core.model import MEMORY_KINDS
from hardwon.core.times import local_day
from hardwon.memories import wording
from hardwon.memories.confidence import DOUBTED
from hardwon.memories.queries import MemoryQueries
from hardwon.notes.rows import NoteRow
from hardwon.recall import episodes, relevance
from hardwon.recall.episodes import Relevant
from hardwon.recall.items import Found, FoundItem
from hardwon.recall.search import Filters, Search
from hardwon.recall.turns import Weights
from hardwon.runtime.sections import BriefEntry
from hardwon.text.excerpts import around_match, undecorated
from hardwon.text.plain import one_line
from hardwon.text.prompts import COMPLAINTS, subject_of, topic_terms

KINDS = ("memory", "note", "prompt", "request", "reply", "failure")

_CONSIDERED = 12
_MAX_MEMORIES = 4
_MAX_NOTES = 2
_BYTES = 1400  # of a prompt's default budget, what is left beside the heading


def relevant(
    search: Search,
    prompt: str,
    filters: Filters,
    told: Collection[str],
    now: float,
    *,
    asked: bool = False,
    taken: int = 0,
    is_news: Callable[[NoteRow], bool] = lambda note: True,
) -> tuple[list[Relevant], str | None]:
    """The best first, and why vectors took no part, if they did not. Whoever `asked` gets likely things too.

    `taken` is how many bytes something else will have of the budget.
    """
    prompt = subject_of(prompt)
    if not (topic := topic_terms(prompt)):
        return [], None
    found, weights, _, degraded = search.find(prompt, filters, _CONSIDERED, now, top_up=2, only=topic - COMPLAINTS)
    judged = relevance.Prompt(prompt, topic, search.spread(topic, filters.project))
    ids = {one.item.id for one in relevance.clearly_bearing(found, judged)}
    clear = [one for one in found if one.item.id in ids or (asked and relevance.may_bear(one, topic))]
    clear = [one for one in clear if not one.item.note or is_news(one.item.note)]
    clear = [one for one in clear if not _is_unconfirmed(one.item)]
    clear = [one for one in clear if asked or one.item.row.get("kind") != "map"]  # one `ls` would show that
    trust = MemoryQueries(search.store).confidences([one.item.memory for one in clear if one.item.memory], now)
    clear = [one for one in clear if not one.item.is_memory or trust[one.item.id].value >= DOUBTED]
    return _entries(search, clear, weights, told, _BYTES - taken), degraded


def _is_unconfirmed(item: FoundItem) -> bool:
    """A candidate may be the very opposite of what the user wants. It is found by search, and never volunteered."""
    return item.memory is not None and item.memory["status"] == "candidate" and item.row["kind"] in MEMORY_KINDS


def _entries(search: Search, clear: list[Found], weights: Weights, told: Collection[str], room: int) -> list[Relevant]:
    store, entries = search.store, []
    memories = [(item.memory, rank) for item, rank in clear if item.memory]
    notes = [(item, item.note, rank) for item, rank in clear if item.note and item.id not in told]
    # What a memory already says is not quoted again from the event that it came from, unless that says much more.
    sources = {
        one.event
        for memory in MemoryQueries(store).described([row for row, _ in memories])
        for one in memory.evidence
        if one.event and any(item.id == one.event and len(item.text) < 2 * len(memory.text) for item, _ in clear)
    }
    for row, rank in [(row, rank) for row, rank in memories if row["id"] not in told][:_MAX_MEMORIES]:
        entries.append(Relevant(BriefEntry((row["id"],), wording.memory_line(store, row)), rank.paths))
    for item, note, rank in notes[:_MAX_NOTES]:
        excerpt = around_match(undecorated(item.text), frozenset(weights), 400)
        entries.append(Relevant(BriefEntry((item.id,), _note_line(note, excerpt)), rank.paths))
    room -= sum(len(one.entry.line.encode()) for one in entries)
    return entries + episodes.entries(
        search, [one for one in clear if one.item.event], weights, {*told, *sources}, room
    )


def _note_line(row: NoteRow, excerpt: str) -> str:
    under = f", under {wording.quoted(row['heading'], 100)}" if row["heading"] else ""
    return f'- {local_day(row["at"])}, {one_line(row["path"])}{under}: "{excerpt}" [{row["id"]}]'
