"""Grids and patterned matrices."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any, Literal, SupportsIndex, TypeVar

import numpy as np

from ..._core.array.array import Array, as_shape
from ..._core.array.casts import requested_element
from ..._core.array.results import converted
from ..._core.array.templates import template
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike, DTypeLike, HostArray
from ..._ir.dtypes import INDEX
from ..._ir.layout import dense
from .._elementwise.selecting import where
from .._reductions.folding import cumprod
from .._shapes.moving import broadcast_arrays
from .._shapes.reshaping import broadcast_to
from .filling import diag, empty

_Result = TypeVar("_Result")


def meshgrid(
    *xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: Literal["xy", "ij"] = "xy"
) -> tuple[Array, ...]:
    """Return each vector spread over the grid that they span. The copies are lazy, and use no memory.

    >>> gl.meshgrid_cuda([1, 2], [7])
    (array([[1, 2]]), array([[7, 7]]))
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    grids = tuple(
        as_array(x).reshape([-1 if n == axis else 1 for n in range(len(xi))])
        for x, axis in zip(xi, axes, strict=True)
    )
    grids = grids if sparse else broadcast_arrays(*grids)
    return tuple(grid.copy() for grid in grids) if copy else grids


def tri(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike | None = float,
    *,
    like: object = None,
) -> Array:
    """Return a matrix with ones on and below the `k`-th diagonal, and zeros above.

    >>> gl.tri_cuda(2, dtype=int)
    array([[1, 0],
           [1, 1]])
    """
    rows, columns = (max(operator.index(n), 0) for n in (N, N if M is None else M))
    k = min(max(operator.index(k), -rows), columns)
    below = positions(rows)[:, None] + k >= positions(columns)
    return converted(below, dense((rows, columns), requested_element(dtype)))


def _lower_part(m: ArrayLike, k: SupportsIndex) -> tuple[Array, Array, HostArray]:
    array = as_array(m)
    if not array.ndim:
        raise TypeError("a 0-d array has no triangle")
    rows, columns = (array.shape * 2)[-2:]  # a vector stands for every row of a square
    return array, tri(rows, columns, k, bool), np.zeros((), array.dtype)


@template
def tril(m: ArrayLike, k: SupportsIndex = 0) -> Array:
    """Return a copy of each matrix with zeros above the `k`-th diagonal.

    >>> gl.tril_cuda([[1, 2], [3, 4]])
    array([[1, 0],
           [3, 4]])
    """
    array, below, zero = _lower_part(m, k)
    return where(below, array, zero)


@template
def triu(m: ArrayLike, k: SupportsIndex = 0) -> Array:
    """Return a copy of each matrix with zeros below the `k`-th diagonal.

    >>> gl.triu_cuda([[1, 2], [3, 4]])
    array([[1, 2],
           [0, 4]])
    """
    array, below, zero = _lower_part(m, operator.index(k) - 1)
    return where(below, zero, array)


def vander(x: ArrayLike, N: SupportsIndex | None = None, increasing: bool = False) -> Array:
    """Return the matrix whose columns are `N` powers of `x`, by default the highest first.

    >>> gl.vander_cuda([2, 3], 3)
    array([[4, 2, 1],
           [9, 3, 1]])
    """
    vector = as_array(x)
    if vector.ndim != 1:
        raise ValueError(f"x must have one dimension, not {vector.ndim}")
    count = vector.size if N is None else operator.index(N)
    result = empty((vector.size, count), np.promote_types(vector.dtype, INDEX))
    rising = result if increasing else result[:, ::-1]
    rising[:, :1] = 1
    if count > 1:
        factors = broadcast_to(vector[:, None], (vector.size, count - 1))
        cumprod(factors, 1, result.dtype, rising[:, 1:])
    return result


def diagflat(v: ArrayLike, k: SupportsIndex = 0) -> Array:
    """Return a matrix with the flattened input on its `k`-th diagonal.

    >>> gl.diagflat_cuda([[1], [2]])
    array([[1, 0],
           [0, 2]])
    """
    return diag(as_array(v).reshape(-1), k)


def fromfunction(
    function: Callable[..., _Result],
    shape: Iterable[SupportsIndex],
    *,
    dtype: DTypeLike | None = float,
    like: object = None,
    **kwargs: Any,
) -> _Result:
    """Call `function` once, with a device array of coordinates for each axis of `shape`.

    >>> gl.fromfunction_cuda(lambda i, j: 10 * i + j, (2, 2), dtype=int)
    array([[ 0,  1],
           [10, 11]])
    """
    layout = dense(as_shape(tuple(shape)), requested_element(dtype))
    lines = meshgrid(*map(positions, layout.shape), copy=False, sparse=True, indexing="ij")
    return function(*(converted(line, layout) for line in lines), **kwargs)
