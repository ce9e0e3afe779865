"""Order statistics: each slice is put in order, and the ranks that are wanted are gathered from it.

The input is never changed, which ``overwrite_input`` allows but does not promise.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np

from ..._backends import backend
from ..._core.array.array import Array
from ..._core.array.routines import by_routine
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions, take_valid
from ..._core.types import ArrayLike, AxisLike, HostArray, Out
from ..._ir.dtypes import FLOAT16, FLOAT32, FLOAT64, INDEX
from ..._ir.layout import Shape
from .._arguments import MISSING, normalize_axis_tuple, on_either_side
from .._creation.converting import ascontiguousarray
from .._creation.filling import zeros
from .._elementwise.arithmetic import clip
from .._elementwise.selecting import where
from .._reductions import folding
from .._reductions.folding import cumsum
from .._reductions.moments import mean
from .._reductions.skipping_nan import can_be_nan, finished
from .._shapes.reshaping import broadcast_to
from .._sorting.ordering import argsort, sort
from .averages import aligned_weights

Method: TypeAlias = Literal[
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
    "lower",
    "higher",
    "midpoint",
    "nearest",
]
#: Given n (an int or an Array) and q (an Array), returns the rank, from 0, of the quantile q among n
#: values. mypy cannot yet see Array's operators when it checks the lambdas in the tables below.
Rank: TypeAlias = Callable[[Any, Any], Array]

# On the CPU, rows this long are partitioned instead of sorted, for up to so many quantiles.
_PARTITIONED, _MOST_PARTITIONS = 1024, 8


def _plotting_position(alpha: float, beta: float) -> Rank:
    """Hyndman and Fan's family, in which the k-th value is at (k - alpha) / (n + 1 - alpha - beta)."""
    return lambda n, q: n * q + (alpha + q * (1 - alpha - beta)) - 1


def _closest_observation(n: Array | int, q: Array) -> Array:
    return ufuncs.rint(n * q) - 1


def _midpoint(n: Array | int, q: Array) -> Array:
    return (ufuncs.floor((n - 1) * q) + ufuncs.ceil((n - 1) * q)) / 2


#: Methods that pick one of the values.
_PICKING: dict[Method, Rank] = {
    "inverted_cdf": lambda n, q: ufuncs.ceil(n * q - 1),
    "closest_observation": _closest_observation,
    "lower": lambda n, q: ufuncs.floor((n - 1) * q),
    "higher": lambda n, q: ufuncs.ceil((n - 1) * q),
    "nearest": lambda n, q: ufuncs.rint((n - 1) * q),
}
#: Methods whose rank may fall between two values.
_BLENDING: dict[Method, Rank] = {
    "linear": lambda n, q: (n - 1) * q,
    "midpoint": _midpoint,
    "averaged_inverted_cdf": lambda n, q: n * q - 1,
    "interpolated_inverted_cdf": _plotting_position(0, 1),
    "hazen": _plotting_position(1 / 2, 1 / 2),
    "weibull": _plotting_position(0, 0),
    "median_unbiased": _plotting_position(1 / 3, 1 / 3),
    "normal_unbiased": _plotting_position(3 / 8, 3 / 8),
}


def _as_rows(array: Array, axis: AxisLike, keepdims: bool) -> tuple[Array, Shape]:
    """Return a matrix with a row for each slice, and the shape of one result for each."""
    every = range(array.ndim)
    axes = tuple(every) if axis is None else normalize_axis_tuple(axis, array.ndim)
    others = [n for n in every if n not in axes]
    lengths = [math.prod(array.shape[n] for n in part) for part in (others, axes)]
    kept = every if keepdims is not MISSING and keepdims else others
    shape = tuple(1 if n in axes else array.shape[n] for n in kept)
    return array.transpose([*others, *axes]).reshape(lengths), shape


def _ordered(rows: Array, shares: float | HostArray | Array, skip_nan: bool) -> Array:
    """Return the rows sorted at least around each of the quantiles `shares`, and at their ends."""
    n, routines = rows.shape[1], backend().routines
    is_exact = isinstance(shares, float | np.ndarray) and np.result_type(shares) == FLOAT64
    if routines and is_exact and not skip_nan and rows.dtype.kind != "c":
        middles = (n * np.ravel(shares)).astype(INDEX)
        if n >= _PARTITIONED and len(middles) <= _MOST_PARTITIONS:
            ranks = np.append(middles[:, None] + np.arange(-2, 3), n).clip(0, n - 1)
            return by_routine(partial(routines.partition, ranks.tolist()), rows)
    return ascontiguousarray(sort(rows))


