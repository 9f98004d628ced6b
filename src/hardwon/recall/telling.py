"""Puts the course of a turn into words, within a number of bytes."""

from typing import NamedTuple

from hardwon import wiring
from hardwon.capture.row_types import EventRow
from hardwon.core.loading import load
from hardwon.core.times import local_day
from hardwon.recall import turns
from hardwon.recall.items import FoundItem
from hardwon.recall.turns import Course, Turn, Weights
from hardwon.store import Store
from hardwon.text import reactions
from hardwon.text.excerpts import gist
from hardwon.text.prompts import is_substantial
from hardwon.text.terms import term_set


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
    if course.turn.ask and (at := load(wiring.TAKEN_BACK)(store, course.turn.ask)):
        lines.append(Line("Since then", "", f"That turn's edits were reverted or replaced on {local_day(at)}."))
    return lines


def _own_parts(store: Store, item: FoundItem, course: Course, weights: Weights) -> list[Part]:
    turn, parts = course.turn, []
    if ask := turn.ask:
        if ask["id"] != item.id and not is_substantial(ask["text"]):
            ask = turns.request_behind(store, ask) or ask
        is_key = ask["id"] == item.id or (ask is turn.ask and reactions.directs(turn.typed))
        parts.append(Part("Asked" if ask["kind"] == "prompt" else "Task", ask, 3 if is_key else 1))
    claim = 3 if course.last_word else 6
    if item.event and item.event["kind"] == "reply":
        best: EventRow | None = item.event
    else:  # of equals, the last
        best = max(reversed(turn.replies), key=lambda row: turns.share(term_set(row["text"]), weights), default=None)
    if best and turn.conclusion and best["id"] != turn.conclusion["id"]:
        return [*parts, Part("On the way", best, claim * 0.6), Part("Answer", turn.conclusion, claim * 0.4)]
    return [*parts, Part("Answer", best, claim)] if best else parts


def _later_parts(course: Course, weights: Weights) -> list[Part]:
    parts, (turn, reaction, last_word) = [], course
    if reaction and reaction is not last_word:
        goes_on = not last_word and turns.share(reaction.typed_words, weights) >= 0.3
        parts += _exchange(reaction, "The user then said", 1.5, 4 if not turn.replies else 2 if goes_on else 0)
    if last_word and last_word.ask:
        is_elsewhere = turn.ask and turn.ask["session"] != last_word.ask["session"]
        when = f" ({local_day(last_word.ask['at'])})" if is_elsewhere else ""
        if last_word.objects and not last_word.typed_words.isdisjoint(weights):
            label = "The user's last word, which overrides that"
        else:  # what they objected to, if anything, is for the reader to see
            label = "The user then objected" if last_word is reaction and last_word.objects else "The user's last word"
        parts += _exchange(last_word, label + when, 3, 2.5)
    return parts


def _exchange(turn: Turn, label: str, claim: float, answer_claim: float) -> list[Part]:
    parts = [Part(label, turn.ask, claim)] if turn.ask else []
    return [*parts, Part("Outcome", turn.conclusion, answer_claim)] if turn.conclusion and answer_claim else parts
