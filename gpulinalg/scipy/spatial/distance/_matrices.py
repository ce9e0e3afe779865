"""Distance matrices, whole and condensed."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import TypeAlias, cast

from ...._core.array.array import Array
from ...._core.array.results import converted
from ...._core.calls import ufuncs
from ...._core.calls.outputs import deliver, single_out
from ...._core.exchange.inputs import as_array
from ...._core.fallback import on_host, to_host
from ...._core.indexing.gather import gather, offsets_in, positions, take_valid
from ...._core.types import ArrayLike, Out
from ...._ir.dtypes import FLOAT64
from ...._ir.layout import dense
from ...._settings import fusing
from ....numpy._arguments import check_out_shape
from ....numpy._creation.filling import zeros
from ....numpy._elementwise.selecting import where
from ....numpy._shapes.moving import atleast_1d
from ._metrics import METRICS
from ._pairs import Pairs, upper_triangle

Metric: TypeAlias = str | Callable[..., object]
Options: TypeAlias = dict[str, ArrayLike | None]


def _columns(points: ArrayLike, name: str) -> Array:
    array = as_array(points)
    if array.ndim != 2:
        raise ValueError(f"{name} must be a 2-dimensional array, not of shape {array.shape}")
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return as_array(array.T, FLOAT64)


def _on_host(
    name: str, sets: list[ArrayLike], metric: Callable[..., object], out: Out, options: Options
) -> Array:
    from scipy.spatial import distance

    @functools.wraps(metric)  # SciPy knows its own functions by name
    def call(*args: object, **kwargs: object) -> object:
        return to_host(metric(*args, **kwargs))

    title = f"scipy.spatial.distance.{name} with a function as its metric"
    result = on_host(title, getattr(distance, name), (*sets, call), {"out": out, **options})
    return cast("Array", result if out is None else out)


def _distances(pairs: Pairs, metric: str, out: Out, options: Options) -> Array:
    if not isinstance(metric, str):
        raise TypeError(f"metric must be a string or a function, not {type(metric).__name__}")
    if metric.lower() not in METRICS:
        raise ValueError(f"Unknown Distance Metric: {metric}")
    if (out := single_out(out)) is not None:
        check_out_shape(out, pairs.shape)
        if out.dtype != FLOAT64 or not out.flags.c_contiguous:
            raise ValueError(f"out must be C-contiguous and of float64, and is of {out.dtype}")
    # SciPy lets these be None even for a metric that has no use for them.
    given = {k: v for k, v in options.items() if v is not None or k not in ("w", "V", "VI")}
    with fusing():
        result = METRICS[metric.lower()](pairs, **given)
    return deliver(converted(result, dense(pairs.shape, FLOAT64)), out)


def cdist(
    XA: ArrayLike,
    XB: ArrayLike,
    metric: Metric = "euclidean",
    *,
    out: Out = None,
    **kwargs: ArrayLike | None,
) -> Array:
    """Return the distance from each row of `XA` to each row of `XB`, in double precision.

    The matrix is pending, so a reduction of it, such as ``argmin(1)``, does not store it. `kwargs`
    go to the metric: weights `w`, Minkowski's `p`, variances `V` or an inverse covariance `VI`.

    >>> from gpulinalg.scipy.spatial.distance import cdist
    >>> cdist([[0, 0], [6, 8]], [[3, 4], [6, 8]])
    array([[ 5., 10.],
           [ 5.,  0.]])
    """
    if callable(metric):
        return _on_host("cdist", [XA, XB], metric, out, kwargs)
    with fusing():
        a, b = _columns(XA, "XA"), _columns(XB, "XB")
    if len(a) != len(b):
        raise ValueError(f"XA and XB must have as many columns, not {len(a)} and {len(b)}")
    return _distances(Pairs(a, b), metric, out, kwargs)


def pdist(
    X: ArrayLike, metric: Metric = "euclidean", *, out: Out = None, **kwargs: ArrayLike | None
) -> Array:
    """Return the distance from each row to each later one, as a vector. See `cdist` for the rest.

    >>> from gpulinalg.scipy.spatial.distance import pdist
    >>> pdist([[0, 0], [3, 4], [6, 8]], "cityblock")
    array([ 7., 14.,  7.])
    """
    if callable(metric):
        return _on_host("pdist", [X], metric, out, kwargs)
    return _distances(Pairs(_columns(X, "X"), None), metric, out, kwargs)


def _to_matrix(vector: Array) -> Array:
    n = math.isqrt(2 * len(vector)) + 1
    if n * (n - 1) != 2 * len(vector):
        raise ValueError(f"a condensed matrix has n (n - 1) / 2 entries, not {len(vector)}")
    if n == 1:
        return zeros((1, 1), vector.dtype)
    with fusing():
        rows, columns = positions(n)[:, None], positions(n)
        i, j = ufuncs.minimum(rows, columns), ufuncs.maximum(rows, columns)
        # On the diagonal this is the entry before the row's first, which the first row lacks.
        places = ufuncs.maximum((i * (2 * n - 3 - i) >> 1) + j - 1, 0)
        entries, is_diagonal = take_valid(vector, places, 0), rows == columns
    return where(is_diagonal, vector.dtype.type(0), entries)


def _to_vector(matrix: Array, checks: bool) -> Array:
    n = len(matrix)
    if matrix.shape != (n, n):
        raise ValueError(f"a distance matrix must be square, not of shape {matrix.shape}")
    if checks and not (matrix == matrix.T).all() & (matrix.diagonal() == 0).all():
        fault = "have zeros on its diagonal" if (matrix == matrix.T).all() else "be symmetric"
        raise ValueError(f"a distance matrix must {fault}")
    with fusing():
        rows, columns = upper_triangle(n)
        offsets = offsets_in(matrix, [rows, columns], rows.shape)
    return gather(matrix, offsets, dense(rows.shape, matrix.dtype))


def squareform(X: ArrayLike, force: str = "no", checks: bool = True) -> Array:
    """Turn a vector from `pdist` into a symmetric matrix, or such a matrix into a vector.

    `checks` waits for the device, to see that a matrix is symmetric with a zero diagonal.

    >>> from gpulinalg.scipy.spatial.distance import squareform
    >>> squareform([7, 14, 5])
    array([[ 0,  7, 14],
           [ 7,  0,  5],
           [14,  5,  0]])
    """
    array = atleast_1d(X)
    allowed = {"tomatrix": [1], "tovector": [2]}.get(force.lower(), [1, 2])
    if array.ndim not in allowed:
        wanted = " or ".join(map(str, allowed))
        raise ValueError(f"X must have {wanted} dimensions, not shape {array.shape}")
    return _to_matrix(array) if array.ndim == 1 else _to_vector(array, checks)
