"""Interpolation between samples."""

from __future__ import annotations

import numpy as np

from ..._core.array.array import Array
from ..._core.array.casts import check_cast
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.calls.select import make_complex
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import take_valid
from ..._core.types import ArrayLike
from ..._ir.dtypes import FLOAT64
from .._arguments import host_number
from .._elementwise.selecting import where
from .._shapes.joining import concatenate
from .._sorting.ordering import argsort, searchsorted


def _on_segments(x: Array, knots: Array, heights: Array, start: Array) -> Array:
    """Return the height at `x` of the real line from knot `start` to the next."""
    stop = ufuncs.minimum(start + 1, knots.size - 1)
    x0, x1, y0, y1 = (take_valid(a, n, 0) for a in (knots, heights) for n in (start, stop))
    slope = (y1 - y0) / (x1 - x0)
    # An infinite end gives NaN when it is the one measured from, so the other is tried too.
    y = slope * (x - x0) + y0
    y = where(ufuncs.isnan(y), slope * (x - x1) + y1, y)
    flat = ufuncs.isnan(y) & (y0 == y1) & ~ufuncs.isnan(x)
    return where((x == x0) | flat | (knots.size == 1), y0, y)


@template
def _interpolate(
    x: ArrayLike,
    knots: ArrayLike,
    heights: ArrayLike,
    left: ArrayLike | None,
    right: ArrayLike | None,
    period: float | Array | None,
) -> Array:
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
        order = argsort(knots)
        knots, heights = take_valid(knots, order, 0), take_valid(heights, order, 0)
        knots = concatenate([knots[-1:] - period, knots, knots[:1] + period])
        heights = concatenate([heights[-1:], heights, heights[:1]])
    start = ufuncs.maximum(searchsorted(knots, x, "right") - 1, 0)
    if heights.dtype.kind == "c":
        y = make_complex(*(_on_segments(x, knots, h, start) for h in (heights.real, heights.imag)))
    else:
        y = _on_segments(x, knots, heights, start)
    for outside, given, end in ((x < knots[0], left, 0), (x > knots[-1], right, -1)):
        value = heights[end] if given is None else as_array(given)
        if value.ndim:
            raise TypeError("left and right must be scalars")
        check_cast(value.dtype, heights.dtype, "safe")
        y = where(outside, value, y)
    return y if y.ndim else y[()]


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: ArrayLike | None = None,
    right: ArrayLike | None = None,
    period: float | Array | None = None,
) -> Array:
    """Return the values at `x` of the straight lines through the points (`xp`, `fp`). `xp` rises.

    >>> gl.interp_cuda([0.5, 3], [0, 1, 2], [0, 10, 40])
    array([ 5., 40.])
    """
    return _interpolate(x, xp, fp, left, right, period)
