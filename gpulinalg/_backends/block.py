"""Allocations, and the count of the bytes that they hold."""

from __future__ import annotations

from .._settings import memory_limit


class Usage:
    """The bytes that blocks hold now, and the most that they have held."""

    def __init__(self) -> None:
        self.now = self.peak = 0


# Compiled, the second is a C variable, which finalizers can read when the module has been cleared.
usage = _usage = Usage()


class Block:
    """An allocation, which lasts as long as this object."""

    __slots__ = ("address", "nbytes")

    def __init__(self, address: int, nbytes: int) -> None:
        self.hold(address, nbytes)

    def hold(self, address: int, nbytes: int) -> None:
        self.address = address
        self.nbytes = nbytes
        _usage.now += nbytes
        if _usage.now > _usage.peak:
            _usage.peak = _usage.now

    def __del__(self) -> None:
        _usage.now -= self.nbytes
        self.release()

    def release(self) -> None:
        """This runs on any thread and at exit, so it must not call the driver."""


def check_limit(nbytes: int) -> None:
    limit = memory_limit()
    if limit is not None and _usage.now + nbytes > limit:
        raise out_of_memory(nbytes, f"memory_limit is {limit:,}")


def out_of_memory(nbytes: int, bound: str) -> MemoryError:
    return MemoryError(f"cannot allocate {nbytes:,} bytes: arrays hold {_usage.now:,} and {bound}")
