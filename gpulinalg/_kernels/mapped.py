"""Memory that the host and the device both address."""

from __future__ import annotations

from .._backends import backend
from .._backends.base import host_memory, lock
from .._core.array.array import Array, new_layout
from .._core.exchange.export import exported_view
from .._core.exchange.foreign import shared_array
from .._core.types import DTypeLike, HostArray, Order, ShapeLike


def mapped_empty(
    shape: ShapeLike, dtype: DTypeLike = float, order: Order = "C"
) -> tuple[HostArray, Array]:
    """Return a NumPy array and a device array on the same page-locked host memory.

    Call `synchronize` after device work on it, before the host reads or writes it. Each access by
    the device crosses the bus.

    Examples
    --------
    >>> host, device = gl.mapped_empty(2)
    >>> host[:] = 1, 2
    >>> device *= 10
    >>> gl.synchronize(device)
    >>> host
    array([10., 20.])
    """
    layout = new_layout(shape, dtype, order)
    if 0 < (memory := host_memory()) < layout.nbytes:
        raise MemoryError(f"cannot lock {layout.nbytes:,} bytes: the host has {memory:,}")
    with lock:
        block = backend().allocate_mapped(layout.nbytes)
    array = shared_array(block, layout.nbytes, layout)
    return exported_view(array), array
