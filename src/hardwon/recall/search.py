"""Search over memories and events."""

import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from hardwon.capture.project_queries import ProjectQueries
from hardwon.commits.records import fate
from hardwon.core.aside import aside
from hardwon.core.errors import ProviderError
from hardwon.core.times import iso
from hardwon.index import ranking
from hardwon.index.blocks import SPOKEN, Array
from hardwon.index.bm25 import word_scores
from hardwon.index.index import Index
from hardwon.index.queries import PassageQueries
from hardwon.index.ranking import Query, Ranked
from hardwon.index.text_view import IndexScope, TextView
from hardwon.index.vectors import vector_queries
from hardwon.memories.confidence import currency
from hardwon.memories.queries import MemoryQueries
from hardwon.providers.base import Embedder
from hardwon.recall import backfill, items, relevance, telling, turns
from hardwon.recall.items import Findings, Found, FoundItem
from hardwon.recall.records import Hit, Hits, Ranking
from hardwon.recall.turns import Course, Weights
from hardwon.store import Store
from hardwon.text import entities, likeness, timeframe
from hardwon.text.passages import Role
from hardwon.text.prompts import is_english, name_terms, topic_terms
from hardwon.text.terms import pack, term_set, terms, unpack

_MAX_QUERY = 8000
_TOP_UP = 32
_HIT_BYTES = (1350, 900, 600, 450)  # of the first turns' words, and of each further one's
_NEAREST = 3
_JUDGED = 8  # hits, whatever the limit
_UNCONFIRMED = 0.5  # a candidate must not outrank the words that it was guessed from
_PASTE_LENGTH = 400  # the dates in a longer query are not what it asks about
_SAME_SESSION_DECAY = 0.85
_ENOUGH_SESSIONS = 12  # to tell what is common in a project
_DEGRADED = "This search went by words, not by meaning. {}"
_LATIN = re.compile("[A-Za-z]")
# Two unrelated sentences, and the same two in Chinese.
_UNRELATED = ("The cat sleeps by the window", "Interest rates rose this year", "猫在窗户旁边睡觉", "今年的利率上升了")
_ROLES = {
    "prompt": (Role.PROMPT,),
    "request": (Role.REQUEST,),
    "reply": (Role.REPLY, Role.NARRATION),
    "tool": (Role.CALL, Role.EDIT, Role.FAILURE, Role.OUTPUT),
    "failure": (Role.FAILURE,),
    "edit": (Role.EDIT,),
    "output": (Role.OUTPUT,),
    "note": (Role.NOTE,),
    "commit": (Role.COMMIT,),
    "memory": (Role.MEMORY,),
}
# These are searchable beside the kinds of memory.
KINDS = tuple(_ROLES)


@dataclass(frozen=True, slots=True)
class Filters:
    project: int | None  # its number; None for every project
    kinds: Sequence[str] = ()
    sessions: Sequence[int] | None = None
    not_sessions: Sequence[int] = ()
    since: float | None = None
    until: float | None = None
    is_for_prompt: bool = False


