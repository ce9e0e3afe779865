"""Taking and putting elements."""

from __future__ import annotations

import operator
from typing import SupportsIndex

import numpy as np

from ..._core.array.array import Array
from ..._core.array.casts import check_cast
from ..._core.array.unaligned import Unaligned
from ..._core.calls.outputs import deliver, single_out
from ..._core.exchange.hidden import report_copy
from ..._core.exchange.inputs import as_array, as_operand, device_copy, ours, promoted
from ..._core.indexing.advanced import KnownIndex, unravel
from ..._core.indexing.basic import assign
from ..._core.indexing.gather import along, in_bounds, positions, take_valid, value_range
from ..._core.types import ArrayLike, Arrays, HostArray, IndexMode, Out
from ..._ir.dtypes import BOOL, INDEX
from ..._ir.layout import broadcast_shapes
from ..._settings import fusing
from .._arguments import check_out_shape, is_array, normalize_axis_index
from .._creation.filling import diagonal_view
from .._elementwise.arithmetic import clip
from .._elementwise.selecting import flatnonzero, where
from .._shapes import reshaping
from .._shapes.reshaping import broadcast_to, size


def as_integers(indices: ArrayLike) -> Array:
    """Return indices on the device. Lists and scalars are converted, but arrays of floats are not."""
    if not isinstance(indices := ours(indices), (Array, np.ndarray)):
        return as_array(indices, INDEX)
    if is_array(indices) and indices.dtype.kind not in "biu":
        raise TypeError(f"indices must be integers, not {indices.dtype}")
    return as_array(as_array(indices), None if indices.dtype.kind in "iu" else INDEX)


def bounded(indices: Array, length: int, mode: IndexMode, axis: int = 0) -> Array:
    """Bring indices into [0, length) as `mode` says."""
    if mode not in ("raise", "wrap", "clip", None):
        raise ValueError(f"mode must be one of 'clip', 'raise', or 'wrap' (got {mode!r})")
    if mode in ("raise", None) or not length:
        return in_bounds(indices, length, axis)
    with fusing():
        indices = as_array(indices, INDEX)
        return indices % length if mode == "wrap" else clip(indices, 0, length - 1)


def _into(result: Array, out: Out) -> Array:
    out = single_out(out)
    if out is not None:
        check_out_shape(out, result.shape)
        if not np.can_cast(out.dtype, result.dtype):
            check_cast(result.dtype, out.dtype, "same_kind")
    return deliver(result, out)


def writable(a: Array | HostArray | Unaligned, name: str) -> Array:
    """Return the array that an in-place function works on, which may be a copy to send back."""
    if isinstance(a, Unaligned):
        return device_copy(single_out(a))
    if not isinstance(a := ours(a), (Array, np.ndarray)):
        raise TypeError(f"{name} needs an array to write to, not {type(a).__name__}")
    return as_array(single_out(a))


def write_back(array: Array, original: Array | HostArray | Unaligned) -> None:
    if isinstance(original, np.ndarray):
        report_copy(array)
        array.get(original)
    elif isinstance(original, Unaligned):
        original[...] = array


def take(
    a: ArrayLike,
    indices: ArrayLike,
    axis: SupportsIndex | None = None,
    out: Out = None,
    mode: IndexMode = "raise",
) -> Array:
    """Return the elements at `indices` along an axis, or of the flattened array.

    >>> gl.take_cuda([10, 20, 30], [-1, 0])
    array([30, 10])
    """
    array = as_array(a)
    array = array.reshape(-1) if axis is None or not array.ndim else array
    axis = normalize_axis_index(0 if axis is None else operator.index(axis), array.ndim)
    return _into(
        take_valid(array, bounded(as_integers(indices), array.shape[axis], mode, axis), axis), out
    )


def _index_along(
    array: Array, indices: ArrayLike, axis: SupportsIndex
) -> tuple[Array | KnownIndex, ...]:
    indices = as_array(indices)
    if indices.dtype.kind not in "iu":
        raise IndexError(f"`indices` must be an integer array, not {indices.dtype}")
    if indices.ndim != array.ndim:
        raise ValueError("`indices` and `arr` must have the same number of dimensions")
    axis = normalize_axis_index(axis, array.ndim)
    return tuple(
        indices if other == axis else every_index(n, other, array.ndim)
        for other, n in enumerate(array.shape)
    )


