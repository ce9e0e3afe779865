"""Changing an array's shape and the order of its axes."""

from __future__ import annotations

import math
import operator
from functools import lru_cache
from typing import Any

import numpy as np

from ..._core.array.array import Array, Container, as_shape
from ..._core.array.results import new_view
from ..._core.array.unaligned import Unaligned
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike, AxisLike, Order, ShapeLike
from ..._ir import views
from ..._ir.layout import CACHE_SIZE, Shape, copy_axes, order_letter, result_axes
from .._arguments import by_method, normalize_axis_tuple


def shape(a: ArrayLike) -> Shape:
    """Return the length of each axis.

    >>> gl.shape_cuda([[1, 2]])
    (1, 2)
    """
    return a.shape if isinstance(a, (Array, Unaligned)) else np.shape(a)


def ndim(a: ArrayLike) -> int:
    """Return the number of axes.

    >>> gl.ndim_cuda([[1, 2]])
    2
    """
    return len(shape(a))


def size(a: ArrayLike, axis: AxisLike = None) -> int:
    """Return the number of elements, in all or along the given axes.

    >>> gl.size_cuda([[1, 2]])
    2
    """
    lengths = shape(a)
    axes = range(len(lengths)) if axis is None else normalize_axis_tuple(axis, len(lengths))
    return math.prod(lengths[n] for n in axes)


def transpose(a: ArrayLike, axes: AxisLike = None) -> Array:
    """Return a view with the axes reversed, or in the order given.

    >>> gl.transpose_cuda([[1, 2]])
    array([[1],
           [2]])
    """
    if isinstance(a, Container) and axes is None:
        return by_method(a, "transpose")
    array = as_array(a)
    if axes is None:
        return array.T
    if np.size(axes) != array.ndim:  # type: ignore[arg-type]
        raise ValueError(f"axes {axes} don't match an array of {array.ndim} dimensions")
    if not array.ndim:
        return array.T
    order = normalize_axis_tuple(axes, array.ndim)
    return new_view(array, views.transposed(array._layout, order))


def _resolved(wanted: ShapeLike, size: int) -> Shape:
    """Return the shape with its one negative length worked out."""
    items: Any = wanted if type(wanted) is not int and np.iterable(wanted) else (wanted,)
    return _with_unknown_found(tuple(map(operator.index, items)), size)


@lru_cache(CACHE_SIZE)
def _with_unknown_found(lengths: Shape, size: int) -> Shape:
    unknown = [axis for axis, n in enumerate(lengths) if n < 0]
    if len(unknown) > 1:
        raise ValueError("can only specify one unknown dimension")
    known = math.prod(n for n in lengths if n >= 0)
    if (not known or size % known) if unknown else known != size:
        raise ValueError(f"cannot reshape array of size {size} into shape {tuple(lengths)}")
    return tuple(size // known if n < 0 else n for n in lengths)


def reshape(
    a: ArrayLike, /, shape: ShapeLike, order: Order = "C", *, copy: bool | None = None
) -> Array:
    """Return the elements in a new shape, as a view where the strides allow it.

    >>> gl.reshape_cuda([1, 2, 3, 4], (2, -1))
    array([[1, 2],
           [3, 4]])
    """
    array, letter = as_array(a), order_letter(order, "C", "CFA")
    layout = array._layout
    fortran = letter == "F" or (letter == "A" and layout.f_contiguous and not layout.c_contiguous)
    lengths = _resolved(shape, layout.size)
    if layout.scalar and not lengths:
        return array
    view = None if copy else views.reshaped(layout, lengths, fortran)
    if view is None:
        if copy is False:
            raise ValueError("Unable to avoid creating a copy while reshaping.")
        array = array.copy("F" if fortran else "C")
        view = views.reshaped(array._layout, lengths, fortran)
        assert view is not None
    return new_view(array, view)


def ravel(a: ArrayLike, order: Order = "C") -> Array:
    """Return the elements as a contiguous vector, which is a view if they already lie so.

    >>> gl.ravel_cuda([[1, 2], [3, 4]], "F")
    array([1, 3, 2, 4])
    """
    if type(a) is Unaligned:
        return as_array(a.ravel(order))
    array, letter = as_array(a), order_letter(order, "C")
    layout = array._layout
    axes = result_axes(layout.shape, [layout]) if letter == "K" else copy_axes(layout, letter)
    array = new_view(array, views.transposed(layout, axes))
    return reshape(array, -1, copy=None if array._layout.c_contiguous else True)


def broadcast_to(array: ArrayLike, shape: ShapeLike, subok: bool = False) -> Array:
    """Return a read-only view of `array` repeated to fill `shape`.

    >>> gl.broadcast_to_cuda([1, 2], (2, 2))
    array([[1, 2],
           [1, 2]])
    """
    source = as_array(array)
    return new_view(source, views.broadcast(source._layout, as_shape(shape)))
