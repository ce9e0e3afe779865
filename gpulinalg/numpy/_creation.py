"""Array creation."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from .._backends import backend
from .._backends.base import DLPACK_CUDA, DLPACK_HOST
from .._core.array import Array, as_shape
from .._core.foreign import borrow
from .._core.gather import positions
from .._core.handle import Handle, computed, converted, new_empty, new_view
from .._core.indexing import assign
from .._core.registry import public, xp
from .._core.transfer import as_array, as_operand, give_cuda, ours, upload
from .._ir.dtypes import FLOAT16, FLOAT32, DType, device_dtype, is_addressable
from .._ir.layout import copy_axes, dense, order_letter, plain_axes
from ._arguments import check_device, host_number

_MADE = "creation functions store their result"


@public
def empty(
    shape: Any, dtype: Any = float, order: Any = "C", *, device: Any = None, like: Any = None
) -> Array:
    """Return a new array whose values are not set.

    >>> gl.empty_cuda((2, 3)).shape
    (2, 3)
    """
    check_device(device)
    return Array(shape, dtype, order=order)


def _filled(array: Array, value: Any) -> Array:
    assign(array, value)
    return array


@public
def zeros(
    shape: Any, dtype: Any = float, order: Any = "C", *, device: Any = None, like: Any = None
) -> Array:
    """Return a new array of zeros.

    >>> gl.zeros_cuda(2, int)
    array([0, 0])
    """
    array = empty(shape, dtype, order, device=device)
    return _filled(array, np.zeros((), array.dtype))


@public
def ones(
    shape: Any, dtype: Any = None, order: Any = "C", *, device: Any = None, like: Any = None
) -> Array:
    """Return a new array of ones.

    >>> gl.ones_cuda(2)
    array([1., 1.])
    """
    return _filled(empty(shape, dtype, order, device=device), 1)


def _fill_value(value: Any, dtype: DType) -> Any:
    """NumPy's `full` casts a scalar as ``copyto`` does, which is laxer than assignment."""
    value = as_operand(value)
    return value if isinstance(value, Handle) else np.full((), value, dtype)


@public
def full(
    shape: Any,
    fill_value: Any,
    dtype: Any = None,
    order: Any = "C",
    *,
    device: Any = None,
    like: Any = None,
) -> Array:
    """Return a new array filled with `fill_value`, which may be an array to broadcast.

    >>> gl.full_cuda((2, 2), [1, 2])
    array([[1, 2],
           [1, 2]])
    """
    if dtype is None:
        fill_value = as_operand(fill_value)
        dtype = np.result_type(getattr(fill_value, "dtype", fill_value))
    array = empty(shape, dtype, order, device=device)
    return _filled(array, _fill_value(fill_value, array.dtype))


