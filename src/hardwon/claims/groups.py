"""Gathers the claims that say the same thing into threads. Each thread can become one memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypedDict, TypeVar

import numpy as np

from hardwon.claims.grammar.forms import forms_of
from hardwon.claims.grammar.strengths import Strength
from hardwon.claims.queries import ClaimRow
from hardwon.claims.relations import Relation, relation
from hardwon.claims.stance import RIVAL_TERMS, Stance, Terms, stance_of

_RETRY = 3600  # seconds: the same remark this soon is one prompt being tried again, and confirms nothing
_ENDS = 25
_FACTUAL = ("fact", "decision", "lesson")


class _Worded(TypedDict):
    kind: str
    text: str


Worded = TypeVar("Worded", bound=_Worded)


def compare(one: _Worded, other: _Worded) -> Relation:
    """Of two claims or memories, by their vectors too if they have them."""
    cosine, ours, theirs = 0.0, one.get("vector"), other.get("vector")
    is_comparable = one.get("model") and one.get("model") == other.get("model")
    if is_comparable and isinstance(ours, bytes) and isinstance(theirs, bytes) and len(ours) == len(theirs):
        cosine = float(np.frombuffer(ours, "<f4") @ np.frombuffer(theirs, "<f4"))
    facts = one["kind"] in _FACTUAL and other["kind"] in _FACTUAL
    return relation(stance_of(one["text"]), stance_of(other["text"]), cosine, facts=facts)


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


@dataclass(eq=False)
class ClaimGroup:
    claims: list[ClaimRow] = field(default_factory=list)  # the earliest first; complete before anything below is read

    @cached_property
    def best(self) -> ClaimRow:
        """Whose words the memory takes: the firmest, then one that also says what to avoid, then the usual."""
        said = Counter(claim["wording"] for claim in self.claims)
        return max(
            self.claims,
            key=lambda one: (
                one["strength"],
                bool(stance_of(one["text"]).unwanted),
                said[one["wording"]],
                one["score"],
            ),
        )

    @property
    def is_plain(self) -> bool:
        return self.best["strength"] == Strength.PLAIN

    @property
    def is_typed(self) -> bool:
        return any(claim["source"] != "proposed" for claim in self.claims)

    @property
    def corrects(self) -> bool:
        """Whether it was put as a change: "actually", "now", "no longer". Against an older statement, that is plain."""
        best = self.best
        doubtful = self.is_leave or "hedged" in forms_of(best["text"])
        firm = best["source"] == "typed" and best["strength"] > Strength.FAINT and not doubtful
        return firm and stance_of(best["quote"]).marks_change

    @property
    def is_leave(self) -> bool:
        """Like "you can push now", which may be for this once."""
        return not self.is_plain and "permission" in forms_of(self.best["text"])

    @cached_property
    def sessions(self) -> dict[str, float]:
        """How sure each session's clearest claim is. A subagent's session confirms nothing apart from its parent's."""
        found: dict[str, float] = {}
        remarks: dict[str, float] = {}
        for claim in self.claims:
            if claim["strength"] == Strength.FAINT and claim["kind"] in _FACTUAL:
                is_retry = claim["at"] - remarks.get(claim["quote"], -_RETRY) < _RETRY
                remarks[claim["quote"]] = claim["at"]
                if is_retry:
                    continue
            session = claim["parent"] or claim["native_id"]
            found[session] = max(found.get(session, 0.0), claim["score"])
        return found

    @property
    def last(self) -> tuple[float, int]:
        """When it was last said as firmly as it ever was. A passing echo does not undo a plain change of mind."""
        firm = [claim for claim in self.claims if claim["strength"] == self.best["strength"]]
        return firm[-1]["at"], firm[-1]["position"]

    @property
    def is_visible(self) -> bool:
        return self.best["strength"] > Strength.FAINT or len(self.sessions) > 1


def gather(claims: Iterable[ClaimRow]) -> list[ClaimGroup]:
    """The result depends on when things were said, and not on when they were imported."""
    threads: dict[str, ClaimGroup] = {}
    by_wording: dict[str, ClaimGroup] = {}
    firsts = Neighbours[ClaimRow]()  # comparing with the first claim alone stops a chain of near misses from drifting
    for claim in sorted(claims, key=lambda one: (one["at"], one["event"], one["position"], one["id"])):
        thread = by_wording.get(claim["wording"]) or next(
            (threads[first["id"]] for first, found in firsts.related(claim) if found is Relation.SAME), None
        )
        if not thread:
            thread = threads[claim["id"]] = ClaimGroup()
            firsts.add(claim)
        thread.claims.append(claim)
        by_wording[claim["wording"]] = thread
    return list(threads.values())
