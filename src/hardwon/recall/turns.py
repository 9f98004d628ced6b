"""A turn as it is told later: what was asked, what the agent concluded, how the person took it, and the last word."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow, MomentRow
from hardwon.store import Store
from hardwon.text import reactions
from hardwon.text.prompts import is_english, is_substantial, topic_terms
from hardwon.text.terms import term_set

Weights = Mapping[int, float]  # of a query's words

_ASKING = ("prompt", "request")
_MESSAGES_READ = 40  # after the turn's start
_CUT_OFF = re.compile(r"(?s).{0,300}(?::|\bLet me (?!know)[^\n]{0,150})")  # narration, in a turn that was interrupted
_NEAR = 3  # turns, in which an objection need not name its subject
_SHORT = 6  # words, too few for a subject of their own
_READ = 6000  # characters of a message


@dataclass
class Turn:
    ask: EventRow | None
    replies: list[EventRow]  # without the narration

    @property
    def conclusion(self) -> EventRow | None:
        return self.replies[-1] if self.replies else None

    @property
    def typed(self) -> str:
        return self.ask["text"] if self.ask and self.ask["kind"] == "prompt" else ""

    @cached_property
    def typed_words(self) -> frozenset[int]:
        return term_set(self.typed[: reactions.HEAD])

    @cached_property
    def objects(self) -> bool:
        return bool(self.ask and self.ask["rejects"]) or reactions.objects(self.typed)

    @property
    def ids(self) -> list[str]:
        return [row["id"] for row in (self.ask, self.conclusion) if row]

    @cached_property
    def words(self) -> frozenset[int]:
        return term_set(" ".join(row["text"][:_READ] for row in (self.ask, self.conclusion) if row))


class Course(NamedTuple):
    """A turn, and what came of it."""

    turn: Turn
    reaction: Turn | None = None  # the next one, unless the person just went on to something else
    last_word: Turn | None = None  # the latest in which the person changed course on the subject


def courses(store: Store, events: Sequence[EventRow], weights: Weights) -> list[Course]:
    """Of the turns that hold these messages. One of them may have the last word on another."""
    runs = [_turns_from(store, event) for event in events]
    return [_course(event, run, weights, [run[0] for run in runs]) for event, run in zip(events, runs, strict=True)]


def _course(event: EventRow, run: list[Turn], weights: Weights, elsewhere: list[Turn]) -> Course:
    turn, *later = run
    subject = {term: weights[term] for term in turn.words & weights.keys()}
    reaction = later[0] if later and _reacts(later[0], turn) else None
    last_word = reaction if reaction and reaction.objects else None
    previous, plainest = turn, 0.0  # how plainly a prompt has been about the subject
    is_going_on = True  # the talk has not left the subject
    for number, one in enumerate(later):
        named, discussed = share(one.typed_words, subject), share(one.words, subject)
        if is_going_on and _reacts(one, previous):
            is_pointed = named > 0 and (one.objects or reactions.chooses(one.typed))
            is_near = is_pointed and discussed >= (0.35 if number < _NEAR else 0.6)
            settles = is_near or (named >= 0.25 and discussed >= 0.5)
            is_going_on = discussed >= 0.35 or len(topic_terms(one.typed)) < _SHORT
        else:
            settles, is_going_on = named >= 0.4 and discussed >= 0.7, discussed >= 0.5
        if settles and (one.objects or reactions.directs(one.typed)) and named + discussed >= 0.85 * plainest:
            last_word, plainest = one, max(plainest, named + discussed)
        previous = one
    for one in elsewhere:
        latest = last_word.ask if last_word and last_word.ask else event
        is_later = one.ask and one.ask["at"] > latest["at"] and one.ask["project"] == event["project"]
        if is_later and one.objects and share(one.typed_words, weights) >= 0.5:
            last_word = one
    return Course(turn, reaction, last_word)


def turn_of(store: Store, event: EventRow) -> Turn:
    return _turns_from(store, event)[0]


def request_behind(store: Store, event: MomentRow) -> EventRow | None:
    """The latest request before an event that says more than "yes"."""
    asked = [row for row in EventQueries(store).before(event, 8, _ASKING) if not row["subagent"] or event["subagent"]]
    return next((row for row in asked if is_substantial(row["text"])), asked[0] if asked else None)


def share(words: frozenset[int], weights: Weights) -> float:
    return sum(weights[term] for term in words & weights.keys()) / (sum(weights.values()) or 1)


def _turns_from(store: Store, event: EventRow) -> list[Turn]:
    """The event's own turn, and some that follow it in its session."""
    turns = [Turn(None, [])]
    for row in EventQueries(store).dialogue_around(event, _MESSAGES_READ):
        if row["kind"] == "reply":
            if row["id"] == event["id"] or not _CUT_OFF.fullmatch(row["text"]):
                turns[-1].replies.append(row)
        elif (row["at"], row["seq"]) <= (event["at"], event["seq"]):
            turns = [Turn(row, [])]
        else:
            turns.append(Turn(row, []))
    return turns


def _reacts(turn: Turn, previous: Turn) -> bool:
    """In doubt it does: a rejection that is left out costs more than a stray remark."""
    if not (typed := turn.typed[:_READ]):
        return False
    topic = topic_terms(typed)
    return turn.objects or len(topic) < _SHORT or not is_english(typed) or len(topic & previous.words) >= 2
