"""Puts the course of a turn into words, within a number of bytes."""

from collections.abc import Iterator
from typing import NamedTuple

from hardwon import wiring
from hardwon.capture.row_types import EventRow
from hardwon.commits.queries import CommitQueries
from hardwon.commits.records import fate
from hardwon.core.loading import load
from hardwon.core.model import MEMORY_KINDS
from hardwon.core.times import local_day
from hardwon.memories import wording
from hardwon.memories.queries import MemoryQueries
from hardwon.recall import turns
from hardwon.recall.items import FoundItem
from hardwon.recall.turns import Course, Turn, Weights
from hardwon.store import Store
from hardwon.text import reactions
from hardwon.text.excerpts import gist
from hardwon.text.prompts import is_substantial
from hardwon.text.terms import term_set

_NAMED = 0.2  # of the query's words
_MEMORY = 200  # characters


class Line(NamedTuple):
    label: str
    id: str  # of the message that it quotes, if it does
    words: str


class Part(NamedTuple):
    label: str
    row: EventRow
    claim: float  # on the bytes, beside the other parts


def told(store: Store, item: FoundItem, course: Course, weights: Weights, size: int) -> list[Line]:
    """What a short part leaves goes to the others."""
    parts = [*_own_parts(store, item, course, weights), *_later_parts(course, weights)]
    words, claims = {}, sum(part.claim for part in parts)
    for part in sorted(parts, key=lambda part: len(part.row["text"]) / part.claim):
        focus = item.passage["start"] if part.row["id"] == item.id else 0
        words[part.row["id"]] = text = gist(part.row["text"], weights, int(size * part.claim / claims), focus)
        size, claims = size - len(text.encode()), claims - part.claim
    lines = [Line(part.label, part.row["id"], words[part.row["id"]]) for part in parts]
    since = [*_replacements(store, list(words)), _undoing(store, course)]
    return lines + [Line("Since then", "", one) for one in since if one]


def _replacements(store: Store, quoted: list[str]) -> Iterator[str]:
    """A model has seen the user change their mind, in whatever words, and a memory holds what they said last."""
    memories = MemoryQueries(store)
    drawn = memories.by_ids(memories.quoting(quoted))
    for old in (row for row in drawn.values() if row["status"] == "superseded" and row["kind"] in MEMORY_KINDS):
        said, last, passed = wording.quoted(old["text"], _MEMORY // 2), old, set()
        while last["superseded_by"] not in passed and (found := memories.by_ids([last["superseded_by"]])):
            passed.add(last["superseded_by"])
            [last] = found.values()
        if last["status"] != "active":
            yield f"{said} no longer holds."
        elif last["id"] not in drawn:
            yield f"{said} was replaced by {wording.quoted(last['text'], _MEMORY)} [{last['id']}]"


def _undoing(store: Store, course: Course) -> str:
    """By git, which may say why, or by later edits. A bare "commit it" belongs to the turn before."""
    turn, reaction = course.turn, course.reaction
    if not (ask := turn.ask):
        return ""
    if ending := (reaction if reaction and not is_substantial(reaction.typed) else turn).conclusion:
        for row in CommitQueries(store).reverted_among(ask["project"], ask["session"], ask["at"], ending["at"]):
            if since := fate(store, row):
                return f"That turn made commit {row['hash'][:7]}, and {since}"
    at = load(wiring.TAKEN_BACK)(store, ask)
    return f"That turn's edits were reverted or replaced on {local_day(at)}." if at else ""


def _own_parts(store: Store, item: FoundItem, course: Course, weights: Weights) -> list[Part]:
    turn, parts = course.turn, []
    if ask := turn.ask:
        if ask["id"] != item.id and not is_substantial(ask["text"]):
            ask = turns.request_behind(store, ask) or ask
        is_key = ask["id"] == item.id or (ask is turn.ask and reactions.directs(turn.typed))
        parts.append(Part("Asked" if ask["kind"] == "prompt" else "Task", ask, 3 if is_key else 1))
    claim = 4 if course.sequel else 6
    if item.event and item.event["kind"] == "reply":
        best: EventRow | None = item.event
    else:  # of equals, the last
        best = max(reversed(turn.replies), key=lambda row: turns.share(term_set(row["text"]), weights), default=None)
    if best and turn.conclusion and best["id"] != turn.conclusion["id"]:
        return [*parts, Part("On the way", best, claim * 0.6), Part("Answer", turn.conclusion, claim * 0.4)]
    return [*parts, Part("Answer", best, claim)] if best else parts


def _later_parts(course: Course, weights: Weights) -> list[Part]:
    parts, (turn, reaction, sequel, remarks) = [], course
    if reaction and reaction is not sequel:
        label = "The user then objected" if reaction.objects else "The user then said"
        if reaction.objects or not turn.replies:
            parts += _exchange(reaction, label, 2.5, 1.5 if sequel else 3)
        elif not sequel or is_substantial(reaction.typed):
            parts += _exchange(reaction, label, 1.2, 0)
    if sequel and sequel.ask:
        is_elsewhere = turn.ask and turn.ask["session"] != sequel.ask["session"]
        when = f" ({local_day(sequel.ask['at'])})" if is_elsewhere else ""
        named, directs = turns.share(sequel.typed_words, weights), reactions.directs(sequel.typed)
        is_last = all(one.ask["at"] < sequel.ask["at"] for one in remarks if one.ask)
        if sequel.objects and named >= _NAMED and is_last:
            label = "The user's last word, which overrides that"
        elif sequel is reaction:  # what they objected to, if anything, is for the reader to see
            label = "The user then objected" if sequel.objects else "The user then said"
        else:
            label = "The user's last word" if directs and named >= _NAMED and is_last else "Later"
        parts += _exchange(sequel, label + when, 3 if directs else 1.5, 4)
    parts += [part for one in remarks for part in _exchange(one, "The user also said", 1.5, 0)]
    return sorted(parts, key=lambda part: (part.row["at"], part.row["seq"]))


def _exchange(turn: Turn, label: str, claim: float, answer_claim: float) -> list[Part]:
    parts = [Part(label, turn.ask, claim)] if turn.ask else []
    return [*parts, Part("Outcome", turn.conclusion, answer_claim)] if turn.conclusion and answer_claim else parts