@public
def empty_like(
    prototype: Any,
    /,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Array:
    """Return a new array with the shape, dtype and memory order of another, its values not set.

    >>> gl.empty_like_cuda([[1, 2]]).shape
    (1, 2)
    """
    check_device(device)
    layout, order = as_array(prototype)._value.layout, order_letter(order, "K")
    shape = layout.shape if shape is None else as_shape(shape)
    axes = copy_axes(layout, order)
    if len(shape) != len(axes):
        fortran = order == "F" or (order == "A" and axes != plain_axes(len(axes), False))
        axes = plain_axes(len(shape), fortran)
    return new_empty(dense(shape, layout.dtype if dtype is None else device_dtype(dtype), axes))


@public
def zeros_like(
    a: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Array:
    """Return zeros with the shape, dtype and memory order of `a`.

    >>> gl.zeros_like_cuda([1, 2])
    array([0, 0])
    """
    array = empty_like(a, dtype, order, subok, shape, device=device)
    return _filled(array, np.zeros((), array.dtype))


@public
def ones_like(
    a: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Array:
    """Return ones with the shape, dtype and memory order of `a`.

    >>> gl.ones_like_cuda([1, 2])
    array([1, 1])
    """
    return _filled(empty_like(a, dtype, order, subok, shape, device=device), 1)


@public
def full_like(
    a: Any,
    fill_value: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Array:
    """Return `fill_value` with the shape, dtype and memory order of `a`.

    >>> gl.full_like_cuda([1, 2], 7.5)
    array([7, 7])
    """
    array = empty_like(a, dtype, order, subok, shape, device=device)
    return _filled(array, _fill_value(fill_value, array.dtype))


@public
def array(
    object: Any,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: Any = "K",
    subok: bool = False,
    ndmin: int = 0,
    ndmax: int = 0,
    like: Any = None,
) -> Array:
    """Return the data as a device array: a copy, unless `copy` is None or False.

    >>> gl.array_cuda([1, 2], ndmin=2)
    array([[1, 2]])
    """
    object = ours(object)
    given = as_array(object, None if isinstance(object, Handle) else dtype)
    if ndmax and ndmax < max(ndmin, given.ndim):
        raise ValueError(f"ndmax is {ndmax}, but the array needs {max(ndmin, given.ndim)} axes")
    order = order_letter(order, "K")
    must_copy = bool(copy) and given is object
    if order == "A" and not must_copy:
        order = "K"
    result = given.astype(given.dtype if dtype is None else dtype, order, copy=must_copy)
    if result._value.layout.scalar:
        result = converted(result, dense((), result.dtype))
    if copy is False and result is not object:
        raise ValueError("Unable to avoid copy while creating an array as requested.")
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


@public
def asarray(
    a: Any,
    dtype: Any = None,
    order: Any = None,
    *,
    device: Any = None,
    copy: bool | None = None,
    like: Any = None,
) -> Array:
    """Return the data as a device array, copying only if it must.

    >>> x = gl.ones_cuda(2)
    >>> gl.asarray_cuda(x) is x
    True
    """
    check_device(device)
    return array(a, dtype, copy=copy, order=order)


@public
def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> Array:
    """Return an array on the memory of any DLPack producer, or a copy if that is another device's.

    >>> gl.from_dlpack_cuda(np.arange(3))
    array([0, 1, 2])
    """
    check_device(device)
    if isinstance(x, Handle):
        shared = as_array(x)[...]
    elif x.__dlpack_device__()[0] in DLPACK_CUDA:
        shared = ours(x)
    else:
        host = np.from_dlpack(x)
        fits = is_addressable(device_dtype(host.dtype), host.ctypes.data, host.strides)
        if backend().dlpack_device != DLPACK_HOST or not fits:
            if copy is False:
                raise BufferError("this host memory cannot become a device array without a copy")
            return upload(host)
        shared = borrow(host, host)
    return give_cuda(shared) if copy else shared


@public
def ascontiguousarray(a: Any, dtype: Any = None, *, like: Any = None) -> Array:
    """Return the data in C order, with at least one axis, copying only if it must.

    >>> gl.ascontiguousarray_cuda(gl.ones_cuda((2, 3)).T).strides
    (16, 8)
    """
    return array(a, dtype, copy=None, order="C", ndmin=1)


@public
def asfortranarray(a: Any, dtype: Any = None, *, like: Any = None) -> Array:
    """Return the data in Fortran order, with at least one axis, copying only if it must.

    >>> gl.asfortranarray_cuda(gl.ones_cuda((2, 3))).strides
    (8, 16)
    """
    return array(a, dtype, copy=None, order="F", ndmin=1)


@public
def copy(a: Any, order: Any = "K", subok: bool = False) -> Array:
    """Return a copy, by default in the same memory order.

    >>> gl.copy_cuda([1, 2])
    array([1, 2])
    """
    return array(a, order=order)


@public
def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = None,
    dtype: Any = None,
    *,
    device: Any = None,
    like: Any = None,
) -> Array:
    """Return evenly spaced values from `start` up to, and not including, `stop`.

    >>> gl.arange_cuda(1, 2, 0.25)
    array([1.  , 1.25, 1.5 , 1.75])
    """
    check_device(device)
    if stop is None:
        if start is None:
            raise TypeError("arange() requires stop to be specified.")
        start, stop = None, start
    start, step = (
        0 if start is None else host_number(start),
        1 if step is None else host_number(step),
    )
    stop = host_number(stop)
    if dtype is None:
        dtype = np.result_type(np.intp, *(np.asarray(x).dtype for x in (start, stop, step)))
    dtype = device_dtype(dtype)
    with np.errstate(all="ignore"):
        ratio = (stop - start) / step
        parts = [ratio.real, ratio.imag] if np.iscomplexobj(ratio) else [ratio]
        if not np.isfinite(parts).all():
            raise ValueError(f"arange: cannot compute the length from {start} to {stop} by {step}")
        length = max(min(math.ceil(part) for part in parts), 0)
        if length <= 2 or dtype.kind in "bV":
            return as_array(np.arange(start, stop, step, dtype=dtype))
        # NumPy rounds the first two values to the dtype, and goes on in steps of their difference.
        ends = np.empty(2, dtype)
        ends[0], ends[1] = start, start + step
        work = FLOAT32 if dtype == FLOAT16 else dtype
        first, second = ends.astype(work)
        index = positions(length)
        values = index.astype(work) * (second - first) + first
        if dtype.kind in "fc":
            values = xp.where(index > 1, values, xp.where(index == 0, first, second))
    return computed(values.astype(dtype, copy=False), _MADE)


@public
def linspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Any = None,
) -> Any:
    """Return `num` evenly spaced values from `start` to `stop`, which may be arrays.

    >>> gl.linspace_cuda(0, 1, 3)
    array([0. , 0.5, 1. ])
    """
    check_device(device)
    num = operator.index(num)
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    start, stop = as_operand(start), as_operand(stop)
    work = np.result_type(*(getattr(x, "dtype", x) for x in (start, stop)), 1.0)
    intervals = num - 1 if endpoint else num
    delta = xp.subtract(stop, start, dtype=work)
    index = positions(num)[(slice(None),) + (None,) * delta.ndim]
    count = index.astype(work)
    step = delta / intervals if intervals > 0 else math.nan
    if intervals > 0:
        # A step that underflows to zero would lose the whole interval.
        values = xp.where(xp.any(step == 0), count / intervals * delta, count * step) + start
    else:
        values = count * delta + start
    if endpoint and num > 1:
        values = xp.where(index == num - 1, xp.positive(stop, dtype=work), values)
    if dtype is not None:
        values = (xp.floor(values) if np.dtype(dtype).kind in "iu" else values).astype(dtype)
    order = list(range(1, values.ndim))
    order.insert(np.lib.array_utils.normalize_axis_index(axis, values.ndim), 0)
    values = computed(values, _MADE).transpose(order) if axis else computed(values, _MADE)
    return (values, step) if retstep else values


@public
def eye(
    N: Any,
    M: Any = None,
    k: Any = 0,
    dtype: Any = float,
    order: Any = "C",
    *,
    device: Any = None,
    like: Any = None,
) -> Array:
    """Return a matrix with ones on the `k`-th diagonal and zeros elsewhere.

    >>> gl.eye_cuda(2, 3, 1)
    array([[0., 1., 0.],
           [0., 0., 1.]])
    """
    matrix = zeros((N, N if M is None else M), dtype, order, device=device)
    assign(diagonal_view(matrix, operator.index(k), 0, 1), 1)
    return matrix


@public
def identity(n: Any, dtype: Any = None, *, like: Any = None) -> Array:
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
    layout = a._value.layout.view(
        [*(a.shape[axis] for axis in others), length],
        [*(a.strides[axis] for axis in others), a.strides[rows] + a.strides[columns]],
    )
    offset = skipped_rows * a.strides[rows] + skipped_columns * a.strides[columns]
    return new_view(a, layout if writeable else layout.readonly(), offset)


@public
def diag(v: Any, k: Any = 0) -> Array:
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
