"""What singular values give: least squares, the pseudo-inverse, rank and condition."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from ..._core.array.array import Array
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array, as_operand
from ..._core.types import ArrayLike, HostArray
from ..._ir.dtypes import real_dtype
from .._arguments import MISSING, host_number
from .._creation.filling import empty
from .._elementwise.selecting import where
from ._factorisations import svd
from ._inputs import check_matrix, matrices, result_dtype, work_dtype
from ._norms import NormOrder, matrix_norm, squares
from ._routines.columns import adjoint
from ._routines.elimination import INV
from ._routines.orthogonal import QR
from ._routines.runner import run

# With more rows than this, and this many for each column, a QR and a small SVD beat one large SVD.
_TALL_ROWS = 64
_TALL_RATIO = 2
# NumPy's default for `rcond`.
_PINV_CUTOFF = 1e-15


def _per_matrix(tolerance: ArrayLike) -> Array | HostArray | np.generic:
    """Line up one tolerance, or one for each matrix, with the rows of singular values."""
    tolerance = as_operand(tolerance)
    if isinstance(tolerance, Array):
        return tolerance[..., None]
    return np.asarray(tolerance)[()]  # not weakly typed, so float32 values are compared in double


@template
def divided(values: Array, s: Array, kept: Array) -> Array:
    """Divide by the singular values that are kept. Those of a failed matrix pass on their NaN."""
    return where(kept | (s != s), values / s, 0)


class Fit(NamedTuple):
    """The least-squares solutions of a stack."""

    x: Array
    rank: Array
    singular_values: Array
    #: Orthonormal columns that span the range if the rank is full, and `b` in that basis.
    basis: Array
    inside: Array

    def residuals(self, b: Array) -> Array:
        """Return the squared distance of each column from the range of a matrix of full rank."""
        return squares(b - self.basis @ self.inside).sum(-2)


def least_squares(a: Array, b: Array, rcond: float) -> Fit:
    """Fit the columns of `b`, which has the dtype of `a`. The stacks broadcast."""
    m, n = a.shape[-2:]
    q = None
    if m > _TALL_ROWS and m >= _TALL_RATIO * n > 0:
        q, a = run(QR, a, None, "reduced")
    u, s, vh = svd(a, False)
    basis = u if q is None else q
    inside = adjoint(basis) @ b
    weights = inside if q is None else adjoint(u) @ inside
    kept = s > s[..., :1] * rcond
    x = adjoint(vh) @ divided(weights, s[..., None], kept[..., None])
    return Fit(x, kept.sum(-1, dtype=np.int32), s, basis, inside)


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | Array | None = None
) -> tuple[Array, Array, Array, Array]:
    """Return the shortest `x` that brings ``a @ x`` nearest `b`, with residuals, rank and values.

    Singular values up to `rcond` times the largest count as zero. The squared residuals are empty
    unless `a` is tall and of full rank, so a tall `a` waits for the device.

    >>> gl.lstsq_cuda([[1], [1]], [1, 3])[:2]
    (array([2.]), array([2.]))
    """
    a, b = as_array(a), as_array(b)
    columns = b[:, None] if b.ndim == 1 else b
    check_matrix(a)
    check_matrix(columns)
    if a.shape[0] != b.shape[0]:
        raise LinAlgError(f"Incompatible dimensions: a is {a.shape} and b is {b.shape}")
    dtype = result_dtype(a.dtype, b.dtype)
    work, real = work_dtype(dtype), real_dtype(dtype)
    eps = float(np.finfo(work).eps)
    rcond = eps * max(a.shape) if rcond is None else float(host_number(rcond))
    if not 0 < rcond < 1:  # LAPACK takes these to mean its own rounding unit
        rcond = eps / 2
    columns = as_array(columns, work)
    fit = least_squares(as_array(a, work), columns, rcond)
    has_residuals = a.shape[0] > a.shape[1] and int(fit.rank) == a.shape[1]
    residuals = as_array(fit.residuals(columns), real) if has_residuals else empty(0, real)
    x = as_array(fit.x[:, 0] if b.ndim == 1 else fit.x, dtype)
    return x, residuals, fit.rank, as_array(fit.singular_values, real)


def pinv(
    a: ArrayLike,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike = MISSING,
) -> Array:
    """Return each pseudo-inverse. Singular values up to `rcond` times the largest count as zero.

    `rtol` is another name for `rcond`, and if it is None, it follows the size and the dtype.

    >>> gl.pinv_cuda([[3, 4]])
    array([[0.12],
           [0.16]])
    """
    a = as_array(a)
    if rcond is not None and rtol is not MISSING:
        raise ValueError("`rtol` and `rcond` can't be both set.")
    if rtol is None:
        rcond = max(a.shape[-2:]) * np.finfo(a.dtype).eps
    elif rcond is None:
        rcond = _PINV_CUTOFF if rtol is MISSING else rtol
    if a.ndim > 1 and 0 in a.shape[-2:]:
        return empty(a.mT.shape, np.linalg.pinv(np.empty((0, 0), a.dtype)).dtype)
    u, s, vh = svd(a, False, hermitian=hermitian)
    kept = s > s[..., :1] * _per_matrix(rcond)
    if kept.shape != s.shape:
        raise ValueError(f"the tolerances do not fit a stack of shape {a.shape[:-2]}")
    return adjoint(vh) @ divided(adjoint(u), s[..., None], kept[..., None])


def matrix_rank(
    A: ArrayLike,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Array | int:
    """Count each matrix's singular values above `tol`, or above `rtol` times the largest.

    >>> print(gl.matrix_rank_cuda([[1, 2], [2, 4]]))
    1
    """
    if tol is not None and rtol is not None:
        raise ValueError("`tol` and `rtol` can't be both set.")
    a = as_array(A)
    if a.ndim < 2:
        return int(a.any())
    s = svd(a, compute_uv=False, hermitian=hermitian)
    if tol is not None:
        return (s > _per_matrix(tol)).sum(-1)
    rtol = max(a.shape[-2:]) * np.finfo(s.dtype).eps if rtol is None else rtol
    return (s > s[..., :1] * _per_matrix(rtol)).sum(-1)


def cond(x: ArrayLike, p: NormOrder = None) -> Array:
    """Return each matrix's condition number in the norm `p`. A singular one's is infinite.

    >>> print(gl.cond_cuda([[4, 0], [0, 1]]))
    4.0
    """
    x = as_array(x)
    if 0 in x.shape[-2:]:
        raise LinAlgError("cond is not defined on empty arrays")
    by_values = p is None or p in (2, -2)
    x = matrices(x, not by_values)
    if by_values:
        s = svd(x, compute_uv=False)
        ratio = s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]
    else:
        (inverse,) = run(INV, as_array(x, work_dtype(x.dtype)), check=False)
        ratio = as_array(matrix_norm(x, ord=p) * matrix_norm(inverse, ord=p), real_dtype(x.dtype))
    is_singular = ufuncs.isnan(ratio) & ~ufuncs.isnan(x).any((-2, -1))
    result = where(is_singular, np.inf, ratio)
    return result if result.ndim else result[()]
