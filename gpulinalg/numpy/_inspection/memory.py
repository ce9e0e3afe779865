"""Questions about an array's memory."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..._core.array.array import Array
from ..._core.array.unaligned import memory_of
from ..._core.exchange.inputs import ours
from ..._core.types import HostArray
from ..._ir.layout import host_view

# Stands for the address of an array that has no memory yet, and is far from any real one.
_PENDING_ADDRESS = 1 << 60


def isfortran(a: Array | HostArray) -> bool:
    """Return whether an array is in Fortran order and not also in C order.

    >>> gl.isfortran_cuda(gl.ones_cuda((2, 3)).T)
    True
    """
    return bool(a.flags.fnc)


def _compare_memory(test: Callable[..., bool], a: object, b: object, max_work: int) -> bool:
    a, b = ours(memory_of(a)), ours(memory_of(b))
    if not isinstance(a, Array) and not isinstance(b, Array):
        return test(a, b, max_work=max_work)
    if not (isinstance(a, Array) and isinstance(b, Array)):
        return False
    first, second = a._contents, b._contents
    if first is not second and not (first.shared and second.shared):
        return False
    # NumPy compares these addresses and never reads them, so a pending array can have any.
    starts = ((x._contents.address or _PENDING_ADDRESS) + x._offset for x in (a, b))
    views = (
        host_view(at, x.shape, x.strides, x.dtype) for at, x in zip(starts, (a, b), strict=True)
    )
    return not a._layout.scalar and test(*views, max_work=max_work)


def shares_memory(a: object, b: object, /, max_work: int = -1) -> bool:
    """Return whether two arrays have a byte in common.

    >>> x = gl.ones_cuda(4)
    >>> gl.shares_memory_cuda(x[::2], x[1::2])
    False
    """
    return _compare_memory(np.shares_memory, a, b, max_work)


def may_share_memory(a: object, b: object, /, max_work: int = 0) -> bool:
    """Return whether the spans of two arrays' memory overlap.

    >>> x = gl.ones_cuda(4)
    >>> gl.may_share_memory_cuda(x[::2], x[1::2])
    True
    """
    return _compare_memory(np.may_share_memory, a, b, max_work)
