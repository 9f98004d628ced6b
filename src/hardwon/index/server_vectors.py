"""Vector search by the PostgreSQL server, for a store with too many vectors for each client to keep a copy."""

import numpy as np

from hardwon.index.blocks import Array, quantised
from hardwon.index.pgvector import PgVectors

_EXACT_LIMIT = 8000  # passages; among fewer, the index would visit more than a plain comparison does
_OVERSAMPLING = 2  # signs alone rank roughly


class ServerVectors:
    """It serves one query, and remembers the cosines that it has been told."""

    def __init__(self, vectors: PgVectors, model: str) -> None:
        self._vectors, self._model = vectors, model
        self._known: dict[int, float] = {}

    def nearest(self, query: Array, mask: Array, limit: int) -> Array:
        if np.count_nonzero(mask) > _EXACT_LIMIT and self._vectors.indexed_size(self._model) == len(query):
            allowed = np.packbits(mask, bitorder="little").tobytes()
            found = dict(self._vectors.nearest_by_sign(self._model, quantised(query), allowed, limit * _OVERSAMPLING))
            self._known |= found
            seqs = np.array(sorted(found), np.int64)
        else:
            seqs = np.flatnonzero(mask)[-_EXACT_LIMIT:]
        cosines = self.cosines(query, seqs)
        embedded = ~np.isnan(cosines)
        best: Array = seqs[embedded][np.argsort(-cosines[embedded], kind="stable")[:limit]]
        return best

    def cosines(self, query: Array, seqs: Array) -> Array:
        """A passage without a vector gets NaN."""
        wanted = seqs.tolist()
        if unknown := [seq for seq in wanted if seq not in self._known]:
            self._known |= dict.fromkeys(unknown, np.nan)
            self._known |= self._vectors.cosines(self._model, quantised(query), unknown)
        return np.array([self._known[seq] for seq in wanted], np.float32)
