"""Where an array's elements lie in memory, and the order that NumPy gives to results."""

from __future__ import annotations

import ctypes
import math
import sys
from collections.abc import Sequence
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, TypeAlias, cast

import numpy as np

from .dtypes import DType

Shape: TypeAlias = tuple[int, ...]

# Entries in each cache that is keyed by shape: memory against time in programs of many shapes.
CACHE_SIZE = 1 << 14
_MAX_NDIM = 64
# The slices of one layout that it finds again with no more than a look-up.
_REMEMBERED_VIEWS = 64


class Layout:
    """A shape, byte strides and dtype. Immutable, and hashed by identity: see `layout_of`.

    `scalar` marks a 0-d result that stands where NumPy gives a scalar.
    """

    __slots__ = (
        "_like",
        "_like_dtype",
        "_views",
        "c_contiguous",
        "c_ordered",
        "dense",
        "dtype",
        "f_contiguous",
        "form",
        "has_fields",
        "high",
        "itemsize",
        "low",
        "nbytes",
        "scalar",
        "shape",
        "size",
        "strides",
        "writeable",
    )

    def __init__(
        self, shape: Shape, strides: Shape, dtype: DType, scalar: bool, writeable: bool
    ) -> None:
        if len(shape) > _MAX_NDIM:
            raise ValueError(f"an array has at most {_MAX_NDIM} dimensions, not {len(shape)}")
        self.shape = shape
        self.strides = strides
        self.dtype = dtype
        self.scalar = scalar
        self.writeable = writeable
        self.itemsize = itemsize = dtype.itemsize
        self.has_fields = dtype.names is not None
        #: The elements lie in these bytes, counted from the first one's.
        self.low, self.high = 0, itemsize
        #: Whether the strides shrink from the first axis to the last, as in a slice of a C array.
        self.c_ordered = True
        size, ones, outer = 1, 1, sys.maxsize
        axes = []
        for axis in range(len(shape)):
            n, stride = shape[axis], strides[axis]
            size *= n
            ones = 2 * ones + (n == 1)
            if n != 1:
                axes.append((stride, n))
                if stride < 0:
                    self.low += stride * (n - 1)
                else:
                    self.high += stride * (n - 1)
                if stride:
                    self.c_ordered = self.c_ordered and abs(stride) <= outer
                    outer = abs(stride)
        if size * itemsize > sys.maxsize or size > sys.maxsize:
            raise ValueError(f"array is too big: shape {shape} of {dtype} cannot be addressed")
        self.size = size
        self.nbytes = size * itemsize
        #: What a plan is made for: the dtype, and a bit for each axis that says if its length is 1.
        self.form = (dtype, ones)
        self.c_contiguous = not size or _is_packed(axes[::-1], itemsize)
        self.f_contiguous = not size or _is_packed(axes, itemsize)
        #: Whether the elements fill `nbytes` upwards from the first, in some order of the axes.
        self.dense = self.c_contiguous or (
            self.high - self.low == self.nbytes and _is_packed(sorted(axes), itemsize)
        )
        self._like: Layout | None = None
        self._like_dtype: DType | None = None
        self._views: dict[int, Layout] | None = None

    def like(self, dtype: DType) -> Layout:
        """Return the layout of a ufunc's result for this operand alone."""
        if self._like_dtype is not dtype:
            axes = None if self.c_ordered else result_axes(self.shape, [self])
            like = dense(self.shape, dtype, axes, True)
            # A reference to itself would keep it from being freed.
            self._like, self._like_dtype = None if like is self else like, dtype
        return self if self._like is None else self._like

    def recall(self, code: int) -> Layout | None:
        return None if self._views is None else self._views.get(code)

    def remember(self, code: int, view: Layout) -> None:
        """Keep a view if it is smaller or has more axes, so that no references go round in a circle."""
        if view.size < self.size or (view.size and len(view.shape) > len(self.shape)):
            if self._views is None or len(self._views) >= _REMEMBERED_VIEWS:
                self._views = {}
            self._views[code] = view

    def view(self, shape: Sequence[int], strides: Sequence[int]) -> Layout:
        """Return the layout of another view of the same elements."""
        return layout_of(tuple(shape), tuple(strides), self.dtype, False, self.writeable)

    def readonly(self) -> Layout:
        return layout_of(self.shape, self.strides, self.dtype, self.scalar, False)

    def same_elements(self, other: Layout) -> bool:
        """Whether both, from one address, put each index on the same bytes."""
        if self is other:
            return True
        if self.shape != other.shape or self.itemsize != other.itemsize:
            return False
        return self.strides == other.strides or (
            self.strides_over(self.shape) == other.strides_over(self.shape)
        )

    def strides_over(self, shape: Shape) -> Shape:
        """Return the strides when broadcast to `shape`, with 0 on every axis of length 1."""
        own = tuple([s if self.shape[axis] != 1 else 0 for axis, s in enumerate(self.strides)])
        return (0,) * (len(shape) - len(own)) + own