def every_index(n: int, axis: int, ndim: int) -> KnownIndex:
    """Return the index array that walks one axis, in the form that needs no bounds check."""
    with fusing():
        return KnownIndex(along(positions(n), axis, ndim))


def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: SupportsIndex | None = -1) -> Array:
    """Return, from each line along an axis, the elements at that line's own indices.

    >>> gl.take_along_axis_cuda([[1, 2], [3, 4]], [[1], [0]], 1)
    array([[2],
           [3]])
    """
    array = as_array(arr).ravel() if axis is None else as_array(arr)
    return array[_index_along(array, indices, axis or 0)]


def put_along_axis(
    arr: Array | HostArray, indices: ArrayLike, values: ArrayLike, axis: SupportsIndex | None
) -> None:
    """Write `values` in each line along an axis, at that line's own indices.

    >>> x = gl.zeros_cuda((2, 2), int)
    >>> gl.put_along_axis_cuda(x, [[1], [0]], 7, 1)
    >>> x
    array([[0, 7],
           [7, 0]])
    """
    array = writable(arr, "put_along_axis")
    if axis is None:
        (places,) = _index_along(broadcast_to(0, array.size), indices, 0)
        assert isinstance(places, Array)
        array.flat[places] = broadcast_to(as_array(values, array.dtype), places.shape)
    else:
        array[_index_along(array, indices, axis)] = values
    write_back(array, arr)


def _cycled(values: ArrayLike, array: Array, places: Array) -> Array:
    """Return the flattened values at `places`, starting over when they run out."""
    vector = as_array(values, array.dtype).ravel()
    return vector.reshape(()) if vector.size == 1 else take_valid(vector, places % vector.size, 0)


def put(a: Array | HostArray, ind: ArrayLike, v: ArrayLike, mode: IndexMode = "raise") -> None:
    """Write `v`, repeated if it is short, at positions of the flattened array.

    >>> x = gl.zeros_cuda(4, int)
    >>> gl.put_cuda(x, [0, 2, 3], [5, 6])
    >>> x
    array([5, 0, 6, 5])
    """
    array = writable(a, "put")
    places = bounded(as_integers(ind).ravel(), array.size, mode)
    if places.size and size(v):
        values = _cycled(v, array, positions(places.size))
        lengths = array.shape or (1,)
        key = tuple(map(KnownIndex, unravel(places, lengths)))
        (array if array.ndim else array[None])[key] = values
    write_back(array, a)


def _mask_like(mask: ArrayLike, array: Array, name: str) -> Array:
    mask = as_array(as_array(mask), BOOL)
    if mask.size != array.size:
        raise ValueError(f"{name}: mask and data must be the same size")
    return mask.reshape(array.shape)


def putmask(a: Array | HostArray, /, mask: ArrayLike, values: ArrayLike) -> None:
    """Where `mask` holds, write the value at the same position of `values`, repeated to fit.

    >>> x = gl.arange_cuda(4)
    >>> gl.putmask_cuda(x, x > 1, -x)
    >>> x
    array([ 0,  1, -2, -3])
    """
    array = writable(a, "putmask")
    mask = _mask_like(mask, array, "putmask")
    if is_array(values):
        check_cast(values.dtype, array.dtype, "safe")
    if size(values):
        deliver(_cycled(values, array, positions(array.size).reshape(array.shape)), array, mask)
    write_back(array, a)


def place(arr: Array | HostArray, mask: ArrayLike, vals: ArrayLike) -> None:
    """Where `mask` holds, write the values one after another, repeated to fit.

    >>> x = gl.arange_cuda(4)
    >>> gl.place_cuda(x, x > 0, [8, 9])
    >>> x
    array([0, 8, 9, 8])
    """
    array = writable(arr, "place")
    mask = _mask_like(mask, array, "place")
    if size(vals):
        deliver(_cycled(vals, array, mask.cumsum().reshape(array.shape) - 1), array, mask)
    elif mask.any():
        raise ValueError("Cannot insert from an empty array!")
    write_back(array, arr)


