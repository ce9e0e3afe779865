"""Square systems: from factors, and from matrices of a stated structure."""

from __future__ import annotations

import numpy as np
from numpy.linalg import LinAlgError

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike
from ..._ir.dtypes import DType
from ..._settings import settings
from ...numpy import linalg as numpy_linalg
from ...numpy._creation.filling import empty, eye
from ...numpy._creation.grids import tril, triu
from ...numpy._elementwise.selecting import where
from ...numpy._shapes.moving import atleast_1d, atleast_2d
from ...numpy._shapes.reshaping import broadcast_to, ndim
from ...numpy._sorting.ordering import argsort
from ...numpy.linalg._inputs import work_dtype
from ...numpy.linalg._routines.columns import adjoint, diagonal, hermitian
from ...numpy.linalg._routines.elimination import TRIANGULAR
from ...numpy.linalg._routines.runner import run
from ...numpy.linalg._solving import shared_axes, solve_shared
from ._factors import cholesky, row_order, take_rows
from ._inputs import (
    first_singular,
    inexact_dtype,
    lapack_dtype,
    require_finite,
    stack_of_matrices,
    symmetric,
)

_TRANS = {0: "N", 1: "T", 2: "C", "N": "N", "T": "T", "C": "C"}
_SHORT_NAMES = {
    "gen": "general",
    "sym": "symmetric",
    "her": "hermitian",
    "pos": "positive definite",
}
_STRUCTURES = (
    *_SHORT_NAMES.values(),
    "diagonal",
    "tridiagonal",
    "banded",
    "upper triangular",
    "lower triangular",
)


def substitute(a: Array, b: Array, lower: bool, unit: bool = False, check: bool = False) -> Array:
    """Solve with a triangle of each matrix, for columns `b` of its dtype. The stacks broadcast."""
    stack = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    b = broadcast_to(b, stack + b.shape[-2:]) if stack != b.shape[:-2] else b
    if not b.size:
        return empty(b.shape, b.dtype)
    variant = ("L" if lower else "U") + "1" * bool(unit)
    if a.shape[:-2] == stack:
        return run(TRIANGULAR, a, b, variant, check)[0]
    return solve_shared(TRIANGULAR, a, b, shared_axes(a.shape[:-2], stack), variant, check)


def _columns(a: Array, b: Array, dtype: DType) -> Array:
    """Return the right-hand side as a stack of matrices, having checked that it fits `a`."""
    columns = b[:, None] if b.ndim == 1 else b
    if not b.ndim or columns.shape[-2] != a.shape[-1]:
        raise ValueError(f"b of shape {b.shape} does not fit a of shape {a.shape}")
    np.broadcast_shapes(a.shape[:-2], columns.shape[:-2])
    return as_array(columns, dtype)


def _shaped_like(b: Array, x: Array) -> Array:
    return x[..., 0] if b.ndim == 1 else x


def _system(a: Array, b: Array, check_finite: bool) -> tuple[Array, Array]:
    dtype = lapack_dtype(a, b)
    columns = _columns(a, b, dtype)
    require_finite(check_finite, a, b)
    return as_array(a, dtype), columns


def _operation(trans: int | str) -> str:
    if trans not in tuple(_TRANS):
        raise ValueError(f"trans must be 0, 1, 2, 'N', 'T' or 'C', not {trans!r}")
    return _TRANS[trans]


def _applied(operation: str, a: Array) -> Array:
    return a if operation == "N" else a.mT if operation == "T" else adjoint(a)


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solve ``a @ x = b``, reading only the upper, or `lower`, triangle of each matrix.

    `trans` is 1 or "T" to solve with the transpose, and 2 or "C" with the conjugate transpose.

    >>> gl.scipy.linalg.solve_triangular([[1, 2], [0, 4]], [5, 8])
    array([1., 2.])
    """
    operation, b = _operation(trans), as_array(b)
    a, columns = _system(stack_of_matrices(a, square=True), b, check_finite)
    lower = bool(lower) == (operation == "N")
    return _shaped_like(b, substitute(_applied(operation, a), columns, lower, unit_diagonal, True))


def _valid_pivots(piv: ArrayLike, n: int) -> Array:
    pivots = as_array(piv)
    if pivots.shape[-1:] != (n,):
        raise ValueError(f"piv of shape {pivots.shape} does not fit matrices of {n} rows")
    if pivots.size and pivots.dtype.kind not in "iu":
        raise TypeError(f"piv must hold integers, not {pivots.dtype}")
    # They become addresses, so they are kept in range even when nothing may wait to check them.
    valid = ufuncs.minimum(ufuncs.maximum(pivots.astype(np.int64), positions(n)), n - 1)
    if settings.check_linalg and (valid != pivots).any():
        raise ValueError(f"piv[i] must be from i to {n - 1}, as lu_factor gives it")
    return valid


def lu_solve(
    lu_and_piv: tuple[ArrayLike, ArrayLike],
    b: ArrayLike,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solve ``a @ x = b``, given ``lu_factor(a)``. A singular matrix gives NaN.

    `trans` is 1 to solve with the transpose, and 2 with the conjugate transpose.

    >>> factors = gl.scipy.linalg.lu_factor([[1, 3], [2, 2]])
    >>> gl.scipy.linalg.lu_solve(factors, [7, 6])
    array([1., 2.])
    """
    (factors, piv), operation, b = lu_and_piv, _operation(trans), as_array(b)
    factors, x = _system(stack_of_matrices(factors, "lu", True), b, False)
    require_finite(check_finite, b)  # as in SciPy, the factors are trusted
    n = factors.shape[-1]
    order, factors = row_order(_valid_pivots(piv, n), n), _applied(operation, factors)
    if operation == "N":
        x = substitute(factors, take_rows(x, order), lower=True, unit=True)
        return _shaped_like(b, substitute(factors, x, lower=False))
    x = substitute(factors, substitute(factors, x, lower=True), lower=False, unit=True)
    return _shaped_like(b, take_rows(x, argsort(order)))


