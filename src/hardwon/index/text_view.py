"""The words of all passages at one moment, and the part of them that one project sees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hardwon.index.blocks import SPOKEN, Array, TextBlock
from hardwon.index.queries import BLOCK_SIZE
from hardwon.text.passages import Role

_IS_SPOKEN = np.isin(np.arange(max(Role) + 1), SPOKEN)


class WordScores(NamedTuple):
    """What one word has to do with BM25, in one scope."""

    seqs: Array  # of the passages that hold it, in order
    gains: Array  # its score in each, before its rarity counts
    session_gains: Array  # its score in each session
    turns: Array  # of those passages, in order
    apart: Array  # the places in `seqs` of those that belong to no session
    conversations: int  # the sessions that have it in their dialogue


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
        self.by_roles: dict[frozenset[Role], Array] = {}
        self.words: dict[int, WordScores] = {}  # the latest query's, and the commonest of those before

    def with_roles(self, roles: frozenset[Role]) -> Array:
        if roles not in self.by_roles:
            self.by_roles[roles] = self.mask & np.isin(np.arange(max(Role) + 1), list(roles)).take(self._role)
        return self.by_roles[roles]


class TextView:
    """The index at one moment. Arrays are indexed by a passage's `seq`."""

    def __init__(self, blocks: Sequence[TextBlock], hidden: Sequence[int] = ()) -> None:
        self.blocks = blocks
        self.project, self.session, self.role, self.at, self.length, self.before, self.after, self._turn = (
            np.concatenate([block[column] for block in blocks]) for column in range(8)
        )
        self.last = (len(blocks) - 1) * BLOCK_SIZE + int(np.flatnonzero(blocks[-1].role).max(initial=-1))
        self.role[[seq for seq in hidden if seq < len(self.role)]] = 0
        self.scopes: dict[int | None, IndexScope] = {}

    def scope(self, project: int | None) -> IndexScope:
        if project not in self.scopes:
            self.scopes[project] = IndexScope(self, project)
        return self.scopes[project]

    def turns(self, seqs: Array) -> Array:
        """For what was said, the passage that opens its turn. Anything else stands for itself."""
        turns: Array = seqs + self._turn.take(seqs) * _IS_SPOKEN.take(self.role.take(seqs))
        return turns

    def postings(self, terms: Sequence[int], mask: Array) -> list[tuple[Array, Array]]:
        """For each term, the passages within `mask` that hold it, in order, and how many times each does."""
        wanted = np.array(terms, np.uint32)
        if not len(wanted):
            return []
        edges = np.concatenate([wanted, wanted + 1])
        starts, stops = np.split(np.array([one.starts.take(one.terms.searchsorted(edges)) for one in self.blocks]).T, 2)
        stops[wanted + 1 == 0] = [len(block.rows) for block in self.blocks]  # nothing comes after the highest hash
        firsts, found = np.arange(len(self.blocks)) * BLOCK_SIZE, []
        for begins, ends, sizes in zip(starts.tolist(), stops.tolist(), stops - starts, strict=True):
            spans = [(self.blocks[at], slice(begins[at], ends[at])) for at in sizes.nonzero()[0].tolist() or [0]]
            counts = np.concatenate([block.counts[span] for block, span in spans])
            seqs = firsts.repeat(sizes) + np.concatenate([block.rows[span] for block, span in spans])
            inside = mask.take(seqs)
            found.append((seqs, counts) if inside.all() else (seqs[inside], counts[inside]))
        return found

    def entities(self, seq: int) -> list[int]:
        block, row = self.blocks[seq // BLOCK_SIZE], seq % BLOCK_SIZE
        return list(block.entities[block.entity_starts[row] : block.entity_starts[row + 1]].tolist())
