"""Whether what was found bears on what was asked.

Ranking says what is best; it cannot say whether the best is any good. That is judged here, by measures that do not
depend on what else was found.
"""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from hardwon.core.model import FIX, Place
from hardwon.index.ranking import Ranked
from hardwon.recall.items import Findings, Found, FoundItem
from hardwon.text import reactions
from hardwon.text.passages import Role
from hardwon.text.prompts import CHORES, COMPLAINTS, name_terms, topic_terms
from hardwon.text.terms import term_set, unspaced

_WRITTEN_DOWN = (Role.MEMORY, Role.NOTE)
_PRINTED = (Role.CALL, Role.EDIT, Role.OUTPUT)  # code and logs hold most words somewhere
_MOST_SESSIONS = 0.5
_BAR, _FURTHER_DOWN = 3.3, 0.3
_PAIRS_A_WORD = 1.6  # in scripts without spaces, where many pairs of characters straddle two words
_TURNS_JUDGED = 3
_LONG_NOTE = 30  # words
_TYPED_LINES = 6
_OPENING, _DIRECTION = 300, 800  # characters
_QUESTION_WORDS, _PASTED_WORDS = 9, 50  # a paste asks for whatever is most like it
_REQUEST = re.compile(r"(?i)\W*(?:(?:can|could) (?:you|we)|please|let.?s|i (?:want|need|would))\b")  # for related work
_SEASONED = 4000  # passages


def any_answers(found: Sequence[Found], query: str, passages: int, names_unknown: bool) -> bool:
    """For a search among so many passages. `names_unknown` if the query names something that none of them does.

    A question about what never happened shares its common words with the history, and lacks its rare ones. That says
    less of a long query, which nothing holds whole, and of a short history, which lacks most words.
    """
    words = len(topic_terms(query) or term_set(query)) * (_PAIRS_A_WORD if unspaced(query) else 1)
    seasoned = min(1, passages / _SEASONED)
    usual = 0.15 + (0.28 if _REQUEST.match(query) else 0.45 + 0.3 * names_unknown) * seasoned

    def answers(item: FoundItem, rank: Ranked) -> bool:
        needed = usual * (0.7 if item.role in _WRITTEN_DOWN else 1)
        needed = needed if rank.cosine >= 0.35 else max(needed, 0.35)  # words alone must be more than one in four
        needed += 0.2 * seasoned * (item.role in _PRINTED)
        return _held(rank) + _meant(rank) >= needed * min(1, math.sqrt(_QUESTION_WORDS / words))

    return not 0 < words <= _PASTED_WORDS or any(answers(*one) for one in found)


def _held(rank: Ranked) -> float:
    """Words that stand together count for more than those strewn over a long turn."""
    return (rank.coverage + rank.turn_coverage) / 2


def _meant(rank: Ranked) -> float:
    """What closeness in meaning makes up for. Where that is unknown, there is the benefit of the doubt."""
    return 0.05 if math.isnan(rank.cosine) else max(0, rank.cosine - 0.3)


class Asker(NamedTuple):
    place: Place
    session: str = ""  # its key
    agent: str = ""
    told: Collection[str] = ()  # the ids of what it has heard
    said: frozenset[int] = frozenset()  # the words that it has used
    wants_more: bool = False  # it asked, and gets likely things too


class Prompt(NamedTuple):
    text: str
    topic: frozenset[int]
    spread: Mapping[int, float]  # of each of those words, the share of the project's sessions that use it
    said: frozenset[int] = frozenset()  # the words that the asking session has used already

    @property
    def complains(self) -> bool:
        return self.text.count("\n") <= _TYPED_LINES and reactions.complains(self.text)

    def telling(self, words: frozenset[int]) -> frozenset[int]:
        """What most sessions say, such as the project's name, proves nothing."""
        return frozenset(term for term in self.topic & words if self.spread.get(term, 0) <= _MOST_SESSIONS)