def _with_cholesky(factor: Array, b: Array, lower: bool) -> Array:
    first, second = (factor, adjoint(factor)) if lower else (adjoint(factor), factor)
    return substitute(second, substitute(first, b, lower=True), lower=False)


def cho_solve(
    c_and_lower: tuple[ArrayLike, ArrayLike],
    b: ArrayLike,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solve ``a @ x = b``, given ``cho_factor(a)``.

    >>> factor = gl.scipy.linalg.cho_factor([[4, 2], [2, 10]])
    >>> gl.scipy.linalg.cho_solve(factor, [8, 22])
    array([1., 2.])
    """
    (factor, lower), b = c_and_lower, as_array(b)
    factor, columns = _system(stack_of_matrices(factor, "c", True), b, check_finite)
    if ndim(lower):  # SciPy's cho_factor gives a flag for each matrix of a stack
        factor = where(as_array(lower)[..., None, None], factor, adjoint(factor))
        lower = True
    return _shaped_like(b, _with_cholesky(factor, columns, bool(lower)))


def _structure(assume_a: str | None) -> str:
    structure = "general" if assume_a is None else _SHORT_NAMES.get(assume_a, assume_a)
    if structure not in _STRUCTURES:
        choices = (*_STRUCTURES, *_SHORT_NAMES)
        raise ValueError(f"assume_a must be None or one of {choices}, not {assume_a!r}")
    return structure


def _divided(b: Array, diagonals: Array) -> Array:
    if message := first_singular(diagonals):
        raise LinAlgError(message)
    return where(diagonals.all(-1)[..., None, None], b / diagonals[..., None], np.nan)


def _solve(a: Array, b: Array, structure: str, lower: bool, transposed: bool) -> Array:
    if structure == "diagonal":
        return _divided(b, diagonal(a))
    if structure == "positive definite":
        work = work_dtype(a.dtype)
        factor = cholesky(as_array(a, work), lower, check_finite=False)
        return as_array(_with_cholesky(factor, as_array(b, work), lower), a.dtype)
    if structure in ("upper triangular", "lower triangular"):
        lower = (structure == "lower triangular") != transposed
        return substitute(a.mT if transposed else a, b, lower, check=True)
    if structure == "symmetric":
        a = symmetric(a, lower)
    elif structure == "hermitian":
        a = hermitian(a, lower)
    elif structure == "tridiagonal":
        a = triu(tril(a, 1), -1)
    return numpy_linalg.solve(a.mT if transposed else a, b)


def solve(
    a: ArrayLike,
    b: ArrayLike,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Array:
    """Solve ``a @ x = b``, or ``a.T @ x = b``, reading only what the structure `assume_a` needs.

    The structures are "general", "banded", "tridiagonal", "diagonal", "upper triangular" and
    "lower triangular", and three that read the upper, or `lower`, triangle: "symmetric",
    "hermitian" and "positive definite". Four have short names: "gen", "sym", "her" and "pos".

    >>> gl.scipy.linalg.solve([[4, 2], [0, 10]], [8, 22], assume_a="pos")
    array([1., 2.])
    """
    structure, b = _structure(assume_a), atleast_1d(b)
    a = stack_of_matrices(atleast_2d(a), square=True)
    dtype = inexact_dtype(a, b)
    if transposed and dtype.kind == "c":
        raise NotImplementedError("transposed=True is for real systems, as in SciPy: pass a.mT")
    is_row = a.shape == (1, 1) and b.ndim == 1  # a single number divides a vector of any length
    columns = _columns(a, b[None] if is_row else b, dtype)
    require_finite(check_finite, a, b)
    x = _solve(as_array(a, dtype), columns, structure, lower, bool(transposed))
    return x[0] if is_row else _shaped_like(b, x)


def inv(
    a: ArrayLike,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    assume_a: str | None = None,
    lower: bool = False,
) -> Array:
    """Return the inverse of each matrix. `assume_a` and `lower` are as in `solve`.

    >>> gl.scipy.linalg.inv([[2, 1], [2, 2]])
    array([[ 1. , -0.5],
           [-1. ,  1. ]])
    """
    structure, a = _structure(assume_a), stack_of_matrices(a, square=True)
    a = as_array(a, lapack_dtype(a))
    require_finite(check_finite, a)
    if structure == "general":
        return numpy_linalg.inv(a)
    return _solve(a, eye(a.shape[-1], dtype=a.dtype), structure, lower, False)
