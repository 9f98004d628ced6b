"""Scores passages for a query. It is pure: the index, the query's vector and the time span are handed in.

Three paths and their context are fused by score, each scaled so that its best is 1:

text     BM25 of the passage
vector   the cosine of its embedding
graph    the rare entities that it shares with the query and with the best hits
context  the same three for its whole session, the passages before and after it, and the words of its whole turn
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from hardwon.core.aside import aside
from hardwon.index.blocks import Array
from hardwon.index.bm25 import Words, rarity
from hardwon.index.index import VectorView
from hardwon.index.text_view import IndexScope, TextView
from hardwon.text.passages import Role


class Weights:
    """Chosen with the benchmarks, from a broad plateau: halving any one of them costs a point or two."""

    text = 1.0
    vector = 1.15
    graph = 0.15
    session_text = 1.3
    session_vector = 0.6
    session_graph = 1.5
    neighbour = 0.6
    turn = 1.3
    time = 1.5
    recency = 0.03


PARTS = ("text", "vector", "context", "graph")
FACTORS = ("kind", "recency", "time", "same session", "trust")  # search adds the last two

_MIN_COSINE = 0.3  # below this, a vector alone finds nothing
_SEEDS = 5
_SAMPLED = 23  # one score in this many
_FEW = 10_000  # passages, such as a project's commits
_LONG_TURN = 250  # words, in a passage and the two beside it
_SUPPORT_DECAY = 0.7
_UNRELATED_COSINE = 0.1
_MAX_LINKS = 60  # an entity in more passages than this is too common to link them
_DAY = 86_400
_WEEK = 7 * _DAY

_ROLE_WEIGHT = np.ones(max(Role) + 1, np.float32)
_ROLE_WEIGHT[[Role.MEMORY, Role.CALL, Role.EDIT, Role.FAILURE, Role.OUTPUT]] = 1.3, 0.7, 0.8, 0.9, 0.6
_ROLE_WEIGHT[Role.NARRATION] = 0.85


@dataclass(frozen=True, slots=True)
class Query:
    terms: Sequence[int]
    entities: Sequence[int] = ()
    vector: Callable[[], Array | None] = lambda: None  # waits for the model, which works while words are scored
    span: tuple[float, float] | None = None
    optional: frozenset[int] = frozenset()  # the terms that say nothing of the subject


class Ranked(NamedTuple):
    seq: int
    score: float
    paths: tuple[str, ...]
    cosine: float  # the best in its turn; NaN without a vector
    coverage: float  # the share of the query's words that it holds, rare ones counting for more
    turn_coverage: float = 0  # the same for its whole turn
    parts: Sequence[float] = ()  # of the score, as PARTS names them
    factors: Sequence[float] = ()  # by which their sum was multiplied, as FACTORS names them

    def times(self, factor: float) -> "Ranked":
        return Ranked(self.seq, self.score * factor, *self[2:7], (*self.factors, factor))


def rank(
    view: TextView, vectors: VectorView | None, scope: IndexScope, allowed: Array, query: Query, limit: int
) -> tuple[list[Ranked], dict[int, float]]:
    """The best passages within `allowed`, one for each turn, and the weight of each word.

    `allowed` is `scope.mask` or a part of it.
    """
    in_span = allowed & (view.at >= query.span[0]) & (view.at < query.span[1]) if query.span else None
    if in_span is not None and not query.terms:
        latest = _top(view.at * (in_span & (view.role <= Role.REQUEST)), limit)
        return [Ranked(seq, 1.0, ("time",), math.nan, 0.0) for seq in latest.tolist()], {}
    masks, depth = [mask for mask in (allowed, in_span) if mask is not None], max(limit, 200)

    def by_meaning() -> tuple[Array | None, list[Array]]:
        vector = query.vector()
        return vector, [vectors.nearest(vector, mask, depth) for mask in masks if vectors and vector is not None]

    are_many = bool(np.count_nonzero(allowed) > _FEW)
    meant = aside(by_meaning) if vectors and are_many else by_meaning
    words = Words(view, scope, query.terms, query.optional, are_many or bool(view.session[allowed].any()))
    by_words, (vector, nearest) = [_top(words.scores, depth, mask) for mask in masks], meant()
    matcher = _Matcher(view, vectors, scope, vector, words)
    match = matcher.of_candidates(seqs := _union([*by_words, *nearest]))
    strength = _scaled(match.score * match.holds * _ROLE_WEIGHT[view.role[seqs]])
    seeds = {int(seqs[index]): float(strength[index]) for index in _top(strength, _SEEDS)}
    linked = linked_passages(view, scope, seeds, query.entities)
    seqs = _union([seqs, np.array([seq for seq in linked if allowed[seq]], np.int64)])
    graph = np.array([linked.get(seq, 0.0) for seq in seqs.tolist()])

    match = match if len(seqs) == len(match.text) else matcher.match(seqs)
    # Context lifts a passage that matches by itself, and lifts a better match further.
    turn_coverage = words.coverage(seqs, of_turns=True)
    context = matcher.context(seqs, match, turn_coverage, query.entities) * _scaled(match.score) ** 0.25 * match.holds
    own = match.score * match.holds
    age = (view.at[seqs].max(initial=0) - view.at[seqs]) / _WEEK
    timely = _nearness(view.at[seqs], query.span) if query.span else np.zeros(len(seqs))
    by_vector = np.where(np.isnan(match.cosine), 0, own - Weights.text * match.text * match.holds)
    parts = np.column_stack([own - by_vector, by_vector, context, Weights.graph * graph])
    factors = np.column_stack(
        [_ROLE_WEIGHT[view.role[seqs]], 1 + Weights.recency / (1 + age), 1 + Weights.time * timely]
    )
    score = parts.sum(axis=1) * factors.prod(axis=1)

    order = _top(score, len(score))
    best = order[np.sort(np.unique(view.turns(seqs[order]), return_index=True)[1])][:limit]
    coverage, closest = words.coverage(seqs), matcher.turn_cosines(seqs, match)
    paths = {"text": match.text > 0, "vector": match.cosine >= _MIN_COSINE, "graph": graph > 0, "time": timely >= 1}
    ways = [tuple(compress(paths, applies)) for applies in np.column_stack(list(paths.values()))[best].tolist()]
    found, scores, *figures = (
        one[best].tolist() for one in (seqs, score, closest, coverage, turn_coverage, parts, factors)
    )
    return list(map(Ranked, found, scores, ways, *figures)), words.weights


class _Match(NamedTuple):
    text: Array
    cosine: Array
    score: Array  # the two fused

    @property
    def holds(self) -> Array:
        holds: Array = (self.text > 0) | (self.cosine >= _MIN_COSINE)
        return holds


class _Matcher:
    def __init__(
        self, view: TextView, vectors: VectorView | None, scope: IndexScope, vector: Array | None, words: Words
    ) -> None:
        self._view, self._vectors, self._scope, self._vector, self._words = view, vectors, scope, vector, words
        self._best_text, self._best_cosine = 1e-9, 0.5  # so that a poor best cosine stays poor

    def of_candidates(self, seqs: Array) -> _Match:
        """Their best sets the scale for all that is matched later."""
        cosine = self._cosines(seqs)
        self._best_text = float(self._words.scores[seqs].max(initial=self._best_text))
        self._best_cosine = float(np.nan_to_num(cosine).max(initial=self._best_cosine))
        return self._fused(seqs, cosine)

    def match(self, seqs: Array) -> _Match:
        return self._fused(seqs, self._cosines(seqs))

    def _fused(self, seqs: Array, cosine: Array) -> _Match:
        text = self._words.scores[seqs] / self._best_text
        similarity = ((cosine - _UNRELATED_COSINE) / (self._best_cosine - _UNRELATED_COSINE)).clip(min=0)
        # A passage without a vector is judged by its words.
        similarity = np.where(np.isnan(cosine), text * 0.8, similarity)
        return _Match(text, cosine, Weights.text * text + Weights.vector * similarity)

    def context(self, seqs: Array, match: _Match, turn_coverage: Array, named: Sequence[int]) -> Array:
        view, sessions = self._view, self._view.session[seqs]
        steps = (view.before[seqs], view.after[seqs])
        # Short messages have their turn in their neighbours, which must not count twice.
        size = view.length[seqs] + sum(view.length[seqs + step] for step in steps)
        context: Array = Weights.turn * _scaled(turn_coverage) ** 2 * np.minimum(1, size / _LONG_TURN)
        if sessions.any():  # a search among commits has none
            around = _union([seqs + step for step in steps])
            scores = self.match(around).score
            neighbour = np.maximum(*(scores[around.searchsorted(seqs + step)] * (step != 0) for step in steps))
            meaning = (np.nan_to_num(match.cosine) - _UNRELATED_COSINE).clip(min=0) * (sessions > 0)
            context += (
                Weights.session_text * _scaled(self._words.session_scores[sessions])
                + Weights.session_vector * _support(sessions, meaning)
                + Weights.session_graph * _worked_on(view, self._scope, named)[sessions]
                + Weights.neighbour * neighbour
            )
        # A memory has no surroundings, and must not lose to events for that.
        context[sessions == 0] = (context.max(initial=0) * _scaled(match.score))[sessions == 0]
        return context

    def turn_cosines(self, seqs: Array, match: _Match) -> Array:
        """Only the start of a message has a vector, and it speaks for the rest."""
        turns, own = np.unique(self._view.turns(seqs), return_inverse=True)
        cosines = self._cosines(turns)
        np.fmax.at(cosines, own, match.cosine)
        closest: Array = cosines[own]
        return closest

    def _cosines(self, seqs: Array) -> Array:
        if self._vectors and self._vector is not None:
            return self._vectors.cosines(self._vector, seqs)
        return np.full(len(seqs), np.nan)


def linked_passages(
    view: TextView, scope: IndexScope, seeds: dict[int, float], named: Sequence[int] = (), max_links: int = _MAX_LINKS
) -> dict[int, float]:
    """One step through the graph: passages that share an entity with the seeds or the query, scored up to 1."""
    pull = dict.fromkeys(named[:40], 2.0)
    for seq, weight in seeds.items():
        for entity in view.entities(seq)[:20]:
            pull[entity] = max(pull.get(entity, 0), weight)
    scores: dict[int, float] = {}
    for (entity, weight), (seqs, _) in zip(pull.items(), view.postings(list(pull), scope.mask), strict=True):
        if 0 < len(seqs) <= max_links:
            holders = seqs.tolist()
            lone_seed = entity not in named and sum(seq in seeds for seq in holders) == 1
            for seq in holders:
                if not (lone_seed and seq in seeds):  # a seed's link to itself shows nothing
                    scores[seq] = scores.get(seq, 0) + weight / math.sqrt(len(seqs))
    best = max(1.0, *scores.values(), 0)
    return {seq: score / best for seq, score in scores.items()}


def _worked_on(view: TextView, scope: IndexScope, entities: Sequence[int]) -> Array:
    """For each session, up to 1: how many of the files and symbols that the query names it edited."""
    scores = np.zeros(len(scope.session_lengths))
    for seqs, _ in view.postings(list(dict.fromkeys(entities))[:100], scope.mask):
        editors = _union([view.session[seqs[view.role[seqs] == Role.EDIT]]])
        scores[editors] += rarity(len(editors), scope.sessions)
    return scores / max(float(scores.max()), 1.0)


def _support(sessions: Array, scores: Array) -> Array:
    """For each passage, how well its session does over all of its hits, each further one counting for less."""
    order = np.lexsort((-scores, sessions))
    _, starts, group = np.unique(sessions[order], return_index=True, return_inverse=True)
    totals = np.bincount(group, scores[order] * _SUPPORT_DECAY ** (np.arange(len(order)) - starts[group]))
    support = np.zeros(len(scores))
    support[order] = _scaled(totals)[group]
    return support


def _union(parts: Sequence[Array]) -> Array:
    """In order. Unless it is asked for more than the values, `unique` loads all of `numpy.ma`."""
    values: Array = np.unique(np.concatenate(parts), return_counts=True)[0]
    return values


def _scaled(scores: Array) -> Array:
    return scores / max(float(scores.max(initial=0)), 1e-9)


def _nearness(at: Array, span: tuple[float, float]) -> Array:
    """1 within the span. People tell of things a little after they happen, so it fades more slowly afterwards."""
    days = np.maximum((span[0] - at) * 3, at - span[1]).clip(min=0) / _DAY
    return np.where(days > 0, 0.7 * np.exp(-days / 5), 1.0)


def _top(scores: Array, limit: int, mask: Array | None = None) -> Array:
    """The indices of the best positive scores, best first; among equals, the newest."""
    floor = 0
    if mask is not None and len(sample := scores[::_SAMPLED][mask[::_SAMPLED]]) > limit:
        floor = np.sort(sample)[-limit]  # the best of all are no worse than the best of a sample
    good = scores >= floor if floor else scores > 0
    indices = np.flatnonzero(good if mask is None else good & mask)
    if len(indices) > limit:
        values = scores[indices]  # of which so many are equal that to sort is quicker than to partition
        indices = indices[values >= np.sort(values)[-limit]]
    return indices[np.lexsort((-indices, -scores[indices]))][:limit]
