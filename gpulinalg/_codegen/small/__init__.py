"""Kernels for stacks of small matrices, with their sizes compiled in."""

from __future__ import annotations

import math
from dataclasses import replace

from ..._ir.linalg import ROOMY_BYTES, ROUTINES, Job, Part
from ..kernel import WARP, Kernel, Source, c_type, ceil_div
from . import elimination, orthogonal

_ORTHOGONAL = ("qr", "eigh", "eigvalsh", "svd", "svdvals")
# These kernels use many registers, so small blocks fill a multiprocessor better.
_BLOCK = 128
_BLOCK_BYTES = 40 << 10


def small_kernel(job: Job, count: int, shared_bytes: int = ROOMY_BYTES) -> Kernel:
    """Its slots are the address for the first failure, the inputs, the results and the workspace."""
    config = (orthogonal if job.routine in _ORTHOGONAL else elimination).configure(job)
    parts = [Part((job.m, job.n), job.dtype), *[Part((job.n, job.k), job.dtype)] * (job.k > 0)]
    inputs = len(parts)
    parts += ROUTINES[job.routine](job)
    staged = max((math.prod(part.shape) | 1) * part.dtype.itemsize for part in parts)
    bytes_each = staged if config.threads == 1 else config.work_bytes
    block = config.threads if config.threads > WARP else _BLOCK
    while block > max(WARP, config.threads) and block // config.threads * bytes_each > _BLOCK_BYTES:
        block //= 2
    per_block, in_global = block // config.threads, bytes_each > shared_bytes

    source = Source(wide=True)
    source.headers.add(config.header)
    pointers = (
        f"({'const ' * (slot <= inputs)}{c_type(part.dtype)}*)arg{slot}"
        for slot, part in enumerate(parts, 1)
    )
    matrices = source.constant("count", count)
    group = f"ThreadGroup<{config.threads}, {block}, {str(in_global).lower()}>"
    source.line(f"const {group} group{{{matrices}, arg{len(parts) + 1}}};")
    source.line(f"{config.function}(group, (Failure*)arg0, {', '.join(pointers)});")
    grid = (ceil_div(count, per_block), 1)
    kernel = source.finish([None] * (2 + len(parts)), grid, block, str(block))
    if in_global:
        return replace(kernel, workspace_bytes=count * bytes_each)
    return replace(kernel, shared_bytes=per_block * bytes_each)
