"""Making index arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, SupportsIndex, overload

import numpy as np

from ..._core.array.array import Array, as_shape
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array, as_operand, promoted
from ..._core.indexing.advanced import unravel
from ..._core.indexing.gather import along, positions, value_range, weighted_sum
from ..._core.types import ArrayLike, Arrays, DTypeLike, IndexMode, Order, ShapeLike
from ..._ir.dtypes import BOOL, INDEX
from ..._ir.layout import order_letter
from ..._pickles import by_name
from .._arguments import host_number
from .._creation.filling import empty, ones
from .._creation.ranges import arange, linspace
from .._elementwise.selecting import flatnonzero, nonzero
from .._shapes import reshaping
from .._shapes.joining import concatenate
from .taking import bounded


def _spread(vectors: list[Array]) -> tuple[Array, ...]:
    """Return each vector along its own axis."""
    return tuple(
        along(vector, axis, len(vectors))[(None,) * axis] for axis, vector in enumerate(vectors)
    )


def _filled_grid(vectors: list[Array], dtype: DTypeLike | None) -> Array:
    grid = empty((len(vectors), *(vector.size for vector in vectors)), dtype)
    for axis, vector in enumerate(_spread(vectors)):
        grid[axis] = vector
    return grid


@overload
def indices(
    dimensions: Iterable[SupportsIndex],
    dtype: DTypeLike | None = int,
    sparse: Literal[False] = False,
) -> Array: ...
@overload
def indices(
    dimensions: Iterable[SupportsIndex], dtype: DTypeLike | None = int, *, sparse: Literal[True]
) -> tuple[Array, ...]: ...
@overload
def indices(
    dimensions: Iterable[SupportsIndex], dtype: DTypeLike | None = int, sparse: bool = False
) -> Array | tuple[Array, ...]: ...
def indices(
    dimensions: Iterable[SupportsIndex], dtype: DTypeLike | None = int, sparse: bool = False
) -> Array | tuple[Array, ...]:
    """Return each axis's index at every point of a grid.

    >>> gl.indices_cuda((1, 2))
    array([[[0, 0]],
    <BLANKLINE>
           [[0, 1]]])
    """
    vectors = [positions(n).astype(dtype) for n in as_shape(tuple(dimensions))]
    return _spread(vectors) if sparse else _filled_grid(vectors, dtype)


def ix_(*args: ArrayLike) -> tuple[Array, ...]:
    """Return index arrays that pick the cross product of the given vectors.

    >>> gl.ix__cuda([0, 1], [2])
    (array([[0],
           [1]]), array([[2]]))
    """
    vectors = [as_array(x, None if hasattr(x, "dtype") or np.size(x) else INDEX) for x in args]
    if any(vector.ndim != 1 for vector in vectors):
        raise ValueError("Cross index must be 1 dimensional")
    return _spread([flatnonzero(v) if v.dtype == BOOL else v for v in vectors])


def _bounds(item: slice) -> tuple[Any, Any, Any]:
    start, stop, step = (host_number(x) for x in (item.start, item.stop, item.step))
    return 0 if start is None else start, stop, 1 if step is None else step


class _Grid:
    """Indexed with slices, gives their coordinates on a grid. An imaginary step is a count."""

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __reduce__(self) -> tuple[object, ...]:
        return by_name("ogrid" if self.sparse else "mgrid")

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Array | tuple[Array, ...]:
        bounds = [_bounds(item) for item in (key if isinstance(key, tuple) else (key,))]
        if not isinstance(key, tuple) and not np.iscomplexobj(bounds[0][2]):
            return arange(*bounds[0])
        dtype = np.result_type(
            0, *(x for start, stop, step in bounds for x in (start, stop, abs(step)))
        )
        vectors: list[Array] = []
        for start, stop, step in bounds:
            if np.iscomplexobj(step):
                count = int(abs(step))
                step = (stop - start) / (count - 1) if count != 1 else 1
            else:
                count = math.ceil((stop - start) / step)
            (count,) = as_shape(count if not self.sparse else max(count, 0))
            vectors.append((positions(count).astype(dtype) * step + start).astype(dtype))
        if not isinstance(key, tuple):
            return vectors[0]
        return _spread(vectors) if self.sparse else _filled_grid(vectors, dtype)


class _Joiner:
    """Indexed with arrays, scalars and slices, joins them along an axis.

    A leading string "axis,ndim,place" sets the axis, the least number of axes, and where an array
    with fewer puts its own.
    """

    def __init__(self, *defaults: int) -> None:
        self._defaults = defaults

    def __reduce__(self) -> tuple[object, ...]:
        return by_name("r_" if self._defaults == r_._defaults else "c_")

    def __getitem__(self, key: ArrayLike | slice | tuple[ArrayLike | slice, ...]) -> Array:
        items = list(key) if isinstance(key, tuple) else [key]
        given = []
        if items and isinstance(directive := items[0], str):
            del items[0]
            if not directive.replace(",", "").replace("-", "").replace(" ", "").isdecimal():
                raise ValueError(f"the directive {directive!r} is not supported")
            given = [int(part) for part in directive.split(",")]
        if any(isinstance(item, str) for item in items):
            raise ValueError("special directives must be the first entry.")
        axis, ndim, place = *given, *self._defaults[len(given) :]
        parts = [self._range(x) if isinstance(x, slice) else as_operand(x) for x in items]
        dtype = promoted(parts)
        arrays = []
        for part in parts:
            array = as_array(part, dtype)
            missing = max(ndim - array.ndim, 0)
            before = place if place >= 0 else place + missing + 1
            shape = (1,) * before + array.shape + (1,) * (missing - before)
            arrays.append(array.reshape(shape) if missing else array)
        return concatenate(arrays, axis)

    @staticmethod
    def _range(item: slice) -> Array:
        start, stop, step = _bounds(item)
        if np.iscomplexobj(step):
            return linspace(start, stop, int(abs(step)))
        return arange(start, stop, step)


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)
r_ = _Joiner(0, 1, -1)
c_ = _Joiner(-1, 2, 0)


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """Return the indices of the main diagonal of an array with `ndim` axes of length `n`.

    >>> gl.diag_indices_cuda(2)
    (array([0, 1]), array([0, 1]))
    """
    return (arange(n),) * ndim


def diag_indices_from(arr: ArrayLike) -> tuple[Array, ...]:
    """Return the indices of an array's main diagonal.

    >>> gl.diag_indices_from_cuda(gl.eye_cuda(2))
    (array([0, 1]), array([0, 1]))
    """
    shape = reshaping.shape(arr)
    if len(shape) < 2 or len(set(shape)) > 1:
        raise ValueError(f"the array needs two or more axes of equal length, not {shape}")
    return diag_indices(shape[0], len(shape))


def _above_diagonal(n: SupportsIndex, m: SupportsIndex | None) -> Array:
    """Return each element's column less its row."""
    rows, columns = (max(operator.index(x), 0) for x in (n, n if m is None else m))
    return positions(columns) - positions(rows)[:, None]


