"""The product of two sparse matrices."""

from __future__ import annotations

from ..._backends import backend
from ..._core.array.results import new_empty, new_on_block
from ..._core.calls import ufuncs
from ..._ir.dtypes import DType
from ..._ir.layout import dense
from ..._lazy.submit import submit
from ...numpy._creation.converting import ascontiguousarray
from ._csr import Csr, product_dtype
from ._pattern import WHY, Assembly, Pattern, aligned, picked

# Products of two entries that are held at once: memory against launches.
_MOST_TERMS = 1 << 26


def multiply(a: Csr, b: Csr) -> Csr:
    return _product(a.canonical(), b.canonical(), product_dtype(a.dtype, b.dtype)).without_zeros()


def _product(a: Csr, b: Csr, dtype: DType) -> Csr:
    m, n = a.shape[0], b.shape[1]
    if a.pattern.longest_row <= 1:  # as for a diagonal: no two terms meet
        return _expanded(a, b, dtype)
    terms = a.pattern.count * b.pattern.longest_row  # a bound, which spares most products a wait
    if terms > _MOST_TERMS:
        terms = int(picked(b.pattern.lengths(), a.pattern.columns).sum())
    if m > 1 and terms > _MOST_TERMS:
        halves = range(m // 2), range(m // 2, m)
        return Csr.stacked([_product(a.rows(half), b, dtype) for half in halves])
    # The libraries take floats and 32-bit indices, and may need memory for every column.
    has_narrow_indices = a.pattern.starts.itemsize == b.pattern.starts.itemsize == 4
    if dtype.kind in "fc" and has_narrow_indices and 0 < n <= terms <= _MOST_TERMS:
        return _by_library(a, b, dtype) or _expanded(a, b, dtype)
    return _expanded(a, b, dtype)


def _by_library(a: Csr, b: Csr, dtype: DType) -> Csr | None:
    shape, index = (a.shape[0], b.shape[1]), a.pattern.starts.dtype
    reads = []
    for pattern, data in (a, b):
        reads += [pattern.starts, pattern.columns, aligned(ascontiguousarray(data, dtype))]
    starts = new_empty(dense((shape[0] + 1,), index))
    matrices = a.pattern.described(dtype), b.pattern.described(dtype)
    entries = submit(backend().sparse.product, *matrices, reads=reads, writes=[starts], why=WHY)
    if entries is None:
        return None
    columns = new_on_block(dense((entries.length,), index), entries.columns)
    values = new_on_block(dense((entries.length,), dtype), entries.data)
    return Csr(Pattern(shape, starts, columns, True), values)


def _expanded(a: Csr, b: Csr, dtype: DType) -> Csr:
    """Let each entry of `a` meet one row of `b`, and add up the terms that fall together."""
    shape = a.shape[0], b.shape[1]
    starts, owner, places = b.pattern.select_rows(a.pattern.columns)
    terms = ufuncs.multiply(picked(a.data, owner), picked(b.data, places), dtype=dtype)
    columns = picked(b.pattern.columns, places)
    if a.pattern.longest_row <= 1:
        return Csr(Pattern(shape, picked(starts, a.pattern.starts), columns, True), terms)
    return Csr.assembled(Assembly(shape, picked(a.pattern.rows(), owner), columns), terms)
