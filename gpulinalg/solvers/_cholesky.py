"""The sparse Cholesky factorisation, for callers who know that their matrix is definite."""

from __future__ import annotations

from typing import NoReturn

import numpy as np

from .._core.array.array import Array
from .._core.calls import ufuncs
from .._core.types import ArrayLike
from ..scipy.sparse._csr import Csr
from ..scipy.sparse._types import MatrixLike
from ..scipy.sparse.linalg._direct import by_columns, right_side, square


class Cholesky:
    """A factor on the device. `cholesky` makes one."""

    def __init__(self, a: MatrixLike) -> None:
        from ..scipy.sparse.linalg._cholesky.analysis import analysed

        matrix = square(a)
        if not matrix.shape[0]:
            raise ValueError("an empty matrix has no factor")
        self.shape, self._analysis = matrix.shape, analysed(matrix.pattern)
        self._factorise(matrix)

    def __reduce__(self) -> NoReturn:
        """As with SciPy's factors. Its layout is private, so a later release could not open it."""
        raise TypeError("cannot pickle or copy a Cholesky factor: keep its matrix instead")

    def _factorise(self, a: Csr) -> None:
        data = self._analysis.entries(a)
        sign = self._analysis.sign(data, a.dtype)
        factor = self._analysis.factor(data * sign) if sign else None
        if factor is None:
            cause = "definite" if sign else "Hermitian and finite, with a diagonal of one sign"
            raise np.linalg.LinAlgError(f"Matrix is not {cause}")
        self._factor, self._sign, self.dtype = factor, sign, np.promote_types(a.dtype, np.float32)

    def refactor(self, a: MatrixLike) -> None:
        """Factorise new values on the same pattern, or on part of it. An error keeps the old factor."""
        matrix = square(a)
        if matrix.shape != self.shape:
            raise ValueError(f"the factor has shape {self.shape}, and the matrix {matrix.shape}")
        self._factorise(matrix)

    def solve(self, b: ArrayLike) -> Array:
        """Return the solution for a vector, or for each column of a matrix."""
        right = right_side(b, self.shape[0])
        dtype = np.promote_types(self.dtype, right.dtype)
        return by_columns(lambda x: self._factor.solve(x) * self._sign, right, dtype)

    def logdet(self) -> Array:
        """Return the logarithm of the determinant's absolute value."""
        return (2 * ufuncs.log(self._factor.diagonal).sum()).astype(np.finfo(self.dtype).dtype)


def cholesky(a: MatrixLike) -> Cholesky:
    """Factorise a sparse matrix that is symmetric or Hermitian, and positive or negative definite.

    Returns
    -------
    Cholesky
        It has ``solve(b)``, ``refactor(a)`` for new values on the same pattern, and ``logdet()``.

    Raises
    ------
    LinAlgError
        If the matrix is not Hermitian, or not definite by more than rounding.
    MemoryError
        Before the factorisation starts, if it cannot fit.

    Examples
    --------
    >>> factor = gl.solvers.cholesky(gl.scipy.sparse.csr_array([[4.0, 2], [2, 2]]))
    >>> factor.solve([8, 6])
    array([1., 2.])
    """
    return Cholesky(a)
