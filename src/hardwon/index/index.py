"""The search index: built from the store's passages, held in memory, and cached on disk a block at a time.

The store gives each block a version, so a refresh is one small query and a reload of what changed. The same code
ranks for both databases, and the cache can be deleted at any time.
"""

import contextlib
import io
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar, cast

import numpy as np

from hardwon.core.files import write_atomically
from hardwon.core.home import Home
from hardwon.core.model import digest
from hardwon.index.blocks import SPOKEN, Array, TextBlock, VectorBlock, sign_bits, text_block, vector_block
from hardwon.index.queries import BLOCK_SIZE, PassageQueries
from hardwon.index.vectors import vector_queries
from hardwon.store import Store
from hardwon.text.passages import Role

if TYPE_CHECKING:
    from hardwon.index.pgvector import PgVectors

Block = TypeVar("Block", TextBlock, VectorBlock)

_LAYOUT = "2"  # of the cached arrays
_EXACT_SCAN_LIMIT = 4000  # vectors; past this, signs choose that many to be compared in full
_IS_SPOKEN = np.isin(np.arange(max(Role) + 1), SPOKEN)


class IndexScope:
    """The passages of one project, with the global ones, and the statistics that BM25 needs of them."""

    def __init__(self, view: "TextView", project: int | None) -> None:
        self.mask = view.role > 0
        if project is not None:
            self.mask &= (view.project == project) | (view.project == 0)
        self.size = int(np.count_nonzero(self.mask))
        output = view.role == Role.OUTPUT
        lengths = view.length * (self.mask & ~output)
        # Outputs are far longer than the rest, so each is compared with its own kind.
        self.mean_length = max(1.0, float(lengths.sum()) / max(1, int(np.count_nonzero(lengths))))
        outputs = view.length[self.mask & output]
        self.mean_output_length = max(1.0, float(outputs.mean())) if len(outputs) else 1.0
        self.session_lengths = np.bincount(view.session, lengths)
        self.session_lengths[0] = 0
        self.sessions = int(np.count_nonzero(self.session_lengths))
        self._role = view.role
        self._by_roles: dict[frozenset[Role], Array] = {}

    def with_roles(self, roles: frozenset[Role]) -> Array:
        if roles not in self._by_roles:
            self._by_roles[roles] = self.mask & np.isin(np.arange(max(Role) + 1), list(roles)).take(self._role)
        return self._by_roles[roles]


class TextView:
    """The index at one moment. Arrays are indexed by a passage's `seq`."""

    def __init__(self, blocks: Sequence[TextBlock], hidden: Sequence[int] = ()) -> None:
        self.blocks = blocks
        self.project, self.session, self.role, self.at, self.length, self.before, self.after, self._turn = (
            np.concatenate([block[column] for block in blocks]) for column in range(8)
        )
        self.role[[seq for seq in hidden if seq < len(self.role)]] = 0
        self.scopes: dict[int | None, IndexScope] = {}

    def scope(self, project: int | None) -> IndexScope:
        if project not in self.scopes:
            self.scopes[project] = IndexScope(self, project)
        return self.scopes[project]

    def turns(self, seqs: Array) -> Array:
        """For what was said, the passage that opens its turn. Anything else stands for itself."""
        turns: Array = seqs + self._turn[seqs] * _IS_SPOKEN[self.role[seqs]]
        return turns

    def postings(self, terms: Sequence[int], mask: Array) -> list[tuple[Array, Array]]:
        """For each term, the passages within `mask` that hold it, in order, and how many times each does."""
        wanted = np.array(terms, np.uint32)
        spans = [
            (
                block,
                block.starts[block.terms.searchsorted(wanted)].tolist(),
                block.starts[block.terms.searchsorted(wanted, "right")].tolist(),
            )
            for block in self.blocks
        ]
        firsts = np.arange(len(self.blocks)) * BLOCK_SIZE
        found = []
        for index in range(len(wanted)):
            rows = [block.rows[starts[index] : stops[index]] for block, starts, stops in spans]
            counts = np.concatenate([block.counts[starts[index] : stops[index]] for block, starts, stops in spans])
            seqs = firsts.repeat(list(map(len, rows))) + np.concatenate(rows)
            inside = mask[seqs]
            found.append((seqs, counts) if inside.all() else (seqs[inside], counts[inside]))
        return found

    def entities(self, seq: int) -> list[int]:
        block, row = self.blocks[seq // BLOCK_SIZE], seq % BLOCK_SIZE
        return list(block.entities[block.entity_starts[row] : block.entity_starts[row + 1]].tolist())


class VectorView(Protocol):
    def nearest(self, query: Array, mask: Array, limit: int) -> Array: ...

    def cosines(self, query: Array, seqs: Array) -> Array: ...


class LocalVectors:
    def __init__(self, blocks: Sequence[VectorBlock]) -> None:
        self.blocks = blocks

    @cached_property
    def seqs(self) -> Array:
        return np.concatenate([block.rows + number * BLOCK_SIZE for number, block in enumerate(self.blocks)])

    def nearest(self, query: Array, mask: Array, limit: int) -> Array:
        inside = mask[self.seqs]
        if np.count_nonzero(inside) > _EXACT_SCAN_LIMIT:
            distance = self._sign_distance(query)
            distance[~inside] = 32 * len(query)
            # Distances are small integers, so counting finds the cut faster than a partition.
            cut = np.bincount(distance).cumsum().searchsorted(_EXACT_SCAN_LIMIT)
            inside = distance <= cut
        seqs = self.seqs[inside][: 4 * _EXACT_SCAN_LIMIT]
        cosines = self.cosines(query, seqs)
        return seqs[np.argsort(-np.nan_to_num(cosines, nan=-1), kind="stable")[:limit]]

    def cosines(self, query: Array, seqs: Array) -> Array:
        """`seqs` must be in order. A passage without a vector gets NaN."""
        cosines = np.full(len(seqs), np.nan, np.float32)
        bounds = seqs.searchsorted(np.arange(len(self.blocks) + 1) * BLOCK_SIZE).tolist()
        for block, start, stop in zip(self.blocks, bounds, bounds[1:], strict=False):
            if start < stop and block.values.shape[1] == len(query):
                slots = block.slot[seqs[start:stop] % BLOCK_SIZE]
                present = slots[slots >= 0]
                # einsum, because a matrix product would wake a pool of BLAS threads for microseconds of work
                dots = np.einsum("ij,j->i", block.values[present].astype(np.float32), query)
                cosines[start:stop][slots >= 0] = dots / block.norms[present]
        return cosines

    def _sign_distance(self, query: Array) -> Array:
        signs = sign_bits(query[None, :]).T
        return np.concatenate(
            [
                np.bitwise_count(block.signs ^ signs).sum(axis=0, dtype=np.uint16)
                if len(block.signs) == len(signs)
                else np.full(len(block.rows), len(query), np.uint16)
                for block in self.blocks
            ]
        )


class Index:
    def __init__(self, store: Store, home: Path) -> None:
        self._store, self._folder = store, Home(home).index
        self._lock = threading.Lock()
        self._text: dict[str, TextBlock] = {}
        self._vectors: dict[str, VectorBlock] = {}
        self._text_view: TextView | None = None
        self._vector_view: VectorView | None = None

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
        used = list(self._text_view.scopes) if self._text_view else []
        view, _ = self.current(model)
        for project in used:
            view.scope(project)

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