def margin(prompt: Prompt, findings: Findings, found: Found, text: str, cosine: float) -> float:
    """By how much a past turn, a commit or a long note is worth telling unasked.

    The weights are a logistic fit, rounded, to model-labelled lines for real prompts and to model-written bug reports.
    """
    topic, own, weights = prompt.topic, topic_terms(text), findings.weights
    if min(len(topic), len(own)) < 2 or reactions.carries_on(prompt.text):
        return -math.inf
    # Most prompts go on with what their session has in hand, and the agent knows more of that than we do.
    new = 1 - sum(weights.get(term, 0) for term in topic & prompt.said) / (sum(weights.get(t, 0) for t in topic) or 1)
    leads = sum(1 - prompt.spread.get(term, 0) for term in (topic & own) - prompt.said - CHORES - COMPLAINTS)
    held = _held(found.rank)
    if math.isnan(cosine):
        leads /= _PAIRS_A_WORD if unspaced(prompt.text) else 1
        closeness = 1.15 + 0.9 * held * math.sqrt(min(len(topic), 24) / 6)
    else:  # a text that the prompt repeats is the same routine, or was pasted from there
        closeness = 3.8 * cosine + 0.5 * held * new - 1.8 * len(topic & own) / len(own)
    return (
        closeness
        + 0.9 * math.log1p(leads)
        + 0.65 * prompt.complains * new  # what looks like a fault was often decided on
        + (0.5 if prompt.complains else 0.25) * (not prompt.said and len(prompt.text) < _OPENING)
        + 0.5 * (found.item.role == Role.PROMPT and len(text) < _DIRECTION and reactions.directs(text))
        - 0.45 * math.log1p(prompt.text.count("\n"))
        - 0.9 * len(topic & CHORES) / len(topic)
        - (_BAR if leads >= 1 or cosine >= 0.75 else math.inf)
    )


def worth_telling(margins: Sequence[float], prompt: Prompt) -> list[int]:
    """The places of the best and perhaps a second, which is right far less often."""
    order = sorted(range(len(margins)), key=lambda place: -margins[place])
    if not order or margins[order[0]] < 0:
        return []
    is_report = prompt.complains and 4 * len(prompt.topic & prompt.said) <= len(prompt.topic)
    return order[: 2 if order[1:] and margins[order[1]] >= (-0.6 if is_report else 1) else 1]


def clearly_bearing(findings: Findings, prompt: Prompt) -> dict[str, float]:
    """The ids, with each turn's margin. Only the best few turns count, so a weaker one never stands in for them."""
    turns = [one for one in findings.found if one.item.event][:_TURNS_JUDGED]
    margins = [
        margin(prompt, findings, one, one.item.text, one.rank.cosine) - _FURTHER_DOWN * bool(place)
        for place, one in enumerate(turns)
    ]
    clear = {turns[place].item.id: margins[place] for place in worth_telling(margins, prompt)}
    return clear | {one.item.id: 0 for one in findings.found if not one.item.event and _is_about(one, prompt, findings)}


def _is_about(found: Found, prompt: Prompt, findings: Findings) -> bool:
    """For a memory or a note."""
    (item, rank), topic = found, prompt.topic
    own = topic_terms(f"{item.text} {item.row.get('tags', '')}")
    shared, telling = len(topic & own), len(prompt.telling(own))
    if not own or (item.memory and item.memory["author"] == "learned" and own <= topic):
        return False
    if item.memory and item.memory["kind"] == FIX and (parts := json.loads(item.memory["parts"])):
        # Every fix has "failed", a command and some paths, as does any pasted log. Only its error sets it apart.
        error = topic_terms(parts[0])
        return len(error & topic) >= max(min(3, len(error)), 1, len(error) / 2)
    if item.note and len(own) > _LONG_NOTE:  # it shares a few words with most prompts, as a turn does
        return margin(prompt, findings, found, item.text, rank.cosine) >= 0
    # These are short, so it also counts when the prompt holds much of one.
    overlap = max(rank.coverage, shared / len(topic), shared / len(own))
    if shared == len(topic) >= 2:
        return True
    named = bool(prompt.telling(name_terms(item.text)))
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


def may_bear(found: Found, topic: frozenset[int]) -> bool:
    item, rank = found
    shared = len(topic & topic_terms(item.text))
    return rank.cosine >= 0.4 or shared >= (1 if item.is_memory else min(2, len(topic)))
