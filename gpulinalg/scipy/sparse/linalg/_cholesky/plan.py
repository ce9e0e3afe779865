"""Lays out a tree of fronts for the device, once for each pattern.

A front is a dense matrix over its own unknowns, the pivots, and those of its ancestors that they
touch, its boundary. The fronts of one depth are padded to a few common sizes, so that each batch
is a stack of matrices. A boundary starts with a row of zeros, which is what padding reads.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....._backends import backend
from ....._backends.block import usage
from ....._core.array.array import Array
from ....._core.exchange.inputs import as_array
from ....._core.indexing.gather import positions
from ....._core.types import HostArray
from ....._ir.dtypes import INDEX
from ....._settings import settings
from .....numpy._creation.filling import full, zeros
from .....numpy._creation.ranges import arange
from .....numpy._elementwise.selecting import flatnonzero, where
from .....numpy._shapes.joining import concatenate
from .....numpy._sorting.ordering import argsort, searchsorted, sort
from .....numpy._sorting.sets import unique
from ..._csr import placed
from ..._pattern import Pattern, frozen, index_dtype, picked
from .tree import Tree, dissect, sibling_ranks

# A batch is split in two if that spares this many elements of padding: memory against launches.
_PADDING = 1 << 19


class Batch(NamedTuple):
    """`length` fronts, each with `pivots` rows and then `boundary` more."""

    length: int
    pivots: int
    boundary: int
    #: Where its pivots start among those of all batches.
    first: int
    #: The matrix's entries, as places in its data and in these fronts' first `pivots` columns.
    sources: Array
    targets: Array
    #: By front, child and row: the row of that child's boundary.
    child_rows: Array
    #: By front and child: where its update matrix starts, its width, and where its vector starts.
    children: Array
    #: By front and row of its boundary: that unknown's place among all pivots.
    above: Array


class Plan(NamedTuple):
    #: The batches of each depth, from the leaves to the root.
    levels: list[list[Batch]]
    #: Each unknown's place among the pivots of all batches, and their number with the padding.
    places: Array
    pivots: int
    #: The most elements that a factorisation holds at once.
    elements: int


def check_memory(nbytes: float) -> None:
    """Refuse a factor that cannot fit."""
    limits = [x for x in (settings.memory_limit, backend().device.memory) if x]
    room = min(limits, default=np.inf) - usage.now
    if nbytes > room:
        raise MemoryError(
            f"this sparse factorisation needs at least {nbytes:,.0f} bytes, and {room:,.0f} are "
            "free. Use cg with M=gpulinalg.solvers.multigrid(a), which needs little memory."
        )


def _boundaries(pattern: Pattern, tree: Tree, pivots: HostArray) -> Array:
    """Return ``front * n + unknown`` for each unknown of each boundary, sorted."""
    n, front_of, depths = pattern.shape[0], as_array(tree.front_of), as_array(tree.depths)
    parents = as_array(tree.parents)
    fronts = picked(front_of, pattern.rows())
    is_above = picked(depths, picked(front_of, pattern.columns)) < picked(depths, fronts)
    own = unique((fronts * n + pattern.columns)[is_above])
    own_depths, found, inherited = picked(depths, own // n), [own[:0]], own[:0]
    stored = float(np.sum(pivots.astype(float) ** 2))
    for depth in range(tree.depths.max(), 0, -1):
        check_memory(8 * stored)  # the boundaries alone may not fit, so this cannot wait
        found.append(keys := unique(concatenate([own[own_depths == depth], inherited])))
        fronts, unknowns = keys // n, keys % n
        stored += float(picked(as_array(pivots), fronts).sum())
        fronts = picked(parents, fronts)
        inherited = (fronts * n + unknowns)[picked(front_of, unknowns) != fronts]
    return sort(concatenate(found))


def _split(fronts: HostArray, sizes: HostArray) -> Iterator[HostArray]:
    """Yield batches. `sizes` has every front's pivots in one row, and its boundary in another."""

    def costs(order: HostArray) -> HostArray:
        sides = np.maximum.accumulate(sizes[:, order], 1).sum(0, float)
        return np.asarray(sides**2 * np.arange(1, len(order) + 1))

    best, parts = costs(fronts)[-1] - _PADDING, None
    for key in sizes[:, fronts] if len(fronts) > 1 else ():
        order = fronts[np.argsort(key, kind="stable")]
        totals = costs(order)[:-1] + costs(order[::-1])[-2::-1]
        if totals.min() < best:
            best, parts = totals.min(), np.split(order, [totals.argmin() + 1])
    if parts is None:
        yield fronts
    for part in parts or ():
        yield from _split(part, sizes)


def _starts(lengths: HostArray, order: HostArray) -> HostArray:
    """Return where each front's part starts, if they lie end to end in `order`."""
    result = np.empty_like(lengths)
    result[order] = np.cumsum(lengths[order]) - lengths[order]
    return result


