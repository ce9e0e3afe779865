"""The interface to a sparse library."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from .._ir.dtypes import DType


class Compressed(NamedTuple):
    """An (m, n) CSR matrix of floats that has at least one entry."""

    dtype: DType
    index_dtype: DType
    m: int
    n: int
    entries: int


class Sparse(Protocol):
    def multiply(
        self, a: Compressed, k: int, starts: int, columns: int, data: int, x: int, out: int
    ) -> None:
        """Write ``a @ x``, where `x` and `out` are in C order and have `k` columns."""
