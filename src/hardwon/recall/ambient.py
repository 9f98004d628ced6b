"""Chooses the few things that clearly bear on a prompt. For most prompts that is nothing."""

from collections.abc import Collection

from hardwon.core.model import MEMORY_KINDS
from hardwon.core.times import local_day
from hardwon.memories import wording
from hardwon.memories.confidence import DOUBTED
from hardwon.memories.queries import MemoryQueries
from hardwon.notes.relevance import NoteFilter
from hardwon.notes.rows import NoteRow
from hardwon.recall import episodes, reasons, relevance
from hardwon.recall.episodes import Relevant
from hardwon.recall.items import Findings, Found, FoundItem
from hardwon.recall.relevance import Asker
from hardwon.recall.search import Filters, Search
from hardwon.runtime.sections import BriefEntry
from hardwon.store import Store
from hardwon.text.excerpts import around_match, undecorated
from hardwon.text.plain import one_line
from hardwon.text.prompts import COMPLAINTS, subject_of, topic_terms

KINDS = ("memory", "note", "prompt", "request", "reply", "failure")

_LOOKED_UP = ("map", "procedure")  # the files show these, and the brief has the commands that they do not
_CONSIDERED = 12
_MAX_MEMORIES = 4
_MAX_NOTES = 2
_BYTES = 1400  # of a prompt's default budget, what is left beside the heading


def relevant(
    search: Search, text: str, filters: Filters, asker: Asker, now: float
) -> tuple[list[Relevant], str | None]:
    """Memories, notes, commits and past turns, in that order. And why vectors took no part, if they did not."""
    text = subject_of(text)
    if not (topic := topic_terms(text)):
        return [], None
    findings = search.find(text, filters, _CONSIDERED, now, top_up=2, only=topic - COMPLAINTS)
    prompt = relevance.Prompt(text, topic, search.spread(topic, filters.project), asker.said)
    margins, is_news = relevance.clearly_bearing(findings, prompt), NoteFilter(asker.agent, asker.place)
    clear = [
        one
        for one in findings.found
        if one.item.id in margins or (asker.wants_more and relevance.may_bear(one, topic))
        if (not one.item.note or is_news(one.item.note)) and not _is_unconfirmed(one.item)
        if asker.wants_more or one.item.row.get("kind") not in _LOOKED_UP
    ]
    trust = MemoryQueries(search.store).confidences([one.item.memory for one in clear if one.item.memory], now)
    clear = [one for one in clear if not one.item.is_memory or trust[one.item.id].value >= DOUBTED]
    entries = _written_down(search.store, clear, findings, asker.told)
    turns = [one for one in clear if one.item.event]
    rival = max((margins.get(one.item.id, 0) for one in turns), default=-1)
    entries += [Relevant(entry, ("text",)) for entry in reasons.entries(search, prompt, filters, asker, now, rival)]
    room = _BYTES * (2 if asker.wants_more else 1) - sum(len(one.entry.line.encode()) for one in entries)
    told = {*asker.told, *(id for one in entries for id in one.entry.ids)}
    return entries + episodes.entries(search, turns, findings, told, room), findings.degraded


def _is_unconfirmed(item: FoundItem) -> bool:
    """A candidate may be the very opposite of what the user wants. It is found by search, and never volunteered."""
    return item.memory is not None and item.memory["status"] == "candidate" and item.row["kind"] in MEMORY_KINDS


def _written_down(store: Store, clear: list[Found], findings: Findings, told: Collection[str]) -> list[Relevant]:
    """The memories and notes."""
    entries = []
    memories = [(item.memory, rank) for item, rank in clear if item.memory]
    notes = [(item, item.note, rank) for item, rank in clear if item.note and item.id not in told]
    for row, rank in [(row, rank) for row, rank in memories if row["id"] not in told][:_MAX_MEMORIES]:
        entries.append(Relevant(BriefEntry((row["id"],), wording.memory_line(store, row)), rank.paths))
    for item, note, rank in notes[:_MAX_NOTES]:
        excerpt = around_match(undecorated(item.text), frozenset(findings.weights), 400)
        entries.append(Relevant(BriefEntry((item.id,), _note_line(note, excerpt)), rank.paths))
    return entries


def _note_line(row: NoteRow, excerpt: str) -> str:
    under = f", under {wording.quoted(row['heading'], 100)}" if row["heading"] else ""
    return f'- {local_day(row["at"])}, {one_line(row["path"])}{under}: "{excerpt}" [{row["id"]}]'
