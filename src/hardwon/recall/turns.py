"""A turn as it is told later: what was asked, what the agent concluded, how the person took it, and the last word."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.row_types import EventRow, MomentRow
from hardwon.store import Store
from hardwon.text import reactions
from hardwon.text.note_line import without_notes
from hardwon.text.prompts import is_english, is_substantial, topic_terms
from hardwon.text.terms import term_set

Weights = Mapping[int, float]  # of a query's words

_ASKING = ("prompt", "request")
_MESSAGES_READ = 60  # after the turn's start
_CUT_OFF = re.compile(r"(?s).{0,300}(?::|\bLet me (?!know)[^\n]{0,150})")  # narration, in a turn that was interrupted
_PROMISING, _AS_PROMISING, _WORTH_A_REMARK = 2.5, 0.5, 1.5
_REMARK = 400  # characters
_SHORT = 6  # words, too few for a subject of their own
_IN_COMMON = 3  # words, between turns of two sessions that have the same subject
_READ = 6000  # characters of a message


@dataclass(eq=False)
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
        return term_set(self._text)

    @cached_property
    def topic(self) -> frozenset[int]:
        return topic_terms(self._text)

    @property
    def _text(self) -> str:
        return " ".join(without_notes(row["text"][:_READ]) for row in (self.ask, self.conclusion) if row)


class Course(NamedTuple):
    """A turn, and what came of it."""

    turn: Turn
    reaction: Turn | None = None  # the next one, unless the person just went on to something else
    sequel: Turn | None = None  # the later one that is likeliest to have settled the subject
    remarks: Sequence[Turn] = ()  # others in which the person said in a few words how it is to be


def courses(
    store: Store, events: Sequence[EventRow], weights: Weights, others: Sequence[EventRow] = ()
) -> list[Course]:
    """Of the turns that hold these messages. The last word on one may lie in another, or in one of `others`."""
    runs, ids = [_turns_from(store, event) for event in events], {event["id"] for event in events}
    found = [run[0] for run in runs] + [turn_of(store, event) for event in others if runs and event["id"] not in ids]
    return [_course(run, weights, found) for run in runs]


def _course(run: list[Turn], weights: Weights, found: list[Turn]) -> Course:
    turn, *later = run
    subject = {term: weights[term] for term in turn.words & weights.keys()}
    reaction = later[0] if later and _reacts(later[0], turn) else None
    candidates, is_going_on = [], True  # the talk has not left the subject
    for one in later:
        candidates.append((one, _promise(one, subject, weights) + 0.75 * is_going_on + 0.6 * (one is reaction)))
        is_going_on &= share(one.words, subject) >= 0.35 or len(topic_terms(one.typed[:_READ])) < _SHORT
    if start := turn.conclusion or turn.ask:
        seen = {id for one in run for id in one.ids}
        for one in found:
            is_later = one.ask and one.ask["at"] > start["at"] and one.ask["project"] == start["project"]
            if is_later and seen.isdisjoint(one.ids) and len(one.topic & turn.topic) >= _IN_COMMON:
                candidates.append((one, _promise(one, subject, weights)))
                seen.update(one.ids)  # its prompt and its reply may both have been found
    candidates.sort(key=lambda one: -one[1])
    close = [one for one, promise in candidates if promise >= max(_PROMISING, candidates[0][1] - _AS_PROMISING)]
    turning = [one for one in close if one.objects or reactions.chooses(one.typed)]
    latest = max(turning, key=lambda one: one.ask["at"] if one.ask else 0, default=None)
    sequel = latest or next(iter(close), None)
    remarks = [
        one
        for one, promise in candidates
        if promise >= _WORTH_A_REMARK and one not in (reaction, sequel) and len(one.typed) < _REMARK
        if reactions.directs(one.typed) and not one.typed_words.isdisjoint(weights)
    ]
    return Course(turn, reaction, sequel, remarks[:2])


def _promise(turn: Turn, subject: Weights, weights: Weights) -> float:
    """How likely a later turn is to have settled the subject. The weights were fitted to model-written questions."""
    if not (discussed := share(turn.words, subject)):
        return 0
    verdict = term_set(turn.conclusion["text"][:500]) if turn.conclusion else frozenset()
    return (
        2 * discussed
        + 1.5 * share(verdict, weights)
        + 0.95 * (not turn.typed_words.isdisjoint(subject))
        + 1.2 * reactions.chooses(turn.typed)
        + 0.6 * turn.objects
        + 0.3 * reactions.directs(turn.typed)
        - math.log1p(len(turn.typed) / 300)
    )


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
