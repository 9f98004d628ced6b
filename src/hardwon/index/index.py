"""The search index: built from the store's passages, held in memory, and cached on disk a block at a time.

The store gives each block a version, so a refresh is one small query and a reload of what changed. The same code
ranks for both databases, and the cache can be deleted at any time.
"""

import contextlib
import io
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar, cast

import numpy as np

from hardwon.core.files import write_atomically
from hardwon.core.home import Home
from hardwon.core.model import digest
from hardwon.index.blocks import Array, TextBlock, VectorBlock, sign_bits, text_block, vector_block
from hardwon.index.bm25 import common_words, word_scores
from hardwon.index.queries import BLOCK_SIZE, PassageQueries
from hardwon.index.text_view import TextView
from hardwon.index.vectors import vector_queries
from hardwon.store import Store

if TYPE_CHECKING:
    from hardwon.index.pgvector import PgVectors

Block = TypeVar("Block", TextBlock, VectorBlock)

_LAYOUT = "2"  # of the cached arrays
_EXACT_SCAN_LIMIT = 4000  # vectors; past this, signs choose that many to be compared in full
_SAMPLED = 97  # one vector in this many
_AT_ONCE = 256  # vectors, so that they stay in the processor's cache
_QUICK_TO_LOAD = 1000  # passages


class VectorView(Protocol):
    def nearest(self, query: Array, mask: Array, limit: int) -> Array: ...

    def cosines(self, query: Array, seqs: Array) -> Array: ...


