"""Evenly spaced values."""

from __future__ import annotations

import math
import operator
from typing import Literal, SupportsIndex, overload

import numpy as np

from ..._backends.base import Device
from ..._core.array.array import Array
from ..._core.array.bounds import bounded, known_bounds
from ..._core.array.casts import requested_dtype
from ..._core.array.results import computed
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array, as_operand
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike, DTypeLike, Operand
from ..._errstate import float_errors
from ..._ir.dtypes import FLOAT16, FLOAT32, DType
from .._arguments import check_device, host_number, left_in_place
from .._elementwise.selecting import where
from .._reductions import folding
from .._shapes.moving import expand_dims, moveaxis
from .converting import array

#: The reason that `explain` gives for computing these results at once.
# Sums and products of integers below this cannot overflow on the way to a range's values.
_PLAIN_INTEGER = 1 << 62
_MADE = "creation functions store their result"


@template
def arange(
    start: Operand | None = None,
    stop: Operand | None = None,
    step: Operand | None = None,
    dtype: DTypeLike | None = None,
    *,
    device: Device | str | None = None,
    like: object = None,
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
    if dtype is None and type(start) is type(stop) is type(step) is int and step:
        whole = range(start, stop, step)
        if max(abs(start), abs(stop), abs(step)) < _PLAIN_INTEGER and len(whole) > 2:
            values = positions(len(whole))
            values = values if (start, step) == (0, 1) else values * step + start
            low, high = sorted((start, whole[-1]))
            return computed(bounded(values, low, high, True), _MADE)
    if dtype is None:
        dtype = np.result_type(np.intp, *(np.asarray(x).dtype for x in (start, stop, step)))
    dtype = requested_dtype(dtype)[0]
    return float_errors("ignore").run(_stepped, start, stop, step, dtype)


def _stepped(start: float, stop: float, step: float, dtype: DType) -> Array:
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
        values = where(index > 1, values, where(index == 0, first, second))
    values = values.astype(dtype, copy=False)
    known_bounds(values)  # an index needs them, and they can be found only while it is pending
    return computed(values, _MADE)


@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: Literal[False] = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: Device | str | None = None,
) -> Array: ...
@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    *,
    retstep: Literal[True],
    dtype: DTypeLike | None = None,
    axis: int = 0,
    device: Device | str | None = None,
) -> tuple[Array, Array | float]: ...
@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: Device | str | None = None,
) -> Array | tuple[Array, Array | float]: ...
@template
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: Device | str | None = None,
) -> Array | tuple[Array, Array | float]:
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
    delta = ufuncs.subtract(stop, start, dtype=work)
    index = positions(num)[(slice(None),) + (None,) * delta.ndim]
    count = index.astype(work)
    step = delta / intervals if intervals > 0 else math.nan
    if intervals > 0:
        # A step that underflows to zero would lose the whole interval.
        values = where(folding.any(step == 0), count / intervals * delta, count * step) + start
    else:
        values = count * delta + start
    if endpoint and num > 1:
        values = where(index == num - 1, ufuncs.positive(stop, dtype=work), values)
    if dtype is not None:
        values = (ufuncs.floor(values) if np.dtype(dtype).kind in "iu" else values).astype(dtype)
    order = list(range(1, values.ndim))
    order.insert(np.lib.array_utils.normalize_axis_index(axis, values.ndim), 0)
    values = computed(values, _MADE).transpose(order) if axis else computed(values, _MADE)
    return (values, step) if retstep else values


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    base: ArrayLike = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Array:
    """Return `base` to the power of `num` evenly spaced values from `start` to `stop`.

    >>> gl.logspace_cuda(0, 2, 3)
    array([  1.,  10., 100.])
    """
    base = as_operand(base)
    if isinstance(base, Array) and base.ndim:
        # All three get the same number of axes, so that `axis` means the same to each.
        arrays = [as_array(x) for x in (start, stop, base)]
        ndim = max(x.ndim for x in arrays)
        start, stop, base = (array(x, copy=None, ndmin=ndim) for x in arrays)
        base = expand_dims(base, axis)
    powers = ufuncs.power(base, linspace(start, stop, num, endpoint, axis=axis))
    return powers if dtype is None else powers.astype(dtype, copy=False)


def geomspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Array:
    """Return `num` values from `start` to `stop`, each a fixed multiple of the one before.

    >>> gl.geomspace_cuda(-1, -100, 3)
    array([  -1.,  -10., -100.])
    """
    ends, num = [left_in_place(start), left_in_place(stop)], operator.index(num)
    if not all(end.all() for end in ends):
        raise ValueError("a geometric sequence cannot include zero")
    work = np.result_type(*(end.dtype for end in ends), 1.0, np.dtype(dtype))
    first, last = (as_array(end, work) for end in ends)
    # Rotate the sequence to start on the positive real axis, away from the logarithm's branch cut.
    direction = ufuncs.sign(first)
    first, last = first / direction, last / direction
    values = logspace(ufuncs.log10(first), ufuncs.log10(last), num, endpoint)
    # Logarithms round, and the ends should be exact.
    index = positions(num).reshape(num, *[1] * (values.ndim - 1))
    if endpoint:
        values = where(index == num - 1, last, values)
    values = where(index == 0, first, values) * direction
    return moveaxis(values, 0, axis).astype(work if dtype is None else dtype, copy=False)
