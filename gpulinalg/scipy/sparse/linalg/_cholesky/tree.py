"""Orders the unknowns by nested dissection, and groups them into a tree of fronts. On the host."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pymetis
import scipy.sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from ....._core.exchange.inputs import as_array
from ....._core.types import HostArray
from ....._ir.dtypes import INDEX
from .....numpy._sorting.sets import unique
from ..._csr import Csr
from ..._pattern import Assembly, Pattern, picked

# A subtree of up to this many unknowns is one dense front: stored zeros against levels of the tree.
_LEAF = 32
#: The most children of a front. Each costs a load for every element of its parent.
MOST_CHILDREN = 4


class Tree(NamedTuple):
    """A front is a set of unknowns that are eliminated together. It may be empty."""

    front_of: HostArray
    #: Of each front, or -1.
    parents: HostArray
    #: From the root.
    depths: HostArray


def _by_equal_rows(pattern: Pattern) -> HostArray:
    weights = np.random.default_rng(0).integers(2**63, size=pattern.shape[0])
    _, firsts, ranks = unique(pattern.sums(as_array(weights)), True, True)
    # METIS is quicker in the given order, where neighbours are usually near in memory.
    return firsts.argsort().argsort()[ranks].get()


def _by_similar_rows(pattern: Pattern) -> HostArray:
    """Join each unknown to the next if their rows overlap much more than the rows around them do."""
    is_shared = pattern.find(pattern.rows() + 1, pattern.columns)[1]
    shared, lengths = Csr(pattern, is_shared).row_counts(is_shared).get(), pattern.lengths().get()
    overlap = shared[:-1] / (lengths[:-1] + lengths[1:] - shared[:-1])
    around = np.lib.stride_tricks.sliding_window_view(np.pad(overlap, 2, "edge"), 5).min(1)
    return np.cumsum(np.r_[False, (overlap < 0.4) | (overlap < 1.25 * around)])


def _compressed(pattern: Pattern) -> tuple[HostArray, scipy.sparse.csr_array]:
    """Make one vertex of a node's unknowns. Any grouping is valid, and this one costs little fill.

    Their rows are the same, except where terms have cancelled, as they do on a regular mesh.
    """
    vertex_of = _by_equal_rows(pattern)
    if vertex_of.max() > 0.75 * len(vertex_of):
        vertex_of = _by_similar_rows(pattern)
    vertices, shape = as_array(vertex_of), (int(vertex_of.max()) + 1,) * 2
    rows, columns = picked(vertices, pattern.rows()), picked(vertices, pattern.columns)
    is_edge = rows != columns
    graph = Assembly(shape, rows[is_edge], columns[is_edge]).pattern
    parts = np.ones(graph.count, bool), graph.columns.get(), graph.starts.get()
    return vertex_of, scipy.sparse.csr_array(parts, shape)


def _positions(graph: scipy.sparse.csr_array) -> HostArray:
    """Return each vertex's place in the order of elimination."""
    if not graph.nnz:
        return np.arange(graph.shape[0])
    integer = pymetis.zero_copy_dtype()
    adjacency = pymetis.CSRAdjacency(graph.indptr.astype(integer), graph.indices.astype(integer))
    # Rows 20 times as long as the mean go last, and the separators are refined only once.
    options = pymetis.Options(seed=0, pfactor=200, niter=1, compress=0)
    return np.asarray(pymetis.nested_dissection(adjacency, options=options)[1], INDEX)


def _elimination_tree(
    graph: scipy.sparse.csr_array, positions: HostArray, weights: HostArray
) -> tuple[HostArray, HostArray]:
    """Return, by position, each vertex's parent and the unknowns of its subtree.

    Vertices join as the edges appear in order of their later ends, so a spanning tree that is
    minimal in that order gives the same parents as the whole graph, from far fewer edges.
    """
    n = len(positions)
    early, late = np.repeat(positions, np.diff(graph.indptr)), positions[graph.indices]
    early, late = early[early < late], late[early < late]
    edges = scipy.sparse.csr_array((late.astype(float), (late, early)), (n, n))
    spanning = minimum_spanning_tree(edges, overwrite=True).tocoo()
    parents, roots, sizes = [-1] * n, list(range(n)), weights.tolist()
    for parent, child in zip(spanning.row.tolist(), spanning.col.tolist(), strict=True):
        while (above := roots[child]) != child:
            roots[child], child = parent, above
        parents[child] = roots[child] = parent
        sizes[parent] += sizes[child]
    return np.array(parents), np.array(sizes)


def _ends(links: HostArray) -> HostArray:
    """Follow links until each reaches one that points to itself."""
    while not np.array_equal(further := links[links], links):
        links = further
    return links


def _running(keys: HostArray, amounts: HostArray) -> HostArray:
    """Return for each item the sum of the amounts of the earlier ones with its key."""
    order = np.argsort(keys, kind="stable")
    before, result = np.cumsum(amounts[order]) - amounts[order], np.empty_like(amounts)
    result[order] = before - before[np.searchsorted(keys[order], keys[order])]
    return result


def sibling_ranks(parents: HostArray) -> HostArray:
    return _running(parents, np.ones_like(parents))


def _fronts(parents: HostArray, sizes: HostArray) -> tuple[HostArray, HostArray]:
    """Return each vertex's front, and each front's parent."""
    n, is_large, has_parent = len(parents), sizes > _LEAF, parents >= 0
    # A separator is a chain of vertices, each the only large child of the next.
    large_children = np.bincount(parents[is_large & has_parent], minlength=n)
    merges = has_parent & np.where(is_large, large_children[parents] == 1, ~is_large[parents])
    tops = _ends(np.where(merges, parents, np.arange(n)))
    # Small subtrees below the same front are packed into leaves of about one size.
    small = np.flatnonzero(~is_large & ~merges)
    above = np.where(has_parent[small], tops[parents[small]], -1)
    bins = _running(above, sizes[small]) // _LEAF
    _, firsts, ranks = np.unique(above * (bins.max(initial=0) + 1) + bins, True, True)
    tops[small] = small[firsts[ranks]]
    heads, front_of = np.unique(tops[tops], return_inverse=True)
    return front_of, np.where(has_parent[heads], front_of[parents[heads]], -1)


def _with_few_children(parents: HostArray) -> HostArray:
    """Put empty fronts between a front and its children, for as long as it has too many."""
    while True:
        counts = np.bincount(parents + 1, minlength=len(parents) + 1)
        crowded = np.flatnonzero((parents >= 0) & (counts[parents + 1] > MOST_CHILDREN))
        if not crowded.size:
            return parents
        keys = parents[crowded] * len(parents) + sibling_ranks(parents[crowded]) // MOST_CHILDREN
        added, ranks = np.unique(keys, return_inverse=True)
        parents[crowded] = len(parents) + ranks
        parents = np.concatenate([parents, added // len(parents)])


def _depths(parents: HostArray) -> HostArray:
    depths, links = (
        (parents >= 0).astype(INDEX),
        np.where(parents < 0, np.arange(len(parents)), parents),
    )
    while depths[links].any():
        depths, links = depths + depths[links], links[links]
    return depths


def dissect(pattern: Pattern) -> Tree:
    """Return the tree for a symmetric pattern that has its whole diagonal."""
    vertex_of, graph = _compressed(pattern)
    positions = _positions(graph)
    position_of = positions[vertex_of]
    front_of, parents = _fronts(*_elimination_tree(graph, positions, np.bincount(position_of)))
    parents = _with_few_children(parents)
    return Tree(front_of[position_of], parents, _depths(parents))
