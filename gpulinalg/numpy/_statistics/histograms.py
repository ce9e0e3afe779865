"""Histograms: each value is given the number of its bin, or -1, and the numbers are counted."""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias, cast

import numpy as np

from ..._core.array.array import Array
from ..._core.array.casts import check_cast
from ..._core.calls import ufuncs
from ..._core.calls.select import make_complex
from ..._core.exchange.inputs import as_array, ours
from ..._core.indexing.gather import along, take_valid, value_range
from ..._core.indexing.scatter import count_into
from ..._core.types import ArrayLike, HostArray
from ..._ir.dtypes import BOOL, FLOAT64, INDEX
from .._arguments import host_number, on_either_side
from .._calculus.differences import diff
from .._creation.filling import empty, full, zeros
from .._elementwise.selecting import where
from .._reductions import folding
from .._reductions.folding import argmin
from .._reductions.moments import mean, std
from .._sorting.ordering import searchsorted, sort
from .quantiles import percentile

#: A number of bins, their edges, or the name of a rule that chooses their width.
Bins: TypeAlias = ArrayLike
_Vector: TypeAlias = Sequence[float | np.number[Any] | Array] | Array | HostArray
#: The lowest and the highest edge.
Range: TypeAlias = _Vector
#: The same on the host. Each keeps its own Python or NumPy type, which decides the edges' dtype.
_Limits: TypeAlias = tuple[Any, Any]

# Stone's rule tries every number of bins up to the root of the sample's size, or up to this.
_STONE_CANDIDATES = 100


def _real_weights(weights: ArrayLike | None, count: int) -> Array | None:
    if weights is None:
        return None
    array = as_array(weights)
    if array.shape != (count,):
        raise ValueError(f"weights have shape {array.shape}, but there are {count} values")
    check_cast(array.dtype, FLOAT64, "safe")
    return as_array(array, FLOAT64)


def bincount(
    x: ArrayLike, /, weights: ArrayLike | None = None, minlength: SupportsIndex = 0
) -> Array:
    """Count how often each non-negative integer occurs, or add up its weights.

    >>> gl.bincount_cuda([1, 3, 1])
    array([0, 2, 0, 1])
    """
    values, minlength = as_array(x), operator.index(minlength)
    if values.ndim != 1:
        raise ValueError(f"bincount needs an array of 1 dimension, not {values.ndim}")
    if values.dtype.kind not in "biu" and (values.size or hasattr(x, "dtype")):
        raise TypeError(f"bincount needs integers, not {values.dtype}")
    if minlength < 0:
        raise ValueError("'minlength' must not be negative")
    if not values.size:
        return zeros(minlength, INDEX)
    weights = _real_weights(weights, values.size)
    values = values.astype(INDEX) if values.dtype == BOOL else values
    low, high = value_range(values)
    if low < 0:
        raise ValueError(f"bincount cannot count the negative value {low}")
    return count_into(max(high + 1, minlength), values, weights)


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Array:
    """Return the bin of each value, among edges that rise or fall. `right` closes bins on the right.

    >>> gl.digitize_cuda([0.5, 2, 9], [1, 2, 3])
    array([0, 2, 3])
    """
    values, edges = as_array(x), on_either_side(bins)
    if "c" in (values.dtype.kind, edges.dtype.kind):
        raise TypeError("x and bins may not be complex")
    if edges.ndim != 1:
        raise ValueError(f"bins must have 1 dimension, not {edges.ndim}")
    side: Literal["left", "right"] = "left" if right else "right"
    if not (edges[1:] < edges[:-1]).any():
        return searchsorted(edges, values, side)
    if (edges[1:] > edges[:-1]).any():
        raise ValueError("bins must be monotonically increasing or decreasing")
    return edges.size - searchsorted(edges[::-1], values, side)


# --- Choosing the edges


