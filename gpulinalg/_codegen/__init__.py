"""Turns programs into CUDA text and launch shapes, or into the general kernel's code.

It imports no driver.
"""

from .._ir.program import Program
from . import map_kernel, reduce_kernel
from .kernel import HEADERS, Kernel
from .schedule import SCRATCH_BYTES, Schedule

__all__ = ["HEADERS", "SCRATCH_BYTES", "Kernel", "generate"]


def generate(program: Program, resident_threads: int) -> Kernel:
    """Return the kernel that runs `program` on a device that holds so many threads at once."""
    if program.reduced:
        return reduce_kernel.reduce_kernel(Schedule(program, resident_threads))
    return map_kernel.map_kernel(program, resident_threads)
