"""Counters of the work done and the memory held."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(slots=True)
class Stats:
    """Totals since the process began.

    Attributes
    ----------
    launches : int
        Kernels and vendor routines started; on the CPU backend, primitives run. Small
        statements share launches.
    compiles : int
        Kernels compiled, leaving out those found in the disk cache.
    bytes_to_device, bytes_to_host : int
        Bytes transferred.
    host_fallbacks : int
        Calls that ran in NumPy for want of a device version.
    bytes_in_use : int
        Bytes that arrays hold now, leaving out freed blocks that are kept for reuse.
    peak_bytes : int
        The highest `bytes_in_use` so far.
    plans : int
        Expressions planned. A plan serves other lengths, offsets and scalars too.
    compile_waits : int
        Times that a caller waited for the compiler.
    """

    launches: int = 0
    compiles: int = 0
    bytes_to_device: int = 0
    bytes_to_host: int = 0
    host_fallbacks: int = 0
    bytes_in_use: int = 0
    peak_bytes: int = 0
    plans: int = 0
    compile_waits: int = 0

    def __setstate__(self, state: tuple[None, dict[str, int]]) -> None:
        """A counter that an earlier release did not store is 0."""
        Stats.__init__(self, **state[1])


#: The bytes in use are counted in `_backends.block.usage`.
counters = Stats()