def make_plan(pattern: Pattern) -> Plan:
    """The pattern is symmetric and canonical, and has its whole diagonal."""
    n, tree = pattern.shape[0], dissect(pattern)
    parents, count = tree.parents, len(tree.parents)
    own = np.bincount(tree.front_of, minlength=count)
    keys = _boundaries(pattern, tree, own)
    key_starts = searchsorted(keys, arange(count + 1) * n)
    sizes = np.stack([np.maximum(own, 1), np.diff(key_starts.get()) + 1])
    by_depth = [np.flatnonzero(tree.depths == d) for d in range(tree.depths.max(), -1, -1)]
    grouped = [list(_split(fronts, sizes)) for fronts in by_depth]

    # From here on, a front has the sizes of its batch.
    batches = [fronts for level in grouped for fronts in level]
    slots, fan = sibling_ranks(parents), np.bincount(parents + 1, minlength=count + 1)[1:]
    for fronts in batches:
        sizes[:, fronts], fan[fronts] = sizes[:, fronts].max(1, keepdims=True), fan[fronts].max()
    (pivots, boundary), sides, order = sizes, sizes.sum(0), np.concatenate(batches)
    updates = [np.sum(boundary[fronts].astype(float) ** 2) for fronts in by_depth]
    work = max(len(x) * float(sides[x[0]]) ** 2 for x in batches)
    elements = int(
        np.sum(pivots * sides.astype(float)) + max(np.add(updates, [0, *updates[:-1]])) + work
    )
    check_memory(8 * elements)
    first, panel, table, edge = (
        _starts(x, order) for x in (pivots, pivots * sides, fan * sides, boundary)
    )

    # A level's update matrices and vectors lie end to end, and so are found from the level above.
    children = np.zeros((3, count, max(fan.max(), 1)), INDEX)
    for level in grouped[:-1]:
        fronts = np.concatenate(level)
        widths = boundary[fronts]
        starts = np.cumsum(widths**2) - widths**2, widths, np.cumsum(widths) - widths
        children[:, parents[fronts], slots[fronts]] = starts

    front_of, ranks = as_array(tree.front_of), as_array(sibling_ranks(tree.front_of))

    def of(values: HostArray, fronts: Array) -> Array:
        return picked(as_array(values), fronts)

    def boundary_row(fronts: Array, unknowns: Array) -> Array:
        return searchsorted(keys, fronts * n + unknowns) - picked(key_starts, fronts) + 1

    def row(fronts: Array, unknowns: Array) -> Array:
        lower = of(pivots, fronts) + boundary_row(fronts, unknowns)
        return where(picked(front_of, unknowns) == fronts, picked(ranks, unknowns), lower)

    places, total = of(first, front_of) + ranks, int(pivots.sum())
    holders, unknowns = keys // n, keys % n
    rows, uppers = positions(len(keys)) - picked(key_starts, holders) + 1, of(parents, holders)
    at = of(table, uppers) + of(slots, holders) * of(sides, uppers) + row(uppers, unknowns)
    child_rows = frozen(placed(rows, at, int((fan * sides).sum())), index_dtype(n + 1))
    above = full(int(boundary.sum()), total, index_dtype(total))
    above[of(edge, holders) + rows] = picked(places, unknowns)

    # Entry (a, b) goes to column a and row b of a's front. A padding pivot gets the 1 after the data.
    a, b, depths = pattern.rows(), pattern.columns, of(tree.depths, front_of)
    sources = flatnonzero(picked(depths, b) <= picked(depths, a))
    a, b = picked(a, sources), picked(b, sources)
    holders = picked(front_of, a)
    targets = of(panel, holders) + row(holders, b) * of(pivots, holders) + picked(ranks, a)
    padded = np.repeat(np.arange(count), pivots - own)
    diagonal = panel[padded] + (own[padded] + sibling_ranks(padded)) * (pivots[padded] + 1)
    targets = concatenate([targets, as_array(diagonal)])
    sources = concatenate([sources, zeros(len(padded), INDEX) + pattern.count])
    by_target = argsort(targets)
    targets, sources = picked(targets, by_target), picked(sources, by_target)
    sources = frozen(sources, index_dtype(pattern.count))
    cuts = [*searchsorted(targets, as_array(panel[[x[0] for x in batches]])).tolist(), len(sources)]
    ranges = iter(map(slice, cuts, cuts[1:]))

    def batch(fronts: HostArray) -> Batch:
        head, length, entries = fronts[0], len(fronts), next(ranges)
        k, r, c = (int(x[head]) for x in (pivots, boundary, fan))
        return Batch(
            *(length, k, r, int(first[head]), sources[entries]),
            frozen(targets[entries] - int(panel[head]), index_dtype(length * k * (k + r))),
            child_rows[table[head] :][: length * c * (k + r)].reshape(length, c, k + r),
            as_array(children[:, fronts, :c].copy()),
            above[edge[head] :][: length * r].reshape(length, r),
        )

    levels = [[batch(fronts) for fronts in level] for level in grouped]
    return Plan(levels, frozen(places, INDEX), total, elements)
