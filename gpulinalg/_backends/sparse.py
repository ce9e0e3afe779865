"""The interface to a sparse library."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from .._ir.dtypes import DType
from .block import Block


class Compressed(NamedTuple):
    """An (m, n) CSR matrix of floats that has at least one entry."""

    dtype: DType
    index_dtype: DType
    m: int
    n: int
    entries: int


class Entries(NamedTuple):
    """The columns and values of a new CSR matrix."""

    length: int
    columns: Block
    data: Block


class Sparse(Protocol):
    def product(self, a: Compressed, b: Compressed, *addresses: int) -> Entries | None:
        """Multiply canonical matrices with 32-bit indices, giving a canonical one, and wait.

        The addresses are each one's starts, columns and data, and then the result's starts. None
        means that the library cannot do this product.
        """

    def multiply(
        self, a: Compressed, k: int, starts: int, columns: int, data: int, x: int, out: int
    ) -> None:
        """Write ``a @ x``, where `x` and `out` are in C order and have `k` columns."""
