"""Sparse products on the host, by SciPy."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise

from scipy.sparse import csr_array

from ..._counters import counters
from ..._ir.layout import dense_view
from ..block import Block
from ..routines import View
from ..sparse import Compressed, Entries
from .threads import run_all

# The multiplications that one thread takes at a time.
_TERMS = 1 << 19


def _arrays(a: Compressed, starts: int, columns: int, data: int) -> tuple[View, View, View]:
    return (
        dense_view(data, (a.entries,), a.dtype),
        dense_view(columns, (a.entries,), a.index_dtype),
        dense_view(starts, (a.m + 1,), a.index_dtype),
    )


@lru_cache(64)
def _groups_of_rows(
    a: Compressed, starts: int, columns: int, data: int, count: int
) -> list[tuple[slice, csr_array]]:
    """These only point at the memory, so they serve whichever matrix of this size is there."""
    ends, parts = sorted({a.m * n // count for n in range(count + 1)}), []
    for first, end in pairwise(ends):
        part = csr_array((end - first, a.n), dtype=a.dtype)
        part.data, part.indices, part.indptr = _arrays(a, starts, columns, data)
        part.indptr = part.indptr[first : end + 1]
        parts.append((slice(first, end), part))
    return parts


def _write_product(part: csr_array, x: View, out: View) -> None:
    out[...] = part @ x


class HostSparse:
    def __init__(self, allocate: Callable[[int], Block]) -> None:
        self._allocate = allocate

    def product(self, a: Compressed, b: Compressed, *addresses: int) -> Entries:
        counters.launches += 1
        found = csr_array(_arrays(a, *addresses[:3]), (a.m, a.n)) @ csr_array(
            _arrays(b, *addresses[3:6]), (b.m, b.n)
        )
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
        given, result = dense_view(x, (a.n, k), a.dtype), dense_view(out, (a.m, k), a.dtype)
        parts = _groups_of_rows(a, starts, columns, data, max(a.entries * k // _TERMS, 1))
        run_all([partial(_write_product, part, given, result[rows]) for rows, part in parts])
