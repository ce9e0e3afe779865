"""QR of large matrices: Cholesky-QR twice where that is safe, and Householder's otherwise."""

from __future__ import annotations

import math

import numpy as np

from ...._backends import backend
from ...._backends.lapack import INT_MAX
from ...._core.array.array import Array
from ...._core.array.results import converted, copy_into
from ...._core.calls import ufuncs
from ...._ir.layout import dense
from ...._ir.linalg import Job
from ...._lazy.submit import submit
from ..._creation.grids import triu
from ..._elementwise.selecting import where
from ..._products.matrices import matmul
from ..._reductions import folding
from ..._shapes.joining import concatenate
from .columns import (
    Outcome,
    adjoint,
    below_diagonal,
    diagonal,
    identity,
    new_matrices,
    new_vectors,
    stack_of,
    working_copy,
)
from .elimination import CHOLESKY, TRIANGULAR
from .runner import Routine, run

# Cholesky-QR needs this many rows, and this many for each column, to repay its synchronisation.
_TALL_ROWS = 4096
_TALL_RATIO = 8
# Multiplying by R's inverse is faster than solving with R, but scales the residual by the result
# of `_growth`, so it is done only up to this.
_PRODUCT_GROWTH = 4
# How far the condition number stays below eps ** -0.5, where the Gram matrix loses every digit.
_MARGIN = 32
# orgqr counts its workspace in 32 bits too, and asks for up to this many elements more than Q has.
_ORGQR_EXTRA = 1 << 16


def _large_qr(job: Job, a: Array) -> Outcome:
    if job.variant in ("reduced", "r") and job.m >= max(_TALL_ROWS, _TALL_RATIO * job.n):
        results = _cholesky_qr(job, a)
        if results is not None:
            return Outcome(results)
    is_wide = job.n >= max(_TALL_ROWS, _TALL_RATIO * job.m)
    return Outcome(_square_first(job, a) if is_wide else _householder(job, a))


def _gram_factor(a: Array) -> tuple[Array, Array]:
    """Return the Gram matrix and its upper Cholesky factor, which is NaN if there is none."""
    gram = matmul(adjoint(a), a)
    return gram, run(CHOLESKY, gram, variant="U", check=False)[0]


def _solved(triangle: Array, b: Array, variant: str) -> Array:
    return run(TRIANGULAR, triangle, b, variant, check=False)[0]


def _growth(gram: Array, inverse: Array) -> float:
    """Return the largest column norm of R's inverse, had the matrix's columns been of norm 1.

    It is within a factor of n of their condition number. It is NaN if the Gram matrix overflowed,
    lost digits to underflow, or was not definite.
    """
    limits = np.finfo(gram.dtype)
    squares = diagonal(gram).real[..., None]
    squares = where(squares > float(limits.tiny / limits.eps), squares, math.nan)
    return math.sqrt(folding.max(folding.sum(squares * ufuncs.square(abs(inverse)), -2)))


def _cholesky_qr(job: Job, a: Array) -> list[Array] | None:
    """Return the results, with R's diagonal positive, or None if they would be inaccurate."""
    if a.dtype != job.work or not a._layout.dense:
        a = converted(a, dense(a.shape, job.work))
    gram, first = _gram_factor(a)
    ones = converted(identity(job.n, job.n), dense(gram.shape, job.work))
    inverse = _solved(first, ones, "U")
    growth = _growth(gram, inverse)
    if not growth * _MARGIN * math.sqrt(job.n * np.finfo(job.work).eps) <= 1:
        return None
    q = matmul(a, inverse) if growth <= _PRODUCT_GROWTH else _solved(first.mT, a.mT, "L").mT
    # This q is nearly orthonormal, so the second factor is nearly the identity.
    _, second = _gram_factor(q)
    head = [] if job.variant == "r" else [matmul(q, _solved(second, ones, "U"))]
    return [*head, matmul(second, first)]


def _square_first(job: Job, a: Array) -> list[Array]:
    """Factorise a wide matrix's first square alone, which decides all the reflectors.

    cuSOLVER wants up to 1,024 elements of workspace for each column, however few the rows.
    """
    square, head = job._replace(n=job.m), a[..., : job.m]
    q, r = _householder(square._replace(variant="reduced"), head)
    tail = matmul(adjoint(q), a[..., job.m :])
    if job.variant == "raw":
        packed, tau = _householder(square, head)
        return [concatenate([packed, tail], -1), tau]
    r = concatenate([r, tail], -1)
    return [r] if job.variant == "r" else [q, r]


def _householder(job: Job, a: Array) -> list[Array]:
    a = working_copy(a, job.work)
    tau = new_vectors(a, min(job.m, job.n), job.work)
    submit(backend().lapack.geqrf, stack_of(a), writes=[a, tau])
    return from_reflectors(job, a, tau)


def from_reflectors(job: Job, a: Array, tau: Array) -> list[Array]:
    """Return the job's results, given a working copy that `geqrf` has left. It may overwrite that."""
    k = min(job.m, job.n)
    if job.variant == "raw":
        return [a, tau]
    columns = job.m if job.variant == "complete" else k
    r = triu(a[..., :columns, :])
    if job.variant == "r":
        return [r]
    if stack_of(a).length > 1 or job.m * columns + _ORGQR_EXTRA > INT_MAX:
        return [_block_reflector(a[..., :k], tau, columns), r]
    q = a
    if columns != job.n:
        q = new_matrices(a, job.m, columns)
        copy_into(q[..., :k], a[..., :k])
        copy_into(q[..., k:], 0)
    submit(backend().lapack.orgqr, stack_of(q), k, reads=[tau], writes=[q])
    return [q, r]


def _block_reflector(packed: Array, tau: Array, columns: int) -> Array:
    """Return the first columns of Q = I - V T V*, where orgqr cannot: it has no batched form.

    T solves (I + diag(tau) N) T = diag(tau), where N is the part of V* V above the diagonal.
    """
    m, k = packed.shape[-2:]
    depth = below_diagonal(m, k)
    v = where(depth > 0, packed, depth == 0)
    vh, factors = adjoint(v), tau[..., None]
    weights = _solved(factors * matmul(vh, v), factors * vh[..., :columns], "U1")
    return identity(m, columns) - matmul(v, weights)


QR = Routine("qr", _large_qr)
