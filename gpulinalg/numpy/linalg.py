"""Linear algebra: ``numpy.linalg`` on the device.

The factorisations are here. Solving, least squares, norms and products have chapters of their own.
"""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError as LinAlgError
from numpy.linalg._linalg import EighResult, EigResult, QRResult, SVDResult

from .._core.array import Array
from .._core.linalg import place_in_stack, run
from .._core.linalg.columns import adjoint
from .._core.registry import xp
from .._ir.dtypes import real_dtype
from .._options import settings
from ._linalg_inputs import identities, in_linalg, matrices
from ._linalg_least_squares import cond as cond
from ._linalg_least_squares import lstsq as lstsq
from ._linalg_least_squares import matrix_rank as matrix_rank
from ._linalg_least_squares import pinv as pinv
from ._linalg_norms import matrix_norm as matrix_norm
from ._linalg_norms import norm as norm
from ._linalg_norms import vector_norm as vector_norm
from ._linalg_products import cross as cross
from ._linalg_products import diagonal as diagonal
from ._linalg_products import matmul as matmul
from ._linalg_products import matrix_power as matrix_power
from ._linalg_products import matrix_transpose as matrix_transpose
from ._linalg_products import multi_dot as multi_dot
from ._linalg_products import outer as outer
from ._linalg_products import tensordot as tensordot
from ._linalg_products import trace as trace
from ._linalg_products import vecdot as vecdot
from ._linalg_solving import det as det
from ._linalg_solving import inv as inv
from ._linalg_solving import slogdet as slogdet
from ._linalg_solving import solve as solve
from ._linalg_solving import tensorinv as tensorinv
from ._linalg_solving import tensorsolve as tensorsolve
from ._namespace import mirror

# Before 2.5, NumPy gives real arrays when all the eigenvalues of real input are real.
_EIG_MAY_BE_REAL = np.lib.NumpyVersion(np.__version__) < "2.5.0.dev0"
_QR_MODES = ("reduced", "complete", "r", "raw")
_OLD_QR_MODES = {"f": "reduced", "full": "reduced", "e": "economic", "economic": "economic"}


@in_linalg
def cholesky(a: Any, /, *, upper: bool = False) -> Array:
    """Return the triangular factor of each positive definite matrix, reading only that triangle.

    >>> gl.cholesky_cuda([[4, 2], [2, 10]])
    array([[2., 0.],
           [1., 3.]])
    """
    a = matrices(a, True)
    if not a.size:
        return xp.empty(a.shape, a.dtype)
    return run("cholesky", a, None, "U" if upper else "L")[0]


def _empty_qr(a: Array, mode: str) -> list[Array]:
    stack, (m, n) = a.shape[:-2], a.shape[-2:]
    k = m if mode == "complete" else min(m, n)
    if mode == "raw":
        return [xp.empty(a.shape, a.dtype), xp.empty((*stack, k), a.dtype)]
    r = xp.empty((*stack, k, n), a.dtype)
    if mode == "r":
        return [r]
    return [identities(stack, m, a.dtype) if k == m else xp.empty((*stack, m, k), a.dtype), r]


@in_linalg
def qr(a: Any, mode: str = "reduced") -> Any:
    """Factorise each matrix into orthonormal columns Q and an upper triangle R.

    `mode` is "reduced", "complete" for a square Q, "r" for R alone, or "raw" for the reflectors.

    >>> gl.qr_cuda([[3], [4]]).R
    array([[-5.]])
    """
    if mode not in _QR_MODES:
        if mode not in tuple(_OLD_QR_MODES):
            raise ValueError(f"Unrecognized mode {mode!r}: choose from {_QR_MODES}")
        warnings.warn(f"NumPy deprecated the mode {mode!r}", DeprecationWarning, stacklevel=2)
        return qr(a) if _OLD_QR_MODES[mode] == "reduced" else qr(a, "raw")[0].mT
    a = matrices(a)
    parts = run("qr", a, None, mode) if a.size else _empty_qr(a, mode)
    if mode == "raw":
        return parts[0].mT, parts[1]
    return parts[0] if mode == "r" else QRResult._make(parts)


def _triangle(uplo: str) -> str:
    letter = uplo.upper()
    if letter not in ("L", "U"):
        raise ValueError(f"UPLO argument must be 'L' or 'U', not {uplo!r}")
    return letter


def _no_values(a: Array) -> Array:
    return xp.empty((*a.shape[:-2], min(a.shape[-2:])), real_dtype(a.dtype))


