"""Philox4x32-10 on the host: about 100 passes of NumPy, or where it is compiled, one loop of C."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
_HALF = 0xFFFFFFFF


def fill_by_numpy(counters: Words, subcounter: int, key: int, halves: Words) -> None:
    a, b = counters & _HALF, counters >> 32
    c, d = np.full_like(a, subcounter & _HALF), np.full_like(a, subcounter >> 32)
    key0, key1 = key & _HALF, key >> 32
    for _ in range(10):  # in place, which keeps the arrays in the cache
        a *= 0xD2511F53
        c *= 0xCD9E8D57
        b ^= c >> 32
        d ^= a >> 32
        b ^= key0
        d ^= key1
        a &= _HALF
        c &= _HALF
        a, b, c, d = b, c, d, a
        key0, key1 = (key0 + 0x9E3779B9) & _HALF, (key1 + 0xBB67AE85) & _HALF
    halves[0], halves[1] = a | b << 32, c | d << 32


# Compiled, this name is the C function in philox.pxd.
globals().update(fill=fill_by_numpy)


def philox(counters: Words, subcounter: int, key: int) -> tuple[Words, Words]:
    """Return the two halves of the block for each of a vector of counters."""
    halves = np.empty((2, len(counters)), np.uint64)
    fill(np.ascontiguousarray(counters, np.uint64), subcounter, key, halves)  # type: ignore[name-defined]  # noqa: F821
    return halves[0], halves[1]
