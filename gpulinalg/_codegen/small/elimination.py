"""Kernel configurations for products, LU and Cholesky: the threads for each matrix."""

from __future__ import annotations

import math

from ..._ir.linalg import Job
from ..kernel import power_of_two_above
from .config import KernelConfig, make_config

# One thread takes a matrix if it and its right-hand sides are no more than these bytes. That needs
# no barrier, but beyond it registers spill.
THREAD_BYTES = 600
# Nor with a longer side than this, as the unrolled code grows with its cube and compiles slowly.
THREAD_SIDE = 8
# The same for a product's inputs and result. With little arithmetic, it gains from more threads.
PRODUCT_THREAD_BYTES = 400
# Input elements for each thread of a product. More give larger register tiles, and fewer loads.
PRODUCT_SHARE = 32

# Spare elements for a Work struct's pivots, positions and padding, beyond two for each row.
_SLACK = 24


def configure(job: Job) -> KernelConfig:
    routine, m, n = job.routine, job.m, job.n
    if routine == "matmul":
        return _product(job)
    k = n if routine == "inv" else job.k
    fits_thread = m * (n + k) * job.work.itemsize <= THREAD_BYTES and max(m, n) <= THREAD_SIDE
    threads = 1 if fits_thread else max(power_of_two_above(m), 4)
    elements = (m + 2) * (max(n, k) | 1) + 2 * m * (routine == "lu") + _SLACK
    if routine == "cholesky":
        return make_config(job, "cholesky.cuh", routine, threads, elements, n, job.variant != "U")
    call: tuple[str, *tuple[object, ...]]
    if routine in ("solve", "triangular"):
        call = "solve", n, k, f"small::Structure::{job.variant or 'general'}"
    elif routine in ("det", "slogdet"):
        call = "det", n, routine == "slogdet"
    else:
        call = ("inv", n) if routine == "inv" else ("lu", m, n)
    return make_config(job, "elimination.cuh", call[0], threads, elements, *call[1:])


def _product(job: Job) -> KernelConfig:
    m, n, k = job.m, job.n, job.k
    inputs = n * (m + k)
    threads = across = 1
    if (inputs + m * k) * job.work.itemsize > PRODUCT_THREAD_BYTES:
        threads = min(max(power_of_two_above(max(inputs, m * k) // PRODUCT_SHARE), 16), 256)
        across = min(power_of_two_above(math.isqrt(threads * k // m)), threads)
    elements = m * (max(n, k) | 1) + n * (k | 1)
    packings = map(repr, job.variant or "NN")
    return make_config(job, "products.cuh", "matmul", threads, elements, m, n, k, across, *packings)