@in_linalg
def eigh(a: Any, UPLO: str = "L") -> EighResult:
    """Return the ascending eigenvalues of each Hermitian matrix, and its eigenvectors as columns.

    Only the triangle `UPLO` is read.

    >>> gl.eigh_cuda([[2, 1], [1, 2]]).eigenvalues
    array([1., 3.])
    """
    triangle, a = _triangle(UPLO), matrices(a, True)
    if not a.size:
        return EighResult._make([_no_values(a), xp.empty(a.shape, a.dtype)])
    return EighResult._make(run("eigh", a, None, triangle))


@in_linalg
def eigvalsh(a: Any, UPLO: str = "L") -> Array:
    """Return the ascending eigenvalues of each Hermitian matrix, reading the triangle `UPLO`.

    >>> gl.eigvalsh_cuda([[2, 1], [1, 2]])
    array([1., 3.])
    """
    triangle, a = _triangle(UPLO), matrices(a, True)
    return run("eigvalsh", a, None, triangle)[0] if a.size else _no_values(a)


def _general_eigen(routine: str, a: Any) -> list[Array]:
    a = matrices(a, True)
    if not a.size:
        dtype = np.promote_types(a.dtype, np.complex64)
        parts = [xp.empty(shape, dtype) for shape in (a.shape[:-1], a.shape)]
    else:
        if settings.check_linalg and not xp.isfinite(a).all():
            first = int(xp.isfinite(a).all((-2, -1)).argmin())
            raise LinAlgError(
                "Array must not contain infs or NaNs" + place_in_stack(first, a.shape[:-2])
            )
        parts = run(routine, a)
    if _EIG_MAY_BE_REAL and a.dtype.kind == "f" and not (abs(parts[0].imag) > 0).any():
        return [part.real.copy() for part in parts]
    return parts


@in_linalg
def eig(a: Any) -> EigResult:
    """Return the eigenvalues of each matrix, in no set order, and unit eigenvectors as columns.

    >>> gl.sort_cuda(gl.eig_cuda([[0, -2], [2, 0]]).eigenvalues.imag)
    array([-2.,  2.])
    """
    return EigResult._make(_general_eigen("eig", a))


@in_linalg
def eigvals(a: Any) -> Array:
    """Return the eigenvalues of each matrix, in no set order.

    >>> gl.sort_cuda(gl.eigvals_cuda([[1, 5], [0, 2]]).real)
    array([1., 2.])
    """
    return _general_eigen("eigvals", a)[0]


def _hermitian_svd(a: Any, compute_uv: bool) -> Any:
    if not compute_uv:
        return xp.sort(abs(eigvalsh(a)))[..., ::-1]
    values, vectors = eigh(a)
    order = xp.argsort(abs(values))[..., ::-1]
    values = xp.take_along_axis(values, order, -1)
    u = xp.take_along_axis(vectors, order[..., None, :], -1)
    vh = adjoint(xp.where(values[..., None, :] < 0, -u, u))
    return SVDResult._make([u, abs(values), vh])


@in_linalg
def svd(
    a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """Factorise each matrix as ``(U * S) @ Vh``, with the singular values S descending.

    U and Vh are square with `full_matrices`. Without `compute_uv`, the result is S alone.

    >>> gl.svd_cuda([[0, 2], [-3, 0]]).S
    array([3., 2.])
    """
    if hermitian:
        return _hermitian_svd(a, compute_uv)
    if not compute_uv:
        return svdvals(a)
    a = matrices(a)
    if a.size:
        return SVDResult._make(run("svd", a, None, "full" if full_matrices else "reduced"))
    stack, (m, n) = a.shape[:-2], a.shape[-2:]
    if full_matrices:
        u, vh = identities(stack, m, a.dtype), identities(stack, n, a.dtype)
    else:
        u, vh = (xp.empty(stack + shape, a.dtype) for shape in ((m, min(m, n)), (min(m, n), n)))
    return SVDResult._make([u, _no_values(a), vh])


@in_linalg
def svdvals(x: Any, /) -> Array:
    """Return the descending singular values of each matrix.

    >>> gl.svdvals_cuda([[0, 2], [-3, 0]])
    array([3., 2.])
    """
    x = matrices(x)
    return run("svdvals", x)[0] if x.size else _no_values(x)


globals().update({k: v for k, v in mirror("linalg").items() if k not in globals()})
