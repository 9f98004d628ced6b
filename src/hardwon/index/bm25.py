"""BM25 of every passage and of every session, for one query."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from hardwon.index.blocks import DIALOGUE, Array
from hardwon.index.text_view import IndexScope, TextView, WordScores
from hardwon.text.passages import Role

_K1, _B = 1.2, 0.5
_SESSION_K1, _SESSION_B = 1.2, 0.75
_MAX_TERMS = 56  # of a long query, the rarest
_OUTPUT_SHARE = 0.5  # what a word of tool output counts for in its session
_MAX_LOOKUPS = 300
_PRIOR = 30  # passages: among a handful, a word that all of them hold still counts
_COMMON, _COMMON_KEPT = 10_000, 8  # holders, and words
_IS_DIALOGUE = np.isin(np.arange(max(Role) + 1), DIALOGUE)


class Words:
    def __init__(
        self,
        view: TextView,
        scope: IndexScope,
        terms: Sequence[int],
        optional: Collection[int] = (),
        in_sessions: bool = True,
    ) -> None:
        """A passage is no worse an answer for lacking the `optional` terms. Unless `in_sessions`, only what belongs
        to no session gets a score."""
        repeats: dict[int, int] = {}
        for term in terms:
            if term in repeats or len(repeats) < _MAX_LOOKUPS:
                repeats[term] = repeats.get(term, 0) + 1
        held = word_scores(view, scope, repeats)
        self.weights = {
            term: rarity(max(1, len(word.seqs)), scope.size + _PRIOR)
            for term, word in held.items()
            if term not in optional
        }
        present = sorted((term for term in held if len(held[term].seqs)), key=lambda term: len(held[term].seqs))
        self.scores = np.zeros(len(view.role), np.float32)
        self.session_scores = np.zeros(len(scope.session_lengths))
        self._view, self._holders = view, []
        for term in present[:_MAX_TERMS]:
            seqs, gains, *_ = word = held[term]
            weight, emphasis = rarity(len(seqs), scope.size), math.sqrt(repeats[term])
            self._holders.append((word, self.weights.get(term, 0)))
            if in_sessions:
                self.session_scores += emphasis * word.session_gains
            else:
                seqs, gains = seqs[word.apart], gains[word.apart]
            np.add.at(self.scores, seqs, weight * emphasis * gains)

    def coverage(self, seqs: Array, *, of_turns: bool = False) -> Array:
        """The share of the query's words that each passage holds, or its whole turn. Rare ones count for more."""
        held, units = np.zeros(len(seqs)), self._view.turns(seqs) if of_turns else seqs
        for word, weight in self._holders:
            holders = word.turns if of_turns else word.seqs
            held += weight * (holders.take(holders.searchsorted(units), mode="clip") == units)
        return held / max(sum(self.weights.values()), 1e-9)


def word_scores(view: TextView, scope: IndexScope, terms: Collection[int]) -> dict[int, WordScores]:
    """A prompt asks for its words more than once, and the commonest words come back in the next."""
    known = scope.words
    held = {term: known[term] for term in (*common_words(scope), *terms) if term in known}
    if missing := [term for term in terms if term not in held]:
        mean_session = max(1.0, scope.session_lengths.sum() / max(1, scope.sessions))
        session_norm = _SESSION_K1 * (1 - _SESSION_B + _SESSION_B * scope.session_lengths / mean_session)
        for term, (seqs, counts) in zip(missing, view.postings(missing, scope.mask), strict=True):
            held[term] = _scored(view, scope, seqs, counts, session_norm)
        scope.words = held
    return {term: held[term] for term in terms}


def common_words(scope: IndexScope) -> list[int]:
    """Of those that were asked for lately, the few that are slowest to score."""
    sizes = {term: len(word.seqs) for term, word in scope.words.items() if len(word.seqs) > _COMMON}
    return sorted(sizes, key=sizes.__getitem__)[-_COMMON_KEPT:]


def _scored(view: TextView, scope: IndexScope, seqs: Array, counts: Array, session_norm: Array) -> WordScores:
    sessions, output = view.session.take(seqs).astype(np.intp), (roles := view.role.take(seqs)) == Role.OUTPUT
    mean = np.where(output, np.float32(scope.mean_output_length), np.float32(scope.mean_length))
    in_sessions = np.bincount(sessions, counts * np.where(output, _OUTPUT_SHARE, 1), len(session_norm))
    in_sessions[0] = 0
    return WordScores(
        seqs,
        counts / (counts + _K1 * (1 - _B + _B * view.length.take(seqs) / mean)),
        rarity(int(np.count_nonzero(in_sessions)), scope.sessions) * in_sessions / (in_sessions + session_norm),
        np.sort(view.turns(seqs), kind="stable"),  # which is quick for what is nearly in order
        np.flatnonzero(sessions == 0),
        int(np.count_nonzero(np.bincount(sessions[_IS_DIALOGUE.take(roles)]))),
    )


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (max(total, holders) - holders + 0.5) / (holders + 0.5))
