"""The layouts of views: basic indexing, transposing and reshaping."""

from __future__ import annotations

import operator
from functools import lru_cache
from typing import Any

import numpy as np

from .layout import CACHE_SIZE, Layout, Shape, broadcasts_to, dense, plain_axes


class Selection:
    __slots__ = ("is_element", "layout", "offset")

    def __init__(self, layout: Layout, offset: int) -> None:
        self.layout = layout
        self.offset = offset
        #: Whether integers chose one element, where NumPy gives a scalar.
        self.is_element = False


_PLAIN_BOUND = _MOST_CODED = 1 << 29
_PLAIN = frozenset([int, type(None)])


def slice_bounds(item: slice) -> tuple[Any, ...]:
    """Return a slice in a form that can be hashed, and that `select` takes too."""
    start, stop, step = bounds = item.start, item.stop, item.step
    if type(start) in _PLAIN and type(stop) in _PLAIN and type(step) in _PLAIN:
        return bounds
    return tuple(None if bound is None else operator.index(bound) for bound in bounds)


def select(layout: Layout, key: tuple[Any, ...]) -> Selection:
    """Apply a basic index of ints, None, Ellipsis, and slices or their (start, stop, step)."""
    ndim, indexed, ellipses = len(layout.shape), 0, 0
    for item in key:
        if item is ...:
            ellipses += 1
        elif item is not None:
            indexed += 1
    if ellipses > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    if indexed > ndim:
        raise IndexError(
            f"too many indices for array: array is {ndim}-dimensional, but {indexed} were indexed"
        )
    found: Selection = _apply(layout, key, ndim - indexed, None, None)
    if found.layout is None:
        found = _apply(layout, key, ndim - indexed, [], [])
    found.is_element = not (found.layout.shape or ellipses)
    return found


def _apply(
    layout: Layout,
    key: tuple[Any, ...],
    skipped: int,
    shape: list[int] | None,
    strides: list[int] | None,
) -> Selection:
    """Fill `shape` and `strides` to make the view. Without them, give it only if it is remembered.

    It is remembered by a number with a digit for each item, which says all but where a slice starts.
    """
    ndim, offset, axis, count, step, stride = len(layout.shape), 0, 0, 0, 0, 0
    code, weight = skipped, ndim + 1
    for item in key:
        n = layout.shape[axis] if axis < ndim else 0
        if n > _MOST_CODED or weight > _MOST_CODED:
            weight = 0
        if item is None:
            digit, count, step, stride = 1, 1, 0, 0
        elif item is ...:
            digit = 2
            if shape is not None and strides is not None:
                shape += layout.shape[axis : axis + skipped]
                strides += layout.strides[axis : axis + skipped]
            axis += skipped
        elif type(item) is int:
            start = item if -_PLAIN_BOUND < item < _PLAIN_BOUND or -n <= item < n else n
            if not -n <= start < n:
                raise IndexError(f"index {item} is out of bounds for axis {axis} with size {n}")
            digit, stride = 3, layout.strides[axis]
            offset += stride * (start if start >= 0 else start + n)
            axis += 1
        else:
            bounds, stride = item if type(item) is slice else slice(*item), layout.strides[axis]
            if bounds.step is None:
                start, step = _bound(bounds.start, 0, n), 1
                count = max(_bound(bounds.stop, n, n) - start, 0)
            else:
                chosen = range(n)[bounds]
                count = len(chosen)
                start, step = chosen.start, chosen.step if count > 1 else 1
            if not -1 <= step <= 2:
                weight = 0
            digit = 4 + 4 * count + step + 1 if weight else 4
            offset += stride * start if count else 0
            axis += 1
        if shape is not None and strides is not None and (digit == 1 or digit > 3):
            shape.append(count)
            strides.append(stride * step)
        if weight:
            code, weight = code + digit * weight, weight * (4 * n + 8)
    if shape is None or strides is None:
        return Selection(layout.recall(code) if weight else None, offset)  # type: ignore[arg-type]
    view: Layout = layout.view((*shape, *layout.shape[axis:]), (*strides, *layout.strides[axis:]))
    if weight:
        layout.remember(code, view)
    return Selection(view, offset)


def _bound(value: Any, otherwise: int, n: int) -> int:
    """Return where one end of a slice falls on an axis of length `n`."""
    if value is None:
        return otherwise
    if type(value) is not int or not -_PLAIN_BOUND < value < _PLAIN_BOUND:
        return slice(value).indices(n)[1]
    place = value
    return min(place, n) if place >= 0 else max(place + n, 0)


@lru_cache(CACHE_SIZE)
def transposed(layout: Layout, axes: Shape) -> Layout:
    return layout.view([layout.shape[a] for a in axes], [layout.strides[a] for a in axes])


def broadcast(layout: Layout, shape: Shape) -> Layout:
    if not broadcasts_to(layout.shape, shape):
        raise ValueError(f"could not broadcast input array from shape {layout.shape} into {shape}")
    return layout.view(shape, layout.strides_over(shape)).readonly()


def stand_in(layout: Layout) -> np.ndarray[Any, Any]:
    """Return a host array of this shape and dtype in one element's memory, to ask NumPy with."""
    zero = bytes(layout.dtype.itemsize)
    return np.ndarray(layout.shape, layout.dtype, zero, strides=(0,) * len(layout.shape))


@lru_cache(CACHE_SIZE)
def reshaped(layout: Layout, shape: Shape, fortran: bool) -> Layout | None:
    """Return the view with this shape, of the same size, or None if that takes a copy."""
    if shape == layout.shape:
        return layout.view(shape, layout.strides)
    order = plain_axes(len(shape), fortran)
    if layout.f_contiguous if fortran else layout.c_contiguous:
        return layout.view(shape, dense(tuple(n or 1 for n in shape), layout.dtype, order).strides)
    # Walk both shapes from the innermost axis, cutting new axes from runs of evenly spaced elements.
    old_order = plain_axes(len(layout.shape), fortran)
    old = [(layout.shape[a], layout.strides[a]) for a in old_order if layout.shape[a] != 1]
    strides = [0] * len(shape)
    run, stride = 1, layout.dtype.itemsize
    for axis in reversed(order):
        while run % shape[axis]:
            n, outer_stride = old.pop()
            if run == 1:
                stride = outer_stride
            elif outer_stride != run * stride:
                return None
            run *= n
        strides[axis] = stride
        run //= shape[axis]
        stride *= shape[axis]
    return layout.view(shape, strides)
