"""Finds the statements that say the same as one, or the opposite."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Generic, TypedDict, TypeVar

from hardwon.claims.relations import Relation, relation
from hardwon.claims.stance import RIVAL_TERMS, Stance, Terms, stance_of
from hardwon.text.prompts import is_english

_ENDS = 25
_NOT = re.compile(r"\b(?:nicht|nie|niemals|no|nunca|não|non|ne|pas|jamais|не)\b|[不别別]")
_FACTUAL = ("fact", "decision", "lesson")


class _Worded(TypedDict):
    kind: str
    text: str


Worded = TypeVar("Worded", bound=_Worded)


def compare(one: _Worded, other: _Worded) -> Relation:
    facts = one["kind"] in _FACTUAL and other["kind"] in _FACTUAL
    found = relation(stance_of(one["text"]), stance_of(other["text"]), facts=facts)
    if found not in (Relation.SAME, Relation.AKIN) or (is_english(one["text"]) and is_english(other["text"])):
        return found
    # In another language, the one word that differs may be the whole point.
    (mine, my_refusals), (theirs, their_refusals) = (_NOT.subn("", row["text"].casefold()) for row in (one, other))
    if re.findall(r"\w", mine) != re.findall(r"\w", theirs):
        return Relation.AKIN
    return Relation.SAME if my_refusals == their_refusals else Relation.CONTRARY


class Neighbours(Generic[Worded]):
    """Finds the rows that a text could relate to, so that not every pair has to be compared."""

    def __init__(self, rows: Iterable[Worded] = ()) -> None:
        self._rows: list[tuple[Worded, Terms]] = []
        self._holders: defaultdict[int | Terms, list[int]] = defaultdict(list)
        for row in rows:
            self.add(row)

    def add(self, row: Worded) -> None:
        stance = stance_of(row["text"])
        for key in stance.terms | _subjects(stance):
            self._holders[key].append(len(self._rows))
        self._rows.append((row, stance.terms))

    def related(self, row: _Worded) -> Iterator[tuple[Worded, Relation]]:
        stance = stance_of(row["text"])
        terms, same_subject = stance.terms, self._holding(_subjects(stance))
        for number in sorted(self._holding(terms) | same_subject):
            other, theirs = self._rows[number]
            is_near = number in same_subject or len(terms & theirs) * 3 >= min(len(terms), len(theirs))
            if is_near and other is not row and (found := compare(row, other)) is not Relation.NONE:
                yield other, found

    def _holding(self, keys: Iterable[int | Terms]) -> set[int]:
        """Of a word that very many hold, only the first and the latest, or time would grow with their square."""
        found = set[int]()
        for key in keys:
            holders = self._holders.get(key, [])
            found.update(holders[:_ENDS], holders[-_ENDS:])
        return found


def _subjects(stance: Stance) -> set[Terms]:
    """Its words as a whole, and what it could disagree about with a statement that has none of them."""
    rivalries = {rivals for rivals in RIVAL_TERMS if rivals & stance.terms}
    return rivalries | {stance.terms, *(stance.naming[:1] if stance.naming else ())}
