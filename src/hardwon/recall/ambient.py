"""Chooses the few things that clearly bear on a prompt. For most prompts that is nothing."""

from collections.abc import Collection
from dataclasses import dataclass

from hardwon.core.model import MEMORY_KINDS, Place
from hardwon.core.times import local_day
from hardwon.memories import wording
from hardwon.memories.confidence import DOUBTED
from hardwon.memories.queries import MemoryQueries
from hardwon.notes.relevance import NoteFilter
from hardwon.notes.rows import NoteRow
from hardwon.recall import episodes, reasons, relevance
from hardwon.recall.episodes import Relevant
from hardwon.recall.items import Findings, Found, FoundItem
from hardwon.recall.search import Filters, Search
from hardwon.runtime.sections import BriefEntry
from hardwon.store import Store
from hardwon.text.excerpts import around_match, undecorated
from hardwon.text.plain import one_line
from hardwon.text.prompts import COMPLAINTS, subject_of, topic_terms

KINDS = ("memory", "note", "prompt", "request", "reply", "failure")

_CONSIDERED = 12
_MAX_MEMORIES = 4
_MAX_NOTES = 2
_BYTES = 1400  # of a prompt's default budget, what is left beside the heading


@dataclass(frozen=True, slots=True)
class Asker:
    place: Place
    session: str = ""  # its key
    agent: str = ""
    told: Collection[str] = ()  # the ids of what it has heard
    said: frozenset[int] = frozenset()  # the words that it has used
    wants_more: bool = False  # it asked, and gets likely things too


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
        if asker.wants_more or one.item.row.get("kind") != "map"  # one `ls` would show that
    ]
    trust = MemoryQueries(search.store).confidences([one.item.memory for one in clear if one.item.memory], now)
    clear = [one for one in clear if not one.item.is_memory or trust[one.item.id].value >= DOUBTED]
    entries, sources = _written_down(search.store, clear, findings, asker.told)
    turns = [one for one in clear if one.item.event]
    rival = max((margins.get(one.item.id, 0) for one in turns), default=-1)
    commits = reasons.entries(search, prompt, filters, asker.place, asker.session, asker.told, now, rival)
    entries += [Relevant(entry, ("text",)) for entry in commits]
    room = _BYTES * (2 if asker.wants_more else 1) - sum(len(one.entry.line.encode()) for one in entries)
    return entries + episodes.entries(search, turns, findings, {*asker.told, *sources}, room), findings.degraded


def _is_unconfirmed(item: FoundItem) -> bool:
    """A candidate may be the very opposite of what the user wants. It is found by search, and never volunteered."""
    return item.memory is not None and item.memory["status"] == "candidate" and item.row["kind"] in MEMORY_KINDS


def _written_down(
    store: Store, clear: list[Found], findings: Findings, told: Collection[str]
) -> tuple[list[Relevant], set[str]]:
    """The memories and notes, and the events that those stand in for."""
    entries = []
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
        excerpt = around_match(undecorated(item.text), frozenset(findings.weights), 400)
        entries.append(Relevant(BriefEntry((item.id,), _note_line(note, excerpt)), rank.paths))
    return entries, sources


def _note_line(row: NoteRow, excerpt: str) -> str:
    under = f", under {wording.quoted(row['heading'], 100)}" if row["heading"] else ""
    return f'- {local_day(row["at"])}, {one_line(row["path"])}{under}: "{excerpt}" [{row["id"]}]'
