"""Repeating, shifting, adding and removing elements, and changing the kind of an array."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .._core.array import Array, as_shape
from .._core.formula import formula
from .._core.gather import gather, offsets_in, positions, value_range
from .._core.handle import Handle, computed, converted, new_empty, new_view
from .._core.registry import public, xp
from .._core.scatter import count_into
from .._core.transfer import PYTHON_NUMBERS, as_array, check_cast, ours
from .._core.ufunc import as_mask, deliver, single_out
from .._ir.dtypes import BOOL, INDEX, device_dtype
from .._ir.layout import Layout, Shape, broadcasts_to, copy_axes, dense
from ._arguments import check_device, is_array, left_in_place
from ._axes import moveaxis, on_axis, with_length

_REQUIREMENTS = {
    **{letter: letter for letter in "CFAWOE"},
    **{name: name[0] for name in "C_CONTIGUOUS CONTIGUOUS F_CONTIGUOUS FORTRAN".split()},
    **{name: name[0] for name in "ALIGNED WRITEABLE OWNDATA ENSUREARRAY".split()},
}


def resized_layout(array: Array, shape: Shape) -> Layout:
    """Return a layout of a new shape: in Fortran order if `array` is, and else in C order."""
    return dense(shape, array.dtype, copy_axes(array._value.layout, "A"))


def taken_along(array: Array, indices: Mapping[int, Array], layout: Layout) -> Array:
    """Return a pending array of `layout` that takes valid `indices` on each of the given axes."""
    if not indices:
        return converted(array, layout)
    picks = [
        indices[axis][(..., *[None] * (array.ndim - axis - 1))] if axis in indices else axis
        for axis in range(array.ndim)
    ]
    return gather(array, offsets_in(array, picks, layout.shape), layout)


def _flat_or_axis(a: Any, axis: Any) -> tuple[Array, int]:
    array = as_array(a)
    if axis is None:
        return array.reshape(-1), 0
    return array, normalize_axis_index(axis, array.ndim)


def _range_of(integers: Any) -> tuple[int, int]:
    if isinstance(integers, Array):
        return value_range(integers)
    return int(integers.min()), int(integers.max())


def _true_positions(mask: Any) -> Any:
    return (xp if isinstance(mask, Array) else np).flatnonzero(mask)


def _spread(array: Array, outside: Shape, inside: Shape) -> Array:
    """Repeat each whole axis `outside` times, and each of its elements `inside` times."""
    lengths = list(zip(outside, array.shape, inside, strict=True))
    runs = [
        (n, step)
        for three, stride in zip(lengths, array.strides, strict=True)
        for n, step in zip(three, (0, stride, 0), strict=True)
        if n != 1
    ]
    layout = array._value.layout.view([n for n, _ in runs], [step for _, step in runs])
    return new_view(array, layout).copy().reshape([math.prod(three) for three in lengths])


@public
def tile(A: Any, reps: Any) -> Array:
    """Return the array laid end to end `reps` times along each axis.

    >>> gl.tile_cuda([1, 2], 2)
    array([1, 2, 1, 2])
    """
    counts = as_shape(reps.tolist() if isinstance(reps, Array) else reps)
    array: Array = xp.array(A, copy=None, ndmin=len(counts))
    if set(counts) <= {1}:
        return array.copy("K")
    ones = (1,) * array.ndim
    return _spread(array, ones[len(counts) :] + counts, ones)


@public
def repeat(a: Any, repeats: Any, axis: Any = None) -> Array:
    """Repeat each element along an axis, or of the flattened array, as often as `repeats` says.

    Counts that are on the device are waited for, since they decide the shape.

    >>> gl.repeat_cuda([1, 2], [2, 1])
    array([1, 1, 2])
    """
    array, axis = _flat_or_axis(xp.atleast_1d(a), axis)
    counts, length = left_in_place(repeats), array.shape[axis]
    if is_array(repeats):
        check_cast(counts.dtype, INDEX, "safe")
    counts = counts.astype(INDEX, copy=False)
    if counts.ndim > 1 or counts.size not in (1, length):
        raise ValueError(f"repeats of shape {counts.shape} do not fit an axis of length {length}")
    least, most = _range_of(counts) if counts.size else (0, 0)
    if least < 0:
        raise ValueError("repeats may not contain negative values")
    if least == most:
        ones = (1,) * array.ndim
        return _spread(array, ones, with_length(ones, axis, most))
    if most * length > sys.maxsize and float(counts.sum(dtype=float)) >= sys.maxsize:
        raise ValueError("array is too big: the sum of repeats cannot be addressed")
    ends = counts.cumsum()
    total = int(ends[-1])
    layout = dense(with_length(array.shape, axis, total), array.dtype)
    if not layout.size:
        return new_empty(layout)
    # The source of a result is the number of runs that have ended by then.
    sources = count_into(total + 1, as_array(ends))[:total].cumsum()
    return taken_along(array, {axis: sources}, layout)


@public
def roll(a: Any, shift: Any, axis: Any = None) -> Array:
    """Shift the elements along axes, or in flat order. Those that leave one end enter the other.

    >>> gl.roll_cuda([1, 2, 3], 1)
    array([3, 1, 2])
    """
    array = as_array(a)
    if axis is None:
        return roll(array.reshape(-1), shift, 0).reshape(array.shape)
    axes = normalize_axis_tuple(axis, array.ndim, allow_duplicate=True)
    totals = dict.fromkeys(axes, 0)
    if type(shift) is int and len(axes) == 1:
        totals[axes[0]] = shift
    else:
        pairs = np.broadcast(np.asarray(shift), axes)
        if pairs.ndim > 1:
            raise ValueError("shift and axis must be scalars or 1-d sequences")
        for amount, n in pairs:
            totals[n] += int(amount)
    is_moved = array.size and any(amount % array.shape[n] for n, amount in totals.items())
    return _rolled(computed(array) if is_moved else array, tuple(totals.items()))


@formula
def _rolled(array: Array, totals: tuple[tuple[int, int], ...]) -> Array:
    indices = {}
    for n, amount in totals:
        length = array.shape[n]
        if array.size and amount % length:
            source = positions(length) - amount % length
            indices[n] = xp.where(source < 0, source + length, source)
    layout = dense(array.shape, array.dtype, copy_axes(array._value.layout))
    return taken_along(array, indices, layout)


def _from_the_front(index: Any, length: int, last: int, axis: int) -> Any:
    """Return flat int64 positions counted from the front, having checked that none passes `last`."""
    if index.size and index.dtype.kind not in "iu":
        raise IndexError(f"positions must be integers or booleans, not {index.dtype}")
    low, high = _range_of(index) if index.size else (0, -1)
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


@public
def insert(arr: Any, obj: Any, values: Any, axis: Any = None) -> Array:
    """Return a copy with `values` put before the given positions of an axis, or of the flat array.

    >>> gl.insert_cuda([1, 2, 3], [1, 3], [8, 9])
    array([1, 8, 2, 3, 9])
    """
    array, axis = _flat_or_axis(arr, axis)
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
        run = xp.array(values, array.dtype, copy=None, ndmin=array.ndim)
        run = run if index.ndim else moveaxis(run, 0, axis)
        return _insert_run(array, axis, int(places[0]), run)
    places = as_array(places)
    # Every element moves on by the number of new ones that go before it.
    old = positions(length) + count_into(length + 1, places)[:length].cumsum()
    new = places + xp.argsort(xp.argsort(places, stable=True))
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
        skipped = xp.clip((kept - gone.start) // (gone.step - 1) + 1, 0, len(gone))
    result: Array = kept + skipped
    return result


def _kept(obj: Any, length: int, axis: int) -> Any:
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
        return xp.flatnonzero(count_into(length, places) == 0)
    gone = np.unique(places)
    kept = positions(length - gone.size)
    if gone.size == 1:
        return kept + (kept >= gone[0])
    return kept + xp.searchsorted(gone - np.arange(gone.size), kept, "right")


@public
def delete(arr: Any, obj: Any, axis: Any = None) -> Array:
    """Return a copy without the given positions of an axis, or of the flattened array.

    >>> gl.delete_cuda([1, 2, 3, 4], [0, -1])
    array([2, 3])
    """
    array, axis = _flat_or_axis(arr, axis)
    kept = _kept(obj, array.shape[axis], axis)
    layout = resized_layout(array, with_length(array.shape, axis, kept.size))
    return taken_along(array, {axis: kept}, layout) if layout.size else new_empty(layout)


@public
def resize(a: Any, new_shape: Any) -> Any:
    """Return an array of a new shape, filled with the flattened elements over and over.

    >>> gl.resize_cuda([1, 2], 5)
    array([1, 2, 1, 2, 1])
    """
    flat, shape = as_array(a).reshape(-1), as_shape(new_shape)
    size = math.prod(shape)
    if not (size and flat.size):
        return xp.zeros(shape, flat.dtype)
    return tile(flat[:size], -(-size // flat.size))[:size].reshape(shape)


@public
def trim_zeros(filt: Any, trim: str = "fb", axis: Any = None) -> Any:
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
        used, length = xp.any(array, tuple(a for a in every if a != n)), array.shape[n]
        start = int(xp.min(xp.where(used, positions(length), length), initial=length))
        stop = int(xp.max(xp.where(used, positions(length), -1), initial=-1)) + 1
        key[n] = slice(start if "f" in sides else 0, stop if "b" in sides else None)
    if not array.ndim:
        return array
    return filt[key[0]] if array.ndim == 1 and isinstance(filt, list | tuple) else array[tuple(key)]


@public
def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    """Write `src`, broadcast and cast, over `dst` wherever `where` holds.

    >>> x = gl.zeros_cuda(2)
    >>> gl.copyto_cuda(x, 7, where=[True, False])
    >>> x
    array([7., 0.])
    """
    if not isinstance(dst := ours(dst), Handle | np.ndarray):
        raise TypeError(f"copyto() needs an array to write to, not {type(dst).__name__}")
    target = single_out(dst)
    if type(src) in PYTHON_NUMBERS:
        source: Any = np.empty((), device_dtype(target.dtype))
        np.copyto(source, src, casting)
    else:
        source = as_array(src)
        check_cast(source.dtype, device_dtype(target.dtype), casting)
    extra = max(source.ndim - target.ndim, 0)
    if source.shape[:extra] != (1,) * extra or not broadcasts_to(
        source.shape[extra:], target.shape
    ):
        raise ValueError(
            f"could not broadcast input array from shape {source.shape} into shape {target.shape}"
        )
    mask = None if where is True else as_mask(where)
    if mask is not None and not broadcasts_to(mask.shape, target.shape):
        raise ValueError(f"could not broadcast where from shape {mask.shape} into {target.shape}")
    deliver(source.reshape(source.shape[extra:]) if extra else source, target, mask)


@public
def asanyarray(
    a: Any,
    dtype: Any = None,
    order: Any = None,
    *,
    device: Any = None,
    copy: bool | None = None,
    like: Any = None,
) -> Any:
    """The same as `asarray`, since device arrays have no subclasses to keep.

    >>> gl.asanyarray_cuda([1, 2])
    array([1, 2])
    """
    return xp.asarray(a, dtype, order, device=device, copy=copy)


@public
def asarray_chkfinite(a: Any, dtype: Any = None, order: Any = None) -> Any:
    """Return the data as a device array, after waiting to see that it has no NaN or infinity.

    >>> gl.asarray_chkfinite_cuda([1.0, 2.0])
    array([1., 2.])
    """
    array = xp.asarray(a, dtype, order)
    if array.dtype.kind in "fc" and not xp.isfinite(array).all():
        raise ValueError("array must not contain infs or NaNs")
    return array


@public
def require(a: Any, dtype: Any = None, requirements: Any = None, *, like: Any = None) -> Any:
    """Return the data with a dtype and flags such as "C", "F", "W" and "O", copying if it must.

    >>> gl.require_cuda(gl.ones_cuda((2, 3)), requirements="F").strides
    (8, 16)
    """
    wanted = {_REQUIREMENTS[name.upper()] for name in requirements or ()}
    orders = wanted & {"C", "F"}
    if len(orders) > 1:
        raise ValueError('cannot require both "C" and "F" order')
    order = orders.pop() if orders else "A"
    array = xp.asarray(a, dtype, order)
    return array if all(array.flags[flag] for flag in wanted & {"W", "O"}) else array.copy(order)


@public
def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None) -> Array:
    """Return an array cast to `dtype`.

    >>> gl.astype_cuda(gl.give_cuda([1.5]), int)
    array([1])
    """
    check_device(device)
    if not isinstance(x := ours(x), Handle | np.ndarray | np.generic):
        raise TypeError(f"astype() needs an array, not {type(x).__name__}")
    array = as_array(x)
    return (array[()] if isinstance(x, np.generic) else array).astype(dtype, copy=copy)
