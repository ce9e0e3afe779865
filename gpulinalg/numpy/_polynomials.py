"""Evaluating and fitting polynomials, and finding their roots."""

from __future__ import annotations

import warnings
from typing import Literal, TypeAlias, overload

import numpy as np

from .._core.array.array import Array
from .._core.calls import ufuncs
from .._core.exchange.inputs import as_array
from .._core.types import ArrayLike
from ._arguments import inexact, on_either_side
from ._creation.filling import empty, empty_like, eye, zeros, zeros_like
from ._creation.grids import vander
from ._elementwise.selecting import nonzero
from ._products.tensors import outer
from ._shapes.joining import concatenate
from ._shapes.moving import atleast_1d
from .linalg._factorisations import eigvals
from .linalg._least_squares import lstsq
from .linalg._solving import inv

#: The coefficients, the residuals, the rank, the singular values and `rcond`.
_FullFit: TypeAlias = tuple[Array, Array, Array, Array, Array | float]


def check_samples(x: Array, y: Array, weights: Array | None) -> None:
    if x.ndim != 1 or not x.size:
        raise TypeError(f"x must be a vector that is not empty, but has shape {x.shape}")
    if y.ndim not in (1, 2) or len(y) != len(x):
        raise TypeError(f"y must be a vector or matrix of length {len(x)}, not of shape {y.shape}")
    if weights is not None and weights.shape != x.shape:
        raise TypeError(f"w must have shape {x.shape}, not {weights.shape}")


@overload
def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = ...,
    full: Literal[False] = ...,
    w: ArrayLike | None = ...,
    cov: Literal[False] = ...,
) -> Array: ...
@overload
def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = ...,
    full: Literal[False] = ...,
    w: ArrayLike | None = ...,
    *,
    cov: Literal[True, "unscaled"],
) -> tuple[Array, Array]: ...
@overload
def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = ...,
    *,
    full: Literal[True],
    w: ArrayLike | None = ...,
    cov: bool | Literal["unscaled"] = ...,
) -> _FullFit: ...
@overload
def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = ...,
    full: bool = ...,
    w: ArrayLike | None = ...,
    cov: bool | Literal["unscaled"] = ...,
) -> Array | tuple[Array, Array] | _FullFit: ...
def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | Literal["unscaled"] = False,
) -> Array | tuple[Array, Array] | _FullFit:
    """Return the least-squares polynomial's coefficients, highest power first.

    `w` multiplies the residuals. `full` adds the rest of `lstsq`'s results and `rcond`. Otherwise
    `cov` adds the covariance, scaled by the residuals unless it is "unscaled".

    >>> gl.polyfit_cuda([0, 1, 2], [1, 3, 5], 1)
    array([2., 1.])
    """
    terms = int(deg) + 1
    if deg < 0:
        raise ValueError(f"expected deg >= 0, not {deg}")
    x, y, weights = inexact(x), inexact(y), None if w is None else inexact(w)
    check_samples(x, y, weights)
    if rcond is None:
        rcond = len(x) * np.finfo(x.dtype).eps
    # Lines up a vector with the rows of y, or of the coefficients.
    down = (slice(None), None)[: y.ndim]
    powers = vander(x, terms)
    if weights is not None:
        powers *= weights[:, None]
        y = ufuncs.multiply(y, weights[down], out=empty_like(y))
    # Columns scaled to unit norm are far better conditioned than raw powers.
    lengths = ufuncs.sqrt(ufuncs.square(powers).sum(0))
    powers = powers / lengths
    scaled, residuals, rank, values = lstsq(powers, y, rcond)
    coefficients = scaled / lengths[down]
    if full:
        return (
            coefficients,
            residuals,
            rank,
            values,
            as_array(rcond)[()] if isinstance(rcond, np.generic) else rcond,
        )
    if not residuals.size and int(rank) < terms:
        warnings.warn("Polyfit may be poorly conditioned", np.exceptions.RankWarning, stacklevel=2)
    if not cov:
        return coefficients
    covariance = inv(powers.T @ powers) / outer(lengths, lengths)
    if y.ndim == 2:
        covariance = covariance[..., None]
    if cov == "unscaled":
        return coefficients, covariance
    if len(x) <= terms:
        raise ValueError(f"the number of data points must exceed {terms} to scale the covariance")
    return coefficients, covariance * (residuals / (len(x) - terms))


def roots(p: ArrayLike) -> Array:
    """Return the roots of the polynomial with coefficients `p`, highest power first.

    Their number depends on the leading zeros, so this waits for the device.

    >>> gl.sort_cuda(gl.roots_cuda([1, -3, 2]).real)
    array([1., 2.])
    """
    p = atleast_1d(as_array(p))
    if p.ndim != 1:
        raise ValueError(f"Input must be a rank-1 array, not of shape {p.shape}")
    (present,) = nonzero(p)
    if not present.size:
        return empty(0)
    first, last = int(present[0]), int(present[-1])
    found = empty(0)
    if last > first:
        kept = inexact(p[first : last + 1])
        companion = eye(last - first, k=-1, dtype=kept.dtype)
        companion[0] = -kept[1:] / kept[0]
        found = eigvals(companion)
        if kept.dtype.kind == "f" and found.dtype.kind == "c" and not found.imag.any():
            found = found.real
    return concatenate([found, zeros(len(p) - 1 - last, found.dtype)])


def polyval(p: ArrayLike, x: ArrayLike) -> Array:
    """Evaluate a polynomial, given from its highest coefficient down, by Horner's rule.

    >>> gl.polyval_cuda([1, 0, -1], [2, 3])
    array([3, 8])
    """
    if isinstance(x, np.poly1d):
        raise TypeError("x cannot be a poly1d: compose polynomials with NumPy")
    points = as_array(x)
    coefficients = on_either_side(p)
    if not len(coefficients):
        return zeros_like(points)
    total: Array = points.dtype.type(0)  # a host zero, until the first step
    for coefficient in coefficients:
        total = points * total + coefficient
    return total