class Search:
    def __init__(self, store: Store, index: Index, embedder: Callable[[], Embedder]) -> None:
        """`embedder` raises `ProviderError` when there is none to be had."""
        self.store, self.index, self._embedder = store, index, embedder
        self._multilingual: dict[str, bool] = {}
        self._last_query: tuple[str, str, Callable[[], Array]] | None = None

    def hits(self, query: str, filters: Filters, limit: int, now: float, *, explain: bool = False) -> Hits:
        top_up = 0 if self.store.read_only else _TOP_UP
        found, weights, passages, degraded = self.find(query, filters, max(limit, _JUDGED), now, top_up=top_up)
        asked = query[:_MAX_QUERY]
        bears = not weights or relevance.any_answers(found[:_JUDGED], asked, passages, self._lacks(asked, filters))
        hits = self.described(found := found[: limit if bears else min(limit, _NEAREST)], weights)
        if explain:
            hits[:] = [_explained(hit, one.rank, frozenset(weights)) for hit, one in zip(hits, found, strict=True)]
        if not bears:
            hits[:], hits.nearest = [], tuple(hits)
        hits.degraded = degraded
        return hits

    def find(
        self,
        query: str,
        filters: Filters,
        limit: int,
        now: float,
        *,
        top_up: int = _TOP_UP,
        only: Collection[int] | None = None,
    ) -> Findings:
        """The best distinct items, good or not. Up to `top_up` memories that have no vector yet get one first.

        `only` are those of the query's words that count, if not all do.
        """
        query = query[:_MAX_QUERY]
        topic, span = _topic(query, now)
        embedding, model, degraded, is_foreign = None, "", None, False
        try:
            embedder = self._embedder()
            vector_queries(self.store).check_model(embedder.model)
            is_foreign = not is_english(topic) and not self._is_multilingual(embedder)
            if terms(topic) and (not is_foreign or _LATIN.search(topic)):
                embedding, model = self._embedding(embedder, topic), embedder.model
                if top_up and embedder.model.startswith("local:"):  # a server's retries are too slow to wait for
                    backfill.embed_new_memories(self.store, embedder, top_up)
        except ProviderError as error:
            degraded = _DEGRADED.format(error)
        if filters.is_for_prompt and filters.project is not None:
            view, vectors = self.index.for_prompt(model, filters.project, filters.not_sessions)
        else:
            view, vectors = self.index.current(model)
        scope = view.scope(filters.project)
        if span and span.start > (latest := float(view.at.max(where=scope.mask, initial=0))) > 0:
            span = timeframe.as_of(query, latest) or span
        # Time words are searched as words too, since a text can name the time that it is about.
        words = [term for term in unpack(terms(query if terms(topic) else topic)) if only is None or term in only]
        named, subject = unpack(pack(entities.in_prose(topic))), topic_terms(topic)
        optional = frozenset(words) - (subject or term_set(topic))  # "change", and "last week"
        allowed = self._allowed(view, scope, filters)
        if not allowed.any() and filters.is_for_prompt:
            return Findings([], {}, scope.size, degraded)

        @cache
        def vector() -> Array | None:
            nonlocal degraded
            try:
                return embedding() if embedding else None
            except ProviderError as error:
                self._last_query, degraded = None, _DEGRADED.format(error)
            return None

        asked = Query(words, named, vector, span and (span[0], span[1]), optional)
        depth = 4 * limit + 20
        while True:
            ranked, weights = ranking.rank(view, vectors, scope, allowed, asked, depth)
            alone = filters.sessions is not None and len(filters.sessions) == 1
            spread = [rank.times(1) for rank in ranked] if alone else _varied(view, ranked)
            found = self.distinct(spread, limit, frozenset(words))
            if len(found) == limit or len(ranked) < depth or depth > 50 * limit + 1000:
                if filters.project is not None:  # an item may have moved to another project since the index was read
                    found = [one for one in found if one.item.passage["project"] in (0, filters.project)]
                found = list(map(_by_words_if_foreign, found)) if is_foreign else found
                return Findings(self._weighed(found, now), weights, scope.size, degraded)
            depth *= 5  # duplicates filled the list

    def expect(self, query: str, now: float) -> None:
        """Have a local model begin on a query that `find` is about to get."""
        with suppress(ProviderError):
            if (embedder := self._embedder()).model.startswith("local:"):
                self._embedding(embedder, _topic(query[:_MAX_QUERY], now)[0])

    def closeness(self, query: str, text: str) -> float:
        """The cosine of a text that is not in the index. 0 without a local model, since a server takes too long."""
        with suppress(ProviderError):
            if (embedder := self._embedder()).model.startswith("local:"):
                return float(embedder.embed([text])[0] @ self._embedding(embedder, query)())
        return 0.0

    def spread(self, terms: Collection[int], project: int | None) -> dict[int, float]:
        """For each term, the share of a project's sessions that have it in their dialogue. It follows a `find`."""
        view = self.index.as_last_searched()
        scope = view.scope(project)
        if scope.sessions < _ENOUGH_SESSIONS:
            return {}
        return {term: word.conversations / scope.sessions for term, word in word_scores(view, scope, terms).items()}

    def distinct(self, ranked: Sequence[Ranked], limit: int, query: frozenset[int] = frozenset()) -> list[Found]:
        """One passage for each item, and one item for each thing said."""
        found: list[Found] = []
        seen: set[str] = set()
        said: list[tuple[FoundItem, likeness.Wording]] = []
        for item, rank in self._loaded(ranked, limit + 10):
            if item.id in seen:
                continue
            seen.add(item.id)
            # One command prints different things on different days.
            text = items.shown_text(self.store, item, query) if item.role == Role.OUTPUT else item.text
            words = likeness.wording(text)
            if not any(_repeats(item, words, *other) for other in said[-200:]):
                said.append((item, words))
                found.append(Found(item, rank))
                if len(found) == limit:
                    break
        return found

    def described(self, found: Sequence[Found], weights: Weights) -> Hits:
        names = {id: ProjectQueries(self.store).get(id) for id in {item.row["project"] for item, _ in found}}
        memories = MemoryQueries(self.store).described([item.memory for item, _ in found if item.memory])
        origins = {memory.id: next(filter(None, (one.session for one in memory.evidence)), None) for memory in memories}
        hits, courses = [], self.courses(found, weights)
        for number, (item, rank) in enumerate(found):
            memory, note, event, commit = item.memory, item.note, item.event, item.commit
            size = _HIT_BYTES[min(number, len(_HIT_BYTES) - 1)]
            parts = telling.told(self.store, item, courses[item.id], weights, size) if item.id in courses else []
            ran = item.row if items.is_output(item.row) else event
            hits.append(
                Hit(
                    id=item.id,
                    kind=item.row["kind"],
                    text=_lines(parts, item) or items.shown_text(self.store, item, frozenset(weights)),
                    session=ran["native_id"] if ran else origins.get(item.id),
                    score=round(rank.score, 4),
                    paths=rank.paths,
                    at=iso(item.passage["at"]),
                    agent=ran["agent"] if ran else None,
                    project=project.name if (project := names[item.row["project"]]) else None,
                    author=memory["author"] if memory else None,
                    status=memory["status"] if memory else event["status"] or None if event else None,
                    source=note["path"] if note else commit["hash"][:12] if commit else None,
                    heading=note["heading"] or None if note else None,
                    outgrown=memory["outgrown"] or None if memory else fate(self.store, commit) if commit else None,
                )
            )
        return Hits(hits)

    def courses(self, found: Sequence[Found], weights: Weights, others: Sequence[Found] = ()) -> dict[str, Course]:
        """For each message among them, by its id. The last word on one may lie among the `others`."""
        said, beside = ([one.event for one, _ in part if one.event and one.role in SPOKEN] for part in (found, others))
        return dict(zip([event["id"] for event in said], turns.courses(self.store, said, weights, beside), strict=True))

    def _lacks(self, query: str, filters: Filters) -> bool:
        """Whether a name in the query occurs nowhere. It follows a `find`."""
        view = self.index.as_last_searched()
        postings = view.postings(list(name_terms(query)), view.scope(filters.project).mask)
        return any(not len(seqs) for seqs, _ in postings)

    def _embedding(self, embedder: Embedder, query: str) -> Callable[[], Array]:
        """A prompt is searched for twice: among commits, and among the rest."""
        if not (last := self._last_query) or last[:2] != (embedder.model, query):
            last = self._last_query = embedder.model, query, aside(lambda: embedder.embed_query(query))
        return last[2]

    def _is_multilingual(self, embedder: Embedder) -> bool:
        """An English model finds all that it cannot read alike. A server is trusted, to spare it the question."""
        if embedder.model.startswith("local:") and embedder.model not in self._multilingual:
            one, other, *translated = embedder.embed(_UNRELATED)
            self._multilingual[embedder.model] = bool(translated[0] @ translated[1] < one @ other + 0.2)
        return self._multilingual.get(embedder.model, True)

    def _weighed(self, found: list[Found], now: float) -> list[Found]:
        """Feedback moves a memory up or down; outgrown code and being only a candidate move it down."""
        trust = MemoryQueries(self.store).confidences([item.memory for item, _ in found if item.memory], now)
        factors = {
            item.id: trust[item.id].lift ** 0.5
            * currency(item.memory)
            * (_UNCONFIRMED if item.memory["status"] == "candidate" else 1)
            for item, _ in found
            if item.memory
        }
        weighed = (Found(item, rank.times(factors.get(item.id, 1))) for item, rank in found)
        return sorted(weighed, key=lambda one: -one.rank.score)

    def _loaded(self, ranked: Sequence[Ranked], step: int) -> Iterator[tuple[FoundItem, Ranked]]:
        for start in range(0, len(ranked), step):
            batch = ranked[start : start + step]
            loaded = items.load(self.store, [rank.seq for rank in batch])
            yield from ((loaded[rank.seq], rank) for rank in batch if rank.seq in loaded)

    def _allowed(self, view: TextView, scope: IndexScope, filters: Filters) -> Array:
        mask = scope.mask
        if filters.kinds:
            mask = scope.with_roles(frozenset(role for kind in filters.kinds for role in _ROLES.get(kind, ())))
            if seqs := PassageQueries(self.store).of_memory_kinds(
                [kind for kind in filters.kinds if kind not in _ROLES]
            ):
                mask = mask | (scope.mask & np.isin(np.arange(len(mask)), seqs))
        if filters.sessions is not None:
            mask = mask & np.isin(view.session, filters.sessions)
        if filters.not_sessions:  # which are mostly the latest
            mask, late = mask.copy(), np.flatnonzero(view.session >= min(filters.not_sessions))
            mask[late[np.isin(view.session[late], filters.not_sessions)]] = False
        if filters.since is not None:
            mask = mask & (view.at >= filters.since)
        if filters.until is not None:
            mask = mask & (view.at < filters.until)
        return mask


