"""Differences, integrals, interpolation and convolution of sampled functions."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .._core.array import Array
from .._core.gather import along, positions, take_valid
from .._core.handle import new_view
from .._core.registry import public, xp
from .._core.transfer import as_array, as_operand, check_cast
from .._core.ufunc import single_out
from .._ir.dtypes import BOOL, FLOAT16, FLOAT32, FLOAT64
from ._arguments import MISSING, deliver_exactly, host_number, on_either_side
from ._axes import on_axis, with_length
from ._math import make_complex


def _cut(array: Array, axis: int, start: int | None, stop: int | None) -> Any:
    return array[on_axis(axis, slice(start, stop))]


@public
def diff(a: Any, n: Any = 1, axis: Any = -1, prepend: Any = MISSING, append: Any = MISSING) -> Any:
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
        array = xp.concatenate([p if p.ndim else xp.broadcast_to(p, edge) for p in parts], axis)
    change = xp.not_equal if array.dtype == BOOL else xp.subtract
    for _ in range(min(n, array.shape[axis] + 1)):
        array = change(_cut(array, axis, 1, None), _cut(array, axis, None, -1))
    return array


@public
def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Any:
    """Return the differences of the flattened array, with values put before and after them.

    >>> gl.ediff1d_cuda([1, 4, 9], to_end=0)
    array([3, 5, 0])
    """
    flat = as_array(ary).reshape(-1)
    steps = flat[1:] - flat[:-1]
    parts = [as_array(part).reshape(-1) for part in (to_begin, steps, to_end) if part is not None]
    if len(parts) == 1:
        return steps
    return xp.concatenate([part.astype(flat.dtype, casting="same_kind") for part in parts])


def _spacing(given: Any, length: int) -> Any:
    """Return a scalar step, or the vector of steps between coordinates."""
    spacing = as_operand(given)
    if not np.ndim(spacing):
        return spacing
    if spacing.shape != (length,):
        raise ValueError(f"coordinates of shape {spacing.shape} do not fit an axis of {length}")
    return diff(spacing.astype(FLOAT64) if spacing.dtype.kind in "iu" else spacing)


def _end_slope(values: list[Any], near: Any, far: Any) -> Any:
    """Return the slope at the first of two or three points, which are `near` then `far` apart."""
    if len(values) == 2:
        return (values[1] - values[0]) / near
    whole = near + far
    return (
        -(near + whole) / (near * whole) * values[0]
        + whole / (near * far) * values[1]
        - near / (far * whole) * values[2]
    )


def _derivative(f: Array, axis: int, step: Any, edge_order: int) -> Any:
    length = f.shape[axis]
    before, here, after = (_cut(f, axis, n, length - 2 + n) for n in range(3))
    if np.ndim(step):
        left, right = along(step[:-1], axis, f.ndim), along(step[1:], axis, f.ndim)
        whole = left + right
        uneven = (
            -right / (left * whole) * before
            + (right - left) / (left * right) * here
            + left / (right * whole) * after
        )
        # On an even grid the middle value takes no part, even if it is NaN.
        inner = xp.where(xp.all(step == step[0]), (after - before) / whole, uneven)
        first, last = (step[0], step[edge_order - 1]), (-step[-1], -step[-edge_order])
    else:
        inner = (after - before) / (2.0 * step)
        step = step * 1.0  # an unsigned one has no negative
        first, last = (step, step), (-step, -step)
    result = xp.empty_like(f)
    _cut(result, axis, 1, -1)[...] = inner
    points = range(edge_order + 1)
    head = [_cut(f, axis, n, n + 1) for n in points]
    tail = [_cut(f, axis, length - 1 - n, length - n) for n in points]
    _cut(result, axis, 0, 1)[...] = _end_slope(head, *first)
    # Adding zero keeps a flat end from having a slope of -0.0.
    _cut(result, axis, -1, None)[...] = _end_slope(tail, *last) + 0.0
    return result


@public
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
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


@public
def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: Any = -1) -> Any:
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
    return xp.sum(widths * (_cut(heights, own, 1, None) + _cut(heights, own, None, -1)) / 2.0, axis)


def _running(scan: Any, identity: int | None, x: Any, axis: Any, dtype: Any, out: Any) -> Any:
    """Return running totals, which start with `identity` if there is one."""
    array, out = xp.array(x, copy=None, ndmin=1), single_out(out)
    if axis is None and array.ndim > 1:
        raise ValueError(f"an array of {array.ndim} dimensions needs an axis")
    axis = normalize_axis_index(0 if axis is None else axis, array.ndim)
    if identity is None:
        return scan(array, axis, dtype, out)
    if dtype is None and out is not None:
        dtype = np.promote_types(array.dtype, out.dtype)
    totals = scan(array, axis, dtype)
    first = xp.full(with_length(totals.shape, axis, 1), identity, totals.dtype)
    return deliver_exactly(xp.concatenate([first, totals], axis), out)


@public
def cumulative_sum(
    x: Any,
    /,
    *,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    include_initial: bool = False,
) -> Any:
    """Return the running sum along an axis, starting with 0 if `include_initial`.

    >>> gl.cumulative_sum_cuda([1, 2, 3], include_initial=True)
    array([0, 1, 3, 6])
    """
    return _running(xp.cumsum, 0 if include_initial else None, x, axis, dtype, out)


@public
def cumulative_prod(
    x: Any,
    /,
    *,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    include_initial: bool = False,
) -> Any:
    """Return the running product along an axis, starting with 1 if `include_initial`.

    >>> gl.cumulative_prod_cuda([2, 3], include_initial=True)
    array([1, 2, 6])
    """
    return _running(xp.cumprod, 1 if include_initial else None, x, axis, dtype, out)


def _on_segments(x: Array, knots: Array, heights: Array, start: Any) -> Any:
    """Return the height at `x` of the real line from knot `start` to the next."""
    stop = xp.minimum(start + 1, knots.size - 1)
    x0, x1, y0, y1 = (take_valid(a, n, 0) for a in (knots, heights) for n in (start, stop))
    slope = (y1 - y0) / (x1 - x0)
    # An infinite end gives NaN when it is the one measured from, so the other is tried too.
    y = slope * (x - x0) + y0
    y = xp.where(xp.isnan(y), slope * (x - x1) + y1, y)
    flat = xp.isnan(y) & (y0 == y1) & ~xp.isnan(x)
    return xp.where((x == x0) | flat | (knots.size == 1), y0, y)


def _interpolate(x: Any, knots: Any, heights: Any, left: Any, right: Any, period: Any) -> Any:
    x, knots = (as_array(a).astype(FLOAT64, "C", "safe", copy=False) for a in (x, knots))
    heights = as_array(heights)
    heights = as_array(heights, np.promote_types(heights.dtype, FLOAT64))
    if knots.ndim != 1 or heights.shape != knots.shape:
        raise ValueError(f"xp and fp must be vectors of one length: {knots.shape}, {heights.shape}")
    if not knots.size:
        if x.size:
            raise ValueError("array of sample points is empty")
        return x.astype(heights.dtype)
    if period is not None:
        period = abs(host_number(period))
        if not period:
            raise ValueError("period must be a non-zero value")
        x, knots, left, right = x % period, knots % period, None, None
        order = xp.argsort(knots)
        knots, heights = take_valid(knots, order, 0), take_valid(heights, order, 0)
        knots = xp.concatenate([knots[-1:] - period, knots, knots[:1] + period])
        heights = xp.concatenate([heights[-1:], heights, heights[:1]])
    start = xp.maximum(xp.searchsorted(knots, x, "right") - 1, 0)
    if heights.dtype.kind == "c":
        y = make_complex(*(_on_segments(x, knots, h, start) for h in (heights.real, heights.imag)))
    else:
        y = _on_segments(x, knots, heights, start)
    for outside, given, end in ((x < knots[0], left, 0), (x > knots[-1], right, -1)):
        value = heights[end] if given is None else as_array(given)
        if value.ndim:
            raise TypeError("left and right must be scalars")
        check_cast(value.dtype, heights.dtype, "safe")
        y = xp.where(outside, value, y)
    return y if y.ndim else y[()]


@public
def interp(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None
) -> Any:
    """Return the values at `x` of the straight lines through the points (`xp`, `fp`). `xp` rises.

    >>> gl.interp_cuda([0.5, 3], [0, 1, 2], [0, 10, 40])
    array([ 5., 40.])
    """
    return _interpolate(x, xp, fp, left, right, period)


def _sliding_products(signal: Array, taps: Array, mode: Any) -> Any:
    """Return the sum of products at each shift of `taps` along a `signal` that is no shorter."""
    n, m = signal.size, taps.size
    modes = {"valid": (0, n - m + 1), "same": (m // 2, n), "full": (m - 1, n + m - 1)}
    modes |= dict(enumerate(modes.values()))  # type: ignore[arg-type]
    if mode not in modes:
        kind = ValueError if isinstance(mode, str | int) else TypeError
        raise kind(f"mode must be 'valid', 'same' or 'full', not {mode!r}")
    lead, count = modes[mode]
    dtype = np.promote_types(signal.dtype, taps.dtype)
    work = FLOAT32 if dtype == FLOAT16 else dtype
    if lead:
        padded = xp.zeros(count + m - 1, work)
        padded[lead : lead + n] = signal
    else:
        padded = as_array(signal, work)
    products = new_view(padded, padded._value.layout.view((count, m), padded.strides * 2)) * taps
    if lead and dtype.kind in "fc":
        # The padding must add nothing, even against a tap that is infinite or NaN.
        place = positions(count)[:, None] + positions(m)
        products = xp.where((place >= lead) & (place < lead + n), products, 0)
    return xp.sum(products, 1, work).astype(dtype, copy=False)


def _check_sequences(a: Array, v: Array) -> None:
    for name, array in (("a", a), ("v", v)):
        if array.ndim != 1 or not array.size:
            raise ValueError(
                f"{name} must be a vector that is not empty, but has shape {array.shape}"
            )


@public
def convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    """Return the discrete convolution of two vectors, summed directly.

    >>> gl.convolve_cuda([1, 2, 3], [1, 10])
    array([ 1, 12, 23, 30])
    """
    a, v = (xp.array(vector, copy=None, ndmin=1) for vector in (a, v))
    _check_sequences(a, v)
    signal, taps = (a, v) if a.size >= v.size else (v, a)
    return _sliding_products(signal, taps[::-1], mode)


@public
def correlate(a: Any, v: Any, mode: Any = "valid") -> Any:
    """Return the sum of ``a[n + k] * conj(v[n])`` for each shift k.

    >>> gl.correlate_cuda([1, 2, 3], [1, 10])
    array([21, 32])
    """
    a, v = as_array(a), as_array(v).conj()
    _check_sequences(a, v)
    if a.size >= v.size:
        return _sliding_products(a, v, mode)
    return _sliding_products(v, a, mode)[::-1].copy()


@public
def unwrap(p: Any, discont: Any = None, axis: Any = -1, *, period: Any = 2 * math.pi) -> Any:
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
        shortest = xp.where((shortest == -half) & (steps > 0), half, shortest)
    small = abs(steps) < (period / 2 if discont is None else discont)
    result = phase.astype(dtype)
    rest = _cut(result, axis, 1, None)
    rest[...] = rest + xp.cumsum(xp.where(small, 0, shortest - steps), axis)
    return result


@public
def polyval(p: Any, x: Any) -> Any:
    """Evaluate a polynomial, given from its highest coefficient down, by Horner's rule.

    >>> gl.polyval_cuda([1, 0, -1], [2, 3])
    array([3, 8])
    """
    if isinstance(x, np.poly1d):
        raise TypeError("x cannot be a poly1d: compose polynomials with NumPy")
    points = as_array(x)
    coefficients = on_either_side(p)
    if not len(coefficients):
        return xp.zeros_like(points)
    total = points.dtype.type(0)
    for coefficient in coefficients:
        total = points * total + coefficient
    return total


@public
def sinc(x: Any) -> Any:
    """Return ``sin(pi x) / (pi x)``, which is 1 at 0.

    >>> gl.sinc_cuda([0, 0.5]).round(3)
    array([1.   , 0.637])
    """
    angle = math.pi * as_array(x)
    result = xp.where(angle == 0, 1, xp.sin(angle) / angle)
    return result if result.ndim else result[()]
