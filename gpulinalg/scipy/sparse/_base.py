"""The two kinds of sparse container: arrays, and matrices, for which ``*`` is a product."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from ..._core.array.array import Array
from ..._core.types import Order
from ..._ir.dtypes import INDEX
from ...numpy._matrix import Matrix, unwrapped
from ._arithmetic import Arithmetic, is_scalar
from ._container import CLASSES, Sparse, is_host_matrix
from ._container import issparse as issparse
from ._indexing import Indexing
from ._reductions import Reductions
from ._types import MatrixLike, MatrixShape

if TYPE_CHECKING:
    from ._formats import csr_array


class Operations(Arithmetic, Reductions, Indexing):
    """All that arrays and matrices of every format share."""


class sparray(Operations):
    """The base of the sparse arrays. As in SciPy, their ``*`` and ``**`` are elementwise."""


class spmatrix(Operations):
    """The base of the sparse matrices. Their ``*`` and ``**`` are matrix products."""

    _is_matrix = True

    def __mul__(self, other: MatrixLike) -> Any:
        return self.multiply(other) if is_scalar(other) else self.__matmul__(other)

    def __rmul__(self, other: MatrixLike) -> Any:
        if issparse(other):
            return super().__rmul__(other)
        return self.multiply(other) if is_scalar(other) else self.__rmatmul__(other)

    def __pow__(self, power: int) -> Self:  # type: ignore[override]
        return self._matrix_power(power)

    def todense(self, order: Order = None, out: Array | None = None) -> Matrix:  # type: ignore[override]
        """Return a dense matrix, for which ``*`` is a product too."""
        result = unwrapped(self.toarray(order, out))
        return Matrix(result) if isinstance(result, Array) else cast(Matrix, result.view(np.matrix))

    def get_shape(self) -> tuple[int, ...]:
        return self._shape

    def set_shape(self, shape: MatrixShape) -> None:
        self._become(self.reshape(shape).asformat(self.format))

    shape = property(get_shape, set_shape)

    def asfptype(self) -> Self:
        """Return it with the narrowest float dtype that holds its values."""
        return self.astype(np.promote_types(self.dtype, np.float32), copy=False)

    def getformat(self) -> str:
        return self.format

    def getmaxprint(self) -> int:
        return self.maxprint

    def getnnz(self, axis: int | None = None) -> int | Array:
        """Return the number of stored values, in all or along an axis."""
        if axis is None:
            return self.nnz
        entries = self.tocoo()
        counts = entries._with((entries._data == 0).astype(INDEX) | 1)._sums(self._axis(axis), None)
        return counts.astype(entries.col.dtype)

    def getH(self) -> Self:
        return self.conjugate().transpose()

    def getrow(self, i: int) -> Sparse:
        return cast(Sparse, self[i].tocsr())

    def getcol(self, j: int) -> Sparse:
        return cast(Sparse, self[:, j].asformat("csc" if self._by_columns else "csr"))


def as_csr(other: MatrixLike) -> csr_array:
    """Return any matrix as a CSR array, on the same values where it can be."""
    kind = CLASSES["csr", False]
    return cast("csr_array", other if isinstance(other, kind) else kind(other))


def isspmatrix(x: object) -> bool:
    """Return whether `x` is a sparse matrix, ours or SciPy's, rather than an array."""
    return isinstance(x, spmatrix) or is_host_matrix(x)


def _is_matrix_of(format: str) -> Callable[[object], bool]:
    def check(x: object) -> bool:
        return isspmatrix(x) and getattr(x, "format", None) == format

    check.__name__ = check.__qualname__ = f"isspmatrix_{format}"
    check.__doc__ = f"Return whether `x` is a sparse matrix in {format.upper()} format."
    return check


isspmatrix_csr, isspmatrix_csc, isspmatrix_coo = map(_is_matrix_of, ("csr", "csc", "coo"))
isspmatrix_dia, isspmatrix_lil, isspmatrix_dok = map(_is_matrix_of, ("dia", "lil", "dok"))
