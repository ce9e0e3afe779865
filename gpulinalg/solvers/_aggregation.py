"""Groups a matrix's unknowns into aggregates, in parallel and the same way on every run.

The unknowns of one **node** stay together. Roots are chosen at least three strong connections
apart (Bell, Dalton and Olson, 2012), and what they leave is searched again (Kelley and
Rajamanickam, 2022).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._core.array.array import Array
from .._core.calls import ufuncs
from .._core.indexing.gather import positions
from .._core.indexing.scatter import count_into, scatter
from ..numpy._creation.filling import ones, zeros
from ..numpy._elementwise.selecting import where
from ..numpy._reductions import folding
from ..numpy.random._generators import default_rng
from ..scipy.sparse import csr_array
from ..scipy.sparse._pattern import owners, picked

# A connection is strong if it has this share of the strongest at either end. A larger share follows
# anisotropy and jumps in the material more closely, and gives larger coarse matrices.
_STRONG = 0.2
# The neighbours without an aggregate that a root of the second search needs. Fewer give smaller
# aggregates, and so fewer iterations and larger coarse matrices.
_FEWEST_NEIGHBOURS = 4
# Rounds in which the nodes that are left join a neighbour's aggregate.
_JOINS = 3


class Nodes(NamedTuple):
    #: For each unknown.
    numbers: Array
    total: int


def entry_rows(a: csr_array) -> Array:
    return owners(a.indptr, a.nnz).astype(a.indices.dtype)


def nodes_of(modes: Array) -> Nodes:
    """Tell from the translations among `modes` which consecutive unknowns share a point.

    A translation is a column with one value on its own unknowns and zero on the rest. These come
    in turn at each point, and fixed ones may be missing. Without that, each unknown is a node.
    """
    n, k = modes.shape
    sizes = abs(modes)
    is_translation = ((sizes == 0) | (sizes == sizes.max(0))).all(0) & (sizes == 0).any(0)
    direction = where((sizes > 0) & is_translation, positions(k), k).min(1)
    is_first = ones(n, bool)
    is_first[1:] = (direction[1:] < k) & (direction[1:] <= direction[:-1])
    numbers = folding.cumsum(is_first) - 1
    if n > k and (numbers[k:] == numbers[:-k]).any():
        return Nodes(positions(n), n)
    return Nodes(numbers, int(numbers[-1]) + 1)


class _Graph(NamedTuple):
    rows: Array
    columns: Array

    def spread(self, values: Array) -> Array:
        """Return the largest of each node's value and its neighbours'."""
        result = values.copy()
        scatter(result, self.rows, picked(values, self.columns), combine=np.maximum)
        return result

    def only(self, kept: Array) -> _Graph:
        return _Graph(self.rows[kept], self.columns[kept])


def _roots(graph: _Graph, candidates: Array, priorities: Array) -> Array:
    """Return a maximal set of the candidates, no two of which are within two edges."""
    root = len(priorities) + 1
    state = where(candidates, priorities, 0)
    while (is_open := (state > 0) & (state < root)).any():
        top = graph.spread(graph.spread(state))
        state = where(is_open & (top == state), root, where(is_open & (top == root), 0, state))
    return state == root


def aggregates(rows: Array, columns: Array, strengths: Array, nodes: Nodes) -> Nodes:
    """Return each unknown's aggregate, or -1 for none, given the entries that couple them."""
    n = nodes.total
    squares = strengths * strengths
    if n < len(nodes.numbers):
        places = picked(nodes.numbers, rows), picked(nodes.numbers, columns)
        merged = csr_array((squares, places), (n, n))
        rows, columns, squares = entry_rows(merged), merged.indices, merged.data
    squares = where(rows == columns, 0, squares).astype(np.float32)
    tops = zeros(n, np.float32)
    scatter(tops, rows, squares, combine=np.maximum)
    least = _STRONG**2 * ufuncs.maximum(picked(tops, rows), picked(tops, columns))
    graph = _Graph(rows, columns).only((squares > 0) & (squares >= least))
    priorities = (default_rng(0).permutation(n) + 1).astype(columns.dtype)
    # Until the end, an aggregate is named by its root's number plus one.
    names, is_root = zeros(n, columns.dtype), zeros(n, bool)
    for fewest in (1, _FEWEST_NEIGHBOURS):
        if not len(graph.rows):
            break
        roots = _roots(graph, count_into(n, graph.rows) >= fewest, priorities)
        own = where(roots, positions(n) + 1, 0).astype(names.dtype)
        names, is_root = where(roots, own, names + graph.spread(own)), is_root | roots
        graph = graph.only((picked(names, graph.rows) == 0) & (picked(names, graph.columns) == 0))
    # As integers these keep their order, less the last bits, in which equal ones may differ.
    weights = (squares.view(np.int32) + (1 << 14)) >> 15
    for _ in range(_JOINS):
        offers, best = picked(names, columns), zeros(n, np.int64)
        is_offer = (picked(names, rows) == 0) & (offers > 0) & (squares > 0)
        scatter(best, rows, weights.astype(np.int64) * (n + 1) + offers, is_offer, np.maximum)
        names = names + (best % (n + 1)).astype(names.dtype)
    ranks = folding.cumsum(is_root)
    numbers = where(names > 0, picked(ranks, where(names > 0, names - 1, 0)), 0) - 1
    return Nodes(picked(numbers, nodes.numbers), int(ranks[-1]))
