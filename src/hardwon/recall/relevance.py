"""Whether what was found bears on what was asked.

Ranking says what is best; it cannot say whether the best is any good. That is judged here, by measures that do not
depend on what else was found.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardwon.core.model import FIX
from hardwon.index.ranking import Ranked
from hardwon.recall.items import Found, FoundItem
from hardwon.text import reactions
from hardwon.text.passages import Role
from hardwon.text.prompts import CHORES, name_terms, topic_terms
from hardwon.text.terms import UNSPACED, term_set

_WRITTEN_DOWN = (Role.MEMORY, Role.NOTE)
_MOST_SESSIONS, _FEW_SESSIONS = 0.5, 0.25
_TURNS_JUDGED = 3
_LONG_NOTE = 30  # words
_TYPED_LINES = 6
_QUESTION_WORDS, _PASTED_WORDS = 9, 50  # a paste asks for whatever is most like it
_UNSPACED = re.compile(f"[{UNSPACED}]")  # many pairs of such characters straddle two words
_REQUEST = re.compile(r"(?i)\W*(?:(?:can|could) (?:you|we)|please|let.?s|i (?:want|need|would))\b")  # for related work
_SEASONED = 4000  # passages


def any_answers(found: Sequence[Found], query: str, passages: int) -> bool:
    """For a search among so many passages.

    A question about what never happened shares its common words with the history, and lacks its rare ones. That says
    less of a long query, which nothing holds whole, and of a short history, which lacks most words.
    """
    words = len(topic_terms(query) or term_set(query)) * (1.6 if _UNSPACED.search(query) else 1)
    usual = 0.15 + (0.28 if _REQUEST.match(query) else 0.45) * min(1, passages / _SEASONED)

    def answers(item: FoundItem, rank: Ranked) -> bool:
        needed = usual * (0.7 if item.role in _WRITTEN_DOWN else 1)
        needed = needed if rank.cosine >= 0.35 else max(needed, 0.35)  # words alone must be more than one in four
        return _held(rank) + _meant(rank) >= needed * min(1, math.sqrt(_QUESTION_WORDS / words))

    return not 0 < words <= _PASTED_WORDS or any(answers(*one) for one in found)


def _held(rank: Ranked) -> float:
    """Words that stand together count for more than those strewn over a long turn."""
    return (rank.coverage + rank.turn_coverage) / 2


def _meant(rank: Ranked) -> float:
    """What closeness in meaning makes up for. Where that is unknown, there is the benefit of the doubt."""
    return 0.05 if math.isnan(rank.cosine) else max(0, rank.cosine - 0.3)


class Prompt(NamedTuple):
    text: str
    topic: frozenset[int]
    spread: Mapping[int, float]  # of each of those words, the share of the project's sessions that use it

    @property
    def is_pasted(self) -> bool:
        return self.text.count("\n") > _TYPED_LINES

    @property
    def complains(self) -> bool:
        return not self.is_pasted and reactions.complains(self.text)

    def telling(self, words: frozenset[int], most: float) -> frozenset[int]:
        """What many sessions say, such as the project's name, proves nothing."""
        return frozenset(term for term in self.topic & words if self.spread.get(term, 0) <= most)


def clearly_bearing(found: Sequence[Found], prompt: Prompt) -> list[Found]:
    """In their order. Of past turns only the best few are looked at, so a weaker one never stands in for them."""
    turns = [one for one in found if one.item.event][:_TURNS_JUDGED]
    margins = {one.item.id: _margin(one, prompt) for one in turns}
    clear = {one.item.id for one in turns if margins[one.item.id] >= 0 and _is_particular(one, prompt)}
    if clear and margins[turns[0].item.id] >= -0.15:  # the subject has come up, and this is its best turn
        clear.add(turns[0].item.id)
    # A second turn is right far less often than the first.
    first = next((id for id in margins if id in clear), None)
    clear = {id for id in clear if id == first or margins[id] >= (0 if prompt.complains else 0.2)}
    return [one for one in found if one.item.id in clear or (not one.item.event and _is_about(one, prompt))]


def _is_about(found: Found, prompt: Prompt) -> bool:
    """For a memory or a note."""
    (item, rank), topic = found, prompt.topic
    own = topic_terms(f"{item.text} {item.row.get('tags', '')}")
    shared, telling = len(topic & own), len(prompt.telling(own, _MOST_SESSIONS))
    if not own or (item.memory and item.memory["author"] == "learned" and own <= topic):
        return False
    if item.memory and item.memory["kind"] == FIX and (parts := json.loads(item.memory["parts"])):
        # Every fix has "failed", a command and some paths, as does any pasted log. Only its error sets it apart.
        error = topic_terms(parts[0])
        return len(error & topic) >= max(min(3, len(error)), 1, len(error) / 2)
    if item.note and len(own) > _LONG_NOTE:  # it shares a few words with most prompts, as a turn does
        return _margin(found, prompt) >= -0.1 and _is_particular(found, prompt)
    # These are short, so it also counts when the prompt holds much of one.
    overlap = max(rank.coverage, shared / len(topic), shared / len(own))
    if shared == len(topic) >= 2:
        return True
    named = bool(prompt.telling(name_terms(item.text), _MOST_SESSIONS))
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


def _margin(found: Found, prompt: Prompt) -> float:
    """By how much a past turn is close enough. A complaint needs less: what looks like a fault was often decided on."""
    rank, length = found.rank, math.sqrt(min(max(len(prompt.topic), 6), 24) / 6)  # nothing holds all of a long prompt
    if math.isnan(rank.cosine):
        length *= 1.35 if _UNSPACED.search(prompt.text) else 1
        closeness = 0.2 + length * (0.75 * rank.coverage + 0.25 * rank.turn_coverage)
    else:
        closeness = rank.cosine + length * _held(rank) / 2
    return closeness - (1.0 if prompt.is_pasted else 0.68 if prompt.complains else 0.9)


def _is_particular(found: Found, prompt: Prompt) -> bool:
    """ "Run the tests" has been said often, and is no lead. "Yes, and..." is about the session at hand."""
    own = topic_terms(found.item.text)
    if min(len(prompt.topic), len(own)) < 3 or reactions.carries_on(prompt.text):
        return False
    telling, rare = (len(prompt.telling(own, most) - CHORES) for most in (_MOST_SESSIONS, _FEW_SESSIONS))
    if prompt.complains:
        return telling + rare >= 2 or found.rank.cosine >= 0.75
    return telling + rare >= (5 if math.isnan(found.rank.cosine) else 3) and telling >= 2


def may_bear(found: Found, topic: frozenset[int]) -> bool:
    item, rank = found
    shared = len(topic & topic_terms(item.text))
    return rank.cosine >= 0.4 or shared >= (1 if item.is_memory else min(2, len(topic)))
