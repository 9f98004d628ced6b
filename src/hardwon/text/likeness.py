"""Tells two wordings of one thing from two things that differ in a word."""

import re
from typing import NamedTuple

from hardwon.text.terms import terms, unpack

_NEAR = 0.9
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|without|dont)\b|n['\u2019]t\b", re.IGNORECASE)
_DIRECTION = re.compile(r"\b(?:instead|over|than|before|after|then|from|to|into|with|for)\b", re.IGNORECASE)
_FIGURE = re.compile(r"\d+|[<>]=?|[=!]=")


class Wording(NamedTuple):
    words: frozenset[int]
    order: tuple[int, ...]
    negations: int
    text: str

    @property
    def figures(self) -> list[str]:
        return _FIGURE.findall(self.text)

    @property
    def is_directed(self) -> bool:
        """As "A instead of B" is not "B instead of A"."""
        return bool(self.negations or _DIRECTION.search(self.text))


def wording(text: str) -> Wording:
    affirmed, negations = _NEGATION.subn(" ", text)
    order = tuple(dict.fromkeys(unpack(terms(affirmed))))
    return Wording(frozenset(order), order, negations, text)


def repeats(one: Wording, other: Wording, *, closely: bool) -> bool:
    """`closely` is for what someone chose to write down, in which one changed word or figure is the whole point."""
    shared = one.words & other.words
    union = len(one.words) + len(other.words) - len(shared)
    if len(shared) < _NEAR * union or one.negations != other.negations:
        return False
    if closely and (one.figures != other.figures or shared not in (one.words, other.words)):
        return False
    first, second = ([word for word in each.order if word in shared] for each in (one, other))
    return first == second or not (one.is_directed or other.is_directed)