def compress(
    condition: ArrayLike, a: ArrayLike, axis: SupportsIndex | None = None, out: Out = None
) -> Array:
    """Return the slices along an axis for which `condition` holds.

    >>> gl.compress_cuda([False, True], [[1, 2], [3, 4]], axis=0)
    array([[3, 4]])
    """
    if reshaping.ndim(condition) != 1:
        raise ValueError("condition must be a 1-d array")
    return take(a, flatnonzero(condition), axis, out)


def extract(condition: ArrayLike, arr: ArrayLike) -> Array:
    """Return the elements for which `condition` holds, with both flattened.

    >>> gl.extract_cuda([[0, 1]], [[5, 6]])
    array([6])
    """
    return take(arr, flatnonzero(condition))


def choose(a: ArrayLike, choices: Arrays, out: Out = None, mode: IndexMode = "raise") -> Array:
    """Return, for each element of `a`, that element of the choice at that index.

    >>> gl.choose_cuda([1, 0], [[1, 2], [10, 20]])
    array([10,  2])
    """
    index, options = as_array(a), [as_operand(choice) for choice in choices]
    if index.dtype.kind not in "biu":
        raise TypeError(f"a must hold integers, not {index.dtype}")
    index = as_integers(index)
    if not options:
        raise ValueError("choose needs at least one choice")
    shape = broadcast_shapes(index.shape, *map(reshaping.shape, options))
    if mode == "raise" and index.size:
        low, high = value_range(index)
        if low < 0 or high >= len(options):
            raise ValueError("invalid entry in choice array")
    index, dtype = bounded(index, len(options), mode), promoted(options)
    result = broadcast_to(as_array(options[0], dtype), shape)
    for number, option in enumerate(options[1:], 1):
        result = where(index == number, option, result)
    result = result.copy()
    return _into(result if shape else result[()], out)


def select(condlist: Arrays, choicelist: Arrays, default: ArrayLike = 0) -> Array:
    """Return, element by element, the choice of the first condition that holds.

    >>> x = gl.arange_cuda(4)
    >>> gl.select_cuda([x < 1, x < 3], [10, x], -1)
    array([10,  1,  2, -1])
    """
    if len(condlist) != len(choicelist):
        raise ValueError("list of cases must be same length as list of conditions")
    if not len(condlist):
        raise ValueError("select with an empty condition list is not possible")
    conditions = [as_array(condition) for condition in condlist]
    options = [as_operand(choice) for choice in (*choicelist, default)]
    for number, condition in enumerate(conditions):
        if condition.dtype != BOOL:
            raise TypeError(f"invalid entry {number} in condlist: should be boolean ndarray")
    result = as_array(as_array(options[-1]), promoted(options))
    for condition, option in zip(conditions[::-1], options[-2::-1], strict=True):
        result = where(condition, option, result)
    return result


def diagonal(
    a: ArrayLike, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1
) -> Array:
    """Return a read-only view whose last axis is a diagonal of two of the axes.

    >>> gl.diagonal_cuda([[1, 2], [3, 4]])
    array([1, 4])
    """
    array = as_array(a)
    if array.ndim < 2:
        raise ValueError(f"a diagonal needs at least two dimensions, not {array.ndim}")
    rows, columns = (normalize_axis_index(axis, array.ndim) for axis in (axis1, axis2))
    if rows == columns:
        raise ValueError("axis1 and axis2 cannot be the same")
    return diagonal_view(array, operator.index(offset), rows, columns, writeable=False)


def fill_diagonal(a: Array | HostArray, val: ArrayLike, wrap: bool = False) -> None:
    """Write `val`, repeated if it is short, along the main diagonal.

    >>> x = gl.zeros_cuda((2, 2), int)
    >>> gl.fill_diagonal_cuda(x, [1, 2])
    >>> x
    array([[1, 0],
           [0, 2]])
    """
    array = writable(a, "fill_diagonal")
    if array.ndim < 2:
        raise ValueError("array must be at least 2-d")
    if array.ndim > 2 and len(set(array.shape)) > 1:
        raise ValueError("All dimensions of input must be of equal length")
    if wrap and array.ndim == 2:
        array.flat[:: array.shape[1] + 1] = val
    elif size(val):
        line = array
        while line.ndim > 1:
            line = diagonal_view(line, 0, 0, line.ndim - 1)
        assign(line, _cycled(val, array, positions(line.size)) if reshaping.ndim(val) else val)
    write_back(array, a)
