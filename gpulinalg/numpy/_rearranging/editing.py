"""Adding and removing elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, SupportsIndex, overload

import numpy as np

from ..._core.array.array import Array
from ..._core.array.results import new_empty
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions
from ..._core.indexing.scatter import count_into
from ..._core.types import ArrayLike, AxisLike, HostArray
from ..._ir.dtypes import BOOL, INDEX
from .._arguments import left_in_place, normalize_axis_tuple
from .._creation import converting
from .._elementwise.arithmetic import clip
from .._elementwise.selecting import flatnonzero, where
from .._reductions import folding
from .._shapes.moving import moveaxis, on_axis, with_length
from .._sorting.ordering import argsort, searchsorted
from .repeating import flat_or_axis, range_of, resized_layout, taken_along


def _true_positions(mask: Array | HostArray) -> Array | HostArray:
    return flatnonzero(mask) if isinstance(mask, Array) else np.flatnonzero(mask)


def _from_the_front(
    index: Array | HostArray, length: int, last: int, axis: int
) -> Array | HostArray:
    """Return flat int64 positions counted from the front, having checked that none passes `last`."""
    if index.size and index.dtype.kind not in "iu":
        raise IndexError(f"positions must be integers or booleans, not {index.dtype}")
    low, high = range_of(index) if index.size else (0, -1)
    if low < -length or high > last:
        stray = high if high > last else low
        raise IndexError(f"index {stray} is out of bounds for axis {axis} with size {length}")
    index = index.reshape(-1).astype(INDEX, copy=False)
    return index + (index < 0) * length if low < 0 else index


def _insert_run(array: Array, axis: int, place: int, values: Array) -> Array:
    end = place + values.shape[axis]
    shape = with_length(array.shape, axis, array.shape[axis] + values.shape[axis])
    result = new_empty(resized_layout(array, shape))
    result[on_axis(axis, slice(place, end))] = values
    result[on_axis(axis, slice(place))] = array[on_axis(axis, slice(place))]
    result[on_axis(axis, slice(end, None))] = array[on_axis(axis, slice(place, None))]
    return result


def insert(
    arr: ArrayLike, obj: ArrayLike | slice, values: ArrayLike, axis: SupportsIndex | None = None
) -> Array:
    """Return a copy with `values` put before the given positions of an axis, or of the flat array.

    >>> gl.insert_cuda([1, 2, 3], [1, 3], [8, 9])
    array([1, 8, 2, 3, 9])
    """
    array, axis = flat_or_axis(arr, axis)
    length = array.shape[axis]
    index = np.arange(*obj.indices(length)) if isinstance(obj, slice) else left_in_place(obj)
    if index.ndim > 1 or (index.dtype == BOOL and index.ndim != 1):
        raise ValueError("obj must be an integer, a slice or a 1-d sequence")
    if index.dtype == BOOL:
        index = _true_positions(index)
    if index.size == 1 and index.dtype.kind not in "iu":
        raise TypeError(f"a position must be an integer, not {index.dtype}")
    places = _from_the_front(index, length, length, axis)
    if index.size == 1:
        run = converting.array(values, array.dtype, copy=None, ndmin=array.ndim)
        run = run if index.ndim else moveaxis(run, 0, axis)
        return _insert_run(array, axis, int(places[0]), run)
    places = as_array(places)
    # Every element moves on by the number of new ones that go before it.
    old = positions(length) + count_into(length + 1, places)[:length].cumsum()
    new = places + argsort(argsort(places, stable=True))
    result = new_empty(resized_layout(array, with_length(array.shape, axis, length + index.size)))
    result[on_axis(axis, new)] = values
    result[on_axis(axis, old)] = array
    return result


def _kept_by_slice(gone: range, length: int) -> Array:
    gone = gone if gone.step > 0 else gone[::-1]
    kept = positions(length - len(gone))
    if gone.step == 1:
        skipped = (kept >= gone.start) * len(gone)
    else:
        skipped = clip((kept - gone.start) // (gone.step - 1) + 1, 0, len(gone))
    return kept + skipped


def _kept(obj: ArrayLike | slice, length: int, axis: int) -> Array:
    """Return the positions that `delete` leaves. It waits only for an `obj` on the device."""
    if isinstance(obj, slice):
        return _kept_by_slice(range(length)[obj], length)
    index = left_in_place(obj)
    if index.dtype == BOOL:
        if index.shape != (length,):
            raise ValueError(f"a mask of shape {index.shape} does not fit an axis of {length}")
        return as_array(_true_positions(~index))
    places = _from_the_front(index, length, length - 1, axis)
    if isinstance(places, Array):
        return flatnonzero(count_into(length, places) == 0)
    gone = np.unique(places)
    kept = positions(length - gone.size)
    if gone.size == 1:
        only: np.int64 = gone[0]
        return kept + (kept >= only)
    return kept + searchsorted(gone - np.arange(gone.size), kept, "right")


def delete(arr: ArrayLike, obj: ArrayLike | slice, axis: SupportsIndex | None = None) -> Array:
    """Return a copy without the given positions of an axis, or of the flattened array.

    >>> gl.delete_cuda([1, 2, 3, 4], [0, -1])
    array([2, 3])
    """
    array, axis = flat_or_axis(arr, axis)
    kept = _kept(obj, array.shape[axis], axis)
    layout = resized_layout(array, with_length(array.shape, axis, kept.size))
    return taken_along(array, {axis: kept}, layout) if layout.size else new_empty(layout)


@overload
def trim_zeros(filt: Array | HostArray, trim: str = "fb", axis: AxisLike = None) -> Array: ...
@overload
def trim_zeros(
    filt: ArrayLike, trim: str = "fb", axis: AxisLike = None
) -> Array | Sequence[Any]: ...
def trim_zeros(filt: ArrayLike, trim: str = "fb", axis: AxisLike = None) -> Array | Sequence[Any]:
    """Return a view without the zeros at the front ("f"), the back ("b") or both ends of axes.

    >>> gl.trim_zeros_cuda(gl.give_cuda([0, 1, 0, 2, 0]))
    array([1, 0, 2])
    """
    array, sides = as_array(filt), trim.lower()
    if sides not in ("f", "b", "fb", "bf"):
        raise ValueError(f"trim must be 'f', 'b' or 'fb', not {trim!r}")
    every = range(array.ndim)
    key = [slice(None) for _ in every]
    for n in every if axis is None else normalize_axis_tuple(axis, array.ndim, "axis"):
        used, length = folding.any(array, tuple(a for a in every if a != n)), array.shape[n]
        start = int(folding.min(where(used, positions(length), length), initial=length))
        stop = int(folding.max(where(used, positions(length), -1), initial=-1)) + 1
        key[n] = slice(start if "f" in sides else 0, stop if "b" in sides else None)
    if not array.ndim:
        return array
    return filt[key[0]] if array.ndim == 1 and isinstance(filt, list | tuple) else array[tuple(key)]