def _extremes(values: Array) -> HostArray:
    """Return the least and the greatest value on the host, or nothing if there are no values."""
    if not values.size:
        return np.empty(0, values.dtype)
    return np.array([host_number(folding.min(values)), host_number(folding.max(values))])


def _limits(values: Array, given: Range | None) -> _Limits:
    """Return the outer edges: the given range, or else that of the values."""
    if given is None:
        low, high = _extremes(values) if values.size else (0, 1)
    else:
        low, high = map(host_number, given)
    if not (np.isfinite(low) and np.isfinite(high)):
        raise ValueError(f"the range [{low}, {high}] is not finite")
    if low > high:
        raise ValueError(f"the range [{low}, {high}] ends before it starts")
    return (low - 0.5, high + 0.5) if low == high else (low, high)


def _span(values: Array) -> float:
    low, high = _extremes(values).tolist()
    return float(high - low)


def _freedman_diaconis(values: Array) -> float:
    lower, upper = percentile(values, [25, 75]).tolist()
    return float(2 * (upper - lower) * values.size ** (-1 / 3))


def _doane(values: Array) -> float:
    n = values.size
    spread = float(std(values)) if n > 2 else 0
    if not spread:
        return 0
    skew = float(mean(((values - mean(values)) / spread) ** 3))
    skew_error = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    return _span(values) / (1 + math.log2(n) + math.log2(1 + abs(skew) / skew_error))


def _stone(values: Array, limits: _Limits) -> float:
    """Return the width with the least cross-validated error. One sort serves all the candidates."""
    n, span = values.size, _span(values)
    if not span:
        return 0
    ordered, most = sort(values), max(_STONE_CANDIDATES, math.isqrt(n))
    errors = empty(most)
    for bins in range(1, most + 1):
        below = searchsorted(ordered, _even_edges(values, bins, limits))
        below[-1] = n
        errors[bins - 1] = (2 - (n + 1) * folding.sum((diff(below) / n) ** 2)) / (span / bins)
    best = int(argmin(errors)) + 1
    if best == most:
        warnings.warn("The number of bins estimated may be suboptimal.", RuntimeWarning, 5)
    return span / best


def _automatic(values: Array) -> float:
    # The floor keeps a few outliers from asking for a vast number of bins.
    robust = max(_freedman_diaconis(values), _WIDTHS["sqrt"](values) / 2)
    return min(robust, _WIDTHS["sturges"](values))


#: Each rule's width of a bin, or 0 where it has none to offer.
_WIDTHS: dict[str, Callable[[Array], float]] = {
    "auto": _automatic,
    "doane": _doane,
    "fd": _freedman_diaconis,
    "rice": lambda x: _span(x) / (2 * x.size ** (1 / 3)),
    "scott": lambda x: (24 * math.sqrt(math.pi) / x.size) ** (1 / 3) * float(std(x)),
    "sqrt": lambda x: _span(x) / math.sqrt(x.size),
    "sturges": lambda x: _span(x) / (math.log2(x.size) + 1),
}


def _estimated_bins(values: Array, rule: str, limits: _Limits, trim: bool) -> int:
    low, high = limits
    if trim:
        values = values[(values >= low) & (values <= high)]
    if not values.size:
        return 1
    width = _stone(values, limits) if rule == "stone" else _WIDTHS[rule](values)
    if not width:
        return 1
    if values.dtype.kind in "iu":
        return math.ceil((float(high) - float(low)) / max(width, 1))
    return math.ceil(float((high - low) / width))


def _even_edges(values: Array, bins: int, limits: _Limits) -> HostArray:
    dtype = np.result_type(*limits, values.dtype)
    edges: HostArray = np.linspace(*limits, bins + 1, dtype=dtype if dtype.kind == "f" else FLOAT64)
    if (edges[1:] <= edges[:-1]).any():
        raise ValueError(f"Too many bins for data range: {bins} cannot all have a width")
    return edges


def _bin_count(bins: Bins) -> int:
    count = operator.index(bins)  # type: ignore[arg-type]  # it raises for anything else
    if count < 1:
        raise ValueError(f"bins must be positive when an integer, not {count}")
    return count


