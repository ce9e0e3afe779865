"""Where an array's elements lie in memory, and the order that NumPy gives to results."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from .dtypes import DType

Shape: TypeAlias = tuple[int, ...]

# Entries in each cache that is keyed by shape: memory against replanning in programs of many shapes.
CACHE_SIZE = 1 << 14
# Candidates that an overlap test may try before it answers "they may overlap".
_OVERLAP_WORK = 1000
_MAX_NDIM = 64


class Layout:
    """A shape, byte strides and dtype. Immutable, and hashed by identity: see `layout_of`.

    `scalar` marks a 0-d result that stands where NumPy gives a scalar.
    """

    __slots__ = (
        "c_contiguous",
        "dense",
        "dtype",
        "f_contiguous",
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
        self.size = math.prod(shape)
        self.nbytes = self.size * dtype.itemsize
        axes = [(stride, n) for stride, n in zip(strides, shape, strict=True) if n != 1]
        self.c_contiguous = self._is_packed(reversed(axes))
        self.f_contiguous = self._is_packed(axes)
        #: Whether the elements fill `nbytes` upwards from the first, in some order of the axes.
        self.dense = self.c_contiguous or self._is_packed(sorted(axes))

    def _is_packed(self, inner_first: Iterable[tuple[int, int]]) -> bool:
        expected = self.dtype.itemsize
        for stride, n in inner_first:
            if stride != expected:
                return self.size == 0
            expected *= n
        return True

    def view(self, shape: Sequence[int], strides: Sequence[int]) -> Layout:
        """Return the layout of another view of the same elements."""
        return layout_of(tuple(shape), tuple(strides), self.dtype, False, self.writeable)

    def readonly(self) -> Layout:
        return layout_of(self.shape, self.strides, self.dtype, self.scalar, False)

    def same_elements(self, other: Layout) -> bool:
        """Whether both, from one address, put each index on the same bytes."""
        return self is other or (
            self.shape == other.shape
            and self.dtype.itemsize == other.dtype.itemsize
            and self.strides_over(self.shape) == other.strides_over(self.shape)
        )

    def strides_over(self, shape: Shape) -> Shape:
        """Return the strides when broadcast to `shape`, with 0 on every axis of length 1."""
        own = tuple(s if n != 1 else 0 for s, n in zip(self.strides, self.shape, strict=True))
        return (0,) * (len(shape) - len(own)) + own


#: Makes layouts. Equal ones are mostly one object, which keeps the caches above it quick.
layout_of = lru_cache(CACHE_SIZE)(Layout)


@lru_cache(CACHE_SIZE)
def dense(shape: Shape, dtype: DType, axes: Shape | None = None, scalar: bool = False) -> Layout:
    """Return the layout of a new array whose `axes` run from outermost to innermost."""
    if math.prod(n for n in shape if n) * dtype.itemsize > sys.maxsize:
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
    pairs = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(n in (1, m) for n, m in pairs)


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


def dense_view(address: int, shape: Shape, dtype: DType) -> np.ndarray[Any, Any]:
    return host_view(address, shape, dense(shape, dtype).strides, dtype)


@lru_cache(CACHE_SIZE)
def may_overlap(a: Layout, b: Layout, distance: int) -> bool:
    """Whether `a` may share a byte with `b`, which starts `distance` bytes after it."""
    origin = 1 << 60  # NumPy compares these addresses and never reads them
    return np.may_share_memory(
        host_view(origin, a.shape, a.strides, a.dtype),
        host_view(origin + distance, b.shape, b.strides, b.dtype),
        max_work=_OVERLAP_WORK,  # type: ignore[arg-type]
    )
