"""Grids, geometric ranges, patterned matrices, and arrays from functions and host data."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.array import Array, as_shape
from .._core.gather import positions
from .._core.handle import Handle, converted
from .._core.registry import public, xp
from .._core.transfer import as_array, as_operand, upload
from .._ir.dtypes import INDEX, device_dtype
from .._ir.layout import dense
from ._arguments import left_in_place
from ._axes import moveaxis


@public
def meshgrid(
    *xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[Array, ...]:
    """Return each vector spread over the grid that they span. The copies fuse, at no cost in memory.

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
    grids = grids if sparse else xp.broadcast_arrays(*grids)
    return tuple(grid.copy() for grid in grids) if copy else grids


@public
def logspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: Any = None,
    axis: int = 0,
) -> Any:
    """Return `base` to the power of `num` evenly spaced values from `start` to `stop`.

    >>> gl.logspace_cuda(0, 2, 3)
    array([  1.,  10., 100.])
    """
    base = as_operand(base)
    if isinstance(base, Handle) and base.ndim:
        # All three get the same number of axes, so that `axis` means the same to each.
        arrays = [as_array(x) for x in (start, stop, base)]
        ndim = max(x.ndim for x in arrays)
        start, stop, base = (xp.array(x, copy=None, ndmin=ndim) for x in arrays)
        base = xp.expand_dims(base, axis)
    powers = xp.power(base, xp.linspace(start, stop, num, endpoint, axis=axis))
    return powers if dtype is None else powers.astype(dtype, copy=False)


@public
def geomspace(
    start: Any, stop: Any, num: Any = 50, endpoint: bool = True, dtype: Any = None, axis: int = 0
) -> Any:
    """Return `num` values from `start` to `stop`, each a fixed multiple of the one before.

    >>> gl.geomspace_cuda(-1, -100, 3)
    array([  -1.,  -10., -100.])
    """
    ends, num = [left_in_place(start), left_in_place(stop)], operator.index(num)
    if not all(end.all() for end in ends):
        raise ValueError("a geometric sequence cannot include zero")
    work = np.result_type(*(end.dtype for end in ends), 1.0, np.dtype(dtype))
    first, last = (as_array(end, work) for end in ends)
    # Turned so that it starts on the positive real axis, the sequence avoids the logarithm's cut.
    direction = xp.sign(first)
    first, last = first / direction, last / direction
    values = logspace(xp.log10(first), xp.log10(last), num, endpoint)
    # Logarithms round, and the ends should be exact.
    index = positions(num).reshape(num, *[1] * (values.ndim - 1))
    if endpoint:
        values = xp.where(index == num - 1, last, values)
    values = xp.where(index == 0, first, values) * direction
    return moveaxis(values, 0, axis).astype(work if dtype is None else dtype, copy=False)


@public
def tri(N: Any, M: Any = None, k: Any = 0, dtype: Any = float, *, like: Any = None) -> Array:
    """Return a matrix with ones on and below the `k`-th diagonal, and zeros above.

    >>> gl.tri_cuda(2, dtype=int)
    array([[1, 0],
           [1, 1]])
    """
    rows, columns = (max(operator.index(n), 0) for n in (N, N if M is None else M))
    k = min(max(operator.index(k), -rows), columns)
    below = positions(rows)[:, None] + k >= positions(columns)
    return converted(below, dense((rows, columns), device_dtype(dtype)))


def _lower_part(m: Any, k: Any) -> tuple[Array, Array, Any]:
    array = as_array(m)
    if not array.ndim:
        raise TypeError("a 0-d array has no triangle")
    rows, columns = (array.shape * 2)[-2:]  # a vector stands for every row of a square
    return array, tri(rows, columns, k, bool), np.zeros((), array.dtype)


@public
def tril(m: Any, k: Any = 0) -> Any:
    """Return a copy of each matrix with zeros above the `k`-th diagonal.

    >>> gl.tril_cuda([[1, 2], [3, 4]])
    array([[1, 0],
           [3, 4]])
    """
    array, below, zero = _lower_part(m, k)
    return xp.where(below, array, zero)


@public
def triu(m: Any, k: Any = 0) -> Any:
    """Return a copy of each matrix with zeros below the `k`-th diagonal.

    >>> gl.triu_cuda([[1, 2], [3, 4]])
    array([[1, 2],
           [0, 4]])
    """
    array, below, zero = _lower_part(m, operator.index(k) - 1)
    return xp.where(below, zero, array)


@public
def vander(x: Any, N: Any = None, increasing: bool = False) -> Any:
    """Return the matrix whose columns are `N` powers of `x`, by default the highest first.

    >>> gl.vander_cuda([2, 3], 3)
    array([[4, 2, 1],
           [9, 3, 1]])
    """
    vector = as_array(x)
    if vector.ndim != 1:
        raise ValueError(f"x must have one dimension, not {vector.ndim}")
    count = vector.size if N is None else operator.index(N)
    result = xp.empty((vector.size, count), np.promote_types(vector.dtype, INDEX))
    rising = result if increasing else result[:, ::-1]
    rising[:, :1] = 1
    if count > 1:
        factors = xp.broadcast_to(vector[:, None], (vector.size, count - 1))
        xp.cumprod(factors, 1, result.dtype, rising[:, 1:])
    return result


@public
def diagflat(v: Any, k: Any = 0) -> Any:
    """Return a matrix with the flattened input on its `k`-th diagonal.

    >>> gl.diagflat_cuda([[1], [2]])
    array([[1, 0],
           [0, 2]])
    """
    return xp.diag(as_array(v).reshape(-1), k)


@public
def fromfunction(
    function: Callable[..., Any], shape: Any, *, dtype: Any = float, like: Any = None, **kwargs: Any
) -> Any:
    """Call `function` once, with a device array of coordinates for each axis of `shape`.

    >>> gl.fromfunction_cuda(lambda i, j: 10 * i + j, (2, 2), dtype=int)
    array([[ 0,  1],
           [10, 11]])
    """
    layout = dense(as_shape(tuple(shape)), device_dtype(dtype))
    lines = meshgrid(*map(positions, layout.shape), copy=False, sparse=True, indexing="ij")
    return function(*(converted(line, layout) for line in lines), **kwargs)


@public
def fromiter(iter: Any, dtype: Any, count: Any = -1, *, like: Any = None) -> Array:
    """Return a vector of the first `count` items of an iterable, by default all, in one upload.

    >>> gl.fromiter_cuda((n * n for n in range(3)), int)
    array([0, 1, 4])
    """
    return upload(np.fromiter(iter, dtype, count))


@public
def frombuffer(
    buffer: Any, dtype: Any = None, count: Any = -1, offset: Any = 0, *, like: Any = None
) -> Array:
    """Return a vector read from host bytes. It is a copy, where NumPy's shares their memory.

    >>> gl.frombuffer_cuda(b"AB", "uint8")
    array([65, 66], dtype=uint8)
    """
    return upload(np.frombuffer(buffer, dtype, count, offset))
