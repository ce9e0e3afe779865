"""The routine table: what each factorisation of a stack of matrices takes and gives.

Every array is dense and in C order, with one matrix after another. A routine that can fail fills
that matrix's results with NaN, and reports the first such matrix.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .dtypes import DType, real_dtype
from .layout import Shape


class Job(NamedTuple):
    """A routine on (m, n) matrices stored as `dtype`, with its arithmetic done in `work`."""

    routine: str
    dtype: DType
    work: DType
    m: int
    n: int
    #: The columns of a second input.
    k: int = 0
    variant: str = ""


class Part(NamedTuple):
    """One matrix's share of a result."""

    shape: Shape
    dtype: DType


def _same(job: Job, *shape: int) -> Part:
    return Part(shape, job.dtype)


def _real(job: Job, *shape: int) -> Part:
    return Part(shape, real_dtype(job.dtype))


def _complex(job: Job, *shape: int) -> Part:
    return Part(shape, np.promote_types(job.dtype, np.complex64))


def _qr(job: Job) -> list[Part]:
    m, n = job.m, job.n
    if job.variant == "raw":  # LAPACK's reflectors below R, and their factors
        return [_same(job, m, n), _same(job, min(m, n))]
    k = m if job.variant == "complete" else min(m, n)
    return [_same(job, k, n)] if job.variant == "r" else [_same(job, m, k), _same(job, k, n)]


def _svd(job: Job) -> list[Part]:
    k = min(job.m, job.n)
    left, right = (job.m, job.n) if job.variant == "full" else (k, k)
    return [_same(job, job.m, left), _real(job, k), _same(job, right, job.n)]


#: The results of each routine.
ROUTINES: dict[str, Callable[[Job], list[Part]]] = {
    # a @ b, for b of (n, k). The variant may have a character for each input: "N" for row-major,
    # "T" for column-major, and "n" or "t" for one such matrix that is broadcast over the stack.
    "matmul": lambda job: [_same(job, job.m, job.k)],
    # These two fail on a zero pivot. b is (n, k).
    "solve": lambda job: [_same(job, job.n, job.k)],
    "inv": lambda job: [_same(job, job.n, job.n)],
    "det": lambda job: [_same(job)],
    "slogdet": lambda job: [_same(job), _real(job)],
    # L and U in one matrix, and the row swapped with each, from 0.
    "lu": lambda job: [_same(job, job.m, job.n), Part((min(job.m, job.n),), np.dtype(np.int32))],
    # Solves with triangle "L" or "U", or with "L1" or "U1" for a unit diagonal. Fails on a zero.
    "triangular": lambda job: [_same(job, job.n, job.k)],
    # Reads and gives triangle "L" or "U", with zeros in the other. Fails if it is not definite.
    "cholesky": lambda job: [_same(job, job.n, job.n)],
    # "reduced", "complete", "r" or "raw", with LAPACK's signs.
    "qr": _qr,
    # These read triangle "L" or "U", and give ascending values. They fail if they do not converge.
    "eigh": lambda job: [_real(job, job.n), _same(job, job.n, job.n)],
    "eigvalsh": lambda job: [_real(job, job.n)],
    # "full" or "reduced", with descending values. These fail on NaN, or if they do not converge.
    "svd": _svd,
    "svdvals": lambda job: [_real(job, min(job.m, job.n))],
    # Eigenvectors are columns of length 1.
    "eig": lambda job: [_complex(job, job.n), _complex(job, job.n, job.n)],
    "eigvals": lambda job: [_complex(job, job.n)],
}

#: The shared memory for a block that the largest kernels need. Turing has 64 KiB, and Pascal 48.
ROOMY_BYTES = 80 << 10
# The shared memory that a block can have, and the largest side that our own kernels then take, for
# elements of up to 8 bytes and of 16.
_SMALL_SIDES = ((ROOMY_BYTES, (64, 48)), (64 << 10, (56, 43)), (0, (52, 37)))
# cuSOLVER takes the SVDs of a stack one at a time. From this many, a block for each is quicker, up
# to the sides at which it still has the registers.
_FEWEST_SVDS, _SVD_SIDES = 3, (128, 88)


def is_small(job: Job, shared_bytes: int = ROOMY_BYTES) -> bool:
    """Whether the job has a kernel of its own, however few its matrices."""
    sides = next(sides for least, sides in _SMALL_SIDES if shared_bytes >= least)
    side = sides[job.work.itemsize > 8]
    return max(job.m, job.n, job.k) <= side and job.routine not in ("eig", "eigvals")


def has_kernel(job: Job, count: int, shared_bytes: int) -> bool:
    """Whether a stack has a kernel of its own, rather than going to the vendor's routines."""
    if is_small(job, shared_bytes):
        return True
    is_svds = job.routine in ("svd", "svdvals") and count >= _FEWEST_SVDS
    return is_svds and max(job.m, job.n) <= _SVD_SIDES[job.work.itemsize > 8]