def _given_edges(bins: ArrayLike) -> Array | HostArray:
    edges = on_either_side(bins)
    if edges.ndim != 1:
        raise ValueError(f"bins must have 1 dimension when an array, not {edges.ndim}")
    if (edges[1:] < edges[:-1]).any():
        raise ValueError("bins must increase monotonically when an array")
    return edges


def _edges(values: Array, bins: Bins, given: Range | None, weighted: bool) -> Array | HostArray:
    """Return the edges, on the host unless they were given on the device."""
    if np.ndim(bins):
        return _given_edges(bins)
    if isinstance(bins, str):
        if bins not in _WIDTHS and bins != "stone":
            raise ValueError(f"{bins!r} is not a valid estimator for bins")
        if weighted:
            raise TypeError("the number of bins cannot be estimated for weighted data")
    limits = _limits(values, given)
    if isinstance(bins, str):
        bins = _estimated_bins(values, bins, limits, trim=given is not None)
    return _even_edges(values, _bin_count(bins), limits)


def _flat_sample(a: ArrayLike, weights: ArrayLike | None) -> tuple[Array, Array | None]:
    values = as_array(a)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"a histogram needs real numbers, not {values.dtype}")
    if values.dtype == BOOL:
        warnings.warn("Converting input from bool to uint8 for compatibility.", RuntimeWarning, 3)
        values = values.astype(np.uint8)
    if weights is None:
        return values.ravel("K"), None
    weights = as_array(weights)
    if weights.shape != values.shape:
        raise ValueError(f"weights have shape {weights.shape}, but a has {values.shape}")
    return values.reshape(-1), weights.reshape(-1)


def histogram_bin_edges(
    a: ArrayLike, bins: Bins = 10, range: Range | None = None, weights: ArrayLike | None = None
) -> Array:
    """Return the edges that `histogram` would use. `bins` is a count, the edges, or a rule's name.

    >>> gl.histogram_bin_edges_cuda([0, 1, 2, 6], "sqrt")
    array([0., 3., 6.])
    """
    values, weights = _flat_sample(a, weights)
    return as_array(_edges(values, bins, range, weights is not None))


# --- Counting


def _bin_by_search(values: Array, edges: Array) -> Array:
    """Return each value's bin, or -1. The last bin holds its right edge too."""
    last = edges.size - 2
    if last < 0:
        return full(values.shape, -1)
    found = ufuncs.minimum(searchsorted(edges, values, "right") - 1, last)
    return where(values <= edges[-1], found, -1)


def _bin_by_scaling(values: Array, edges: Array, low: Array | float, high: Array | float) -> Array:
    """Do `_bin_by_search` by arithmetic, for evenly spaced edges from `low` to `high`."""
    last = edges.size - 2
    values = values.astype(edges.dtype, copy=False)
    inside = (values >= low) & (values <= high)
    scaled = (values.astype(FLOAT64) - float(low)) / (float(high) - float(low)) * (last + 1)
    guess = ufuncs.minimum(where(inside, scaled, 0).astype(INDEX), last)
    # The edges are rounded, so the guess may be one out for a value very near one.
    early, late = values >= take_valid(edges[1:], guess, 0), values < take_valid(edges, guess, 0)
    return where(inside, ufuncs.minimum(guess + early - late, last), -1)


def _weight_in_bins(count: int, index: Array, weights: Array) -> Array:
    if weights.dtype.kind == "c":
        return make_complex(
            *(_weight_in_bins(count, index, w) for w in (weights.real, weights.imag))
        )
    wide = as_array(weights, FLOAT64 if weights.dtype.kind == "f" else INDEX)
    return count_into(count, index, wide).astype(weights.dtype, copy=False)