def _topic(query: str, now: float) -> tuple[str, timeframe.TimeSpan | None]:
    return timeframe.find(query, now) if len(query) < _PASTE_LENGTH else (query, None)


def _by_words_if_foreign(found: Found) -> Found:
    """To an English model, any two texts in another language are close in meaning."""
    return found if is_english(found.item.text) else Found(found.item, found.rank._replace(cosine=math.nan))


def _repeats(item: FoundItem, words: likeness.Wording, earlier: FoundItem, said: likeness.Wording) -> bool:
    """An event never stands in for a memory, nor one project for another."""
    return (
        likeness.repeats(words, said, closely=item.passage["role"] in (Role.MEMORY, Role.NOTE))
        and (earlier.is_memory or not item.is_memory)
        and len({item.row["project"], earlier.row["project"]} - {""}) < 2
    )


def _explained(hit: Hit, rank: Ranked, query: frozenset[int]) -> Hit:
    words = tuple(word for word in dict.fromkeys(re.findall(r"\w+", hit.text)) if query & term_set(word))
    parts = {name: round(part, 4) for name, part in zip(ranking.PARTS, rank.parts, strict=False)}
    factors = {name: round(factor, 4) for name, factor in zip(ranking.FACTORS, rank.factors, strict=False)}
    return replace(hit, ranking=Ranking(parts, {name: one for name, one in factors.items() if one != 1}, words))


def _lines(parts: Sequence[telling.Line], item: FoundItem) -> str:
    """A message that was cut is followed by its id, for `show`."""
    if len(parts) == 1:
        return parts[0].words if "…" in parts[0].words else item.text
    return "\n".join(f"{label}: {words}" + f" [{id}]" * (id != item.id and "…" in words) for label, id, words in parts)


def _varied(view: TextView, ranked: Sequence[Ranked]) -> list[Ranked]:
    """Each further hit from one session counts for less, so that one long session does not fill the list."""
    taken: dict[int, int] = {}
    spread = []
    for rank in ranked:
        session = int(view.session[rank.seq])
        earlier = taken[session] = taken.get(session, -1) + 1
        spread.append(rank.times(_SAME_SESSION_DECAY**earlier if session else 1))
    return sorted(spread, key=lambda rank: -rank.score)
