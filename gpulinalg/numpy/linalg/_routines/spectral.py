"""Eigenvalues and singular values of large matrices."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...._backends import backend
from ...._core.array.array import Array
from ...._core.array.results import computed
from ...._core.array.templates import template
from ...._core.calls import ufuncs
from ...._ir.dtypes import DType, real_dtype
from ...._ir.linalg import Job, has_kernel
from ...._lazy.submit import submit
from ..._elementwise.arithmetic import clip
from ..._elementwise.selecting import where
from ..._products.matrices import matmul
from ..._rearranging.repeating import roll
from ..._reductions import folding
from ..._shapes.joining import concatenate
from .columns import (
    Outcome,
    adjoint,
    hermitian,
    identity,
    largest_parts,
    new_info,
    new_matrices,
    new_vectors,
    stack_of,
    working_copy,
)
from .orthogonal import QR
from .runner import Routine, run

# From this many rows for each column, a QR and the SVD of its R beat the SVD of the whole.
_QR_FIRST_RATIO = 2


class _Screened(NamedTuple):
    """Matrices made finite and scaled to a safe range, so that cuSOLVER's iterations end."""

    #: Not yet computed. Each input times its `scale`, or the identity if it was not finite.
    matrices: Array
    #: A power of two for each matrix, or NaN, with an axis of length 1 after the stack's.
    scale: Array

    def outcome(self, results: list[Array], info: Array) -> Outcome:
        return Outcome(results, ufuncs.logical_or(info, ufuncs.isnan(self.scale[..., 0])))


@template
def _scale_for(peak: Array, dtype: DType) -> Array:
    """Scaling would flush a graded matrix's small entries, so only extreme matrices get it."""
    top, peak = np.finfo(dtype).maxexp, peak.astype(dtype)
    exponent = ufuncs.frexp(peak)[1]
    shift = where(abs(exponent) > top // 4, clip(-exponent, 2 - top, top - 2), 0)
    return where(ufuncs.isfinite(peak), ufuncs.ldexp(dtype.type(1), shift), np.nan)


@template
def _scaled(a: Array, scale: Array) -> Array:
    return where(ufuncs.isnan(scale), identity(*a.shape[-2:]), a * scale)


def _screened(a: Array, work: DType) -> _Screened:
    scale = computed(_scale_for(largest_parts(a), real_dtype(work)))
    return _Screened(_scaled(a, scale), scale[..., 0])


def _large_eigh(job: Job, a: Array) -> Outcome:
    screened = _screened(hermitian(a, job.variant != "U"), job.work)
    v, with_vectors = working_copy(screened.matrices, job.work), job.routine == "eigh"
    w, info = new_vectors(v, job.n, real_dtype(job.work)), new_info(v)
    submit(backend().lapack.syevd, stack_of(v), with_vectors, writes=[v, w, info])
    return screened.outcome([w / screened.scale, *[v] * with_vectors], info)


def _large_eig(job: Job, a: Array) -> Outcome:
    screened = _screened(a, job.work)
    a, n = working_copy(screened.matrices, job.work), job.n
    w, info = new_vectors(a, n, np.promote_types(job.work, np.complex64)), new_info(a)
    v = new_matrices(a, n, n) if job.routine == "eig" else None
    submit(backend().lapack.geev, stack_of(a), writes=[a, w, v, info])
    vectors = [] if v is None else [v if v.dtype.kind == "c" else _unpacked(v, w)]
    return screened.outcome([w * (1 / screened.scale), *vectors], info)


def _unpacked(v: Array, w: Array) -> Array:
    """Return a real matrix's eigenvectors, given two real columns for each conjugate pair."""
    side = w.imag[..., None, :]
    real = where(side < 0, roll(v, 1, -1), v)
    imaginary = where(side > 0, roll(v, -1, -1), where(side < 0, -v, 0))
    return real + 1j * imaginary


def _large_svd(job: Job, a: Array) -> Outcome:
    if job.m < job.n:
        results, failed = _large_svd(job._replace(m=job.n, n=job.m), a.mT)
        if job.routine == "svd":
            results = [results[2].mT, results[1], results[0].mT]
        return Outcome(results, failed)
    screened = _screened(a, job.work)
    columns = 0 if job.routine == "svdvals" else job.m if job.variant == "full" else job.n
    count = math.prod(a.shape[:-2])
    has_small_r = has_kernel(job._replace(m=job.n), count, backend().shared_bytes)
    if job.m >= _QR_FIRST_RATIO * job.n or has_small_r:
        results, info = _svd_by_qr(screened.matrices, columns)
    else:
        attempt = _polar_svd(screened.matrices, columns) if columns else None
        results, info = attempt or _classical_svd(screened.matrices, columns)
    place = 1 if columns else 0
    results[place] = results[place] / screened.scale
    return screened.outcome(results, info)


def _svd_by_qr(a: Array, columns: int) -> tuple[list[Array], Array]:
    n = a.shape[-1]
    if not columns:
        (s,) = run(SVDVALS, run(QR, a, variant="r")[0], check=False)
        return [s], ufuncs.isnan(s[..., 0])
    q, r = run(QR, a, variant="complete" if columns > n else "reduced")
    u, s, vh = run(SVD, r[..., :n, :], variant="reduced", check=False)
    u = matmul(q[..., :n], u)
    if columns > n:
        u = concatenate([u, q[..., n:]], -1)
    return [u, s, vh], ufuncs.isnan(s[..., 0])


def _svd_arrays(a: Array, columns: int) -> tuple[Array, ...]:
    """Return a working copy, and room for S, U, V and the info."""
    m, n = a.shape[-2:]
    vectors = new_matrices(a, m, columns), new_matrices(a, n, n if columns else 0)
    return working_copy(a, a.dtype), new_vectors(a, n, real_dtype(a.dtype)), *vectors, new_info(a)


def _polar_svd(a: Array, columns: int) -> tuple[list[Array], Array] | None:
    """Do the SVD by polar decomposition (gesvdp), or return None if a matrix is near singular."""
    work, s, u, v, info = _svd_arrays(a, columns)
    # The iteration begins by dividing by the norm. A column of zeros would fail it in any case.
    if not folding.all(folding.any(work, -2)):
        return None
    error = submit(backend().lapack.gesvdp, stack_of(work), columns, writes=[work, s, u, v, info])
    if error != 0 or folding.any(ufuncs.logical_or(info[..., None], ~ufuncs.isfinite(s))):
        return None
    return [u, s, adjoint(v)], info


def _classical_svd(a: Array, columns: int) -> tuple[list[Array], Array]:
    work, s, u, vh, info = _svd_arrays(a, columns)
    submit(backend().lapack.gesvd, stack_of(work), columns, writes=[work, s, u, vh, info])
    return [u, s, vh] if columns else [s], info


_NO_EIGENVALUES, _NO_SVD = "Eigenvalues did not converge", "SVD did not converge"
EIGH = Routine("eigh", _large_eigh, _NO_EIGENVALUES)
EIGVALSH = Routine("eigvalsh", _large_eigh, _NO_EIGENVALUES)
EIG = Routine("eig", _large_eig, _NO_EIGENVALUES)
EIGVALS = Routine("eigvals", _large_eig, _NO_EIGENVALUES)
SVD = Routine("svd", _large_svd, _NO_SVD)
SVDVALS = Routine("svdvals", _large_svd, _NO_SVD)
