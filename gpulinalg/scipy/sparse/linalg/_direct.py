"""Direct solvers: Cholesky on the device where it suits, and otherwise SuperLU on the host."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, cast

import numpy as np

from ...._backends import backend
from ...._core.array.array import Array
from ...._core.exchange.inputs import as_array
from ...._core.fallback import to_host
from ...._core.types import ArrayLike
from ...._ir.dtypes import FLOAT32, DType
from ....numpy._creation.filling import zeros
from ....numpy._elementwise.selecting import where
from .._base import Operations, as_csr, isspmatrix
from .._construct import eye_array
from .._container import CLASSES, issparse, on_device
from .._csr import Csr
from .._formats import csc_array
from .._pattern import picked
from .._types import MatrixLike, SparseLike

# With fewer entries, SuperLU has finished before the device's launches would have.
_LEAST_ENTRIES = 10_000
# On the CPU, Cholesky wins only from this many times as many.
_CPU_FACTOR = 15

Solve = Callable[[Array], Array]


def _float_dtype(*dtypes: DType) -> DType:
    return np.result_type(FLOAT32, *dtypes)


def square(a: MatrixLike) -> Csr:
    matrix = as_csr(a)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"matrix must be square (has shape {matrix.shape})")
    return matrix._csr().canonical()


def right_side(b: ArrayLike, n: int) -> Array:
    array = as_array(b)
    if array.ndim not in (1, 2) or len(array) != n:
        raise ValueError(f"b of shape {array.shape} does not fit a matrix of {(n, n)}")
    return array


def by_columns(solve: Solve, b: Array, dtype: DType) -> Array:
    """Apply a solver of matrices to a vector or a matrix."""
    if not b.size:
        return zeros(b.shape, dtype)
    return solve(b.reshape(len(b), -1)).astype(dtype, copy=False).reshape(b.shape)


def _by_cholesky(a: Csr) -> Solve | None:
    """Return a solver, if the matrix is definite once its fixed unknowns are taken out.

    An unknown is fixed by a row that has only its diagonal. Scripts often leave its column as it is.
    """
    if a.pattern.count <= _LEAST_ENTRIES * (_CPU_FACTOR if backend().routines else 1):
        return None
    from ._cholesky.analysis import analysed

    analysis = analysed(a.pattern)
    whole, pattern = analysis.entries(a), analysis.pattern
    data, sign = whole, analysis.sign(whole, a.dtype)
    if not sign:
        diagonal = analysis.diagonal(whole)
        is_fixed = (Csr(pattern, whole).row_counts(whole != 0) == 1) & (diagonal != 0)
        unit = where((is_fixed | (diagonal.real > 0)).all(), 1.0, -1.0)
        replaced = where(pattern.rows() == pattern.columns, unit, 0)
        data = where(picked(is_fixed, pattern.columns), replaced, whole)
        sign = analysis.sign(data, a.dtype)
    factor = analysis.factor(data * sign) if sign else None
    if factor is None:
        return None
    if data is whole:
        return lambda b: factor.solve(b) * sign

    def solve(b: Array) -> Array:
        fixed = where(is_fixed[:, None], b / diagonal[:, None], 0)
        free = factor.solve(b - pattern.multiply(whole, fixed, fixed.dtype)) * sign
        return where(is_fixed[:, None], fixed, free)

    return solve


def _with_scipy(name: str, a: Csr, *args: object, **kwargs: object) -> Any:
    import scipy.sparse.linalg

    host = csc_array._from_csr(Csr(a.pattern, a.data.astype(_float_dtype(a.dtype))), False).get()
    try:
        return getattr(scipy.sparse.linalg, name)(host, *args, **kwargs)
    except MemoryError as error:
        raise MemoryError(
            "the sparse factor does not fit in the host's memory. Use an iterative solver: for a "
            "definite matrix, cg with M=gpulinalg.solvers.multigrid(a)."
        ) from error


def spsolve(
    A: MatrixLike, b: MatrixLike, permc_spec: str | None = None, use_umfpack: bool = True
) -> Array | Operations:
    """Solve ``A @ x = b``. A singular matrix gives a warning and NaN.

    A symmetric or Hermitian matrix that is definite is factorised on the device, and the analysis
    of its pattern is kept for the next call. Any other goes to SuperLU, which takes `permc_spec`.

    >>> a = gl.scipy.sparse.csr_array([[2.0, -1], [-1, 2]])
    >>> gl.scipy.sparse.linalg.spsolve(a, [1, 1])
    array([1., 1.])
    """
    a = square(A)
    right = right_side(on_device(b).toarray() if issparse(b) else b, a.shape[0])
    right = right[:, 0] if right.shape[1:] == (1,) else right
    dtype = _float_dtype(_float_dtype(a.dtype), right.dtype)
    if solve := _by_cholesky(a):
        x = by_columns(solve, right, dtype)
    else:
        a = Csr(a.pattern, a.data.astype(dtype))
        x = as_array(_with_scipy("spsolve", a, right.get(), permc_spec, False))
    if not issparse(b) or x.ndim == 1:
        return x
    format = "csr" if getattr(A, "format", None) == "csr" else "csc"
    return cast(Operations, CLASSES[format, isspmatrix(A)](x))


def inv(A: SparseLike) -> Array | Operations:
    """Return the inverse of a sparse matrix, which is usually full."""
    if not issparse(A):
        raise TypeError(f"inv takes a sparse array, not a {type(A).__name__}")
    a = on_device(A)
    return spsolve(a, eye_array(a.shape[0], dtype=a.dtype))


def _checked_side(b: ArrayLike, n: int, dtype: DType) -> Array:
    right = right_side(b, n)
    if not np.can_cast(right.dtype, dtype):
        raise TypeError(f"Cannot cast b from {right.dtype} to the factor's {dtype} safely")
    return right


def factorized(A: MatrixLike) -> Callable[[ArrayLike], Array]:
    """Return a function that solves with `A`, which is factorised once, as by `spsolve`.

    >>> solve = gl.scipy.sparse.linalg.factorized(gl.scipy.sparse.csc_array([[4.0]]))
    >>> solve([[2, 8]])
    array([[0.5, 2. ]])
    """
    a = square(A)
    solve, n, dtype = _by_cholesky(a), a.shape[0], _float_dtype(a.dtype)
    kept = Csr(a.pattern, a.data.copy())
    on_host = cache(lambda: SuperLU(_with_scipy("splu", kept)))
    if solve is None:
        return on_host().solve

    def solve_with(rhs: ArrayLike, trans: str = "N") -> Array:
        if trans != "N":  # fixed unknowns make the matrix differ from its adjoint
            return on_host().solve(rhs, trans)
        return by_columns(solve, _checked_side(rhs, n, dtype), dtype)

    return solve_with


class SuperLU:
    """An LU factorisation on the host, with ``Pr @ A @ Pc = L @ U``. Its arrays are the device's."""

    def __init__(self, factor: Any, is_matrix: bool = False) -> None:
        self._factor, self._kind = factor, CLASSES["csc", is_matrix]
        self.shape: tuple[int, int] = factor.shape
        self.nnz: int = factor.nnz

    def solve(self, rhs: ArrayLike, trans: str = "N") -> Array:
        """Solve with the matrix, or with `trans` "T" or "H" its transpose or adjoint."""
        return as_array(self._factor.solve(np.asarray(to_host(rhs)), trans))

    @property
    def L(self) -> Operations:
        return cast(Operations, self._kind(self._factor.L))

    @property
    def U(self) -> Operations:
        return cast(Operations, self._kind(self._factor.U))

    @property
    def perm_r(self) -> Array:
        return as_array(self._factor.perm_r)

    @property
    def perm_c(self) -> Array:
        return as_array(self._factor.perm_c)


