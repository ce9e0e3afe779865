"""Where a sparse matrix's entries lie. Patterns never change, so what follows from one is kept."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..._backends import backend
from ..._backends.sparse import Compressed
from ..._core.array.array import Array
from ..._core.array.results import bind, computed, new_empty, new_result
from ..._core.array.templates import template
from ..._core.indexing.gather import positions, take_valid
from ..._ir.dtypes import FLOAT16, INDEX, DType
from ..._ir.layout import dense
from ..._ir.lookups import ROW_DOT
from ..._lazy.submit import submit
from ...numpy._calculus.differences import cumulative_sum
from ...numpy._creation.converting import ascontiguousarray
from ...numpy._creation.filling import empty, ones, zeros
from ...numpy._creation.ranges import arange
from ...numpy._elementwise.selecting import flatnonzero
from ...numpy._reductions import folding
from ...numpy._shapes.joining import append
from ...numpy._sorting.ordering import argsort, lexsort, searchsorted

_INT32 = np.dtype(np.int32)
# Up to this many entries in the longest row, one thread takes a row, and the product fuses.
_SHORT_ROW = 16
# Before CUDA 13.1.1, cuSPARSE loses the dense columns that overflow its grid, which has this height.
_MOST_COLUMNS = 65_535
# Before CUDA 13.1, it needs the arrays of a product with a matrix to be aligned to this,
_ALIGNMENT = 16
# and 32-bit indices to stay some way short of their limit.
_SPARE_ENTRIES = 1 << 24
_WHY = "it is part of a sparse product"


def index_dtype(*extents: int) -> DType:
    return _INT32 if max(extents) < 2**31 else INDEX


def frozen(array: Array, dtype: DType) -> Array:
    """Return a read-only copy, since kernels trust the indices that were checked."""
    array = computed(array.astype(dtype, "C"), _WHY)
    array.flags.writeable = False
    return array


def _aligned(array: Array) -> Array:
    return array.copy() if array._offset % _ALIGNMENT else array


def starts_of(lengths: Array) -> Array:
    return cumulative_sum(lengths, dtype=INDEX, include_initial=True)


def owners(starts: Array, count: int) -> Array:
    """Return which run each of `count` items is in, given where the runs start."""
    return searchsorted(starts[1:], positions(count).astype(starts.dtype), "right")


@template
def _row_dots(starts: Array, columns: Array, data: Array, x: Array, dtype: DType) -> Array:
    rows, step = positions(len(starts) - 1), x.strides[0] // x.itemsize
    offsets: Array | int = 0
    if x.ndim == 2:
        rows, offsets = rows[:, None], positions(x.shape[1]) * (x.strides[1] // x.itemsize)
    tables = starts, columns, data, x
    inputs = [*tables, 0, rows, offsets, step]
    dtypes = (*(table.dtype for table in tables), dtype, INDEX, INDEX, INDEX)
    return new_result(*bind(ROW_DOT, inputs, dtypes, dense((len(rows), *x.shape[1:]), dtype)))


class Pattern:
    """The row starts and columns of a CSR matrix, which are known to be in range."""

    def __init__(
        self, shape: tuple[int, int], starts: Array, columns: Array, canonical: bool | None = None
    ) -> None:
        self.shape, self.count = shape, len(columns)
        dtype = index_dtype(*shape, self.count + _SPARE_ENTRIES)
        self.starts, self.columns = frozen(starts, dtype), frozen(columns, dtype)
        if canonical is not None:
            self.is_canonical = canonical

    def rows(self) -> Array:
        return owners(self.starts, self.count)

    @cached_property
    def is_canonical(self) -> bool:
        """Whether each row's columns strictly increase."""
        rows, columns = self.rows(), self.columns
        return bool(folding.all((rows[1:] != rows[:-1]) | (columns[1:] > columns[:-1])))

    @cached_property
    def longest_row(self) -> int:
        return int(folding.max(self.starts[1:] - self.starts[:-1], initial=0))

    @cached_property
    def transposition(self) -> Assembly:
        return Assembly(self.shape[::-1], self.columns, self.rows())

    def multiply(self, data: Array, x: Array, dtype: DType) -> Array:
        """Return the matrix of this pattern and `data`, times a vector or matrix."""
        m, n = self.shape
        if not (self.count and x.size):
            return zeros((m, *x.shape[1:]), dtype)
        k = x.size // n
        # With duplicates there may be more entries than places, which cuSPARSE refuses.
        suits_library = dtype.kind in "fc" and self.count <= m * n and k <= _MOST_COLUMNS
        if not suits_library or self.longest_row <= _SHORT_ROW:
            x = x.astype(dtype) if x.dtype == FLOAT16 else x
            data = data if data._layout.c_contiguous else data.copy()
            return _row_dots(
                self.starts, self.columns, computed(data, _WHY), computed(x, _WHY), dtype
            )
        data, x = ascontiguousarray(data, dtype), ascontiguousarray(x, dtype)
        if k > 1:
            data, x = _aligned(data), _aligned(x)
        out = new_empty(dense((m, *x.shape[1:]), dtype))
        matrix = Compressed(dtype, self.starts.dtype, m, n, self.count)
        reads = [self.starts, self.columns, data, x]
        submit(backend().sparse.multiply, matrix, k, reads=reads, writes=[out], why=_WHY)
        return out

    def select_rows(self, rows: Array) -> tuple[Array, Array, Array]:
        """Return the starts of these rows end to end, and each entry's new row and old place."""
        first = take_valid(self.starts, rows, 0)
        starts = starts_of(take_valid(self.starts[1:], rows, 0) - first)
        count = int(starts[-1])
        if not count:
            return starts, empty(0, INDEX), empty(0, INDEX)
        owner = owners(starts, count)
        return starts, owner, positions(count) + take_valid(first - starts[:-1], owner, 0)


def picked(values: Array, places: Array) -> Array:
    return take_valid(values, places, 0) if places.size else values[:0].copy()


class Assembly:
    """Puts values given at rows and columns into a canonical pattern, adding those that coincide."""

    def __init__(self, shape: tuple[int, int], rows: Array, columns: Array) -> None:
        (m, n), count = shape, len(rows)
        if m * n < 2**63:
            order = argsort((rows.astype(INDEX) * n + columns).astype(index_dtype(m * n)))
        else:
            order = lexsort((columns, rows))
        rows, columns = picked(rows, order), picked(columns, order)
        is_first = ones(count, bool)
        is_first[1:] = (rows[1:] != rows[:-1]) | (columns[1:] != columns[:-1])
        firsts = flatnonzero(is_first)
        self._sums = None
        if len(firsts) < count:
            # Adding up is itself a sparse product, which takes the same order on every run.
            self._sums = Pattern((len(firsts), count), append(firsts, count), order)
            rows, columns = picked(rows, firsts), picked(columns, firsts)
        self._order = self._sums.columns if self._sums else frozen(order, index_dtype(count))
        self.pattern = Pattern(shape, searchsorted(rows, arange(m + 1)), columns, True)

    def __call__(self, values: Array) -> Array:
        if self._sums is None:
            return picked(values, self._order)
        if values.dtype.kind == "c":  # a complex product with 1 would turn infinities into NaN
            result = empty(self.pattern.count, values.dtype)
            result.real, result.imag = self(values.real), self(values.imag)
            return result
        return self._sums.multiply(ones(len(values), values.dtype), values, values.dtype)
