"""Ops that read an array at computed positions, and the description of writing at them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .dtypes import DType
from .layout import MEMORY, MEMORY_START, dense_view
from .ops import LONG_SERIES, Op


class HostTable(NamedTuple):
    """What a looked-up array is to an op's NumPy twin."""

    address: int
    dtype: DType

    def around(self, offsets: Any) -> tuple[Any, Any]:
        """Return a vector that covers the element offsets, and their positions in it."""
        low, high = min(int(offsets.min()), 0), int(offsets.max())
        vector = dense_view(self.address + low * self.dtype.itemsize, (high - low + 1,), self.dtype)
        return vector, offsets - low if low else offsets

    def _at(self, offsets: Any, unit: int) -> Any:
        """Index all of memory, since an offset below 0 would count from the end of a smaller view."""
        whole, rest = divmod(self.address - MEMORY_START, unit)
        if self.dtype.kind == "V":  # NumPy's longest view of large records would end too soon
            skipped = whole + int(np.min(offsets, initial=0))
            whole, rest = whole - skipped, rest + skipped * unit
        everything = np.ndarray((2**61 // self.dtype.itemsize,), self.dtype, MEMORY, rest, (unit,))
        return everything[offsets + whole]

    def at_bytes(self, offsets: Any) -> Any:
        return self._at(offsets, 1)


def _gather(table: HostTable, offsets: Any) -> Any:
    return table._at(offsets, table.dtype.itemsize)


#: The element at an offset from the table's first.
GATHER = Op("gather", _gather, dict.fromkeys("biuefcV", "{0}[{1}]"), 8, tables=1)


def _search(side: Any) -> Op:
    def host(table: HostTable, length: Any, values: Any) -> Any:
        vector, _ = table.around(np.array([0, length.flat[0] - 1]))
        return np.searchsorted(vector, values, side)

    template = f"search<{str(side == 'right').lower()}>({{0}}, {{1}}, {{2}})"
    templates = dict.fromkeys("biuefc", template)
    return Op("searchsorted", host, templates, 2 * LONG_SERIES, "order.cuh", tables=1)


#: Where a value belongs in a sorted, contiguous table of a given length.
SEARCH = {side: _search(side) for side in ("left", "right")}


def _row_dot(
    starts: HostTable,
    columns: HostTable,
    data: HostTable,
    x: HostTable,
    sums: Any,
    rows: Any,
    offsets: Any,
    steps: Any,
) -> Any:
    first = _gather(starts, rows.ravel())
    lengths = _gather(starts, rows.ravel() + 1) - first
    owners, result = np.repeat(np.arange(rows.size), lengths), sums.flatten()
    if owners.size:
        places = np.arange(owners.size) + (first + lengths - np.cumsum(lengths))[owners]
        elements = _gather(x, _gather(columns, places) * steps.flat[0] + offsets.ravel()[owners])
        np.add.at(result, owners, np.multiply(_gather(data, places), elements, dtype=sums.dtype))
    return result.reshape(rows.shape)


#: A sum, plus a row of a CSR matrix times the elements at ``column * step + offset`` of a table.
ROW_DOT = Op(
    "sparse product",
    _row_dot,
    {"i": "row_dot({0}, {1}, {2}, {3}, {4}, {5}, {6}, {7})"},
    8 * LONG_SERIES,
    "sparse.cuh",
    tables=4,
)


# As many as fit in a block's shared memory. This is also in atomic.cuh.
FEW_BINS = 4096


@dataclass(frozen=True)
class Scattering:
    """Writes values at element offsets into an array of `dtype`, where a mask holds.

    With `combine`, each is merged into the element atomically, in no fixed order.
    """

    dtype: DType
    combine: Op | None = None
    #: For sums into a vector of at most FEW_BINS, its length, and whether every value is 1.
    bins: int = 0
    counts: bool = False
    name = "scatter"
