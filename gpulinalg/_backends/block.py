"""Allocations, and the count of the bytes that they hold."""

from __future__ import annotations

from .._counters import counters
from .._options import memory_limit

# Compiled, this is a C variable, which finalizers can still read when the module has been cleared.
_counters = counters


class Block:
    """An allocation, which lasts as long as this object."""

    __slots__ = ("address", "nbytes")

    def __init__(self, address: int, nbytes: int) -> None:
        self.address = address
        self.nbytes = nbytes
        in_use = _counters.bytes_in_use = _counters.bytes_in_use + nbytes
        if in_use > _counters.peak_bytes:
            _counters.peak_bytes = in_use

    def __del__(self) -> None:
        _counters.bytes_in_use -= self.nbytes
        self.release()

    def release(self) -> None:
        """This runs on any thread and at exit, so it must not call the driver."""


def check_limit(nbytes: int) -> None:
    limit = memory_limit()
    if limit is not None and counters.bytes_in_use + nbytes > limit:
        raise out_of_memory(nbytes, f"memory_limit is {limit:,}")


def out_of_memory(nbytes: int, bound: str) -> MemoryError:
    return MemoryError(
        f"cannot allocate {nbytes:,} bytes: arrays hold {counters.bytes_in_use:,} and {bound}"
    )
