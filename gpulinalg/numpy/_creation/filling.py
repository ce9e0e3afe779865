"""New arrays of one value, and diagonal matrices."""

from __future__ import annotations

import operator
from typing import SupportsIndex

import numpy as np

from ..._backends.base import Device
from ..._core.array.array import Array, as_shape, new_layout
from ..._core.array.casts import requested_dtype
from ..._core.array.results import computed, converted, new_empty, new_view
from ..._core.array.templates import template
from ..._core.exchange.inputs import as_array, as_operand
from ..._core.indexing.basic import assign, assignable
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike, DTypeLike, HostArray, Order, ShapeLike
from ..._ir.dtypes import DType
from ..._ir.layout import Layout, Shape, copy_axes, dense, order_letter, plain_axes
from .._arguments import check_device

# The elements of an identity matrix that is computed wherever it is used.
_SMALL_MATRIX = 256


def empty(
    shape: ShapeLike,
    dtype: DTypeLike | None = float,
    order: Order = "C",
    *,
    device: Device | str | None = None,
    like: object = None,
) -> Array:
    """Return a new array whose values are not set.

    >>> gl.empty_cuda((2, 3)).shape
    (2, 3)
    """
    check_device(device)
    return Array(shape, dtype, order=order)


def _filled(layout: Layout, value: ArrayLike) -> Array:
    return computed(converted(assignable(value, layout.shape, layout.dtype), layout), "")


@template
def zeros(
    shape: ShapeLike,
    dtype: DTypeLike | None = float,
    order: Order = "C",
    *,
    device: Device | str | None = None,
    like: object = None,
) -> Array:
    """Return a new array of zeros.

    >>> gl.zeros_cuda(2, int)
    array([0, 0])
    """
    check_device(device)
    return computed(converted(0, new_layout(shape, dtype, order)), "")


@template
def ones(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: Device | str | None = None,
    like: object = None,
) -> Array:
    """Return a new array of ones.

    >>> gl.ones_cuda(2)
    array([1., 1.])
    """
    check_device(device)
    return _filled(new_layout(shape, dtype, order), 1)


def _fill_value(value: ArrayLike, dtype: DType) -> Array | HostArray:
    """NumPy's `full` casts a scalar as ``copyto`` does, which is laxer than assignment."""
    value = as_operand(value)
    return value if isinstance(value, Array) else np.full((), value, dtype)


@template
def full(
    shape: ShapeLike,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: Device | str | None = None,
    like: object = None,
) -> Array:
    """Return a new array filled with `fill_value`, which may be an array to broadcast.

    >>> gl.full_cuda((2, 2), [1, 2])
    array([[1, 2],
           [1, 2]])
    """
    if dtype is None:
        fill_value = as_operand(fill_value)
        dtype = np.result_type(getattr(fill_value, "dtype", fill_value))
    check_device(device)
    layout = new_layout(shape, dtype, order)
    return _filled(layout, _fill_value(fill_value, layout.dtype))


def empty_like(
    prototype: ArrayLike,
    /,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: Device | str | None = None,
) -> Array:
    """Return a new array with the shape, dtype and memory order of another, its values not set.

    >>> gl.empty_like_cuda([[1, 2]]).shape
    (1, 2)
    """
    return new_empty(_layout_like(prototype, dtype, order, shape, device))


def _layout_like(
    prototype: ArrayLike,
    dtype: DTypeLike | None,
    order: Order,
    shape: ShapeLike | None,
    device: Device | str | None,
) -> Layout:
    check_device(device)
    layout, letter = as_array(prototype)._layout, order_letter(order, "K")
    shape = layout.shape if shape is None else as_shape(shape)
    axes = copy_axes(layout, letter)
    if len(shape) != len(axes):
        fortran = letter == "F" or (letter == "A" and axes != plain_axes(len(axes), False))
        axes = plain_axes(len(shape), fortran)
    element, inner = (layout.dtype, ()) if dtype is None else requested_dtype(dtype)
    if inner:
        axes += tuple(range(len(shape), len(shape) + len(inner)))
    return dense(shape + inner, element, axes)


