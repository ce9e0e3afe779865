"""Where a sparse matrix's entries lie. Patterns never change, so what follows from one is kept."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..._backends import backend
from ..._backends.sparse import Compressed
from ..._core.array.array import Array
from ..._core.array.results import bind, computed, new_empty, new_result
from ..._core.array.routines import by_routine
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.indexing.gather import positions, take_valid
from ..._core.indexing.scatter import scatter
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
from ...numpy._sorting.ordering import argsort, lexsort, searchsorted, sort

_INT32 = np.dtype(np.int32)
# Up to this many entries in the longest row, one thread takes a row, and the product fuses.
_SHORT_ROW = 16
# Before CUDA 13.1.1, cuSPARSE loses the dense columns that overflow its grid, which has this height.
_MOST_COLUMNS = 65_535
# Before CUDA 13.1, it needs the arrays of a product with a matrix to be aligned to this,
_ALIGNMENT = 16
# and 32-bit indices to stay some way short of their limit.
_SPARE_ENTRIES = 1 << 24
WHY = "it is part of a sparse product"


def index_dtype(*extents: int) -> DType:
    return _INT32 if max(extents) < 2**31 else INDEX


def frozen(array: Array, dtype: DType) -> Array:
    """Return a read-only copy, since kernels trust the indices that were checked."""
    array = computed(array.astype(dtype, "C"), WHY)
    array.flags.writeable = False
    return array


def aligned(array: Array) -> Array:
    return array.copy() if array._offset % _ALIGNMENT else array


def starts_of(lengths: Array) -> Array:
    return cumulative_sum(lengths, dtype=INDEX, include_initial=True)


def owners(starts: Array, count: int) -> Array:
    """Return which run each of `count` items is in, given where the runs start."""
    if routines := backend().routines:
        return by_routine(routines.run_numbers, starts)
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


def picked(values: Array, places: Array) -> Array:
    return take_valid(values, places, 0) if places.size else values[:0].copy()


def spread(first: Array, lengths: Array) -> tuple[Array, Array, Array]:
    """Lay runs of places end to end. Return their new starts, and each item's run and old place."""
    starts = starts_of(lengths)
    count = int(starts[-1])
    if not count:
        return starts, empty(0, INDEX), empty(0, INDEX)
    owner = owners(starts, count)
    return starts, owner, positions(count) + take_valid(first - starts[:-1], owner, 0)


