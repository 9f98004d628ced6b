"""Finds the lasting statements in one prompt, and says how firmly each was made."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hardwon.claims.grammar import choices, classifier, strengths, typed
from hardwon.claims.grammar.clauses import Clause, clauses
from hardwon.claims.grammar.forms import EXPLICIT, NEVER_LASTING, forms_of
from hardwon.claims.grammar.lexicon import VERBS, words
from hardwon.claims.grammar.quality import flaw
from hardwon.claims.grammar.strengths import Strength
from hardwon.providers.base import Vectors
from hardwon.text.plain import one_line
from hardwon.text.prompts import topic_terms
from hardwon.text.terms import STOP_WORDS

VERSION = "3"  # raise it when the reading changes, so that a session's prompts are read anew when it is next studied

_WORTH_A_VECTOR = 0.3
_CHOICE_SCORE = 0.7
_LONG = 1000
_MAX_COMMAND = 100
_OPENERS = VERBS | STOP_WORDS | words("always never dont no only every each all before after whenever going next lets")
_FEEDBACK = re.compile(r"\s*(?:👍|👎|thumbs[ -](?:up|down)\b)", re.IGNORECASE)
_THAT_CALL = re.compile(r"\b(?:do|run|use) (?:that|this|it)(?: command)?(?: again)?(?=$|[,.])", re.IGNORECASE)


class Statement(NamedTuple):
    kind: str
    text: str
    quote: str
    score: float
    strength: Strength
    is_habit: bool = False  # asked for one task, in words that would suit any


def read(
    prompt: str, reply: str = "", refused: str = "", embed: Callable[[str], Vectors | None] = lambda text: None
) -> Iterator[Statement]:
    """`reply` is the turn before, and `refused` the command that the prompt was typed to reject."""
    if _FEEDBACK.match(prompt):  # feedback has its own way to a lesson
        return
    echoed = one_line(reply).lower()
    sentences = typed.sentences(prompt)
    is_long = sum(map(len, sentences)) > _LONG
    for number, clause in enumerate(clauses(sentences)):
        if clause.is_question:
            continue
        if number == 0 and (decision := choices.decision(clause.text, reply)):
            strength = Strength.LIKELY if choices.may_last(decision, clause.text) else Strength.FAINT
            yield Statement("decision", decision, clause.sentence, _CHOICE_SCORE, strength)
        elif len(clause.sentence) > 60 and one_line(clause.sentence).lower() in echoed:
            continue  # the agent's words, pasted back
        elif (statement := _judged(_naming(clause, refused), embed)) and (
            # A long prompt is a specification or a draft, and its "should" is about the piece in hand.
            not is_long or forms_of(statement.text) & EXPLICIT
        ):
            yield statement


def _naming(clause: Clause, refused: str) -> Clause:
    """Typed over a command, "never do that" is about that command."""
    if not refused or len(refused) > _MAX_COMMAND or "\n" in refused or "`" in refused:
        return clause
    return clause._replace(text=_THAT_CALL.sub(lambda _: f"run `{refused}`", clause.text, count=1))


def _judged(clause: Clause, embed: Callable[[str], Vectors | None]) -> Statement | None:
    text, forms = clause.text, forms_of(clause.text)
    if forms & NEVER_LASTING or flaw(text):
        return None
    chances = classifier.classify(text, forms)
    score = by_words = 1 - chances["none"]
    if score < _WORTH_A_VECTOR and "permission" not in forms:
        return None
    if (vector := embed(text)) is not None:
        # A vector knows the topic better than the mood, so the words keep half of the say.
        informed = classifier.classify(text, forms, vector)
        score = (score * (1 - informed["none"])) ** 0.5
        chances = {label: chance + informed[label] for label, chance in chances.items()}
    label = strengths.label_of(chances, forms)
    if label == "habit":  # it counts only if it recurs, and that is a better test than its topic
        score = max(score, by_words)
    if (strength := strengths.strength_of(label, forms, score)) is None or (label == "habit" and not topic_terms(text)):
        return None
    if re.split(r"[ ',]", text)[0] in _OPENERS:  # any other word may be a name, whose case matters
        text = text[0].upper() + text[1:]
    kind = strengths.kind_of(label, forms)
    return Statement(kind, text, clause.sentence, round(score, 3), strength, is_habit=label == "habit")