def tril_indices(n: SupportsIndex, k: int = 0, m: SupportsIndex | None = None) -> tuple[Array, ...]:
    """Return the indices on and below the `k`-th diagonal of an `n` by `m` matrix.

    >>> gl.tril_indices_cuda(2)
    (array([0, 1, 1]), array([0, 0, 1]))
    """
    return nonzero(_above_diagonal(n, m) <= k)


def triu_indices(n: SupportsIndex, k: int = 0, m: SupportsIndex | None = None) -> tuple[Array, ...]:
    """Return the indices on and above the `k`-th diagonal of an `n` by `m` matrix.

    >>> gl.triu_indices_cuda(2, 1)
    (array([0]), array([1]))
    """
    return nonzero(_above_diagonal(n, m) >= k)


def _matrix_shape(arr: ArrayLike) -> tuple[int, ...]:
    if reshaping.ndim(arr) != 2:
        raise ValueError("input array must be 2-d")
    return reshaping.shape(arr)


def tril_indices_from(arr: ArrayLike, k: int = 0) -> tuple[Array, ...]:
    """Return the indices on and below a matrix's `k`-th diagonal.

    >>> gl.tril_indices_from_cuda(gl.eye_cuda(2), -1)
    (array([1]), array([0]))
    """
    rows, columns = _matrix_shape(arr)
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: ArrayLike, k: int = 0) -> tuple[Array, ...]:
    """Return the indices on and above a matrix's `k`-th diagonal.

    >>> gl.triu_indices_from_cuda(gl.eye_cuda(2), 1)
    (array([0]), array([1]))
    """
    rows, columns = _matrix_shape(arr)
    return triu_indices(rows, k, columns)


