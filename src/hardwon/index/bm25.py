"""BM25 of every passage and of every session, for one query."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from hardwon.index.blocks import Array
from hardwon.index.index import IndexScope, TextView
from hardwon.text.passages import Role

_K1, _B = 1.2, 0.5
_SESSION_K1, _SESSION_B = 1.2, 0.75
_MAX_TERMS = 56  # of a long query, the rarest
_OUTPUT_SHARE = 0.5  # what a word of tool output counts for in its session
_MAX_LOOKUPS = 300
_PRIOR = 30  # passages: among a handful, a word that all of them hold still counts


class Words:
    def __init__(self, view: TextView, scope: IndexScope, terms: Sequence[int], optional: Collection[int] = ()) -> None:
        """A passage is no worse an answer for lacking the `optional` terms."""
        repeats: dict[int, int] = {}
        for term in terms:
            if term in repeats or len(repeats) < _MAX_LOOKUPS:
                repeats[term] = repeats.get(term, 0) + 1
        held = dict(zip(repeats, view.postings(list(repeats), scope.mask), strict=True))
        self.weights = {
            term: rarity(max(1, len(seqs)), scope.size + _PRIOR)
            for term, (seqs, _) in held.items()
            if term not in optional
        }
        present = sorted((term for term in held if len(held[term][0])), key=lambda term: len(held[term][0]))
        self.scores = np.zeros(len(view.role), np.float32)
        self.session_scores = np.zeros(len(scope.session_lengths))
        self._view, self._holders = view, []
        mean_session = max(1.0, scope.session_lengths.sum() / max(1, scope.sessions))
        session_norm = _SESSION_K1 * (1 - _SESSION_B + _SESSION_B * scope.session_lengths / mean_session)
        for term in present[:_MAX_TERMS]:
            seqs, counts = held[term]
            weight, emphasis = rarity(len(seqs), scope.size), math.sqrt(repeats[term])
            self._holders.append((seqs, self.weights.get(term, 0)))
            output = view.role[seqs] == Role.OUTPUT
            mean = np.where(output, np.float32(scope.mean_output_length), np.float32(scope.mean_length))
            self.scores[seqs] += weight * emphasis * counts / (counts + _K1 * (1 - _B + _B * view.length[seqs] / mean))
            in_session = np.bincount(view.session[seqs], counts * np.where(output, _OUTPUT_SHARE, 1), len(session_norm))
            in_session[0] = 0
            weight = rarity(int(np.count_nonzero(in_session)), scope.sessions)
            self.session_scores += weight * emphasis * in_session / (in_session + session_norm)

    def coverage(self, seqs: Array, *, of_turns: bool = False) -> Array:
        """The share of the query's words that each passage holds, or its whole turn. Rare ones count for more."""
        held, units = np.zeros(len(seqs)), self._view.turns(seqs) if of_turns else seqs
        for holders, weight in self._holders:
            held += weight * np.isin(units, self._view.turns(holders) if of_turns else holders, kind="table")
        return held / max(sum(self.weights.values()), 1e-9)


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (max(total, holders) - holders + 0.5) / (holders + 0.5))
