"""Sparse products on the host, by SciPy."""

from __future__ import annotations

from collections.abc import Callable

from scipy.sparse import csr_array

from ..._counters import counters
from ..._ir.layout import dense_view
from ..block import Block
from ..sparse import Compressed, Entries


def _viewed(a: Compressed, starts: int, columns: int, data: int) -> csr_array:
    parts = (
        dense_view(data, (a.entries,), a.dtype),
        dense_view(columns, (a.entries,), a.index_dtype),
        dense_view(starts, (a.m + 1,), a.index_dtype),
    )
    return csr_array(parts, (a.m, a.n))


class HostSparse:
    def __init__(self, allocate: Callable[[int], Block]) -> None:
        self._allocate = allocate

    def product(self, a: Compressed, b: Compressed, *addresses: int) -> Entries:
        counters.launches += 1
        found = _viewed(a, *addresses[:3]) @ _viewed(b, *addresses[3:6])
        found.sort_indices()
        count = found.nnz
        columns, data = (self._allocate(count * x.itemsize) for x in (a.index_dtype, a.dtype))
        dense_view(addresses[6], (a.m + 1,), a.index_dtype)[...] = found.indptr
        dense_view(columns.address, (count,), a.index_dtype)[...] = found.indices
        dense_view(data.address, (count,), a.dtype)[...] = found.data
        return Entries(count, columns, data)

    def multiply(
        self, a: Compressed, k: int, starts: int, columns: int, data: int, x: int, out: int
    ) -> None:
        counters.launches += 1
        product = _viewed(a, starts, columns, data) @ dense_view(x, (a.n, k), a.dtype)
        dense_view(out, (a.m, k), a.dtype)[...] = product
