"""Factorisations, eigenvalues and singular values."""

from __future__ import annotations

import warnings
from typing import Literal, overload

import numpy as np
from numpy.linalg import LinAlgError

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.types import ArrayLike
from ..._ir.dtypes import real_dtype
from ..._settings import settings
from .._creation.filling import empty
from .._elementwise.selecting import where
from .._indexing.taking import take_along_axis
from .._sorting.ordering import argsort, sort
from ._inputs import identities, matrices
from ._results import EighResult, EigResult, QRResult, SVDResult
from ._routines.columns import adjoint
from ._routines.elimination import CHOLESKY
from ._routines.orthogonal import QR
from ._routines.runner import Routine, place_in_stack, run
from ._routines.spectral import EIG, EIGH, EIGVALS, EIGVALSH, SVD, SVDVALS

# Before 2.5, NumPy gives real arrays when all the eigenvalues of real input are real.
_EIG_MAY_BE_REAL = np.lib.NumpyVersion(np.__version__) < "2.5.0.dev0"
_QR_MODES = ("reduced", "complete", "r", "raw")
_OLD_QR_MODES = {"f": "reduced", "full": "reduced", "e": "economic", "economic": "economic"}


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> Array:
    """Return the triangular factor of each positive definite matrix, reading only that triangle.

    >>> gl.cholesky_cuda([[4, 2], [2, 10]])
    array([[2., 0.],
           [1., 3.]])
    """
    a = matrices(a, True)
    if not a.size:
        return empty(a.shape, a.dtype)
    return run(CHOLESKY, a, None, "U" if upper else "L")[0]


def _empty_qr(a: Array, mode: str) -> list[Array]:
    stack, (m, n) = a.shape[:-2], a.shape[-2:]
    k = m if mode == "complete" else min(m, n)
    if mode == "raw":
        return [empty(a.shape, a.dtype), empty((*stack, k), a.dtype)]
    r = empty((*stack, k, n), a.dtype)
    if mode == "r":
        return [r]
    return [identities(stack, m, a.dtype) if k == m else empty((*stack, m, k), a.dtype), r]


@overload
def qr(a: ArrayLike, mode: Literal["reduced", "complete"] = ...) -> QRResult: ...
@overload
def qr(a: ArrayLike, mode: Literal["r"]) -> Array: ...
@overload
def qr(a: ArrayLike, mode: Literal["raw"]) -> tuple[Array, Array]: ...
def qr(
    a: ArrayLike, mode: Literal["reduced", "complete", "r", "raw"] = "reduced"
) -> Array | tuple[Array, Array]:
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
    parts = run(QR, a, None, mode) if a.size else _empty_qr(a, mode)
    if mode == "raw":
        return parts[0].mT, parts[1]
    return parts[0] if mode == "r" else QRResult._make(parts)


def _triangle(uplo: str) -> str:
    letter = uplo.upper()
    if letter not in ("L", "U"):
        raise ValueError(f"UPLO argument must be 'L' or 'U', not {uplo!r}")
    return letter


def _no_values(a: Array) -> Array:
    return empty((*a.shape[:-2], min(a.shape[-2:])), real_dtype(a.dtype))


def eigh(a: ArrayLike, UPLO: Literal["L", "U", "l", "u"] = "L") -> EighResult:
    """Return the ascending eigenvalues of each Hermitian matrix, and its eigenvectors as columns.

    Only the triangle `UPLO` is read.

    >>> gl.eigh_cuda([[2, 1], [1, 2]]).eigenvalues
    array([1., 3.])
    """
    triangle, a = _triangle(UPLO), matrices(a, True)
    if not a.size:
        return EighResult._make([_no_values(a), empty(a.shape, a.dtype)])
    return EighResult._make(run(EIGH, a, None, triangle))


def eigvalsh(a: ArrayLike, UPLO: Literal["L", "U", "l", "u"] = "L") -> Array:
    """Return the ascending eigenvalues of each Hermitian matrix, reading the triangle `UPLO`.

    >>> gl.eigvalsh_cuda([[2, 1], [1, 2]])
    array([1., 3.])
    """
    triangle, a = _triangle(UPLO), matrices(a, True)
    return run(EIGVALSH, a, None, triangle)[0] if a.size else _no_values(a)


def _general_eigen(routine: Routine, a: ArrayLike) -> list[Array]:
    a = matrices(a, True)
    if not a.size:
        dtype = np.promote_types(a.dtype, np.complex64)
        parts = [empty(shape, dtype) for shape in (a.shape[:-1], a.shape)]
    else:
        if settings.check_linalg and not ufuncs.isfinite(a).all():
            first = int(ufuncs.isfinite(a).all((-2, -1)).argmin())
            raise LinAlgError(
                "Array must not contain infs or NaNs" + place_in_stack(first, a.shape[:-2])
            )
        parts = run(routine, a)
    if _EIG_MAY_BE_REAL and a.dtype.kind == "f" and not (abs(parts[0].imag) > 0).any():
        return [part.real.copy() for part in parts]
    return parts


def eig(a: ArrayLike) -> EigResult:
    """Return the eigenvalues of each matrix, in no set order, and unit eigenvectors as columns.

    >>> gl.sort_cuda(gl.eig_cuda([[0, -2], [2, 0]]).eigenvalues.imag)
    array([-2.,  2.])
    """
    return EigResult._make(_general_eigen(EIG, a))


def eigvals(a: ArrayLike) -> Array:
    """Return the eigenvalues of each matrix, in no set order.

    >>> gl.sort_cuda(gl.eigvals_cuda([[1, 5], [0, 2]]).real)
    array([1., 2.])
    """
    return _general_eigen(EIGVALS, a)[0]


def _hermitian_svd(a: ArrayLike, compute_uv: bool) -> SVDResult | Array:
    if not compute_uv:
        return sort(abs(eigvalsh(a)))[..., ::-1]
    values, vectors = eigh(a)
    order = argsort(abs(values))[..., ::-1]
    values = take_along_axis(values, order, -1)
    u = take_along_axis(vectors, order[..., None, :], -1)
    vh = adjoint(where(values[..., None, :] < 0, -u, u))
    return SVDResult._make([u, abs(values), vh])


@overload
def svd(
    a: ArrayLike, full_matrices: bool = ..., compute_uv: Literal[True] = ..., hermitian: bool = ...
) -> SVDResult: ...
@overload
def svd(
    a: ArrayLike, full_matrices: bool = ..., *, compute_uv: Literal[False], hermitian: bool = ...
) -> Array: ...
@overload
def svd(
    a: ArrayLike, full_matrices: bool = ..., compute_uv: bool = ..., hermitian: bool = ...
) -> SVDResult | Array: ...
def svd(
    a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> SVDResult | Array:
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
        return SVDResult._make(run(SVD, a, None, "full" if full_matrices else "reduced"))
    stack, (m, n) = a.shape[:-2], a.shape[-2:]
    if full_matrices:
        u, vh = identities(stack, m, a.dtype), identities(stack, n, a.dtype)
    else:
        u, vh = (empty(stack + shape, a.dtype) for shape in ((m, min(m, n)), (min(m, n), n)))
    return SVDResult._make([u, _no_values(a), vh])


def svdvals(x: ArrayLike, /) -> Array:
    """Return the descending singular values of each matrix.

    >>> gl.svdvals_cuda([[0, 2], [-3, 0]])
    array([3., 2.])
    """
    x = matrices(x)
    return run(SVDVALS, x)[0] if x.size else _no_values(x)
