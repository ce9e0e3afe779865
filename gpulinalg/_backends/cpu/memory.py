"""Host memory, with free lists for small blocks: asking NumPy for an address takes a microsecond."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..block import Block, check_limit, out_of_memory

# Blocks up to this size are rounded up to a power of two, and a few of each size are kept.
_SMALL = 1 << 15
_free: list[list[tuple[int, Any]]] = [[] for _ in range(_SMALL.bit_length())]


class HostBlock(Block):
    __slots__ = ("free_list", "memory")

    def __init__(self, address: int, nbytes: int, memory: Any, free_list: list[Any] | None) -> None:
        self.memory, self.free_list = memory, free_list
        self.hold(address, nbytes)

    def release(self) -> None:
        if self.free_list is not None and len(self.free_list) < 64:
            self.free_list.append((self.address, self.memory))


def allocate(nbytes: int) -> Block:
    check_limit(nbytes)
    size, free_list = nbytes, None
    if nbytes <= _SMALL:
        power = (nbytes - 1 | 15).bit_length() if nbytes else 4
        size, free_list = 1 << power, _free[power]
        if free_list:
            address, memory = free_list.pop()
            return HostBlock(address, nbytes, memory, free_list)
    try:
        memory = np.empty(size, np.uint8)
    except MemoryError:
        raise out_of_memory(nbytes, "the host has no more") from None
    return HostBlock(memory.ctypes.data, nbytes, memory, free_list)
