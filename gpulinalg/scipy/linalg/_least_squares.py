"""Least squares and pseudo-inverses."""

from __future__ import annotations

import numpy as np

from ..._core.array.array import Array
from ..._core.array.results import converted
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike
from ..._ir.dtypes import INDEX, real_dtype
from ..._ir.layout import dense
from ..._options import options
from ...numpy import linalg as numpy_linalg
from ...numpy._arguments import host_number
from ...numpy._creation.filling import empty
from ...numpy._elementwise.selecting import where
from ...numpy.linalg._inputs import work_dtype
from ...numpy.linalg._least_squares import divided, least_squares
from ...numpy.linalg._routines.columns import adjoint
from ._inputs import checked_matrices, inexact_dtype, require_finite, stack_of_matrices


def lstsq(
    a: ArrayLike,
    b: ArrayLike,
    cond: float | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: str | None = None,
) -> tuple[Array, Array, Array, Array | None]:
    """Return the shortest `x` that brings ``a @ x`` nearest `b`, with residuals, rank and values.

    Singular values up to `cond` times the largest count as zero. The squared residuals are empty
    unless `a` is tall, and NaN where its rank is not full. As in SciPy, the driver "gelsy" gives no
    residuals and no singular values.

    >>> x, residual, rank, _ = gl.scipy.linalg.lstsq([[1], [1]], [1, 3])
    >>> print(x, residual.round(9), rank)
    [2.] 2.0 1
    """
    if lapack_driver not in (None, "gelsd", "gelsy", "gelss"):
        raise ValueError(
            f"lapack_driver must be 'gelsd', 'gelsy' or 'gelss', not {lapack_driver!r}"
        )
    a, b = stack_of_matrices(a), as_array(b)
    (m, n), columns = a.shape[-2:], b[:, None] if b.ndim == 1 else b
    if not b.ndim or columns.shape[-2] != m:
        raise ValueError(f"b of shape {b.shape} does not fit a of shape {a.shape}")
    stack, dtype = np.broadcast_shapes(a.shape[:-2], columns.shape[:-2]), inexact_dtype(a, b)
    work, real = work_dtype(dtype), real_dtype(dtype)
    require_finite(check_finite, a, b)
    cond = float(np.finfo(dtype).eps if cond is None else host_number(cond))
    if cond < 0:
        raise ValueError(f"cond must not be negative, but is {cond}")
    cond = cond if 0 < cond < 1 else float(np.finfo(dtype).epsneg)
    with options(matmul_precision="full"):
        columns = as_array(columns, work)
        fit = least_squares(as_array(a, work), columns, cond)
        rank = converted(fit.rank, dense(stack, INDEX))[()]
        residuals = empty((*stack, 0), dtype)
        if (m > n or not n) and lapack_driver != "gelsy":
            distances = where(rank[..., None] == n, fit.residuals(columns), np.nan)
            residuals = as_array(distances, dtype)
            residuals = residuals[..., 0][()] if b.ndim == 1 else residuals
    x = as_array(fit.x[..., 0] if b.ndim == 1 else fit.x, dtype)
    s = converted(fit.singular_values, dense((*stack, min(m, n)), real))
    return x, residuals, rank, None if lapack_driver == "gelsy" else s


def _kept(a: Array, sizes: Array, atol: float | None, rtol: float | None) -> Array:
    """Return which of a matrix's singular values are above the tolerance."""
    atol = 0.0 if atol is None else float(atol)
    rtol = max(a.shape[-2:]) * float(np.finfo(a.dtype).eps) if rtol is None else float(rtol)
    if atol < 0 or rtol < 0:
        raise ValueError(f"atol and rtol must not be negative, as in {atol} and {rtol}")
    return sizes > atol + rtol * sizes.max(-1, keepdims=True, initial=0)


def _inverse(a: Array, u: Array, s: Array, v: Array, kept: Array) -> Array:
    with options(matmul_precision="full"):
        return as_array(v @ divided(adjoint(u), s[..., None], kept[..., None]), a.dtype)


def pinv(
    a: ArrayLike,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    return_rank: bool = False,
    check_finite: bool = True,
) -> Array | tuple[Array, Array]:
    """Return each pseudo-inverse. Singular values up to ``atol + rtol * largest`` count as zero.

    >>> gl.scipy.linalg.pinv([[3, 4]])
    array([[0.12],
           [0.16]])
    """
    a = checked_matrices(a, check_finite)
    u, s, vh = numpy_linalg.svd(a, full_matrices=False)
    kept = _kept(a, s, atol, rtol)
    inverse = _inverse(a, u, s, adjoint(vh), kept)
    return (inverse, kept.sum(-1)) if return_rank else inverse


def pinvh(
    a: ArrayLike,
    atol: float | None = None,
    rtol: float | None = None,
    lower: bool = True,
    return_rank: bool = False,
    check_finite: bool = True,
) -> Array | tuple[Array, Array | int]:
    """Return `pinv` of each Hermitian matrix, reading its `lower`, or else its upper, triangle.

    >>> gl.scipy.linalg.pinvh([[1, 0], [1, 1]])
    array([[0.25, 0.25],
           [0.25, 0.25]])
    """
    a = checked_matrices(a, check_finite, square=True)
    values, vectors = numpy_linalg.eigh(a, "L" if lower else "U")
    kept = _kept(a, abs(values), atol, rtol)
    inverse = _inverse(a, vectors, values, vectors, kept)
    if not return_rank:
        return inverse
    return inverse, kept.sum(-1) if a.ndim > 2 else int(kept.sum())