def splu(
    A: MatrixLike,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: Mapping[str, object] | None = None,
) -> SuperLU:
    """Return SuperLU's factorisation. `factorized` is faster for a definite matrix."""
    how = permc_spec, diag_pivot_thresh, relax, panel_size, options
    return SuperLU(_with_scipy("splu", square(A), *how), getattr(A, "_is_matrix", False))


def spilu(
    A: MatrixLike,
    drop_tol: float | None = None,
    fill_factor: float | None = None,
    drop_rule: str | None = None,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: Mapping[str, object] | None = None,
) -> SuperLU:
    """Return SuperLU's incomplete factorisation, whose `solve` is a preconditioner."""
    how = (
        drop_tol,
        fill_factor,
        drop_rule,
        permc_spec,
        diag_pivot_thresh,
        relax,
        panel_size,
        options,
    )
    return SuperLU(_with_scipy("spilu", square(A), *how), getattr(A, "_is_matrix", False))


def spsolve_triangular(
    A: MatrixLike,
    b: ArrayLike,
    lower: bool = True,
    overwrite_A: bool = False,
    overwrite_b: bool = False,
    unit_diagonal: bool = False,
) -> Array:
    """Solve with a triangular matrix, on the host, since each unknown waits for earlier ones."""
    a = square(A)
    right = right_side(b, a.shape[0]).get()
    return as_array(_with_scipy("spsolve_triangular", a, right, lower, True, True, unit_diagonal))
