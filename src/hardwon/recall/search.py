"""Search over memories and events."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hardwon.capture.project_queries import ProjectQueries
from hardwon.commits.records import fate
from hardwon.core.errors import ProviderError
from hardwon.core.times import iso
from hardwon.index import ranking
from hardwon.index.blocks import Array
from hardwon.index.index import Index, IndexScope, TextView
from hardwon.index.queries import PassageQueries
from hardwon.index.ranking import Query, Ranked
from hardwon.index.vectors import vector_queries
from hardwon.memories.confidence import currency
from hardwon.memories.queries import MemoryQueries
from hardwon.providers.base import Embedder
from hardwon.recall import backfill, items
from hardwon.recall.items import FoundItem
from hardwon.recall.records import Hit, Hits, Ranking
from hardwon.store import Store
from hardwon.text import entities, likeness, timeframe
from hardwon.text.passages import Role
from hardwon.text.terms import pack, term_set, terms, unpack

_MAX_QUERY = 8000
_TOP_UP = 32
_UNCONFIRMED = 0.5  # a candidate must not outrank the words that it was guessed from
_PASTE_LENGTH = 400  # the dates in a longer query are not what it asks about
_SAME_SESSION_DECAY = 0.85
_ENOUGH_SESSIONS = 12  # to tell what is common in a project
_LATIN = re.compile("[A-Za-z]")
# Two unrelated sentences, and the same two in Chinese.
_UNRELATED = ("The cat sleeps by the window", "Interest rates rose this year", "猫在窗户旁边睡觉", "今年的利率上升了")
_ROLES = {
    "prompt": (Role.PROMPT,),
    "request": (Role.REQUEST,),
    "reply": (Role.REPLY,),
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


class Found(NamedTuple):
    item: FoundItem
    rank: Ranked


class Search:
    def __init__(self, store: Store, index: Index, embedder: Callable[[], Embedder]) -> None:
        """`embedder` raises `ProviderError` when there is none to be had."""
        self.store, self.index, self._embedder = store, index, embedder
        self._multilingual: dict[str, bool] = {}

    def hits(self, query: str, filters: Filters, limit: int, now: float, *, explain: bool = False) -> Hits:
        found, degraded = self.find(query, filters, limit, now, top_up=0 if self.store.read_only else _TOP_UP)
        hits = self.described(found, words := term_set(query[:_MAX_QUERY]))
        if explain:
            hits[:] = [_explained(hit, one.rank, words) for hit, one in zip(hits, found, strict=True)]
        hits.degraded = degraded
        return hits

    def find(
        self, query: str, filters: Filters, limit: int, now: float, *, top_up: int = _TOP_UP
    ) -> tuple[list[Found], str | None]:
        """The best distinct items, and why vectors took no part, if they did not.

        Up to `top_up` memories that have no vector yet get one first.
        """
        query = query[:_MAX_QUERY]
        topic, span = timeframe.find(query, now) if len(query) < _PASTE_LENGTH else (query, None)
        vector, model, degraded = None, "", None
        try:
            embedder = self._embedder()
            vector_queries(self.store).check_model(embedder.model)
            if terms(topic) and (topic.isascii() or _LATIN.search(topic) or self._reads_other_scripts(embedder)):
                vector, model = embedder.embed_query(topic), embedder.model
                if embedder.model.startswith("local:"):  # a server's retries are too slow to wait for
                    backfill.embed_new_memories(self.store, embedder, top_up)
        except ProviderError as error:
            degraded = f"Recall used text and graph only. {error}"
        view, vectors = self.index.current(model)
        scope = view.scope(filters.project)
        if span and span.start > (latest := float(view.at.max(where=scope.mask, initial=0))) > 0:
            span = timeframe.as_of(query, latest) or span
        # Time words are searched as words too, since a text can name the time that it is about.
        words = unpack(terms(query if terms(topic) else topic))
        asked = Query(words, unpack(pack(entities.in_prose(topic))), vector, span and (span[0], span[1]))
        allowed = self._allowed(view, scope, filters)
        depth = 4 * limit + 20
        while True:
            ranked = ranking.rank(view, vectors, scope, allowed, asked, depth)
            alone = filters.sessions is not None and len(filters.sessions) == 1
            spread = [rank.times(1) for rank in ranked] if alone else _spread(view, ranked)
            found = self.distinct(spread, limit, frozenset(words))
            if len(found) == limit or len(ranked) < depth or depth > 50 * limit + 1000:
                return self._weighed(found, now), degraded
            depth *= 5  # duplicates filled the list

    def common_terms(self, terms: Collection[int], project: int | None) -> frozenset[int]:
        """Those that are in the dialogue of most of a project's sessions, such as its own name."""
        view, _ = self.index.current()
        scope = view.scope(project)
        if scope.sessions < _ENOUGH_SESSIONS:
            return frozenset()
        return frozenset(
            term
            for term, (seqs, _) in zip(terms, view.postings(list(terms), scope.mask), strict=True)
            if len(seqs) > scope.sessions / 2
            and np.count_nonzero(np.bincount(view.session[seqs], view.role[seqs] <= Role.REPLY)) > scope.sessions / 2
        )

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

    def described(self, found: Sequence[Found], query: frozenset[int]) -> Hits:
        names = {id: ProjectQueries(self.store).get(id) for id in {item.row["project"] for item, _ in found}}
        memories = MemoryQueries(self.store).described([item.memory for item, _ in found if item.memory])
        origins = {memory.id: next(filter(None, (one.session for one in memory.evidence)), None) for memory in memories}
        hits = []
        for item, rank in found:
            memory, note, event, commit = item.memory, item.note, item.event, item.commit
            ran = item.row if items.is_output(item.row) else event
            hits.append(
                Hit(
                    id=item.id,
                    kind=item.row["kind"],
                    text=items.shown_text(self.store, item, query),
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

    def _reads_other_scripts(self, embedder: Embedder) -> bool:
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
        if filters.sessions is not None or filters.not_sessions:
            numbers = np.arange(len(scope.session_lengths))
            wanted = np.isin(numbers, numbers if filters.sessions is None else filters.sessions)
            mask = mask & (wanted & ~np.isin(numbers, filters.not_sessions)).take(view.session)
        if filters.since is not None:
            mask = mask & (view.at >= filters.since)
        if filters.until is not None:
            mask = mask & (view.at < filters.until)
        return mask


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


def _spread(view: TextView, ranked: Sequence[Ranked]) -> list[Ranked]:
    """Each further hit from one session counts for less, so that one long session does not fill the list."""
    taken: dict[int, int] = {}
    spread = []
    for rank in ranked:
        session = int(view.session[rank.seq])
        earlier = taken[session] = taken.get(session, -1) + 1
        spread.append(rank.times(_SAME_SESSION_DECAY**earlier if session else 1))
    return sorted(spread, key=lambda rank: -rank.score)
