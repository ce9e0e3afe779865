"""Shifts and inverses of a matrix that is sparse, dense, or known only by its products."""

from __future__ import annotations

import math
import warnings
from contextlib import suppress
from typing import TypeAlias, cast

import numpy as np
from scipy.linalg import LinAlgWarning

from ...._core.array.array import Array
from ...._core.exchange.inputs import as_array
from ...._ir.dtypes import DType
from ....numpy._creation.filling import eye
from ....numpy._shapes.joining import stack
from ...linalg import lu_factor, lu_solve
from .._base import as_csr, issparse
from .._construct import eye_array
from .._formats import csr_array
from .._types import OperatorLike
from ._blocks import Multiply
from ._direct import factorized
from ._gmres import gmres
from ._operator import LinearOperator, aslinearoperator
from ._system import keeping

Matrix: TypeAlias = "csr_array | Array | LinearOperator"

# The roundings by which a shift moves, in turn, while it leaves the matrix exactly singular.
_NUDGES = (4, 64, 1024)


def as_matrix(a: OperatorLike) -> Matrix:
    if issparse(a):
        return as_csr(a)
    return aslinearoperator(a) if hasattr(a, "matvec") else as_array(a)


def square(a: OperatorLike) -> Matrix:
    matrix = as_matrix(a)
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"expected square matrix, but got shape={matrix.shape}")
    return matrix


def product(a: OperatorLike, dtype: DType) -> Multiply:
    """Return a function that multiplies a block of vectors by `a`."""
    return keeping(dtype, aslinearoperator(a).matmat)


def shifted(a: Matrix, shift: complex, m: Matrix | None, dtype: DType) -> Matrix:
    """Return ``a - shift * m``, where `m` is by default the identity."""
    n = a.shape[0]
    if isinstance(a, LinearOperator) or isinstance(m, LinearOperator):
        one = aslinearoperator(eye_array(n, dtype=dtype))
        return aslinearoperator(a) - (one if m is None else aslinearoperator(m)).dot(shift)
    if not shift:
        return a.astype(dtype, copy=False)
    if m is None:
        m = eye(n, dtype=dtype) if isinstance(a, Array) else csr_array(eye_array(n, dtype=dtype))
    return cast(Matrix, a.astype(dtype, copy=False) - m.astype(dtype, copy=False) * shift)


def inverse(a: Matrix, dtype: DType, tol: float) -> Multiply:
    """Return a function that solves for a block of vectors. An operator is solved to `tol`."""
    if isinstance(a, Array):
        with warnings.catch_warnings(action="ignore", category=LinAlgWarning):
            factors = lu_factor(a.astype(dtype, copy=False))
        if (factors[0].diagonal() == 0).any():
            raise RuntimeError("Factor is exactly singular")  # as SuperLU does
        return lambda block: lu_solve(factors, block, check_finite=False)
    if not isinstance(a, LinearOperator):
        return keeping(dtype, factorized(a.astype(dtype, copy=False)))
    tol = max(tol, 1000 * math.sqrt(a.shape[0]) * float(np.finfo(dtype).eps))

    def solve(b: Array) -> Array:
        x, info = gmres(a, b, rtol=tol)
        if info:
            raise ValueError(f"gmres could not invert the operator in {info} restarts")
        return x

    return keeping(dtype, lambda block: stack([solve(column) for column in block.T], 1))


def shifted_inverse(
    a: Matrix, shift: float, m: Matrix | None, dtype: DType, tol: float
) -> tuple[Multiply, float]:
    """Return the `inverse` of ``a - shift * m``, and the shift, lowered if it gave a zero pivot."""
    if isinstance(a, LinearOperator) or isinstance(m, LinearOperator):
        return inverse(shifted(a, shift, m, dtype), dtype, tol), shift
    for roundings in _NUDGES:
        with suppress(RuntimeError):
            return inverse(shifted(a, shift, m, dtype), dtype, tol), shift
        stiffness = abs(a.diagonal().get()).astype(float)
        mass = np.ones_like(stiffness) if m is None else abs(m.diagonal().get())
        both = (stiffness > 0) & (mass > 0)
        # The median is a typical eigenvalue even where some unknowns have a penalty.
        typical = float(np.median(stiffness[both] / mass[both])) if both.any() else 1
        shift -= roundings * float(np.finfo(dtype).eps) * (typical + abs(shift))
    return inverse(shifted(a, shift, m, dtype), dtype, tol), shift
