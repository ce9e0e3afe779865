"""Sparse products on the host, by SciPy."""

from __future__ import annotations

from scipy.sparse import csr_array

from ..._counters import counters
from ..._ir.layout import dense_view
from ..sparse import Compressed


class HostSparse:
    def multiply(
        self, a: Compressed, k: int, starts: int, columns: int, data: int, x: int, out: int
    ) -> None:
        counters.launches += 1
        parts = (
            dense_view(data, (a.entries,), a.dtype),
            dense_view(columns, (a.entries,), a.index_dtype),
            dense_view(starts, (a.m + 1,), a.index_dtype),
        )
        product = csr_array(parts, (a.m, a.n)) @ dense_view(x, (a.n, k), a.dtype)
        dense_view(out, (a.m, k), a.dtype)[...] = product