def mask_indices(
    n: SupportsIndex, mask_func: Callable[[Array, int], ArrayLike], k: int = 0
) -> tuple[Array, ...]:
    """Return the indices that a function such as `triu` keeps of an `n` by `n` matrix.

    >>> gl.mask_indices_cuda(2, gl.triu_cuda, 1)
    (array([0]), array([1]))
    """
    return nonzero(mask_func(ones((n, n), int), k))


def _integers(values: ArrayLike) -> Array:
    array = as_array(values)
    if array.dtype.kind not in "biu":
        raise TypeError(f"only int indices permitted, not {array.dtype}")
    return as_array(array, INDEX)


def _check_range(array: Array, length: int) -> None:
    if array.size:
        low, high = value_range(array)
        if low < 0 or high >= length:
            worst = low if low < 0 else high
            raise ValueError(f"index {worst} is out of bounds for a size of {length}")


def unravel_index(indices: ArrayLike, shape: ShapeLike, order: Order = "C") -> tuple[Array, ...]:
    """Turn positions in the flattened array into an index array for each axis.

    >>> gl.unravel_index_cuda([1, 5], (2, 3))
    (array([0, 1]), array([1, 2]))
    """
    flat, lengths = _integers(indices), as_shape(shape)
    turn = -1 if order_letter(order, "C", "CF") == "F" else 1
    _check_range(flat, math.prod(lengths))
    if not lengths:
        if flat.ndim:
            raise ValueError("multiple indices are not supported for 0d arrays")
        return ()
    return unravel(ufuncs.positive(flat), lengths[::turn])[::turn]


def ravel_multi_index(
    multi_index: Arrays,
    dims: ShapeLike,
    mode: IndexMode | Sequence[IndexMode] = "raise",
    order: Order = "C",
) -> Array:
    """Turn an index array for each axis into positions in the flattened array.

    >>> gl.ravel_multi_index_cuda(([0, 1], [1, 2]), (2, 3))
    array([1, 5])
    """
    lengths, arrays = as_shape(dims), [_integers(index) for index in multi_index]
    modes: Sequence[Any] = mode if isinstance(mode, (tuple, list)) else [mode] * len(lengths)
    if not len(arrays) == len(modes) == len(lengths):
        raise ValueError(f"multi_index and mode must be sequences of length {len(lengths)}")
    if math.prod(lengths) > np.iinfo(INDEX).max:
        raise ValueError("invalid dims: their product is larger than the maximum possible size")
    for axis, (length, how) in enumerate(zip(lengths, modes, strict=True)):
        if how == "raise" or not length:
            _check_range(arrays[axis], length)
        arrays[axis] = bounded(arrays[axis], length, how)
    fortran = order_letter(order, "C", "CF") == "F"
    weights = [math.prod(lengths[:n] if fortran else lengths[n + 1 :]) for n in range(len(lengths))]
    return ufuncs.positive(weighted_sum(arrays, weights))
