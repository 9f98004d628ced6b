"""The last check on a model's answer: what is not a usable vector must never be stored as one."""

import numpy as np

from hardwon.core.errors import ProviderError
from hardwon.providers.base import Vectors


def unit_rows(rows: object, count: int, source: str) -> Vectors:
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
