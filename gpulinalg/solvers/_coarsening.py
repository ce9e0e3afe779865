"""The prolongators of smoothed aggregation, after Vaněk, Mandel and Brezina (1996)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._core.array.array import Array
from .._core.calls import ufuncs
from .._core.indexing.gather import positions
from .._core.indexing.scatter import scatter
from ..numpy._creation.filling import ones, zeros
from ..numpy._elementwise.selecting import flatnonzero, where
from ..numpy._reductions import folding
from ..scipy.sparse import csr_array
from ..scipy.sparse._pattern import picked, starts_of
from ._aggregation import Nodes, entry_rows

# A mode with less than this share of its length outside the earlier ones adds nothing to an aggregate.
_INDEPENDENT = 1e-10
# The Jacobi step's weight, times the spectral radius. This damps the upper spectrum most evenly.
_WEIGHT = 4 / 3
# A row this many times longer than the mean is not smoothed, as that would fill the coarse matrix.
_DENSE_ROW = 30
# Nor is a column spread along an entry under this share of its row's largest, if there is one mode.
_WEAK = 0.05


class Tentative(NamedTuple):
    prolongator: csr_array
    #: The coarse modes, which it takes to the fine ones.
    modes: Array
    nodes: Nodes


def with_data(a: csr_array, data: Array) -> csr_array:
    result = a.copy()
    result.data = data
    return result


def tentative(groups: Nodes, modes: Array) -> Tentative:
    """Take the QR factors of the modes on all aggregates at once, by Gram-Schmidt done twice."""
    (n, k), count = modes.shape, groups.total
    is_member = groups.numbers >= 0
    members, owner = flatnonzero(is_member), where(is_member, groups.numbers, 0)
    # Adding up by a sparse product takes the same order on every run.
    sums = csr_array((ones(len(members)), (picked(owner, members), members)), (count, n))
    q, r = where(is_member[:, None], modes, 0), zeros((count, k, k), modes.dtype)
    wholes = ufuncs.sqrt(sums @ abs(q) ** 2)
    for j in range(k):
        column = q[:, j]
        for _ in range(2 if j else 0):
            parts = sums @ (q[:, :j].conj() * column[:, None])
            column = column - (q[:, :j] * picked(parts, owner)).sum(1)
            r[:, :j, j] += parts
        lengths = ufuncs.sqrt(sums @ abs(column) ** 2)
        is_new = lengths > _INDEPENDENT * wholes[:, j]
        r[:, j, j] = where(is_new, lengths, 0)
        q[:, j] = column * picked(where(is_new, 1 / lengths, 0), owner)
    is_kept = r.diagonal(0, 1, 2) != 0
    kept = flatnonzero(is_kept)
    numbers = folding.cumsum(is_kept).reshape(count, k) - 1
    is_entry = q != 0
    parts_of = q[is_entry], picked(numbers, owner)[is_entry], starts_of(is_entry.sum(1))
    coarse_nodes = Nodes(picked(positions(count * k) // k, kept), count)
    return Tentative(
        csr_array(parts_of, (n, len(kept))), picked(r.reshape(-1, k), kept), coarse_nodes
    )


def _lumped(a: csr_array, rows: Array, mode: Array) -> Array:
    """Return the values with the weak ones moved to the diagonal, so that ``a @ mode`` is the same."""
    sizes = where(rows == a.indices, 0, abs(a.data * picked(mode, a.indices)))
    tops = zeros(len(mode), sizes.dtype)
    scatter(tops, rows, sizes, combine=np.maximum)
    is_weak = (sizes > 0) & (sizes < _WEAK * picked(where(mode == 0, 0, tops), rows))
    moved = where(mode == 0, 0, with_data(a, where(is_weak, a.data, 0)) @ mode / mode)
    return where(is_weak, 0, a.data + where(rows == a.indices, picked(moved, rows), 0))


def smoothed(
    a: csr_array, inverse: Array, radius: float, modes: Array, prolongator: csr_array
) -> csr_array:
    """Take a Jacobi step on each column, given the inverse of the diagonal."""
    rows, lengths = entry_rows(a), a.indptr[1:] - a.indptr[:-1]
    values = _lumped(a, rows, modes[:, 0]).astype(a.dtype) if modes.shape[1] == 1 else a.data
    weights = where(lengths > _DENSE_ROW * a.nnz / a.shape[0], 0, _WEIGHT / radius * inverse)
    step = with_data(a, (rows == a.indices) - picked(weights, rows) * values)
    step.eliminate_zeros()
    return step @ prolongator.astype(a.dtype, copy=False)
