"""Reading at computed positions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ..._backends.base import lock
from ..._ir import step as steps
from ..._ir.dtypes import INDEX, DType
from ..._ir.layout import Layout, Shape, dense
from ..._ir.lookups import GATHER
from ..._ir.ops import Op
from ..._ir.reductions import MAX, MIN
from ..._lazy.graph import is_cheap
from ..._lazy.record import operand_of
from ..._settings import fusing
from ..array.array import Array
from ..array.bounds import bounded, known_bounds
from ..array.moves import joined
from ..array.results import bind, computed, new_result
from ..array.templates import template
from ..calls.reduce import reduce
from ..calls.select import select
from ..exchange.transfer import download

T = TypeVar("T")


def positions(n: int) -> Array:
    """Return 0, 1, ..., n - 1, pending, so that it costs no memory where it fuses."""
    return new_result(steps.COUNTING, dense((n,), INDEX), ())


def along(vector: Array, axis: int, ndim: int) -> Array:
    """Return a view of `vector` that broadcasts along one of `ndim` axes."""
    after = ndim - 1 - axis
    return vector[(..., *[None] * after)] if after else vector


def remembered(array: Array, find: Callable[[], T], what: object) -> T:
    """Return something found from an array's values, which its next write forgets.

    Meshes are indexed with the same arrays at every step, and this spares those steps a wait.
    """
    with lock:
        node = computed(array, "it is used as an index")._contents
        key = what, array._layout, array._offset
        if node.facts and key in node.facts:
            return node.facts[key]  # type: ignore[no-any-return]
        found = find()
        if not node.shared:
            node.learn(key, found)
        return found


@template
def _extremes(array: Array) -> Array:
    axes = tuple(range(array.ndim))
    ends = [reduce(row, array, array.dtype, axes, False)[None] for row in (MIN, MAX)]
    return joined(ends, 0, dense((2,), array.dtype))


def _find_range(array: Array) -> tuple[int, int]:
    with fusing():
        low, high = download(_extremes(array)).tolist()
    return low, high


def value_range(array: Array) -> tuple[int, int]:
    """Return the least and greatest of some integers."""
    return remembered(array, partial(_find_range, array), "range")


def _checked_range(indices: Array, length: int) -> tuple[int, int]:
    """Return bounds that lie in [-length, length) if the indices do, and otherwise their range."""
    bounds = known_bounds(indices)
    if bounds and -length <= bounds[0] and bounds[1] < length:
        return bounds
    base = indices.base
    with lock:
        node = indices._contents
        if operand_of(indices) is node and is_cheap(node):  # it stays pending, and fuses
            low, high = _find_range(indices)
            bounded(indices, low, high)
            return low, high
        # A loop that takes its indices from a table, row by row, then waits no more.
        if (
            base is not None
            and base.dtype == indices.dtype
            and base._layout is base._contents.layout
        ):
            node = computed(base, "it is used as an index")._contents
            if node.facts and not node.shared:
                low, high = value_range(base)
                if -length <= low and high < length:
                    bounded(base, low, high)
                    return low, high
    return value_range(indices)


def in_bounds(indices: Array, length: int, axis: int, original: object = None) -> Array:
    """Return integer `indices` as int64 in [0, length), or raise IndexError.

    If they were uploaded from `original`, that is what is checked.
    """
    low = 0
    if indices.size:
        if isinstance(original, np.ndarray):
            low, high = int(original.min()), int(original.max())
        else:
            low, high = _checked_range(indices, length)
        if low < -length or high >= length:
            worst = high if high >= length else low
            raise IndexError(f"index {worst} is out of bounds for axis {axis} with size {length}")
    if low >= 0 and indices.dtype == INDEX:
        return indices
    with fusing():
        indices = indices.astype(INDEX, copy=False)
        return select(indices < 0, indices + length, indices) if low < 0 else indices


def look_up(
    op: Op, table: Array, inputs: Sequence[Any], dtypes: Sequence[DType], layout: Layout
) -> Array:
    """Apply an op that indexes `table`."""
    computed(table, "it is indexed")
    return new_result(*bind(op, [table, *inputs], (table.dtype, *dtypes), layout))


def gather(table: Array, offsets: Array, layout: Layout) -> Array:
    """Return the elements at `offsets` from the table's first, broadcast to `layout`."""
    return look_up(GATHER, table, [offsets], [INDEX], layout)


def weighted_sum(indices: Sequence[Array], weights: Sequence[int]) -> Array:
    total = None
    with fusing():
        for index, weight in zip(indices, weights, strict=True):
            term = index if weight == 1 else index * weight
            total = term if total is None else total + term
    assert total is not None
    return total


def offsets_in(table: Array | Layout, indices: Sequence[Array | int], shape: Shape) -> Array:
    """Return the element offsets that an index for each axis of `table` picks, over `shape`.

    An int stands for the position along that axis of `shape`.
    """
    if any(stride % table.dtype.itemsize for stride in table.strides):
        raise ValueError(
            "records that lie inside other records cannot be indexed with an array: "
            "index the outer array, one field or a copy"
        )
    with fusing():
        arrays = [
            along(positions(shape[index]), index, len(shape)) if isinstance(index, int) else index
            for index in indices
        ]
        if not arrays:
            return positions(1)[0]
    return weighted_sum(arrays, [stride // table.dtype.itemsize for stride in table.strides])


def take_valid(array: Array, indices: Array, axis: int) -> Array:
    """Do ``take`` for integer indices that are known to lie in [0, n)."""
    return _take(array, indices, axis % array.ndim)


@template
def _take(array: Array, indices: Array, axis: int) -> Array:
    after = array.ndim - 1 - axis
    shape = (*array.shape[:axis], *indices.shape, *array.shape[axis + 1 :])
    with fusing():
        spread = indices.astype(INDEX, copy=False)[(..., *[None] * after)]
    picks = [*range(axis), spread, *range(len(shape) - after, len(shape))]
    return gather(array, offsets_in(array, picks, shape), dense(shape, array.dtype, None, True))