class Pattern:
    """The row starts and columns of a CSR matrix, which are known to be in range."""

    def __init__(
        self, shape: tuple[int, int], starts: Array, columns: Array, canonical: bool | None = None
    ) -> None:
        self.shape, self.count = shape, len(columns)
        dtype = index_dtype(*shape, self.count + _SPARE_ENTRIES)
        self.starts, self.columns = frozen(starts, dtype), frozen(columns, dtype)
        if canonical or not self.count:
            self.is_canonical = True

    def rows(self) -> Array:
        return owners(self.starts, self.count)

    def lengths(self) -> Array:
        return self.starts[1:] - self.starts[:-1]

    def increases(self, strictly: bool) -> bool:
        """Whether the columns of each row do."""
        rows, after, before = self.rows(), self.columns[1:], self.columns[:-1]
        is_higher = after > before if strictly else after >= before
        return bool(folding.all((rows[1:] != rows[:-1]) | is_higher))

    @cached_property
    def is_canonical(self) -> bool:
        return self.increases(True)

    @property
    def is_known_canonical(self) -> bool:
        """The same, but False where finding out would take a wait."""
        return bool(vars(self).get("is_canonical"))

    @cached_property
    def longest_row(self) -> int:
        return int(folding.max(self.lengths(), initial=0))

    @cached_property
    def transposition(self) -> Assembly:
        return Assembly(self.shape[::-1], self.columns, self.rows(), argsort(self.columns))

    @cached_property
    def sorting(self) -> Assembly:
        return Assembly(self.shape, self.rows(), self.columns)

    def equals(self, other: Pattern) -> bool:
        if (self.shape, self.count) != (other.shape, other.count):
            return False
        return self is other or bool(
            folding.all(self.starts == other.starts) & folding.all(self.columns == other.columns)
        )

    def _keys(self, rows: Array, columns: Array) -> Array:
        """Return numbers that compare with those of the entries as the places do."""
        m, n = self.shape
        if m * n >= 2**63:  # a column's rank among those in use serves as well as itself
            used, n = sort(self.columns), 2 * self.count + 1
            columns = searchsorted(used, columns) + searchsorted(used, columns, "right")
        return rows.astype(INDEX, copy=False) * n + columns

    @cached_property
    def _kept_keys(self) -> Array:
        return self._keys(self.rows(), self.columns)

    def find(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """Return where these places belong in a canonical pattern, and which are there already."""
        if not self.count:
            return zeros(rows.shape, INDEX), zeros(rows.shape, bool)
        # A loop over single entries must not number all the others in each round.
        keys = self._kept_keys if rows.size == 1 else self._keys(self.rows(), self.columns)
        wanted = self._keys(rows, columns)
        places = searchsorted(keys, wanted)
        return places, take_valid(keys, ufuncs.minimum(places, self.count - 1), 0) == wanted

    def union(self, other: Pattern) -> tuple[Pattern, Array, Array]:
        """Merge two canonical patterns. Return also where each one's entries are in the result."""
        places, is_shared = self.find(other.rows(), other.columns)
        added = starts_of(~is_shared)
        count = self.count + int(added[-1])
        if count == self.count:
            return self, positions(count), places
        mine = positions(self.count) + picked(added, other.find(self.rows(), self.columns)[0])
        theirs = places + added[:-1]
        columns = empty(count, INDEX)
        scatter(columns, mine, self.columns)
        scatter(columns, theirs, other.columns)
        starts = self.starts + picked(added, other.starts)
        return Pattern(self.shape, starts, columns, True), mine, theirs

    def multiply(self, data: Array, x: Array, dtype: DType) -> Array:
        """Return the matrix of this pattern and `data`, times a vector or matrix."""
        m, n = self.shape
        if not (self.count and x.size):
            return zeros((m, *x.shape[1:]), dtype)
        k = x.size // n
        # With duplicates there may be more entries than places, which cuSPARSE refuses.
        suits_library = dtype.kind in "fc" and self.count <= m * n and k <= _MOST_COLUMNS
        if not backend().routines and (not suits_library or self.longest_row <= _SHORT_ROW):
            x = x.astype(dtype) if x.dtype == FLOAT16 else x
            data = data if data._layout.c_contiguous else data.copy()
            return _row_dots(
                self.starts, self.columns, computed(data, WHY), computed(x, WHY), dtype
            )
        data, x = ascontiguousarray(data, dtype), ascontiguousarray(x, dtype)
        if k > 1:
            data, x = aligned(data), aligned(x)
        out = new_empty(dense((m, *x.shape[1:]), dtype))
        reads = [self.starts, self.columns, data, x]
        submit(
            backend().sparse.multiply, self.described(dtype), k, reads=reads, writes=[out], why=WHY
        )
        return out

    def described(self, dtype: DType) -> Compressed:
        return Compressed(dtype, self.starts.dtype, *self.shape, self.count)

    def sums(self, values: Array) -> Array:
        """Add up, for each row, the values at its columns, in the same order on every run."""
        if values.dtype.kind == "c":  # a complex product with 1 would turn infinities into NaN
            result = empty(self.shape[0], values.dtype)
            result.real, result.imag = self.sums(values.real), self.sums(values.imag)
            return result
        return self.multiply(ones(self.count, values.dtype), values, values.dtype)

    def select_rows(self, rows: Array) -> tuple[Array, Array, Array]:
        """Return the starts of these rows end to end, and each entry's new row and old place."""
        first = picked(self.starts, rows)
        return spread(first, picked(self.starts[1:], rows) - first)


def row_major_order(shape: tuple[int, int], rows: Array, columns: Array) -> Array:
    """Return the stable order that sorts entries by row and then by column."""
    m, n = shape
    if m * n >= 2**63:
        return lexsort((columns, rows))
    return argsort((rows.astype(INDEX) * n + columns).astype(index_dtype(m * n)))


class Assembly:
    """Puts values given at rows and columns into a canonical pattern, adding those that coincide."""

    def __init__(
        self, shape: tuple[int, int], rows: Array, columns: Array, order: Array | None = None
    ) -> None:
        self._shape, count = shape, len(rows)
        order = row_major_order(shape, rows, columns) if order is None else order
        rows, columns = picked(rows, order), picked(columns, order)
        is_first = ones(count, bool)
        is_first[1:] = (rows[1:] != rows[:-1]) | (columns[1:] != columns[:-1])
        firsts = flatnonzero(is_first)
        self._sums = None
        if len(firsts) < count:
            self._sums = Pattern((len(firsts), count), append(firsts, count), order)
            rows, columns = picked(rows, firsts), picked(columns, firsts)
        self._order = self._sums.columns if self._sums else frozen(order, index_dtype(count))
        self._places: tuple[Array, Array] | Pattern = rows, columns

    @property
    def pattern(self) -> Pattern:
        """It is made on first use, since its size follows the number of rows."""
        if not isinstance(self._places, Pattern):
            rows, columns = self._places
            starts = searchsorted(rows, arange(self._shape[0] + 1, dtype=INDEX))
            self._places = Pattern(self._shape, starts, columns, True)
        return self._places

    def coordinates(self) -> tuple[Array, Array]:
        places = self._places
        return (places.rows(), places.columns) if isinstance(places, Pattern) else places

    def __call__(self, values: Array) -> Array:
        return picked(values, self._order) if self._sums is None else self._sums.sums(values)

    def last(self, values: Array) -> Array:
        """Return for each place the last of its values, rather than their sum."""
        order = picked(self._order, self._sums.starts[1:] - 1) if self._sums else self._order
        return picked(values, order)
