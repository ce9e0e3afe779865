"""Kernel configurations for QR, eigh and the SVD: the threads for each matrix."""

from __future__ import annotations

from ..._ir.linalg import Job
from ..kernel import WARP, ceil_div, power_of_two_above
from .config import KernelConfig, make_config

# One thread takes a matrix if it and its vectors are no more than these bytes. That needs no
# barrier, but beyond it registers spill.
QR_THREAD_BYTES = 400
EIGH_THREAD_BYTES = 400
SVD_THREAD_BYTES = 400
# Nor with a longer side than this, as the unrolled code grows with its cube and compiles slowly.
QR_THREAD_SIDE = 6
JACOBI_THREAD_SIDE = 4
# The most rows of a column, or of a pair of them, that one thread takes. Fewer rows cut the time
# for one matrix. More rows mean fewer shuffles, and fewer threads computing the same square roots.
QR_ROWS = 16
EIGH_ROWS = 4
SVD_ROWS = 8
# A larger block would leave each thread too few registers.
MAX_THREADS = 512

# The bytes of shared memory that lie in different banks.
_BANK_BYTES = 128


def configure(job: Job) -> KernelConfig:
    if job.routine == "qr":
        return _qr(job)
    return _eigh(job) if job.routine in ("eigh", "eigvalsh") else _svd(job)


def _group_size(subgroups: int, rows: int, rows_each: int) -> tuple[int, int]:
    """Return the threads for a matrix, and how many of them share the rows in each subgroup."""
    lanes = min(power_of_two_above(ceil_div(rows, rows_each)), WARP)
    while lanes > 1 and subgroups * lanes > MAX_THREADS:
        lanes //= 2
    wanted = max(subgroups * lanes, 2)
    return power_of_two_above(wanted) if wanted <= WARP else ceil_div(wanted, WARP) * WARP, lanes


def _pitch(job: Job, rows: int, lanes: int) -> int:
    """The elements from one column to the next, as `Columns` lays them out."""
    if lanes * job.work.itemsize >= _BANK_BYTES:
        return rows | 1
    return (ceil_div(rows, lanes) | 1) * lanes


def _qr(job: Job) -> KernelConfig:
    m, n = job.m, job.n
    columns = max(m, n) if job.variant == "complete" else n
    fits_thread = m * columns * job.work.itemsize <= QR_THREAD_BYTES and min(m, n) <= QR_THREAD_SIDE
    threads, lanes = (1, 1) if fits_thread else _group_size(columns, m, QR_ROWS)
    elements = columns * _pitch(job, m, lanes) + 3 * min(m, n) + n
    form = f"small::Form::{job.variant}"
    return make_config(job, "householder.cuh", "qr", threads, elements, m, n, form, lanes)


def _eigh(job: Job) -> KernelConfig:
    n, vectors = job.n, job.routine == "eigh"
    pairs = ceil_div(n, 2)
    fits_thread = n * n * (1 + vectors) * job.work.itemsize <= EIGH_THREAD_BYTES
    threads = 1 if fits_thread and n <= JACOBI_THREAD_SIDE else _group_size(pairs, n, EIGH_ROWS)[0]
    elements = n * 2 * pairs + n * (n | 1 if vectors else 1) + 2 * pairs + 2 * n
    return make_config(job, "jacobi.cuh", "eigh", threads, elements, n, job.variant != "U", vectors)


def _svd(job: Job) -> KernelConfig:
    m, n = max(job.m, job.n), min(job.m, job.n)
    vectors = job.routine == "svd"
    columns = m if vectors and job.variant == "full" else n
    kept = n if vectors else 1
    fits_thread = (m * columns + n * kept) * job.work.itemsize <= SVD_THREAD_BYTES
    if fits_thread and n <= JACOBI_THREAD_SIDE:
        threads, lanes = 1, 1
    else:  # a subgroup rotates a pair of columns, and later holds two of the left vectors
        threads, lanes = _group_size(ceil_div(columns, 2), m, SVD_ROWS)
    elements = columns * _pitch(job, m, lanes) + kept * (_pitch(job, n, lanes) + 3) + 2 * n
    sizes = (job.m, job.n, columns) if vectors else (job.m, job.n)
    return make_config(job, "jacobi.cuh", job.routine, threads, elements, *sizes, lanes)
