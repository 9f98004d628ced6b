"""What the rest of Hardwon needs from an embedding model, and the last check on its answer."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hardwon.core.errors import ProviderError

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    @property
    def model(self) -> str:
        """Names the provider and the model. Vectors are comparable only when this is the same."""

    @property
    def batch_size(self) -> int:
        """How many texts make one short step of background work."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each text, or `ProviderError`: never a made-up vector. Safe across threads."""

    def embed_query(self, text: str) -> Vectors:
        """One vector, with a single short try, because a user is waiting."""

    def close(self) -> None: ...


def unit_rows(rows: object, count: int, source: str) -> Vectors:
    """What is not a usable vector must never be stored as one."""
    try:
        matrix = np.asarray(rows)
    except ValueError:
        raise ProviderError(f"{source} returned vectors of different lengths.") from None
    if matrix.ndim and len(matrix) != count:
        raise ProviderError(f"{source} returned {len(matrix)} vectors for {count} texts.")
    if matrix.ndim != 2 or matrix.dtype.kind not in "fi" or not matrix.size:
        raise ProviderError(f"{source} did not return vectors of numbers. Check that it is an embedding model.")
    with np.errstate(all="ignore"):
        lengths = np.linalg.norm(matrix.astype(np.float64), axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise ProviderError(f"{source} returned a vector that is all zeros or not finite. Try another model.")
    unit: Vectors = (matrix / lengths).astype(np.float32)
    return unit
