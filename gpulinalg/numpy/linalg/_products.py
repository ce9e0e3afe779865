"""Powers and chains of matrices, and the array API's spelling of other products."""

from __future__ import annotations

import operator
from functools import lru_cache
from typing import SupportsIndex

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike, Arrays, DTypeLike, Out
from ..._ir.layout import CACHE_SIZE, Shape
from .._indexing import taking
from .._products import matrices, tensors
from .._products.matrices import dot
from ._inputs import check_matrix, check_stack, identities
from ._solving import inv


def matrix_power(a: ArrayLike, n: SupportsIndex) -> Array:
    """Raise each matrix to an integer power, by repeated squaring.

    >>> gl.matrix_power_cuda([[1, 1], [1, 0]], 10)
    array([[89, 55],
           [55, 34]])
    """
    a = as_array(a)
    check_stack(a.shape, square=True)
    try:
        n = operator.index(n)
    except TypeError:
        raise TypeError(f"exponent must be an integer, not {n!r}") from None
    if n == 0:
        return identities(a.shape[:-2], a.shape[-1], a.dtype)
    result = base = inv(a) if n < 0 else a
    for bit in f"{abs(n):b}"[1:]:
        result = result @ result
        if bit == "1":
            result = result @ base
    return result


@lru_cache(CACHE_SIZE // 8)
def _cheapest_joins(sides: Shape) -> tuple[tuple[int, int], ...]:
    """Order the products of matrices, the i-th of shape ``sides[i : i + 2]``, for the least work.

    Each pair names two runs of matrices to multiply, by their first members.
    """
    count = len(sides) - 1
    best = {(i, i + 1): (0, i) for i in range(count)}  # a run's cost, and where it is cut
    for length in range(2, count + 1):
        for i in range(count - length + 1):
            j = i + length
            best[i, j] = min(
                (best[i, cut][0] + best[cut, j][0] + sides[i] * sides[cut] * sides[j], cut)
                for cut in range(i + 1, j)
            )
    joins, runs = [], [(0, count)]
    while runs:
        i, j = runs.pop()
        if j - i > 1:
            cut = best[i, j][1]
            joins.append((i, cut))
            runs += [(i, cut), (cut, j)]
    return tuple(reversed(joins))


def multi_dot(arrays: Arrays, *, out: Out = None) -> Array:
    """Multiply a chain of matrices in the cheapest order. The first and last may be vectors.

    >>> gl.multi_dot_cuda([[[1, 2], [3, 4]], [[0, 1], [1, 0]], [1, 10]])
    array([12, 34])
    """
    if len(arrays) < 2:
        raise ValueError("Expecting at least two arrays.")
    chain = [as_array(x) for x in arrays]
    if len(chain) == 2:
        return dot(chain[0], chain[1], out=out)
    from_row, to_column = chain[0].ndim == 1, chain[-1].ndim == 1
    chain[0] = chain[0][None] if from_row else chain[0]
    chain[-1] = chain[-1][:, None] if to_column else chain[-1]
    for matrix in chain:
        check_matrix(matrix)
    joins = _cheapest_joins((*(x.shape[0] for x in chain), chain[-1].shape[1]))
    runs = dict(enumerate(chain))
    for left, right in joins:
        runs[left] = dot(runs[left], runs.pop(right), out=out if len(runs) == 1 else None)
    if from_row and to_column:
        return runs[0][0, 0]
    return runs[0].ravel() if from_row or to_column else runs[0]


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """Return the cross products of vectors of three elements.

    >>> gl.numpy.linalg.cross([1, 0, 0], [0, 1, 0])
    array([0, 0, 1])
    """
    x1, x2 = as_array(x1), as_array(x2)
    lengths = x1.shape[axis], x2.shape[axis]
    if lengths != (3, 3):
        raise ValueError(
            f"input arrays must be (arrays of) 3-dimensional vectors, not of lengths {lengths}"
        )
    return tensors.cross(x1, x2, axis=axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Return the product of each element of one vector with each of another.

    >>> gl.numpy.linalg.outer([2], [1, 10])
    array([[ 2, 20]])
    """
    x1, x2 = as_array(x1), as_array(x2)
    if x1.ndim != 1 or x2.ndim != 1:
        raise ValueError(f"Input arrays must be one-dimensional, not {x1.shape} and {x2.shape}")
    return tensors.outer(x1, x2)


def diagonal(x: ArrayLike, /, *, offset: SupportsIndex = 0) -> Array:
    """Return a read-only view of a diagonal of each matrix in the last two axes.

    >>> gl.numpy.linalg.diagonal([[[1, 2], [3, 4]]])
    array([[1, 4]])
    """
    return taking.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: SupportsIndex = 0, dtype: DTypeLike | None = None) -> Array:
    """Sum a diagonal of each matrix in the last two axes.

    >>> gl.numpy.linalg.trace([[[1, 2], [3, 4]]])
    array([5])
    """
    return tensors.trace(x, offset, -2, -1, dtype)


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Return ``x1 @ x2``.

    >>> gl.numpy.linalg.matmul([[1, 2], [3, 4]], [1, 10])
    array([21, 43])
    """
    return matrices.matmul(x1, x2)


def matrix_transpose(x: ArrayLike, /) -> Array:
    """Return a view with the last two axes swapped.

    >>> gl.numpy.linalg.matrix_transpose([[1], [2]])
    array([[1, 2]])
    """
    x = as_array(x)
    if x.ndim < 2:
        raise ValueError(f"Input array must be at least 2-dimensional, not of shape {x.shape}")
    return x.mT


def tensordot(x1: ArrayLike, x2: ArrayLike, /, *, axes: tensors.SummedAxes = 2) -> Array:
    """Sum products over two lists of axes, or the last `axes` of `x1` and the first of `x2`.

    >>> gl.numpy.linalg.tensordot([[1, 2], [3, 4]], [1, 10], axes=1)
    array([21, 43])
    """
    return tensors.tensordot(x1, x2, axes)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: SupportsIndex = -1) -> Array:
    """Return the dot products of vectors along `axis`, conjugating those of `x1`.

    >>> gl.numpy.linalg.vecdot([[1, 2], [3, 4]], [1, 10])
    array([21, 43])
    """
    return tensors.vecdot(x1, x2, axis=axis)