class LocalVectors:
    def __init__(self, blocks: Sequence[VectorBlock]) -> None:
        self.blocks = blocks
        self._seqs = np.concatenate([block.rows + number * BLOCK_SIZE for number, block in enumerate(blocks)])
        self._slots = np.concatenate([block.slot for block in blocks])
        self._present = self._slots >= 0
        self._norms = np.ones(len(self._slots), np.float32)
        self._norms[self._seqs] = np.concatenate([block.norms for block in blocks])

    def nearest(self, query: Array, mask: Array, limit: int) -> Array:
        inside = mask & self._present
        count = int(np.count_nonzero(inside))
        seqs = self._by_signs(query, inside, count) if count > _EXACT_SCAN_LIMIT else np.flatnonzero(inside)
        distances = -np.nan_to_num(self.cosines(query, seqs), nan=-1)
        if len(seqs) > limit:
            near = distances <= np.partition(distances, limit)[limit]
            seqs, distances = seqs[near], distances[near]
        return seqs[np.argsort(distances, kind="stable")[:limit]]

    def cosines(self, query: Array, seqs: Array) -> Array:
        """`seqs` must be in order. A passage without a vector gets NaN."""
        cosines, found = np.full(len(seqs), np.nan, np.float32), np.flatnonzero(self._present[seqs])
        seqs, values = seqs[found], np.empty((len(found), len(query)), np.int8)
        slots, norms = self._slots[seqs].astype(np.intp), self._norms[seqs]
        bounds = seqs.searchsorted(np.arange(len(self.blocks) + 1) * BLOCK_SIZE).tolist()
        for block, start, stop in zip(self.blocks, bounds, bounds[1:], strict=False):
            if start < stop and block.values.shape[1] == len(query):
                block.values.take(slots[start:stop], 0, values[start:stop], "clip")
            elif start < stop:
                norms[start:stop] = np.nan
        for start in range(0, len(found), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            # A matrix product would wake a pool of BLAS threads for microseconds of work.
            cosines[found[part]] = np.vecdot(values[part].astype(np.float32), query) / norms[part]
        return cosines

    def _by_signs(self, query: Array, inside: Array, count: int) -> Array:
        """Those of the `count` inside whose signs differ least from the query's."""
        signs, parts = sign_bits(query[None, :]).T, []
        for block in self.blocks:
            is_alike = len(block.signs) == len(signs)
            differing = np.bitwise_count(block.signs ^ signs) if is_alike else np.full((1, len(block.rows)), len(query))
            parts.append(differing.sum(axis=0, dtype=np.uint16))
        distance = np.concatenate(parts)
        # A sample says roughly where the cut lies, so that only what is near has to be looked at again.
        sample = np.sort(distance[::_SAMPLED])
        reach = int(sample[min(len(sample) - 1, len(sample) * _EXACT_SCAN_LIMIT // count)])
        while True:
            near = np.flatnonzero(distance <= (reach := reach + 2))
            if len(near := near[inside[self._seqs[near]]]) >= _EXACT_SCAN_LIMIT:
                cut = np.bincount(distance[near]).cumsum().searchsorted(_EXACT_SCAN_LIMIT)
                seqs: Array = self._seqs[near[distance[near] <= cut]][: 4 * _EXACT_SCAN_LIMIT]
                return seqs


class Index:
    def __init__(self, store: Store, home: Path) -> None:
        self._store, self._folder = store, Home(home).index
        self._lock = threading.Lock()
        self._text: dict[str, TextBlock] = {}
        self._vectors: dict[str, VectorBlock] = {}
        self._text_view: TextView | None = None
        self._vector_view: VectorView | None = None
        self._writes = 0  # this process's, when it was last warmed
        self._warmed: tuple[str, TextView, VectorView | None] | None = None

    def for_prompt(self, model: str, project: int, not_sessions: Sequence[int]) -> tuple[TextView, VectorView | None]:
        """Every turn changes the last block. A prompt is told nothing of running sessions, so it need not wait for
        them: while nothing else is new, it takes a large index as the worker last warmed it."""
        if warmed := self._warmed:
            warmed_for, view, vectors = warmed
            if model == warmed_for and not PassageQueries(self._store).any_after(view.last, project, not_sessions):
                return view, vectors
        return self.current(model)

    def as_last_searched(self) -> TextView:
        """The view that is loaded, without a look at the store."""
        return self._text_view or self.current()[0]

    def current(self, model: str = "") -> tuple[TextView, VectorView | None]:
        """As of now. Without a `model`, vectors are not loaded."""
        with self._lock:
            passages, vectors = PassageQueries(self._store), vector_queries(self._store)
            versions = {block: pair for block, *pair in passages.versions()}
            pairs = [versions.get(block, ["", ""]) for block in range(max(versions, default=0) + 1)]
            names = [f"text-{number}-{digest(_LAYOUT, pair[0])}" for number, pair in enumerate(pairs)]
            if not self._text_view or names != list(self._text):
                self._text = self._loaded(
                    names, self._text, TextBlock, lambda number: text_block(passages.text_block(number))
                )
                self._text_view = TextView(list(self._text.values()), passages.of_teammates_globals())
            if not model:
                return self._text_view, None
            if vectors.indexed_size(model):
                from hardwon.index.server_vectors import ServerVectors

                self._vectors, self._vector_view = {}, None
                return self._text_view, ServerVectors(cast("PgVectors", vectors), model)
            names = [f"vectors-{number}-{digest(_LAYOUT, pair[1], model)}" for number, pair in enumerate(pairs)]
            if names != list(self._vectors):
                self._vectors = self._loaded(
                    names, self._vectors, VectorBlock, lambda number: vector_block(vectors.block(number, model))
                )
                self._vector_view = LocalVectors(list(self._vectors.values()))
            return self._text_view, self._vector_view

    def warm(self, model: str) -> None:
        """Refresh now, with the scopes that were in use, so that the next query need not."""
        old = self._warmed[1] if self._warmed else self._text_view
        writes, self._writes = self._writes, self._store.writes
        if self._store.shared and self._warmed and (self._warmed[0], writes) == (model, self._writes):
            view, passages = self._warmed[1], PassageQueries(self._store)
            if not any(one is None or passages.any_after(view.last, one, ()) for one in list(view.scopes)):
                return  # other machines have written, if at all, to projects that nobody works in here
        used = list(old.scopes.items()) if old else []
        view, vectors = self.current(model)
        for project, former in used:
            scope = view.scope(project)
            word_scores(view, scope, common_words(former))
            for some in list(former.by_roles):
                scope.with_roles(some)
        is_local = not model or isinstance(vectors, LocalVectors)
        self._warmed = (model, view, vectors) if is_local and view.last >= _QUICK_TO_LOAD else None

    def release(self) -> None:
        """Let go of the arrays. The next query reads them from the cache."""
        with self._lock:
            self._text, self._vectors = {}, {}
            self._text_view = self._vector_view = self._warmed = None

    def _loaded(
        self, names: list[str], held: dict[str, Block], kind: type[Block], build: Callable[[int], Block]
    ) -> dict[str, Block]:
        blocks = {}
        for number, name in enumerate(names):
            if not (block := held.get(name) or self._cached(name, kind)):
                block = build(number)
                if number < len(names) - 1:  # the last block changes with every event
                    self._cache(name, block)
            blocks[name] = block
        return blocks

    def _cached(self, name: str, kind: type[Block]) -> Block | None:
        try:
            with open(self._folder / name, "rb") as file:
                return kind(*[np.lib.format.read_array(file) for _ in kind._fields])
        except (OSError, ValueError, EOFError):  # missing or cut short: it is rebuilt
            return None

    def _cache(self, name: str, block: TextBlock | VectorBlock) -> None:
        data = io.BytesIO()
        for array in block:
            np.lib.format.write_array(data, array)
        with contextlib.suppress(OSError):  # a read-only home only makes the next start slower
            for stale in self._folder.glob(name.rpartition("-")[0] + "-*"):
                stale.unlink()
            write_atomically(self._folder / name, data.getbuffer())
