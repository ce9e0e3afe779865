"""Norms of a sparse matrix, or of its rows or columns."""

from __future__ import annotations

import math
from typing import Literal, cast

import numpy as np

from ...._core.array.array import Array
from ...._core.calls import ufuncs
from ....numpy import linalg as numpy_linalg
from .._base import as_csr, issparse
from .._formats import csr_array
from .._types import SparseLike
from ._eigsh import svds
from ._system import work_dtype


def _sizes(x: csr_array) -> csr_array:
    """Return the absolute values, which for a real matrix are float64, as in SciPy."""
    return abs(x if x.dtype.kind == "c" else x.astype(float, copy=False))


def _of_matrix(x: csr_array, order: float | str | None, down: int, across: int) -> Array:
    if down == across:
        raise ValueError("Duplicate axes given.")
    if order in (None, "f", "fro"):
        return numpy_linalg.norm(x.data)
    if order == 2:
        x = x.astype(work_dtype(x.dtype), copy=False)
        return cast(Array, svds(x, 1, return_singular_vectors=False, solver="propack"))[0]
    if order == -2:
        raise NotImplementedError("the smallest singular value is found by svds(x, 1, which='SM')")
    if order not in (1, -1, math.inf, -math.inf):
        raise ValueError(f"Invalid norm order {order!r} for matrices.")
    sums = _sizes(x).sum(down if order in (1, -1) else across)
    return sums.max() if order in (1, math.inf) else sums.min()


def _of_vectors(x: csr_array, order: float | str | None, axis: int) -> Array:
    if isinstance(order, str):
        raise ValueError(f"Invalid norm order {order!r} for vectors.")
    if order == 0:
        return x.count_nonzero(axis)
    sizes = _sizes(x)
    if order in (math.inf, -math.inf):
        ends = sizes.max(axis) if order == math.inf else sizes.min(axis)
        return ends if isinstance(ends, Array) else ends.toarray()
    if order == 1:
        return sizes.sum(axis)
    if order is None or order == 2:
        return ufuncs.sqrt(sizes.power(2).sum(axis))
    return sizes.power(order).sum(axis) ** (1 / order)


def norm(
    x: SparseLike,
    ord: float | Literal["fro", "f"] | None = None,
    axis: int | tuple[int, ...] | None = None,
) -> Array:
    """Return a norm of a sparse matrix, or with one `axis` a dense vector of norms along it.

    >>> a = gl.scipy.sparse.csr_array([[3.0, 0], [-4, 2]])
    >>> gl.scipy.sparse.linalg.norm(a, axis=0)
    array([5., 2.])
    """
    if not issparse(x):
        raise TypeError("input is not sparse. use numpy.linalg.norm")
    matrix = as_csr(x)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    if axis is None and ord in (None, "f", "fro"):
        return numpy_linalg.norm(matrix.data)
    if axis is None:
        axis = tuple(range(matrix.ndim))
    elif not isinstance(axis, tuple):
        if np.ndim(axis) or axis != int(axis):
            raise TypeError(f"axis must be None, an integer or a tuple of integers, not {axis!r}")
        axis = (int(axis),)
    if len(axis) not in (1, 2):
        raise ValueError(f"a norm is over one axis or two, not {axis}")
    axes = [np.lib.array_utils.normalize_axis_index(i, matrix.ndim) for i in axis]
    if len(axes) == 2:
        return _of_matrix(matrix, ord, *axes)
    return _of_vectors(matrix, ord, *axes).reshape(-1)
