"""Pairs of points, and pending sums over their coordinates. Callers keep these lazy with `fusing`."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...._core.array.array import Array
from ...._core.array.results import bind, computed, new_result
from ...._core.calls import ufuncs
from ...._core.calls.reduce import reduce
from ...._core.indexing.gather import along, positions, take_valid
from ...._core.types import HostArray
from ...._ir.dtypes import FLOAT64, INDEX
from ...._ir.layout import Shape, dense, dense_view
from ...._ir.lookups import HostTable
from ...._ir.ops import LONG_SERIES, Op
from ...._ir.reductions import FMAX, SUM
from ...._ir.step import SHORT
from ....numpy._creation.converting import ascontiguousarray

# With a thread each, fewer pairs would leave the device idle. A team of threads sums for each of
# them instead, and a further reduction then stores their distances.
_FEW_PAIRS = 1 << 14
_LOOP_COST = 8 * LONG_SERIES
_TABLES = "{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}"


@dataclass(frozen=True)
class Term:
    """What one coordinate gives, from its values `x` and `y` in two points and an exponent `p`."""

    name: str
    #: It takes host arrays and device arrays alike.
    function: Callable[..., Array]
    c_text: str
    #: Whether the largest term counts, rather than the sum. NaN is then passed over.
    largest: bool = False


def _columns(table: HostTable, count: HostArray, step: HostArray) -> HostArray:
    return dense_view(table.address, (int(count.flat[0]), int(step.flat[0])), FLOAT64)


@functools.cache
def _folding(term: Term, is_weighted: bool) -> Op:
    def host(a: HostTable, b: HostTable, weights: HostTable, *numbers: HostArray) -> HostArray:
        i, j, a_step, b_step, count, p = numbers
        factors = _columns(weights, count, np.ones(1))
        total = np.zeros(i.shape)
        rows = zip(_columns(a, count, a_step), _columns(b, count, b_step), factors, strict=True)
        for x, y, factor in rows:
            value = term.function(x[i], y[j], p.flat[0])
            total = (np.fmax if term.largest else np.add)(
                total, factor * value if is_weighted else value
            )
        return total

    flags = f"{term.largest}, {is_weighted}".lower()
    function = "[p = {8}](f64 x, f64 y) -> f64 {{ return " + term.c_text + "; }}"
    template = f"(fold_coordinates<{flags}>({_TABLES}, {function}))"
    return Op(term.name, host, {"f": template}, _LOOP_COST, "distance.cuh", tables=3)


def _quadratic_form(
    a: HostTable, b: HostTable, matrix: HostTable, *numbers: HostArray
) -> HostArray:
    i, j, a_step, b_step, count, _ = numbers
    difference = _columns(a, count, a_step).T[i] - _columns(b, count, b_step).T[j]
    total: HostArray = (difference @ _columns(matrix, count, count).T * difference).sum(-1)
    return total


_QUADRATIC_FORM = Op(
    "quadratic form",
    _quadratic_form,
    {"f": f"quadratic_form({_TABLES})"},
    _LOOP_COST,
    "distance.cuh",
    tables=3,
)


def _table(values: Array) -> Array:
    return computed(ascontiguousarray(values, FLOAT64), "each of its elements is read many times")


def upper_triangle(n: int) -> tuple[Array, Array]:
    """Return the row and the column of each place above the diagonal, in C order."""
    count = n * (n - 1) // 2
    # From the end, the rows hold 1, 2, 3 and so on. The root is exact enough for 2^49 places.
    from_end = count - 1 - positions(count)
    rows_below = ((ufuncs.sqrt(8 * from_end + 1) - 1) * 0.5).astype(INDEX)
    return n - 2 - rows_below, n - 1 - from_end + (rows_below * (rows_below + 1) >> 1)


@dataclass(frozen=True)
class Pairs:
    """Each column of `a` with each of `b`, or if there is no `b`, with each later one of `a`."""

    a: Array
    b: Array | None
    weights: Array | None = None

    @property
    def sets(self) -> list[Array]:
        return [self.a] if self.b is None else [self.a, self.b]

    @property
    def shape(self) -> Shape:
        n = self.a.shape[1]
        return (n * (n - 1) // 2,) if self.b is None else (n, self.b.shape[1])

    @property
    def total_weight(self) -> Array | int:
        return len(self.a) if self.weights is None else self.weights.sum()

    def after(self, function: Callable[[Array], Array]) -> Pairs:
        """Return the same pairs, with each set of points changed by `function`."""
        return replace(self, a=function(self.a), b=None if self.b is None else function(self.b))

    def weighted(self, weights: Array | None) -> Pairs:
        return replace(self, weights=weights)

    @functools.cached_property
    def _tables(self) -> list[Array]:
        return [_table(points) for points in self.sets]

    @functools.cached_property
    def _places(self) -> tuple[Array, Array]:
        if self.b is None:
            return upper_triangle(self.a.shape[1])
        return positions(self.a.shape[1])[:, None], positions(self.b.shape[1])

    def _looped(self, op: Op, third: Array | None, p: float) -> Array:
        a, b = self._tables[0], self._tables[-1]
        tables = a, b, a if third is None else _table(third)
        inputs = [*tables, *self._places, a.shape[1], b.shape[1], len(a), p]
        dtypes = (*[FLOAT64] * 3, *[INDEX] * 5, FLOAT64)
        return new_result(*bind(op, inputs, dtypes, dense(self.shape, FLOAT64)))

    def fold(self, term: Term, p: float = 0) -> Array:
        """Return the sum, or the largest, of the weighted terms of each pair."""
        # A short axis is unrolled, which keeps one point of the pair in registers.
        is_short = len(self.a) <= SHORT and self.b is not None
        if not is_short and math.prod(self.shape) > _FEW_PAIRS:
            return self._looped(_folding(term, self.weights is not None), self.weights, p)
        if self.b is None:
            x, y = (take_valid(self._tables[0], places, 1) for places in self._places)
        else:
            x, y = self._tables[0][:, :, None], self._tables[1][:, None]
        terms = term.function(x, y, p)
        if self.weights is not None:
            terms = along(self.weights, 0, terms.ndim) * terms
        total = reduce(FMAX if term.largest else SUM, terms, FLOAT64, (0,), False)
        return ufuncs.fmax(total, 0) if term.largest else total

    def quadratic_form(self, matrix: Array) -> Array:
        return self._looped(_QUADRATIC_FORM, matrix, 0)