def _is_packed(inner_first: list[tuple[int, int]], itemsize: int) -> bool:
    expected = itemsize
    for stride, n in inner_first:
        if stride != expected:
            return False
        expected *= n
    return True


#: Makes layouts. Equal ones are mostly one object, which keeps the caches above it quick.
layout_of = lru_cache(CACHE_SIZE)(Layout)


@lru_cache(CACHE_SIZE)
def dense(shape: Shape, dtype: DType, axes: Shape | None = None, scalar: bool = False) -> Layout:
    """Return the layout of a new array whose `axes` run from outermost to innermost."""
    if math.prod([n for n in shape if n]) * dtype.itemsize > sys.maxsize:
        raise ValueError(f"array is too big: shape {shape} of {dtype} cannot be addressed")
    strides = [0] * len(shape)
    stride = dtype.itemsize if all(shape) else 0
    for axis in reversed(range(len(shape)) if axes is None else axes):
        strides[axis] = stride
        stride *= shape[axis]
    return layout_of(shape, tuple(strides), dtype, scalar and not shape, True)


def order_letter(order: Any, default: str, allowed: str = "CFAK") -> str:
    """Check an ``order`` argument and return it as a capital letter."""
    if order is None:
        return default
    if not isinstance(order, str):
        raise TypeError(f"order must be str, not {type(order).__name__}")
    if len(order) != 1 or order.upper() not in allowed:
        raise ValueError(f"order must be one of {', '.join(allowed)} (got {order!r})")
    return order.upper()


def plain_axes(ndim: int, fortran: bool) -> Shape:
    return tuple(range(ndim))[:: -1 if fortran else 1]


@lru_cache(CACHE_SIZE)
def copy_axes(layout: Layout, order: str = "K") -> Shape:
    """Return the axis order of a copy, as ``empty_like`` and ``astype`` choose it."""
    ndim = len(layout.shape)
    if order == "K" and not (layout.c_contiguous or layout.f_contiguous):
        return tuple(sorted(range(ndim), key=lambda axis: -abs(layout.strides[axis])))
    only_fortran = layout.f_contiguous and not layout.c_contiguous
    return plain_axes(ndim, order == "F" or (order != "C" and only_fortran))


def result_axes(shape: Shape, operands: Sequence[Layout], order: str = "K") -> Shape:
    """Return the axis order of a ufunc's result.

    In K order an axis moves inwards past another only if every operand that varies along both
    agrees, so a conflict leaves C order.
    """
    if order != "K":
        fortran = order == "F" or (order == "A" and all(x.f_contiguous for x in operands))
        return plain_axes(len(shape), fortran)
    strides = [x.strides_over(shape) for x in operands]
    inner_first: list[int] = []
    for axis in reversed(range(len(shape))):
        place = len(inner_first)
        for position, other in reversed(list(enumerate(inner_first))):
            votes = [abs(s[axis]) < abs(s[other]) for s in strides if s[axis] and s[other]]
            if not all(votes):
                break
            if votes:
                place = position
        inner_first.insert(place, axis)
    return tuple(reversed(inner_first))


