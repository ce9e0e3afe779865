"""Which device function a small-matrix kernel calls, and the threads and memory that it needs."""

from __future__ import annotations

from dataclasses import dataclass

from ..._ir.linalg import Job
from ..kernel import c_type


@dataclass(frozen=True)
class KernelConfig:
    """The kernel calls ``function(group, failure, inputs..., results...)``, with typed pointers."""

    header: str
    #: With its template arguments.
    function: str
    #: For each matrix: 1, a power of two up to a warp, or the size of a whole block.
    threads: int
    #: A bound on the size of the struct that a group of several threads keeps in shared memory.
    work_bytes: int


def make_config(
    job: Job, header: str, name: str, threads: int, elements: int, *arguments: object
) -> KernelConfig:
    """`elements` bounds the size of the routine's Work struct, which a static_assert checks."""
    work_bytes = elements * job.work.itemsize
    texts = (str(x).lower() if isinstance(x, bool) else str(x) for x in arguments)
    listed = ", ".join((c_type(job.work), *texts, str(work_bytes)))
    return KernelConfig(header, f"small::{name}<{listed}>", threads, work_bytes)
