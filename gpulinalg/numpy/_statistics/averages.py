"""Weighted averages, covariance and correlation."""

from __future__ import annotations

import warnings
from typing import Literal, overload

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.calls.select import make_complex
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike, AxisLike, DTypeLike
from ..._ir.dtypes import FLOAT64
from ..._ir.layout import Shape
from .._arguments import normalize_axis_tuple, on_either_side
from .._creation import converting
from .._creation.filling import diag, empty, full
from .._elementwise.arithmetic import clip
from .._products.matrices import matmul
from .._reductions import folding, moments
from .._shapes.joining import concatenate


def aligned_weights(weights: ArrayLike, shape: Shape, axis: AxisLike) -> Array:
    """Return weights for every element, or for the given axes, as a view that broadcasts."""
    given = as_array(weights)
    if given.shape == shape:
        return given
    if axis is None:
        raise TypeError(f"weights of shape {given.shape} for an array of {shape} need an axis")
    axes = normalize_axis_tuple(axis, len(shape))
    if given.shape != tuple(shape[n] for n in axes):
        raise ValueError(f"weights of shape {given.shape} do not fit axis {axis} of {shape}")
    given = given.transpose([axes.index(n) for n in sorted(axes)])
    return given[tuple(slice(None) if n in axes else None for n in range(len(shape)))]


def _checked_total(
    weights: Array, axes: Shape | None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    total = folding.sum(weights, axes, dtype, keepdims=keepdims)
    if folding.any(total == 0):
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    return total


@overload
def average(
    a: ArrayLike,
    axis: AxisLike = ...,
    weights: ArrayLike | None = ...,
    returned: Literal[False] = ...,
    *,
    keepdims: bool = ...,
) -> Array: ...
@overload
def average(
    a: ArrayLike,
    axis: AxisLike = ...,
    weights: ArrayLike | None = ...,
    *,
    returned: Literal[True],
    keepdims: bool = ...,
) -> tuple[Array, Array]: ...
@overload
def average(
    a: ArrayLike,
    axis: AxisLike = ...,
    weights: ArrayLike | None = ...,
    returned: bool = ...,
    *,
    keepdims: bool = ...,
) -> Array | tuple[Array, Array]: ...
def average(
    a: ArrayLike,
    axis: AxisLike = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Array | tuple[Array, Array]:
    """Return the weighted mean, and if `returned` the sum of the weights as well.

    With weights it waits for the device, to see that their sum is not zero.

    >>> gl.average_cuda([1, 5], weights=[3, 1])
    np.float64(2.0)
    """
    array = as_array(a)
    axes = None if axis is None else normalize_axis_tuple(axis, array.ndim)
    if weights is None:
        mean = moments.mean(array, axes, keepdims=keepdims)
        total: Array | float = array.size / mean.size
    else:
        weights = aligned_weights(weights, array.shape, axes)
        floor = FLOAT64 if array.dtype.kind in "biu" else array.dtype
        dtype = np.result_type(array.dtype, weights.dtype, floor)
        total = _checked_total(weights, axes, dtype, keepdims)
        mean = (
            folding.sum(ufuncs.multiply(array, weights, dtype=dtype), axes, keepdims=keepdims)
            / total
        )
    if not returned:
        return mean
    totals = full(mean.shape, total, mean.dtype)
    return mean, totals if totals.ndim else totals[()]


def _observation_weights(weights: ArrayLike, name: str, count: int) -> Array:
    values = on_either_side(weights, FLOAT64)
    if name == "fweights" and (values != values.round()).any():
        raise TypeError("fweights must be integer")
    if values.shape != (count,):
        raise RuntimeError(f"{name} has shape {values.shape}, but there are {count} observations")
    if (values < 0).any():
        raise ValueError(f"{name} cannot be negative")
    return as_array(values)


def _variables(m: ArrayLike, y: ArrayLike | None, rowvar: bool, dtype: DTypeLike | None) -> Array:
    """Return a matrix with a row for each variable."""
    parts = [as_array(part) for part in ([m] if y is None else [m, y])]
    for name, part in zip("my", parts, strict=False):
        if part.ndim > 2:
            raise ValueError(f"{name} has more than 2 dimensions")
    if dtype is None:
        dtype = np.result_type(*(part.dtype for part in parts), FLOAT64)
    rows = [converting.array(part, dtype, copy=None, ndmin=2) for part in parts]
    if not rowvar and parts[0].ndim == 2:
        rows[0] = rows[0].T
    if y is None or not len(rows[0]):
        return rows[0]
    # NumPy takes a `y` of one row as one variable, whatever `rowvar` says.
    return concatenate([rows[0], rows[1] if rowvar or len(rows[1]) == 1 else rows[1].T])


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """Return the covariance matrix of variables that are rows, or columns if not `rowvar`.

    >>> gl.cov_cuda([0, 1, 2], [4, 2, 0])
    array([[ 1., -2.],
           [-2.,  4.]])
    """
    if ddof is None:
        ddof = 0 if bias else 1
    if ddof != int(ddof):
        raise ValueError(f"ddof must be an integer, not {ddof}")
    data = _variables(m, y, rowvar, dtype)
    variables, count = data.shape
    if not variables:
        return empty((0, 0))
    weights = None if fweights is None else _observation_weights(fweights, "fweights", count)
    if aweights is not None:
        aweights = _observation_weights(aweights, "aweights", count)
        weights = aweights if weights is None else weights * aweights

    freedom: Array | np.float64
    if weights is None:
        centre, freedom = moments.mean(data, 1), np.float64(max(count - int(ddof), 0))
        if not freedom:
            warnings.warn("Degrees of freedom <= 0 for slice", RuntimeWarning, stacklevel=2)
    else:
        total = _checked_total(weights, None)
        centre = folding.sum(data * weights, 1) / total
        lost = ddof if aweights is None else ddof * folding.sum(weights * aweights) / total
        freedom = ufuncs.maximum(total - lost, 0)
    centred = ufuncs.subtract(data, centre[:, None], dtype=data.dtype)
    weighted = centred if weights is None else centred * weights
    products = matmul(centred, weighted.conj().T)
    result = (products / freedom).astype(products.dtype, casting="same_kind", copy=False)
    return result.reshape(()) if variables == 1 else result


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> Array:
    """Return the matrix of Pearson's correlation coefficients.

    >>> gl.corrcoef_cuda([0, 1, 2], [4, 2, 0])
    array([[ 1., -1.],
           [-1.,  1.]])
    """
    covariance = cov(x, y, rowvar, dtype=dtype)
    if not covariance.ndim:
        return covariance / covariance
    spread = ufuncs.sqrt(diag(covariance).real)
    ratio = covariance / spread[:, None] / spread
    # Rounding can take a coefficient just past 1.
    real = clip(ratio.real, -1, 1)
    return make_complex(real, clip(ratio.imag, -1, 1)) if ratio.dtype.kind == "c" else real