def pair_layout(a: Layout | None, b: Layout | None, dtype: DType) -> Layout:
    """Do `result_layout` for up to two arrays."""
    if a is None or (b is not None and not a.shape):
        return dense((), dtype, None, True) if b is None else b.like(dtype)
    if b is None or b is a or not b.shape or (a.c_ordered and b.c_ordered and a.shape == b.shape):
        return a.like(dtype)
    return _broadcast_layout((a, b), dtype, "K")


def result_layout(operands: list[Layout], dtype: DType, order: str = "K") -> Layout:
    """Return the layout of a ufunc's result, or raise ValueError if the shapes do not broadcast."""
    if order == "K" and 0 < len(operands) <= 2:
        return pair_layout(operands[0], operands[-1], dtype)
    return _broadcast_layout(tuple(operands), dtype, order)


@lru_cache(CACHE_SIZE)
def _broadcast_layout(operands: tuple[Layout, ...], dtype: DType, order: str) -> Layout:
    shape = broadcast_shapes(*[x.shape for x in operands])
    is_c = order == "K" and all([x.c_ordered for x in operands])
    return dense(shape, dtype, None if is_c else result_axes(shape, operands, order), True)


def broadcast_shapes(*shapes: Shape) -> Shape:
    result = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, n in enumerate(shape, len(result) - len(shape)):
            if result[axis] == 1:
                result[axis] = n
            elif n not in (1, result[axis]):
                listed = " ".join(map(str, shapes))
                raise ValueError(f"operands could not be broadcast together with shapes {listed}")
    return tuple(result)


def broadcasts_to(shape: Shape, target: Shape) -> bool:
    if not shape or shape == target:
        return True
    if len(shape) > len(target):
        return False
    for axis in range(-len(shape), 0):  # noqa: SIM110  (a generator is slow)
        if shape[axis] != 1 and shape[axis] != target[axis]:
            return False
    return True


def host_view(
    address: int, shape: Shape, strides: Shape, dtype: DType, owner: object = None
) -> np.ndarray[Any, Any]:
    """Return a NumPy array over raw memory, which the caller or `owner` keeps alive."""
    interface = {
        "version": 3,
        "data": (address, False),
        "shape": shape,
        "strides": strides,
        "typestr": f"|V{dtype.itemsize}",
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner)).view(dtype)


#: The whole address space from MEMORY_START on. Views of it are quicker to make than `host_view`'s.
MEMORY_START = 1 << 12
MEMORY = cast(bytearray, (ctypes.c_char * 2**62).from_address(MEMORY_START))


def dense_view(address: int, shape: Shape, dtype: DType) -> np.ndarray[Any, Any]:
    return np.ndarray(shape, dtype, MEMORY, address - MEMORY_START)


def may_overlap(a: Layout, b: Layout, distance: int) -> bool:
    """Whether `a` may share a byte with `b`, which starts `distance` bytes after it.

    It tells apart the columns and the blocks of one array, which repeat with one of its strides.
    """
    if a.high <= distance + b.low or distance + b.high <= a.low or not (a.size and b.size):
        return False
    for stride in a.strides + b.strides:
        if period := abs(stride):
            low, high = _span_within(a, period)
            other_low, other_high = _span_within(b, period)
            start = (distance + other_low - low) % period
            if high - low <= start and start + other_high - other_low <= period:
                return False
    return True


def _span_within(layout: Layout, period: int) -> tuple[int, int]:
    """Return the bytes that the elements lie in, leaving out steps of whole periods."""
    low, high = 0, layout.itemsize
    for axis in range(len(layout.strides)):
        step = layout.strides[axis]
        if step % period:
            reach = step * (layout.shape[axis] - 1)
            low, high = low + min(reach, 0), high + max(reach, 0)
    return low, high
