"""What the sparse functions take, for annotations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import TYPE_CHECKING, Literal, Protocol, SupportsIndex, TypeAlias

from ..._core.array.array import Array
from ..._core.types import ArrayLike

if TYPE_CHECKING:
    from ._container import Sparse


class HostSparse(Protocol):
    """One of SciPy's sparse arrays or matrices."""

    @property
    def nnz(self) -> int: ...
    @property
    def shape(self) -> tuple[int, ...]: ...


class HasMatvec(Protocol):
    """A linear operator: ours, SciPy's or a user's."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def matvec(self, x: Array, /) -> ArrayLike: ...


Format: TypeAlias = Literal["csr", "csc", "coo", "dia", "lil", "dok"]
MatrixShape: TypeAlias = Sequence[SupportsIndex]
SparseLike: TypeAlias = "Sparse | HostSparse"
MatrixLike: TypeAlias = "SparseLike | ArrayLike"
OperatorLike: TypeAlias = "MatrixLike | HasMatvec"
#: What a sparse array is made from. A shape counts as an `ArrayLike`.
Source: TypeAlias = "MatrixLike | tuple[ArrayLike, Sequence[ArrayLike]] | tuple[ArrayLike, ...]"
#: An index for one axis.
Index: TypeAlias = ArrayLike | slice | EllipsisType | None
Key: TypeAlias = "Index | tuple[Index, ...] | SparseLike"
#: A function that multiplies a vector or a matrix by an operator.
Product: TypeAlias = Callable[[Array], ArrayLike]
