"""Checks the parts that a sparse array is built from."""

from __future__ import annotations

import numpy as np

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import value_range
from ..._core.types import ArrayLike, DTypeLike
from ..._ir.dtypes import INDEX
from ...numpy._reductions import folding
from ._csr import Csr, sparse_dtype
from ._pattern import Pattern


def _vector(values: ArrayLike, name: str, length: int | None = None) -> Array:
    array = as_array(values)
    if array.ndim != 1:
        raise ValueError(f"{name} must be 1-D, not of shape {array.shape}")
    if length not in (None, len(array)):
        raise ValueError(f"{name} has length {len(array)}, where {length} is needed")
    return array


def checked_indices(
    values: ArrayLike, name: str, length: int | None, bound: int | None
) -> tuple[Array, int]:
    """Return integer indices, and their axis's length, which is inferred if `bound` is None."""
    array = _vector(values, name, length)
    if not array.size:
        if bound is None:
            raise ValueError("cannot infer dimensions from zero sized index arrays")
        return array.astype(INDEX), bound
    if array.dtype.kind not in "iu":  # scripts often build their indices in arrays of floats
        given, array = array, array.real.astype(INDEX)
        if not folding.all(array == given):
            raise ValueError(
                f"{name} must be integers, and these of {given.dtype} are not all whole"
            )
    low, high = value_range(array)
    if low < 0 or (bound is not None and high >= bound):
        worst = low if low < 0 else high
        raise ValueError(f"{name} include {worst}, which is out of range for a size of {bound}")
    return array, high + 1 if bound is None else bound


def checked_values(values: ArrayLike, dtype: DTypeLike | None, copy: bool) -> Array:
    is_listed = isinstance(values, list | tuple) and dtype is not None
    array = _vector(as_array(values, dtype) if is_listed else values, "data")
    return array.astype(sparse_dtype(array.dtype if dtype is None else dtype), copy=copy)


def checked_csr(
    data: Array, indices: ArrayLike, indptr: ArrayLike, shape: tuple[int, int] | None, name: str
) -> Csr:
    columns, n = checked_indices(indices, name, len(data), shape and shape[1])
    starts, _ = checked_indices(indptr, "indptr", shape and shape[0] + 1, len(data) + 1)
    is_bad = not starts.size or (starts[0] != 0) | folding.any(starts[1:] < starts[:-1])
    if is_bad:
        raise ValueError("indptr must start with 0 and never decrease")
    count = int(starts[-1])
    return Csr(Pattern((len(starts) - 1, n), starts, columns[:count]), data[:count])


def is_shape(source: object) -> bool:
    return isinstance(source, tuple) and bool(source) and not any(map(np.iterable, source))
