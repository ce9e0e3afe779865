"""A matrix stored row by row, on which the operations of every format are done."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.indexing.gather import positions
from ..._core.indexing.scatter import scatter
from ..._core.types import DTypeLike
from ..._ir.dtypes import FLOAT16, INDEX, DType, device_dtype
from ...numpy._creation.filling import zeros
from ...numpy._creation.ranges import arange
from ...numpy._elementwise.selecting import flatnonzero, where
from ...numpy._reductions import folding
from ...numpy._shapes.joining import concatenate
from ...numpy._sorting.ordering import argsort, searchsorted
from ._pattern import Assembly, Pattern, picked, spread, starts_of

#: The rows or the columns that an index chooses, known to be in range.
Choice = range | Array


def sparse_dtype(spec: DTypeLike) -> DType:
    dtype = device_dtype(spec)
    if dtype == FLOAT16 or dtype.names:
        raise ValueError(f"sparse arrays cannot hold {dtype}")
    return dtype


def product_dtype(a: DType, b: DType) -> DType:
    dtype = np.promote_types(a, b)
    return np.dtype(np.float32) if dtype == FLOAT16 else dtype


def listed(choice: Choice) -> Array:
    return arange(choice.start, choice.stop, choice.step) if isinstance(choice, range) else choice


def rank_in(choice: range, indices: Array) -> tuple[Array, Array]:
    """Return where indices come in a range, and which are in it at all."""
    step = choice.step if len(choice) > 1 else 1
    distance = indices.astype(INDEX) - choice.start
    rank = distance if step == 1 else distance // step
    return rank, (rank >= 0) & (rank < len(choice)) & (rank * step == distance)


def placed(values: Array, places: Array, count: int) -> Array:
    """Return `count` zeros with values at distinct places."""
    result = zeros(count, values.dtype)
    if places.size:
        scatter(result, places, values)
    return result


class Csr(NamedTuple):
    pattern: Pattern
    data: Array

    @classmethod
    def assembled(cls, assembly: Assembly, values: Array) -> Csr:
        return cls(assembly.pattern, assembly(values))

    @classmethod
    def of_dense(cls, array: Array) -> Csr:
        (m, n), values = array.shape, array.ravel()
        places = flatnonzero(values)
        starts = searchsorted(places, arange(m + 1) * n)
        return cls(Pattern((m, n), starts, places % max(n, 1), True), picked(values, places))

    @classmethod
    def stacked(cls, parts: Sequence[Csr]) -> Csr:
        """Join matrices of one width, each below the one before."""
        counts = np.cumsum([0, *(x.pattern.count for x in parts)]).tolist()
        starts = [
            x.pattern.starts[1:].astype(INDEX) + n for x, n in zip(parts, counts, strict=False)
        ]
        pattern = Pattern(
            (sum(x.shape[0] for x in parts), parts[0].shape[1]),
            concatenate([zeros(1, INDEX), *starts]),
            concatenate([x.pattern.columns for x in parts]),
            all(x.pattern.is_known_canonical for x in parts),
        )
        return cls(pattern, concatenate([x.data for x in parts]))

    @property
    def shape(self) -> tuple[int, int]:
        return self.pattern.shape

    @property
    def dtype(self) -> DType:
        return self.data.dtype

    @property
    def T(self) -> Csr:
        return self.assembled(self.pattern.transposition, self.data)

    def canonical(self) -> Csr:
        """Return it with sorted columns and no duplicates, as itself if it is that already."""
        return (
            self if self.pattern.is_canonical else self.assembled(self.pattern.sorting, self.data)
        )

    def where(self, kept: Array, columns: Array | None = None, width: int | None = None) -> Csr:
        """Return the entries that are `kept`, in their own columns or in new ones."""
        old, places = self.pattern, flatnonzero(kept)
        if len(places) == old.count and columns is None:
            return self
        shape = old.shape[0], old.shape[1] if width is None else width
        new = picked(old.columns if columns is None else columns, places)
        is_canonical = columns is None and old.is_known_canonical
        pattern = Pattern(shape, searchsorted(places, old.starts), new, is_canonical)
        return Csr(pattern, picked(self.data, places))

    def without_zeros(self) -> Csr:
        """There are seldom any, and a test for that takes less time than listing the others."""
        return self if folding.all(self.data != 0) else self.where(self.data != 0)

    def merge(self, function: Callable[[Array, Array], Array], other: Csr) -> Csr:
        """Apply a function wherever either matrix has an entry, and drop the zeros."""
        a, b = self.canonical(), other.canonical()
        if a.pattern is b.pattern:
            return Csr(a.pattern, function(a.data, b.data)).without_zeros()
        union, left, right = a.pattern.union(b.pattern)
        values = function(placed(a.data, left, union.count), placed(b.data, right, union.count))
        return Csr(union, values).without_zeros()

    def entries(self, rows: Array, columns: Array) -> Array:
        """Return the values at places, which have one shape."""
        pattern, data = self.canonical()
        if not (pattern.count and rows.size):
            return zeros(rows.shape, self.dtype)
        places, is_stored = pattern.find(rows, columns)
        values = picked(data, ufuncs.minimum(places, pattern.count - 1))
        return where(is_stored, values, self.dtype.type(0))

    def rows(self, choice: Choice) -> Csr:
        old, (m, n) = self.pattern, self.shape
        if isinstance(choice, range) and choice == range(m):
            return Csr(old, self.data.copy())
        starts, _, places = old.select_rows(listed(choice))
        columns = picked(old.columns, places)
        pattern = Pattern((len(choice), n), starts, columns, old.is_known_canonical)
        return Csr(pattern, picked(self.data, places))

    def columns(self, choice: Choice) -> Csr:
        """Choose columns, in time that does not grow with the width."""
        old, (m, n) = self.pattern, self.shape
        if isinstance(choice, range):
            if choice == range(n):
                return self
            rank, is_chosen = rank_in(choice, old.columns)
            return self.where(is_chosen, rank, len(choice))
        order = argsort(choice)
        chosen = picked(choice, order)
        if n <= old.count:
            firsts = searchsorted(chosen, arange(n + 1))
            first, end = picked(firsts, old.columns), picked(firsts[1:], old.columns)
        else:
            first, end = (
                searchsorted(chosen, old.columns),
                searchsorted(chosen, old.columns, "right"),
            )
        starts, entries, ranks = spread(first, end - first)
        pattern = Pattern((m, len(choice)), picked(starts, old.starts), picked(order, ranks))
        return Csr(pattern, picked(self.data, entries))

    def row_sums(self) -> Array:
        (m, _), count = self.shape, self.pattern.count
        return Pattern((m, count), self.pattern.starts, positions(count), True).sums(self.data)

    def row_counts(self, is_counted: Array) -> Array:
        through = picked(starts_of(is_counted), self.pattern.starts)
        return through[1:] - through[:-1]
