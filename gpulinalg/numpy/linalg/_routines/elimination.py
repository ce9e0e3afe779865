"""LU, Cholesky and triangular systems, for large matrices."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...._backends import backend
from ...._backends.lapack import INT_MAX, Triangle
from ...._core.array.array import Array
from ...._core.array.results import computed, converted, copy_into
from ...._core.calls import ufuncs
from ...._core.indexing.gather import positions
from ...._ir.layout import dense
from ...._ir.linalg import Job
from ...._lazy.submit import submit
from ..._creation.grids import tril, triu
from ..._elementwise.arithmetic import clip
from ..._elementwise.selecting import where
from ..._products.matrices import matmul
from ..._reductions import folding
from ..._reductions.folding import prod
from .columns import (
    Outcome,
    blanked,
    column_major,
    diagonal,
    identity,
    largest_parts,
    new_info,
    new_vectors,
    stack_of,
    working_copy,
)
from .runner import Routine, run

# A panel has at most this share of the elements that getrf takes, which keeps the copies small.
_PANEL_SHARE = 8


class _Factors(NamedTuple):
    #: L and U in one matrix.
    packed: Array
    pivots: Array
    #: For each matrix, whether it is singular, and whether its results must be NaN.
    singular: Array
    spoiled: Array


def _new_pivots(a: Array) -> Array:
    return new_vectors(a, min(a.shape[-2:]), backend().lapack.pivot_dtype(stack_of(a)))


def _eliminate(a: Array) -> tuple[Array, Array]:
    """Replace a working copy by L and U, and return the pivots and the info."""
    pivots, info = _new_pivots(a), new_info(a)
    submit(backend().lapack.getrf, stack_of(a), writes=[a, pivots, info])
    return pivots, info


def _swap_rows(a: Array, pivots: list[int]) -> None:
    """Exchange each row in turn with its pivot's, which counts from 0."""
    sources: dict[int, int] = {}
    for row, other in enumerate(pivots):
        sources[row], sources[other] = sources.get(other, other), sources.get(row, row)
    a[list(sources)] = computed(a[list(sources.values())])


def _eliminate_by_panels(a: Array) -> tuple[Array, Array]:
    """As `_eliminate`, with a synchronisation for each panel of columns.

    Before CUDA 13.4.1, cuSOLVER overflows as it swaps elements that are 2**31 or more into a matrix.
    """
    (m, n), pivots, info = a.shape[-2:], _new_pivots(a), new_info(a)
    step = max(INT_MAX // (_PANEL_SHARE * m), 1)
    copy_into(info, 0)
    for index in np.ndindex(a.shape[:-2]):
        for first in range(0, min(m, n), step):
            width = min(step, min(m, n) - first)
            rows, end = a[index][first:], first + width
            panel = working_copy(rows[:, first:end], a.dtype)
            swaps, failure = _eliminate(panel)
            swaps = clip(swaps, 1, m - first)  # NaN may have misled the search
            pivots[index][first:end] = swaps + first
            info[index] = info[index] | failure
            _swap_rows(rows, (swaps - 1).tolist())
            rows[:, first:end] = panel
            for column in range(end, n, step):
                block = rows[:, column : column + step]
                (upper,) = run(TRIANGULAR, panel[:width], block[:width], "L1", check=False)
                block[:width] = upper
                block[width:] -= matmul(panel[width:], upper)
    return pivots, info


def _factors(job: Job, a: Array) -> _Factors:
    """Return the LU factorisation of each matrix.

    Factorising the transpose would save little, as a copy is needed anyway, and it would not meet
    an exact zero where NumPy does, as when two rows are equal.
    """
    if job.m >= INT_MAX:
        raise ValueError(f"LU takes at most {INT_MAX - 1:,} rows, not {job.m:,}")
    a = computed(working_copy(a, job.work))
    peak = computed(largest_parts(a))[..., 0, 0]
    pivots, info = _eliminate(a) if job.m * job.n < INT_MAX else _eliminate_by_panels(a)
    # cuSOLVER takes a column of NaN, given or made from infinities, for a column of zeros.
    spoiled = ufuncs.isnan(peak) | (ufuncs.isinf(peak) & (info != 0))
    return _Factors(a, pivots, (info != 0) & ~spoiled, spoiled)


def _large_lu(job: Job, a: Array) -> Outcome:
    packed, pivots, _, spoiled = _factors(job, a)
    # Callers index with these, so they stay in range whatever NaN did to the search for them.
    return Outcome([blanked(packed, spoiled), clip(pivots - 1, 0, job.m - 1)])


def _large_solve(job: Job, a: Array, b: Array) -> Outcome:
    packed, pivots, singular, spoiled = _factors(job, a)
    x = converted(b, column_major((*a.shape[:-1], b.shape[-1]), job.work))
    submit(
        backend().lapack.getrs, stack_of(packed), x.shape[-1], reads=[packed, pivots], writes=[x]
    )
    return Outcome([blanked(x, spoiled)], singular)


def _large_inv(job: Job, a: Array) -> Outcome:
    return _large_solve(job, a, identity(job.n, job.n))


def _large_slogdet(job: Job, a: Array) -> Outcome:
    packed, pivots, singular, spoiled = _factors(job, a)
    entries = blanked(diagonal(packed), spoiled)
    signs = ufuncs.sign(where(pivots == positions(job.n) + 1, entries, -entries))
    sign, logarithm = prod(signs, -1), folding.sum(ufuncs.log(abs(entries)), -1)
    return Outcome([where(singular, 0, sign), where(singular, -math.inf, logarithm)])


def _large_det(job: Job, a: Array) -> Outcome:
    # A plain product of so many pivots could overflow on the way to a modest result.
    sign, logarithm = _large_slogdet(job, a).results
    return Outcome([sign * ufuncs.exp(logarithm)])


def _large_triangular(job: Job, a: Array, b: Array) -> Outcome:
    lower, unit = job.variant[0] == "L", job.variant.endswith("1")
    transposed = not a.mT._layout.c_contiguous
    if a.dtype != job.work or (transposed and not a._layout.c_contiguous):
        a, transposed = converted(a, dense(a.shape, job.work)), True
    x = working_copy(b, job.work)
    triangle = Triangle(lower != transposed, unit, transposed)
    submit(backend().lapack.trsm, stack_of(a), triangle, job.k, reads=[a], writes=[x])
    return Outcome([x], None if unit else folding.any(diagonal(a) == 0, -1))


def _large_cholesky(job: Job, a: Array) -> Outcome:
    # cuSOLVER is twice as fast on the lower triangle, and U is the transposed L of the transpose.
    upper = job.variant == "U"
    factor, info = working_copy(a.mT if upper else a, job.work), new_info(a)
    submit(backend().lapack.potrf, stack_of(factor), writes=[factor, info])
    return Outcome([triu(factor.mT) if upper else tril(factor)], info)


_SINGULAR = "Singular matrix"
SOLVE = Routine("solve", _large_solve, _SINGULAR)
INV = Routine("inv", _large_inv, _SINGULAR)
TRIANGULAR = Routine("triangular", _large_triangular, _SINGULAR)
DET = Routine("det", _large_det)
SLOGDET = Routine("slogdet", _large_slogdet)
LU = Routine("lu", _large_lu)
CHOLESKY = Routine("cholesky", _large_cholesky, "Matrix is not positive definite")
