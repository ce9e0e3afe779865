"""Differences and integrals of sampled functions."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from ..._core.array.array import Array
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.calls.outputs import single_out
from ..._core.exchange.inputs import as_array, as_operand
from ..._core.exchange.pieces import join_pieces
from ..._core.exchange.transfer import packed_layout
from ..._core.indexing.gather import along
from ..._core.types import ArrayLike, AxisLike, DTypeLike, Out
from ..._ir.dtypes import BOOL, FLOAT64
from .._arguments import (
    MISSING,
    deliver_exactly,
    host_number,
    normalize_axis_index,
    normalize_axis_tuple,
)
from .._creation import converting
from .._creation.filling import full
from .._elementwise.selecting import where
from .._reductions import folding
from .._reductions.folding import cumprod, cumsum
from .._shapes.joining import concatenate
from .._shapes.moving import on_axis, with_length
from .._shapes.reshaping import broadcast_to

#: The distance between samples: one number, or a vector with one for each gap.
_Step: TypeAlias = Array | complex | np.number[Any]


def _cut(array: Array, axis: int, start: int | None, stop: int | None) -> Array:
    return array[on_axis(axis, slice(start, stop))]


@template
def diff(
    a: ArrayLike,
    n: SupportsIndex = 1,
    axis: SupportsIndex = -1,
    prepend: ArrayLike = MISSING,
    append: ArrayLike = MISSING,
) -> Array:
    """Return the differences of neighbours along an axis, taken `n` times.

    >>> gl.diff_cuda([1, 4, 9], prepend=0)
    array([1, 3, 5])
    """
    array, n = as_array(a), operator.index(n)
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    if not n:
        return array
    if not array.ndim:
        raise ValueError("diff requires input that is at least one dimensional")
    axis = normalize_axis_index(axis, array.ndim)
    parts = [as_array(part) for part in (prepend, array, append) if part is not MISSING]
    if len(parts) > 1:
        edge = with_length(array.shape, axis, 1)
        array = concatenate([p if p.ndim else broadcast_to(p, edge) for p in parts], axis)
    change = ufuncs.not_equal if array.dtype == BOOL else ufuncs.subtract
    for _ in range(min(n, array.shape[axis] + 1)):
        array = change(_cut(array, axis, 1, None), _cut(array, axis, None, -1))
    return array


def ediff1d(
    ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None
) -> Array:
    """Return the differences of the flattened array, with values put before and after them.

    >>> gl.ediff1d_cuda([1, 4, 9], to_end=0)
    array([3, 5, 0])
    """
    flat = as_array(ary).reshape(-1)
    steps = flat[1:] - flat[:-1]
    parts = [as_array(part).reshape(-1) for part in (to_begin, steps, to_end) if part is not None]
    if len(parts) == 1:
        return steps
    return concatenate([part.astype(flat.dtype, casting="same_kind") for part in parts])


def _spacing(given: ArrayLike, length: int) -> _Step:
    """Return a scalar step, or the vector of steps between coordinates."""
    spacing: _Step = as_operand(given)
    if not isinstance(spacing, Array) or not spacing.ndim:
        return spacing
    if spacing.shape != (length,):
        raise ValueError(f"coordinates of shape {spacing.shape} do not fit an axis of {length}")
    return diff(spacing.astype(FLOAT64) if spacing.dtype.kind in "iu" else spacing)


def _end_slope(values: list[Array], near: _Step, far: _Step) -> Array:
    """Return the slope at the first of two or three points, which are `near` then `far` apart."""
    if len(values) == 2:
        return (values[1] - values[0]) / near
    whole = near + far
    return (
        -(near + whole) / (near * whole) * values[0]
        + whole / (near * far) * values[1]
        - near / (far * whole) * values[2]
    )


@template
def _derivative(f: Array, axis: int, step: _Step, edge_order: int) -> Array:
    length = f.shape[axis]
    before, here, after = (_cut(f, axis, n, length - 2 + n) for n in range(3))
    first: tuple[_Step, _Step]
    last: tuple[_Step, _Step]
    if isinstance(step, Array) and step.ndim:
        left, right = along(step[:-1], axis, f.ndim), along(step[1:], axis, f.ndim)
        whole = left + right
        uneven = (
            -right / (left * whole) * before
            + (right - left) / (left * right) * here
            + left / (right * whole) * after
        )
        # On an even grid the middle value takes no part, even if it is NaN.
        inner = where(folding.all(step == step[0]), (after - before) / whole, uneven)
        first, last = (step[0], step[edge_order - 1]), (-step[-1], -step[-edge_order])
    else:
        inner = (after - before) / (2.0 * step)
        step = step * 1.0  # an unsigned one has no negative
        first, last = (step, step), (-step, -step)
    points = range(edge_order + 1)
    head = [_cut(f, axis, n, n + 1) for n in points]
    tail = [_cut(f, axis, length - 1 - n, length - n) for n in points]
    # Adding zero keeps a flat end from having a slope of -0.0.
    pieces = [_end_slope(head, *first), inner, _end_slope(tail, *last) + 0.0]
    return join_pieces(pieces, axis, packed_layout(f._layout))


@template
def gradient(f: ArrayLike, *varargs: ArrayLike, axis: AxisLike = None, edge_order: int = 1) -> Any:
    """Return the derivative along each axis, by central differences and one-sided ones at the ends.

    `varargs` holds one step for all the axes, or a step or coordinates for each.

    >>> gl.gradient_cuda([0, 1, 4, 9], 0.5)
    array([ 2.,  4.,  8., 10.])
    """
    array = as_array(f)
    axes = normalize_axis_tuple(range(array.ndim) if axis is None else axis, array.ndim)
    if not varargs or (len(varargs) == 1 and not np.ndim(varargs[0])):
        varargs = (varargs or (1.0,)) * len(axes)
    if len(varargs) != len(axes):
        raise TypeError(f"gradient got {len(varargs)} spacings for {len(axes)} axes")
    steps = [_spacing(given, array.shape[n]) for given, n in zip(varargs, axes, strict=True)]
    if edge_order not in (1, 2):
        raise ValueError(f"edge_order must be 1 or 2, not {edge_order}")
    if any(array.shape[n] <= edge_order for n in axes):
        raise ValueError(f"shape {array.shape} is too small for a gradient of order {edge_order}")
    array = array.astype(FLOAT64) if array.dtype.kind in "iu" else array
    slopes = [_derivative(array, n, h, int(edge_order)) for n, h in zip(axes, steps, strict=True)]
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


@template
def trapezoid(
    y: ArrayLike, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: SupportsIndex = -1
) -> Array:
    """Integrate along an axis by the trapezoidal rule, over coordinates `x` or in steps of `dx`.

    >>> gl.trapezoid_cuda([0, 2, 2], [0, 1, 3])
    np.float64(5.0)
    """
    heights = as_array(y)
    own = normalize_axis_index(axis, heights.ndim)
    if x is None:
        widths = as_operand(dx)
    else:
        x = as_array(x)
        widths = along(diff(x), own, heights.ndim) if x.ndim == 1 else diff(x, axis=axis)
    return folding.sum(
        widths * (_cut(heights, own, 1, None) + _cut(heights, own, None, -1)) / 2.0, axis
    )


def _running(
    scan: Callable[..., Array],
    identity: int | None,
    x: ArrayLike,
    axis: SupportsIndex | None,
    dtype: DTypeLike | None,
    out: Out,
) -> Array:
    """Return running totals, which start with `identity` if there is one."""
    array, out = converting.array(x, copy=None, ndmin=1), single_out(out)
    if axis is None and array.ndim > 1:
        raise ValueError(f"an array of {array.ndim} dimensions needs an axis")
    axis = normalize_axis_index(0 if axis is None else axis, array.ndim)
    if identity is None:
        return scan(array, axis, dtype, out)
    if dtype is None and out is not None:
        dtype = np.promote_types(array.dtype, out.dtype)
    totals = scan(array, axis, dtype)
    first = full(with_length(totals.shape, axis, 1), identity, totals.dtype)
    return deliver_exactly(concatenate([first, totals], axis), out)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    include_initial: bool = False,
) -> Array:
    """Return the running sum along an axis, starting with 0 if `include_initial`.

    >>> gl.cumulative_sum_cuda([1, 2, 3], include_initial=True)
    array([0, 1, 3, 6])
    """
    return _running(cumsum, 0 if include_initial else None, x, axis, dtype, out)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    include_initial: bool = False,
) -> Array:
    """Return the running product along an axis, starting with 1 if `include_initial`.

    >>> gl.cumulative_prod_cuda([2, 3], include_initial=True)
    array([1, 2, 6])
    """
    return _running(cumprod, 1 if include_initial else None, x, axis, dtype, out)


def unwrap(
    p: ArrayLike,
    discont: float | Array | None = None,
    axis: SupportsIndex = -1,
    *,
    period: float | Array = 2 * math.pi,
) -> Array:
    """Add multiples of `period` so that no step is larger than `discont`, or than half a period.

    >>> gl.unwrap_cuda([340, 350, 0, 10], period=360)
    array([340, 350, 360, 370])
    """
    phase, period = as_array(p), host_number(period)
    steps = diff(phase, axis=axis)
    axis = normalize_axis_index(axis, phase.ndim)
    dtype = np.result_type(steps.dtype, period)
    whole = dtype.kind in "iu"
    half = period // 2 if whole else period / 2
    shortest = (steps + half) % period - half
    if not whole or period % 2 == 0:
        # A step of exactly half a period could go either way, and keeps its direction.
        shortest = where((shortest == -half) & (steps > 0), half, shortest)
    small = abs(steps) < (period / 2 if discont is None else discont)
    result = phase.astype(dtype)
    rest = _cut(result, axis, 1, None)
    rest[...] = rest + cumsum(where(small, 0, shortest - steps), axis)
    return result