@template
def zeros_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: Device | str | None = None,
) -> Array:
    """Return zeros with the shape, dtype and memory order of `a`.

    >>> gl.zeros_like_cuda([1, 2])
    array([0, 0])
    """
    layout = _layout_like(a, dtype, order, shape, device)
    return _filled(layout, np.zeros((), layout.dtype))


@template
def ones_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: Device | str | None = None,
) -> Array:
    """Return ones with the shape, dtype and memory order of `a`.

    >>> gl.ones_like_cuda([1, 2])
    array([1, 1])
    """
    return _filled(_layout_like(a, dtype, order, shape, device), 1)


@template
def full_like(
    a: ArrayLike,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: Device | str | None = None,
) -> Array:
    """Return `fill_value` with the shape, dtype and memory order of `a`.

    >>> gl.full_like_cuda([1, 2], 7.5)
    array([7, 7])
    """
    layout = _layout_like(a, dtype, order, shape, device)
    return _filled(layout, _fill_value(fill_value, layout.dtype))


def _small_eye(shape: Shape, dtype: DType, order: Order, k: int) -> Array:
    """Pending, it costs a loop that makes one in each round no launch."""
    is_one = positions(shape[0])[:, None] + k == positions(shape[1])
    return converted(is_one, new_layout(shape, dtype, order))


@template
def eye(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike | None = float,
    order: Order = "C",
    *,
    device: Device | str | None = None,
    like: object = None,
) -> Array:
    """Return a matrix with ones on the `k`-th diagonal and zeros elsewhere.

    >>> gl.eye_cuda(2, 3, 1)
    array([[0., 1., 0.],
           [0., 0., 1.]])
    """
    check_device(device)
    layout = new_layout((N, N if M is None else M), dtype, order)
    if 0 < layout.size <= _SMALL_MATRIX and layout.dtype.kind != "V":
        return _small_eye(
            layout.shape,
            layout.dtype,
            order,
            max(min(operator.index(k), layout.size), -layout.size),
        )
    matrix = computed(converted(0, layout), "")
    assign(diagonal_view(matrix, operator.index(k), 0, 1), 1)
    return matrix


@template
def identity(n: SupportsIndex, dtype: DTypeLike | None = None, *, like: object = None) -> Array:
    """Return the identity matrix.

    >>> gl.identity_cuda(2, int)
    array([[1, 0],
           [0, 1]])
    """
    return eye(n, dtype=dtype)


def diagonal_view(a: Array, k: int, rows: int, columns: int, writeable: bool = True) -> Array:
    """Return a view whose last axis is the `k`-th diagonal of two of the axes."""
    skipped_rows, skipped_columns = max(-k, 0), max(k, 0)
    length = max(min(a.shape[rows] - skipped_rows, a.shape[columns] - skipped_columns), 0)
    others = [axis for axis in range(a.ndim) if axis not in (rows, columns)]
    layout = a._layout.view(
        [*(a.shape[axis] for axis in others), length],
        [*(a.strides[axis] for axis in others), a.strides[rows] + a.strides[columns]],
    )
    offset = skipped_rows * a.strides[rows] + skipped_columns * a.strides[columns]
    return new_view(a, layout if writeable else layout.readonly(), offset)


@template
def diag(v: ArrayLike, k: SupportsIndex = 0) -> Array:
    """Return a read-only view of a matrix's `k`-th diagonal, or a matrix with a vector on it.

    >>> gl.diag_cuda([1, 2])
    array([[1, 0],
           [0, 2]])
    """
    v, k = as_array(v), operator.index(k)
    if v.ndim == 2:
        return diagonal_view(v, k, 0, 1, writeable=False)
    if v.ndim != 1:
        raise ValueError(f"Input must be 1- or 2-d, not {v.ndim}-d.")
    matrix = zeros((v.size + abs(k),) * 2, v.dtype)
    assign(diagonal_view(matrix, k, 0, 1), v)
    return matrix