def histogram(
    a: ArrayLike,
    bins: Bins = 10,
    range: Range | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """Return the count or weight in each bin, and the edges.

    With a number of bins and no `range` it waits for the device, to see that the values are finite.

    >>> gl.histogram_cuda([0, 1, 1, 4], 2)
    (array([3, 1]), array([0., 2., 4.]))
    """
    values, weights = _flat_sample(a, weights)
    chosen = _edges(values, bins, range, weights is not None)
    edges = as_array(chosen)
    if np.ndim(bins):
        index = _bin_by_search(values, edges)
    else:
        index = _bin_by_scaling(values, edges, chosen[0], chosen[-1])
    count = max(edges.size - 1, 0)
    totals = count_into(count, index) if weights is None else _weight_in_bins(count, index, weights)
    if density:
        totals = totals / diff(edges).astype(FLOAT64) / folding.sum(totals)
    return totals, edges


def _coordinates(sample: ArrayLike | Sequence[_Vector]) -> list[Array]:
    """Return a vector for each dimension: the columns of a matrix, or the items of a sequence."""
    if isinstance(sample := ours(sample), Array | np.ndarray):
        points = as_array(sample)
        columns = list(points.T) if points.ndim > 1 else [points.reshape(-1)]
    elif len(sample) and np.ndim(sample[0]):
        columns = [as_array(item) for item in sample]
    else:
        columns = [as_array(sample)]
    if not columns or any(column.shape != (columns[0].size,) for column in columns):
        raise ValueError("sample must be an (N, D) array, or D sequences of the same length")
    dtype = np.result_type(*(column.dtype for column in columns))
    return [as_array(column, dtype) for column in columns]


def histogramdd(
    sample: ArrayLike | Sequence[_Vector],
    bins: Bins | Sequence[Any] = 10,
    range: Sequence[Range | None] | Array | HostArray | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, list[Array]]:
    """Return the histogram of N points in D dimensions, and the edges along each.

    >>> gl.histogramdd_cuda(np.array([[0, 0], [0, 1], [1, 1]]), 2)[0]
    array([[1., 1.],
           [0., 1.]])
    """
    columns = _coordinates(sample)
    rank = len(columns)
    bins = bins if np.iterable(bins) else [bins] * rank
    ranges = [None] * rank if range is None else range
    if len(bins) != rank or len(ranges) != rank:
        raise ValueError(f"bins and range must each have an entry for all {rank} dimensions")
    weights = _real_weights(weights, columns[0].size)
    edges = [
        as_array(
            _given_edges(own)
            if np.ndim(own)
            else np.linspace(*_limits(column, given), _bin_count(own) + 1)
        )
        for column, own, given in zip(columns, bins, ranges, strict=True)
    ]
    shape = [max(own.size - 1, 0) for own in edges]
    cell: Array | int = 0
    for column, own, count in zip(columns, edges, shape, strict=True):
        index = _bin_by_search(column, own)
        cell = where((index < 0) | (cell < 0), -1, cell * count + index)
    totals = as_array(count_into(math.prod(shape), cast(Array, cell), weights), FLOAT64).reshape(
        shape
    )
    if density:
        whole = folding.sum(totals)
        for axis, own in enumerate(edges):
            totals = totals / along(diff(own), axis, rank)
        totals = totals / whole
    return totals, edges


def histogram2d(
    x: _Vector,
    y: _Vector,
    bins: Bins | Sequence[Any] = 10,
    range: Sequence[Range | None] | Array | HostArray | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array, Array]:
    """Return the histogram of points in a plane, the edges along x and those along y.

    >>> gl.histogram2d_cuda([0, 0, 1], [0, 1, 1], 2)[0]
    array([[1., 1.],
           [0., 1.]])
    """
    if len(x) != len(y):
        raise ValueError(f"x and y must have the same length, not {len(x)} and {len(y)}")
    if np.iterable(bins) and len(bins) > 2:  # one set of edges for both axes
        bins = [bins, bins]
    totals, edges = histogramdd([x, y], bins, range, density, weights)
    return totals, edges[0], edges[1]
