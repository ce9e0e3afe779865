"""The metrics. Each takes differences before it squares, so near points lose no digits."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

import numpy as np

from ...._core.array.array import Array
from ...._core.calls.ufuncs import maximum, minimum, sqrt
from ...._core.exchange.inputs import as_array
from ...._core.types import ArrayLike
from ...._ir.dtypes import FLOAT64
from ....numpy._arguments import left_in_place
from ....numpy._elementwise.selecting import where
from ....numpy._shapes.joining import concatenate
from ....numpy._shapes.moving import atleast_2d
from ....numpy._statistics.averages import cov
from ....numpy.linalg._solving import inv
from ._pairs import Pairs, Term

_SQUARE = Term("squared difference", lambda x, y, p: np.square(x - y), "(x - y) * (x - y)")
_GAP = Term("absolute difference", lambda x, y, p: abs(x - y), "fabs(x - y)")
_WIDEST_GAP = Term("largest difference", _GAP.function, _GAP.c_text, largest=True)
_POWER = Term("power of difference", lambda x, y, p: abs(x - y) ** p, "pow(fabs(x - y), p)")
_SIZE = Term("absolute sum", lambda x, y, p: abs(x + y), "fabs(x + y)")
_RELATIVE_GAP = Term(
    "relative difference",
    lambda x, y, p: abs(x - y) / (abs(x) + abs(y) + ((x == 0) & (y == 0))),
    "fabs(x - y) / (fabs(x) + fabs(y) + (x == 0 && y == 0))",
)
_UNEQUAL = Term("unequal", lambda x, y, p: x != y, "x != y")
_BOTH = Term("both", lambda x, y, p: x * y, "x * y")
_ONLY_FIRST = Term("only the first", lambda x, y, p: x * (1 - y), "x * (1 - y)")
_ONLY_SECOND = Term("only the second", lambda x, y, p: (1 - x) * y, "(1 - x) * y")
_NEITHER = Term("neither", lambda x, y, p: (1 - x) * (1 - y), "(1 - x) * (1 - y)")


def _divergence(x: Array, y: Array, p: float) -> Array:
    """The logarithm is of ``2 * x / (x + y)``. Its bound keeps a negligible x from giving infinity."""
    excess = (x - y) / (x + y)
    first, second = (v * np.log1p(np.fmax(t, 2**-53 - 1)) for v, t in ((x, excess), (y, -excess)))
    return cast("Array", np.where((x < 0) | (y < 0), np.inf, first + second))


_DIVERGENCE = Term(
    "divergence from the mean",
    _divergence,
    "x < 0 || y < 0 ? highest<f64>() : x * log1p(fmax((x - y) / (x + y), 0x1p-53 - 1)) + "
    "y * log1p(fmax((y - x) / (x + y), 0x1p-53 - 1))",
)


def _for_each_coordinate(values: ArrayLike, pairs: Pairs, name: str) -> Array:
    array = as_array(values, FLOAT64)
    if array.shape != pairs.a.shape[:1]:
        raise ValueError(f"{name} must have shape {pairs.a.shape[:1]}, not {array.shape}")
    return array


def _weighted(pairs: Pairs, w: ArrayLike | None) -> Pairs:
    if w is None:
        return pairs
    weights = _for_each_coordinate(w, pairs, "w")
    if (left_in_place(w) < 0).any():
        raise ValueError("Input weights should be all non-negative")
    return pairs.weighted(weights)


def _sqeuclidean(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    return _weighted(pairs, w).fold(_SQUARE)


def _euclidean(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    return sqrt(_sqeuclidean(pairs, w))


def _cityblock(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    return _weighted(pairs, w).fold(_GAP)


def _chebyshev(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    weights = _weighted(pairs, w).weights
    return pairs.weighted(None if weights is None else weights > 0).fold(_WIDEST_GAP)


def _minkowski(pairs: Pairs, w: ArrayLike | None = None, p: float = 2) -> Array:
    p = float(p)
    if plain := {1: _cityblock, 2: _euclidean, np.inf: _chebyshev}.get(p):
        return plain(pairs, w)
    return _weighted(pairs, w).fold(_POWER, p) ** (1 / p if p else np.inf)


def _seuclidean(pairs: Pairs, V: ArrayLike | None = None) -> Array:
    if V is None:
        V = concatenate(pairs.sets, 1).var(1, ddof=1)
    return sqrt(pairs.weighted(1 / _for_each_coordinate(V, pairs, "V")).fold(_SQUARE))


def _mahalanobis(pairs: Pairs, VI: ArrayLike | None = None) -> Array:
    size = len(pairs.a)
    if VI is None:
        points = concatenate(pairs.sets, 1)
        if points.shape[1] <= size:
            raise ValueError(
                f"the covariance of {points.shape[1]} points in {size} dimensions is singular"
            )
        VI = inv(atleast_2d(cov(points)))
    matrix = as_array(VI, FLOAT64)
    if matrix.size != size**2:
        raise ValueError(f"VI must have shape {(size, size)}, not {matrix.shape}")
    return sqrt(pairs.quadratic_form(matrix))


def _canberra(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    return _weighted(pairs, w).fold(_RELATIVE_GAP)


def _braycurtis(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    pairs = _weighted(pairs, w)
    return pairs.fold(_GAP) / pairs.fold(_SIZE)


def _half_squared_chord(pairs: Pairs) -> Array:
    """Return one less the cosine, from the difference of unit vectors, which does not cancel."""

    def unit(points: Array) -> Array:
        if pairs.weights is not None:
            points = points * sqrt(pairs.weights)[:, None]
        length = sqrt((points * points).sum(0, keepdims=True))
        return points / where((length > 0) & (length < np.inf), length, np.nan)

    half = minimum(pairs.after(unit).weighted(None).fold(_SQUARE) * 0.5, 2)
    return half if len(pairs.a) else half * np.nan


def _cosine(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    return _half_squared_chord(_weighted(pairs, w))


def _correlation(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    pairs = _weighted(pairs, w)

    def centred(points: Array) -> Array:
        terms = points if pairs.weights is None else points * pairs.weights[:, None]
        return points - terms.sum(0, keepdims=True) / pairs.total_weight

    return _half_squared_chord(pairs.after(centred))


def _jensenshannon(pairs: Pairs) -> Array:
    def probabilities(points: Array) -> Array:
        """A point that is no distribution becomes negative, and so infinitely far from all."""
        total = points.sum(0, keepdims=True)
        return where((total == 0) | (points < 0).any(0, keepdims=True), -1, points / total)

    half = pairs.after(probabilities).fold(_DIVERGENCE) * 0.5
    # Rounding can leave the sum for near points just below zero.
    return sqrt(maximum(half, 0)) if len(pairs.a) else half + np.inf


def _hamming(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    pairs = _weighted(pairs, w)
    return pairs.fold(_UNEQUAL) / pairs.total_weight


def _as_truths(pairs: Pairs, w: ArrayLike | None) -> Pairs:
    return _weighted(pairs, w).after(lambda points: points != 0)


def _jaccard(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    pairs = _as_truths(pairs, w)
    unequal = pairs.fold(_UNEQUAL)
    return where(unequal == 0, 0, unequal / (unequal + pairs.fold(_BOTH)))


def _dice(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    # These agree on booleans. Each is what SciPy makes of other numbers.
    if w is None:
        unequal, both = pairs.fold(_ONLY_FIRST) + pairs.fold(_ONLY_SECOND), pairs.fold(_BOTH)
    else:
        unequal, both = _weighted(pairs, w).fold(_UNEQUAL), _as_truths(pairs, w).fold(_BOTH)
    return unequal / (unequal + 2 * both)


def _rogerstanimoto(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    pairs = _as_truths(pairs, w)
    unequal = pairs.fold(_UNEQUAL)
    return 2 * unequal / (unequal + pairs.total_weight)


def _russellrao(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    pairs = _as_truths(pairs, w)
    total = pairs.total_weight
    return (total - pairs.fold(_BOTH)) / total


def _sokalsneath(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    pairs = _as_truths(pairs, w)
    twice_unequal = 2 * pairs.fold(_UNEQUAL)
    return twice_unequal / (twice_unequal + pairs.fold(_BOTH))


def _yule(pairs: Pairs, w: ArrayLike | None = None) -> Array:
    pairs = _as_truths(pairs, w)
    against = pairs.fold(_ONLY_FIRST) * pairs.fold(_ONLY_SECOND)
    agreeing = pairs.fold(_BOTH) * pairs.fold(_NEITHER)
    return where(against == 0, 0, 2 * against / (against + agreeing))


_NAMES: dict[str, Callable[..., Array]] = {
    "braycurtis": _braycurtis,
    "canberra": _canberra,
    "chebyshev chebychev cheby cheb ch": _chebyshev,
    "cityblock cblock cb c": _cityblock,
    "correlation co": _correlation,
    "cosine cos": _cosine,
    "dice": _dice,
    "euclidean euclid eu e": _euclidean,
    "hamming matching hamm ha h": _hamming,
    "jaccard jacc ja j": _jaccard,
    "jensenshannon js": _jensenshannon,
    "mahalanobis mahal mah": _mahalanobis,
    "minkowski pnorm mi m": _minkowski,
    "rogerstanimoto": _rogerstanimoto,
    "russellrao": _russellrao,
    "seuclidean se s": _seuclidean,
    "sokalsneath": _sokalsneath,
    "sqeuclidean sqeuclid sqe": _sqeuclidean,
    "yule": _yule,
}
#: Each metric by all of SciPy's names for it.
METRICS = {name: metric for names, metric in _NAMES.items() for name in names.split()}