def _at(rows: Array, rank: Array | int) -> Array:
    """Return ``rows[i, rank[..., i]]`` for each row i, where the ranks are in range."""
    count, length = rows.shape
    return take_valid(rows.reshape(-1), positions(count) * length + rank, 0)


def _counts(rows: Array, skip_nan: bool) -> Array | int:
    """Return how many values of each row take part. A row of only NaN counts one, to give NaN."""
    if skip_nan and can_be_nan(rows):
        return ufuncs.maximum(folding.sum(~ufuncs.isnan(rows), 1), 1)
    return rows.shape[1]


def _spoiled_by_nan(result: Array, ordered: Array) -> Array:
    last = ordered[:, -1]  # where a NaN sorts to
    return where(ufuncs.isnan(last), last, result) if can_be_nan(ordered) else result


def _median(a: ArrayLike, axis: AxisLike, out: Out, keepdims: bool, skip_nan: bool) -> Array:
    rows, shape = _as_rows(as_array(a), axis, keepdims)
    if not rows.size:
        return finished(mean(rows, 1).reshape(shape), out)
    dtype = rows.dtype if can_be_nan(rows) else FLOAT64
    ordered, n = _ordered(rows, 0.5, skip_nan), _counts(rows, skip_nan)
    work = FLOAT32 if dtype == FLOAT16 else dtype
    low, high = (_at(ordered, rank).astype(work) for rank in ((n - 1) // 2, n // 2))
    result = where(n % 2 == 1, low, (low + high) / 2).astype(dtype)
    return finished((result if skip_nan else _spoiled_by_nan(result, ordered)).reshape(shape), out)


def median(
    a: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """Return the middle value over the given axes, or the mean of the middle two.

    >>> gl.median_cuda([7, 1, 2, 4])
    np.float64(3.0)
    """
    return _median(a, axis, out, keepdims, skip_nan=False)


def nanmedian(
    a: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """Return the median of the elements that are not NaN.

    >>> gl.nanmedian_cuda([7, np.nan, 2, 4])
    np.float64(4.0)
    """
    return _median(a, axis, out, keepdims, skip_nan=True)


def _unweighted(ordered: Array, n: Array | int, q: Array, method: Method, weak: bool) -> Array:
    """Return a row of results for each of the column `q`, from the first `n` of each sorted row."""

    def value(rank: Array) -> Array:
        return _at(ordered, clip(rank.astype(INDEX), 0, n - 1))

    whole = q.dtype.kind != "f"
    q = q.astype(FLOAT64) if whole else q
    rank = (_PICKING | _BLENDING)[method](n.astype(q.dtype) if isinstance(n, Array) else n, q)
    if method in _PICKING or (whole and method == "linear"):
        return value(rank)
    if ordered.dtype.kind == "b":
        raise TypeError(f"method {method!r} cannot interpolate between bool values")
    below = ufuncs.floor(rank)
    share = rank - below
    if method == "averaged_inverted_cdf":
        share = where(share == 0, 0.5, ufuncs.ceil(share))
    dtype = np.result_type(ordered.dtype, 1.0 if weak else q.dtype)
    low, high = value(below), value(below.astype(INDEX) + 1)
    if not can_be_nan(ordered):  # a gap between integers could wrap round
        low, high = low.astype(dtype), high.astype(dtype)
    # Starting from the nearer value makes the result exact at both ends.
    gap, rest = high - low, (1 - share).astype(dtype)
    return where(share < 0.5, low + gap * share.astype(dtype), high - gap * rest)


def _first_reaching(rising: Array, level: Array) -> Array:
    """Return the first place in each row that is at least `level` and above 0, by bisection."""
    length = rising.shape[1]
    place = zeros((level.size, len(rising)), INDEX)
    for power in reversed(range((length - 1).bit_length())):
        further = ufuncs.minimum(place + (1 << power), length - 1)
        passed = _at(rising, further - 1)
        place = where((passed < level) | (passed == 0), further, place)
    return place


def _weighted(rows: Array, weights: Array, q: Array, skip_nan: bool) -> Array:
    order = argsort(rows).T
    ordered, masses = _at(rows, order).T.copy(), _at(weights, order).T
    if skip_nan and can_be_nan(rows):
        masses = where(ufuncs.isnan(ordered), 0, masses)
    running = cumsum(masses, 1, FLOAT64)
    total = running[:, -1]
    unusable = ~ufuncs.isfinite(total) | (total == 0)
    if folding.any(unusable & ~ufuncs.isnan(ordered[:, 0]) if skip_nan else unusable):
        raise ValueError("the weights of a slice include NaN or infinity, or are all zero")
    # Rounded as q is, so that a q of 0.4 in float32 meets a share of 0.4.
    shares = (running / total[:, None]).astype(q.dtype if q.dtype.kind == "f" else FLOAT64, "C")
    result = _at(ordered, _first_reaching(shares, q))
    return result if skip_nan else _spoiled_by_nan(result, ordered)


def _quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxisLike,
    out: Out,
    method: Method,
    keepdims: bool,
    weights: ArrayLike | None,
    *,
    percent: bool,
    skip_nan: bool,
) -> Array:
    array = as_array(a)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"a must be an array of real numbers, not {array.dtype}")
    if method not in _PICKING and method not in _BLENDING:
        raise ValueError(f"{method!r} is not a valid method: use one of {[*_BLENDING, *_PICKING]}")
    weak = type(q) in (int, float)
    q = on_either_side(q) / 100 if percent else on_either_side(q)
    if not ((q >= 0) & (q <= 1)).all():
        raise ValueError(f"q must be in the range [0, {100 if percent else 1}]")
    if q.ndim > 2:
        raise ValueError(f"q has {q.ndim} dimensions, and may have at most 2")
    column = as_array(q).reshape(-1, 1)
    rows, shape = _as_rows(array, axis, keepdims)
    if weights is not None:
        if method != "inverted_cdf":
            raise ValueError(f"Only method 'inverted_cdf' supports weights, not {method!r}")
        weights = aligned_weights(weights, array.shape, axis)
        if folding.any(weights < 0):
            raise ValueError("Weights must be non-negative.")
    if skip_nan and not rows.size:  # NumPy leaves out the axes of q here
        return finished(mean(rows, 1).reshape(shape), out)
    if not rows.shape[1]:
        raise IndexError("an empty slice has no quantiles")
    if weights is not None:
        masses, _ = _as_rows(broadcast_to(weights, array.shape), axis, keepdims)
        result = _weighted(rows, masses, column, skip_nan)
    else:
        ordered = _ordered(rows, q, skip_nan)
        result = _unweighted(ordered, _counts(rows, skip_nan), column, method, weak)
        result = result if skip_nan else _spoiled_by_nan(result, ordered)
    result = finished(result.reshape(q.shape + shape), out)
    # With weights NumPy gives a 0-d array and not a scalar.
    return result[...] if weights is not None and out is None and not result.ndim else result


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Array:
    """Return the values below which the fractions `q` of the data lie. The axes of `q` come first.

    >>> gl.quantile_cuda([1, 2, 3, 5], [0.5, 1])
    array([2.5, 5. ])
    """
    return _quantile(a, q, axis, out, method, keepdims, weights, percent=False, skip_nan=False)


def percentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Array:
    """Return the values below which `q` percent of the data lie. The axes of `q` come first.

    >>> gl.percentile_cuda([1, 2, 3, 5], 50, method="lower")
    np.int64(2)
    """
    return _quantile(a, q, axis, out, method, keepdims, weights, percent=True, skip_nan=False)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Array:
    """Return quantiles of the elements that are not NaN.

    >>> gl.nanquantile_cuda([1, np.nan, 3], 0.25)
    np.float64(1.5)
    """
    return _quantile(a, q, axis, out, method, keepdims, weights, percent=False, skip_nan=True)


def nanpercentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Array:
    """Return percentiles of the elements that are not NaN.

    >>> gl.nanpercentile_cuda([1, np.nan, 3], 25)
    np.float64(1.5)
    """
    return _quantile(a, q, axis, out, method, keepdims, weights, percent=True, skip_nan=True)


@template
def ptp(a: ArrayLike, axis: AxisLike = None, out: Out = None, keepdims: bool = False) -> Array:
    """Return the largest element less the smallest, over the given axes.

    >>> gl.ptp_cuda([4, 9, 2])
    np.int64(7)
    """
    array = as_array(a)
    high, low = (
        folding.max(array, axis, keepdims=keepdims),
        folding.min(array, axis, keepdims=keepdims),
    )
    return finished(high - low, out)
