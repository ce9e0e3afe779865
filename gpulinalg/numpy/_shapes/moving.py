"""Views that move, add, drop, reverse or overlap axes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import SupportsIndex, TypeVar, cast, overload

import numpy as np

from ..._core.array.array import Array, as_shape
from ..._core.array.buffers import strided_layout
from ..._core.array.results import new_view
from ..._core.array.unaligned import Unaligned, memory_of, opened, retyped
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike, AxisLike, ShapeLike
from ..._ir import views
from ..._ir.layout import Shape, broadcast_shapes
from .._arguments import normalize_axis_index, normalize_axis_tuple
from .reshaping import broadcast_to

_Item = TypeVar("_Item")


def on_axis(axis: int, item: _Item) -> tuple[slice | _Item, ...]:
    """Return the index that applies `item` to one axis."""
    return (slice(None),) * axis + (item,)


def with_length(shape: Shape, axis: int, length: int) -> Shape:
    return (*shape[:axis], length, *shape[axis + 1 :])


def with_axes(a: ArrayLike, least: int, name: str) -> Array:
    """Return the input of the function `name`, which needs at least so many axes."""
    array = as_array(a)
    if array.ndim < least:
        raise ValueError(f"{name} needs {least} or more dimensions, not {array.ndim}")
    return array


def _permuted(array: Array, order: Sequence[int]) -> Array:
    return new_view(array, views.transposed(array._layout, tuple(order)))


def moveaxis(a: ArrayLike, source: ShapeLike, destination: ShapeLike) -> Array:
    """Return a view with some axes in new places, and the others in their old order.

    >>> gl.moveaxis_cuda(gl.ones_cuda((2, 3, 4)), 0, -1).shape
    (3, 4, 2)
    """
    array = as_array(a)
    moved = normalize_axis_tuple(source, array.ndim, "source")
    places = normalize_axis_tuple(destination, array.ndim, "destination")
    if len(moved) != len(places):
        raise ValueError(f"source names {len(moved)} axes, but destination names {len(places)}")
    arriving = dict(zip(places, moved, strict=True))
    others = (axis for axis in range(array.ndim) if axis not in moved)
    order = [arriving[n] if n in arriving else next(others) for n in range(array.ndim)]
    return _permuted(array, order)


def rollaxis(a: ArrayLike, axis: SupportsIndex, start: SupportsIndex = 0) -> Array:
    """Return a view with `axis` moved to just before the axis `start`.

    >>> gl.rollaxis_cuda(gl.ones_cuda((2, 3, 4)), 2).shape
    (4, 2, 3)
    """
    array, start = as_array(a), operator.index(start)
    axis = normalize_axis_index(axis, array.ndim)
    if abs(start) > array.ndim:
        raise np.exceptions.AxisError(start, array.ndim, "start")
    before = start + array.ndim if start < 0 else start
    return moveaxis(array, axis, before - (axis < before))


def swapaxes(a: ArrayLike, axis1: SupportsIndex, axis2: SupportsIndex) -> Array:
    """Return a view with two axes exchanged.

    >>> gl.swapaxes_cuda(gl.ones_cuda((2, 3, 4)), 0, 2).shape
    (4, 3, 2)
    """
    array = as_array(a)
    first = normalize_axis_index(axis1, array.ndim, "axis1")
    second = normalize_axis_index(axis2, array.ndim, "axis2")
    order = list(range(array.ndim))
    order[first], order[second] = second, first
    return _permuted(array, order)


def matrix_transpose(x: ArrayLike, /) -> Array:
    """Return a view with each matrix of a stack transposed.

    >>> gl.matrix_transpose_cuda(gl.ones_cuda((2, 3, 4))).shape
    (2, 4, 3)
    """
    return as_array(x).mT


def squeeze(a: ArrayLike, axis: SupportsIndex | tuple[SupportsIndex, ...] | None = None) -> Array:
    """Return a view without the axes of length 1, or without those of them that are named.

    >>> gl.squeeze_cuda([[1], [2]])
    array([1, 2])
    """
    array = as_array(a)
    if axis is None or (not array.ndim and axis in (0, -1)):
        dropped = tuple(n for n, length in enumerate(array.shape) if length == 1)
    else:
        named = axis if isinstance(axis, tuple) else operator.index(axis)
        dropped = normalize_axis_tuple(named, array.ndim)
    if any(array.shape[n] != 1 for n in dropped):
        raise ValueError(f"cannot squeeze axis {axis} of shape {array.shape}: its length is not 1")
    if not dropped:
        return array
    return array[(*(0 if n in dropped else slice(None) for n in range(array.ndim)), ...)]


def expand_dims(a: ArrayLike, axis: ShapeLike) -> Array:
    """Return a view with axes of length 1 at the given places of the result.

    >>> gl.expand_dims_cuda([1, 2], (0, 2)).shape
    (1, 2, 1)
    """
    array = as_array(a)
    named = axis if isinstance(axis, tuple | list) else (axis,)
    ndim = array.ndim + len(named)
    added = normalize_axis_tuple(named, ndim)
    return array[(*(None if n in added else slice(None) for n in range(ndim)), ...)]


def shape_1d(shape: Shape) -> Shape:
    return shape or (1,)


def shape_2d(shape: Shape) -> Shape:
    return (1,) * (2 - len(shape)) + shape


def shape_3d(shape: Shape) -> Shape:
    return shape if len(shape) > 2 else (*shape_2d(shape), 1)


def _widened(
    inputs: Sequence[ArrayLike], widen: Callable[[Shape], Shape]
) -> Array | tuple[Array, ...]:
    arrays = [as_array(a) for a in inputs]
    arrays = [a if (shape := widen(a.shape)) == a.shape else a.reshape(shape) for a in arrays]
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


@overload
def atleast_1d(a: ArrayLike, /) -> Array: ...
@overload
def atleast_1d(a: ArrayLike, b: ArrayLike, /, *arys: ArrayLike) -> tuple[Array, ...]: ...
def atleast_1d(*arys: ArrayLike) -> Array | tuple[Array, ...]:
    """Return each input with at least one axis. Several inputs give a tuple.

    >>> gl.atleast_1d_cuda(5)
    array([5])
    """
    return _widened(arys, shape_1d)


@overload
def atleast_2d(a: ArrayLike, /) -> Array: ...
@overload
def atleast_2d(a: ArrayLike, b: ArrayLike, /, *arys: ArrayLike) -> tuple[Array, ...]: ...
def atleast_2d(*arys: ArrayLike) -> Array | tuple[Array, ...]:
    """Return each input with at least two axes, a vector becoming a row.

    >>> gl.atleast_2d_cuda([1, 2])
    array([[1, 2]])
    """
    return _widened(arys, shape_2d)


@overload
def atleast_3d(a: ArrayLike, /) -> Array: ...
@overload
def atleast_3d(a: ArrayLike, b: ArrayLike, /, *arys: ArrayLike) -> tuple[Array, ...]: ...
def atleast_3d(*arys: ArrayLike) -> Array | tuple[Array, ...]:
    """Return each input with at least three axes, a matrix gaining a last one.

    >>> gl.atleast_3d_cuda([1, 2]).shape
    (1, 2, 1)
    """
    return _widened(arys, shape_3d)


def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[Array, ...]:
    """Return the inputs in their common shape. Those that had to grow are read-only views.

    >>> gl.broadcast_arrays_cuda([1, 2], 7)
    (array([1, 2]), array([7, 7]))
    """
    arrays = [as_array(a) for a in args]
    shape = broadcast_shapes(*(a.shape for a in arrays))
    return tuple(a if a.shape == shape else broadcast_to(a, shape) for a in arrays)


def flip(m: ArrayLike, axis: AxisLike = None) -> Array:
    """Return a view that runs backwards along the given axes, by default all.

    >>> gl.flip_cuda([1, 2, 3])
    array([3, 2, 1])
    """
    array = as_array(m)
    axes = range(array.ndim) if axis is None else normalize_axis_tuple(axis, array.ndim)
    return array[tuple(slice(None, None, -1 if n in axes else 1) for n in range(array.ndim))]


def fliplr(m: ArrayLike) -> Array:
    """Return a view with the columns in reverse order.

    >>> gl.fliplr_cuda([[1, 2]])
    array([[2, 1]])
    """
    return flip(with_axes(m, 2, "fliplr"), 1)


def flipud(m: ArrayLike) -> Array:
    """Return a view with the rows in reverse order.

    >>> gl.flipud_cuda([[1], [2]])
    array([[2],
           [1]])
    """
    return flip(with_axes(m, 1, "flipud"), 0)


def rot90(m: ArrayLike, k: int = 1, axes: Sequence[SupportsIndex] = (0, 1)) -> Array:
    """Return a view turned by `k` quarter turns, from the first of `axes` towards the second.

    >>> gl.rot90_cuda([[1, 2], [3, 4]])
    array([[2, 4],
           [1, 3]])
    """
    array = as_array(m)
    plane = normalize_axis_tuple(tuple(axes), array.ndim, "axes")
    if len(plane) != 2:
        raise ValueError(f"axes must name two axes, not {len(plane)}")
    turns = int(k % 4)
    view = flip(array, ((), plane[1], plane, plane[0])[turns])
    return swapaxes(view, *plane) if turns % 2 else view


def sliding_window_view(
    x: ArrayLike,
    window_shape: ShapeLike,
    axis: AxisLike = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> Array:
    """Return a view of every window of a shape, with the windows' axes last.

    >>> gl.numpy.lib.stride_tricks.sliding_window_view([1, 2, 3], 2)
    array([[1, 2],
           [2, 3]])
    """
    array, window = as_array(x), as_shape(window_shape)
    named = range(array.ndim) if axis is None else axis
    axes = normalize_axis_tuple(named, array.ndim, allow_duplicate=True)
    if len(window) != len(axes):
        raise ValueError(f"window_shape {window} needs one length for each of the axes {axes}")
    starts = list(array.shape)
    for n, length in zip(axes, window, strict=True):
        if length > starts[n]:
            raise ValueError(f"window_shape {window} is larger than the array's {array.shape}")
        starts[n] += 1 - length
    strides = [*array.strides, *(array.strides[n] for n in axes)]
    layout = array._layout.view([*starts, *window], strides)
    return new_view(array, layout if writeable else layout.readonly())


def as_strided(
    x: ArrayLike,
    shape: Iterable[SupportsIndex] | None = None,
    strides: Iterable[SupportsIndex] | None = None,
    subok: bool = False,
    writeable: bool = True,
    *,
    check_bounds: bool | None = None,
) -> Array:
    """Return a view with any shape and byte strides that stay inside the allocation.

    A stray access would end all work on the device, so bounds are checked whatever `check_bounds`
    says, and each stride of an aligned array must be a multiple of the item size.

    >>> gl.numpy.lib.stride_tricks.as_strided(gl.arange_cuda(5), (2, 3), (16, 8))
    array([[0, 1, 2],
           [2, 3, 4]])
    """
    array = opened(as_array(memory_of(x)))
    layout = strided_layout(array, shape, strides)
    if type(x) is Unaligned:
        view = retyped(array, layout.shape, layout.strides, x.dtype, 0)
        if not writeable:
            view.flags.writeable = False
        return cast(Array, view)
    if strides is not None and any(stride % array.itemsize for stride in layout.strides):
        raise ValueError(
            f"strides {layout.strides} must be multiples of {array.itemsize}, the item size"
        )
    return new_view(array, layout if writeable else layout.readonly())
