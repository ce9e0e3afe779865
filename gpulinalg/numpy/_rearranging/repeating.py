"""Repeating and shifting elements."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping, Sequence
from typing import SupportsIndex

import numpy as np

from ..._core.array.array import Array, as_shape
from ..._core.array.casts import check_cast
from ..._core.array.moves import shifted
from ..._core.array.results import converted, new_empty, new_view
from ..._core.array.templates import template
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import gather, offsets_in, value_range
from ..._core.indexing.scatter import count_into
from ..._core.types import ArrayLike, AxisLike, HostArray, ShapeLike
from ..._ir.dtypes import INDEX
from ..._ir.layout import Layout, Shape, copy_axes, dense
from .._arguments import is_array, left_in_place, normalize_axis_index, normalize_axis_tuple
from .._creation import converting
from .._creation.filling import zeros
from .._shapes.moving import atleast_1d, with_length


def resized_layout(array: Array, shape: Shape) -> Layout:
    """Return a layout of a new shape: in Fortran order if `array` is, and else in C order."""
    return dense(shape, array.dtype, copy_axes(array._layout, "A"))


def taken_along(array: Array, indices: Mapping[int, Array], layout: Layout) -> Array:
    """Return a pending array of `layout` that takes valid `indices` on each of the given axes."""
    if not indices:
        return converted(array, layout)
    picks = [
        indices[axis][(..., *[None] * (array.ndim - axis - 1))] if axis in indices else axis
        for axis in range(array.ndim)
    ]
    return gather(array, offsets_in(array, picks, layout.shape), layout)


def flat_or_axis(a: ArrayLike, axis: SupportsIndex | None) -> tuple[Array, int]:
    array = as_array(a)
    if axis is None:
        return array.reshape(-1), 0
    return array, normalize_axis_index(axis, array.ndim)


def range_of(integers: Array | HostArray) -> tuple[int, int]:
    if isinstance(integers, Array):
        return value_range(integers)
    return int(integers.min()), int(integers.max())


def _spread(array: Array, axis: int, count: int) -> Array:
    """Repeat each element along an axis `count` times."""
    shape, strides = list(array.shape), list(array.strides)
    shape.insert(axis + 1, count)
    strides.insert(axis + 1, 0)
    copy = new_view(array, array._layout.view(shape, strides)).copy()
    return copy.reshape(with_length(array.shape, axis, array.shape[axis] * count))


@template
def tile(A: ArrayLike, reps: ShapeLike) -> Array:
    """Return the array laid end to end `reps` times along each axis.

    >>> gl.tile_cuda([1, 2], 2)
    array([1, 2, 1, 2])
    """
    counts = as_shape(reps.tolist() if isinstance(reps, Array) else reps)
    array = converting.array(A, copy=None, ndmin=len(counts))
    if set(counts) <= {1}:
        return array.copy("K")
    counts = (1,) * (array.ndim - len(counts)) + counts
    shape = tuple(n * count for n, count in zip(array.shape, counts, strict=True))
    amounts = {axis: 0 for axis, count in enumerate(counts) if count > 1}
    return shifted(array, "wrap", amounts, dense(shape, array.dtype))


@template
def repeat(a: ArrayLike, repeats: ArrayLike, axis: SupportsIndex | None = None) -> Array:
    """Repeat each element along an axis, or of the flattened array, as often as `repeats` says.

    Counts that are on the device are waited for, since they decide the shape.

    >>> gl.repeat_cuda([1, 2], [2, 1])
    array([1, 1, 2])
    """
    array, axis = flat_or_axis(atleast_1d(a), axis)
    counts, length = left_in_place(repeats), array.shape[axis]
    if is_array(repeats):
        check_cast(counts.dtype, INDEX, "safe")
    counts = counts.astype(INDEX, copy=False)
    if counts.ndim > 1 or counts.size not in (1, length):
        raise ValueError(f"repeats of shape {counts.shape} do not fit an axis of length {length}")
    least, most = range_of(counts) if counts.size else (0, 0)
    if least < 0:
        raise ValueError("repeats may not contain negative values")
    if least == most:
        return _spread(array, axis, most)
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


@template
def roll(a: ArrayLike, shift: ArrayLike, axis: AxisLike = None) -> Array:
    """Shift the elements along axes, or in flat order. Those that leave one end enter the other.

    >>> gl.roll_cuda([1, 2, 3], 1)
    array([3, 1, 2])
    """
    array = as_array(a)
    if axis is None and array.ndim != 1:
        return roll(array.reshape(-1), shift, 0).reshape(array.shape)
    layout = array._layout
    axes = (0,) if axis is None else _axes_to_roll(axis, len(layout.shape))
    if len(axes) == 1 and not getattr(shift, "shape", None) and hasattr(shift, "__index__"):
        totals = {axes[0]: int(shift)}  # type: ignore[arg-type]
    else:
        totals = dict.fromkeys(sorted(axes), 0)
        pairs = np.broadcast(np.asarray(shift), axes)
        if pairs.ndim > 1:
            raise ValueError("shift and axis must be scalars or 1-d sequences")
        for amount, n in pairs:
            totals[n] += int(amount)
    amounts = {n: amount % (layout.shape[n] or 1) for n, amount in totals.items()}
    return shifted(array, "roll", amounts, dense(layout.shape, layout.dtype, copy_axes(layout)))


def _axes_to_roll(axis: SupportsIndex | Sequence[SupportsIndex], ndim: int) -> Shape:
    if type(axis) is int and -ndim <= axis < ndim:
        return (axis % ndim,)
    return normalize_axis_tuple(axis, ndim, allow_duplicate=True)


def resize(a: ArrayLike, new_shape: ShapeLike) -> Array:
    """Return an array of a new shape, filled with the flattened elements over and over.

    >>> gl.resize_cuda([1, 2], 5)
    array([1, 2, 1, 2, 1])
    """
    flat, shape = as_array(a).reshape(-1), as_shape(new_shape)
    size = math.prod(shape)
    if not (size and flat.size):
        return zeros(shape, flat.dtype)
    return tile(flat[:size], -(-size // flat.size))[:size].reshape(shape)
