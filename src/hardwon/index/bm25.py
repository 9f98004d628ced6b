"""BM25 of every passage and of every session, for one query."""

import math
from collections.abc import Sequence

import numpy as np

from hardwon.index.blocks import Array
from hardwon.index.index import IndexScope, TextView
from hardwon.text.passages import Role

_K1, _B = 1.2, 0.5
_SESSION_K1, _SESSION_B = 1.2, 0.75
_MAX_TERMS = 56  # of a long query, the rarest
_OUTPUT_SHARE = 0.5  # what a word of tool output counts for in its session
_MAX_LOOKUPS = 300


class Words:
    def __init__(self, view: TextView, scope: IndexScope, terms: Sequence[int]) -> None:
        repeats: dict[int, int] = {}
        for term in terms:
            if term in repeats or len(repeats) < _MAX_LOOKUPS:
                repeats[term] = repeats.get(term, 0) + 1
        postings = list(zip(view.postings(list(repeats), scope.mask), repeats.values(), strict=True))
        self.total_weight = sum(rarity(max(1, len(seqs)), scope.size) for (seqs, _), _ in postings)
        postings = sorted((entry for entry in postings if len(entry[0][0])), key=lambda entry: len(entry[0][0]))
        self.scores = np.zeros(len(view.role), np.float32)
        self.session_scores = np.zeros(len(scope.session_lengths))
        self._holders = []
        mean_session = max(1.0, scope.session_lengths.sum() / max(1, scope.sessions))
        session_norm = _SESSION_K1 * (1 - _SESSION_B + _SESSION_B * scope.session_lengths / mean_session)
        for (seqs, counts), repeated in postings[:_MAX_TERMS]:
            weight, emphasis = rarity(len(seqs), scope.size), math.sqrt(repeated)
            self._holders.append((seqs, weight))
            output = view.role[seqs] == Role.OUTPUT
            mean = np.where(output, np.float32(scope.mean_output_length), np.float32(scope.mean_length))
            self.scores[seqs] += weight * emphasis * counts / (counts + _K1 * (1 - _B + _B * view.length[seqs] / mean))
            in_session = np.bincount(view.session[seqs], counts * np.where(output, _OUTPUT_SHARE, 1), len(session_norm))
            in_session[0] = 0
            weight = rarity(int(np.count_nonzero(in_session)), scope.sessions)
            self.session_scores += weight * emphasis * in_session / (in_session + session_norm)

    def coverage(self, seqs: Array) -> Array:
        held = np.zeros(len(seqs))
        for holders, weight in self._holders:
            held += weight * (holders[holders.searchsorted(seqs).clip(max=len(holders) - 1)] == seqs)
        return held / max(self.total_weight, 1e-9)


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (max(total, holders) - holders + 0.5) / (holders + 0.5))
