"""Arrays over memory that other code owns, or can also address."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._backends import backend
from ..._backends.base import DEFAULT_STREAM, DLPACK_CUDA, lock
from ..._backends.block import Block
from ..._ir.dtypes import DType, alignment, device_dtype, is_addressable
from ..._ir.layout import Layout, Shape, dense, host_view, layout_of
from ..array.array import Array
from ..array.results import new_on_block
from . import dlpack

_BYTE = np.dtype(np.uint8)
# Offsets into an allocation stand for addresses in tests of alignment, so it starts on this.
_BASE_ALIGNMENT = 16
_ON_HOST = frozenset([np.ndarray, list, tuple, bool, int, float, complex, type(None)])


def is_foreign(item: Any) -> bool:
    """Whether `item`, which is not one of our arrays, is another library's array on a GPU."""
    if type(item) in _ON_HOST or isinstance(item, type):
        return False
    return hasattr(item, "__cuda_array_interface__") or (
        hasattr(item, "__dlpack_device__") and item.__dlpack_device__()[0] in DLPACK_CUDA
    )


def shared_array(block: Block, nbytes: int, layout: Layout, offset: int = 0) -> Array:
    """Return a view of a block that other code may read and write at any time."""
    array = new_on_block(dense((nbytes,), _BYTE), block)
    array._contents.shared, array._contents.why = True, "other code can address it"
    array._known, array._offset = layout, offset
    return array


def borrow(view: np.ndarray[Any, Any], owner: object, stream: int | None = None) -> Array:
    """Return the array that `view` describes, whose address is the device's and is `owner`'s."""
    dtype, address = device_dtype(view.dtype), view.ctypes.data
    if not view.size:
        return shared_array(backend().allocate(0), 0, dense(view.shape, dtype))
    # Threads would race on repeated elements.
    repeats = any(n > 1 and not stride for n, stride in zip(view.shape, view.strides, strict=True))
    layout = layout_of(view.shape, view.strides, dtype, False, view.flags.writeable and not repeats)
    if dtype != view.dtype or not is_addressable(dtype, address, layout.strides_over(view.shape)):
        raise ValueError(
            f"elements of {view.dtype} must be in native byte order and aligned to "
            f"{alignment(dtype)} bytes to be used without a copy"
        )
    low, high = np.lib.array_utils.byte_bounds(view)
    low -= low % _BASE_ALIGNMENT
    with lock:
        block = backend().borrow(address, owner, stream)
    block.address = low
    return shared_array(block, high - low, layout, address - low)


def _described_dtype(item: Any, interface: dict[str, Any]) -> DType:
    dtype: DType = np.dtype(interface["typestr"])
    if dtype.kind == "V":  # PyCUDA's interface leaves the fields out
        known = getattr(item, "dtype", None)
        if isinstance(known, np.dtype):
            return known
        return np.lib.format.descr_to_dtype(interface.get("descr", dtype.str))
    return dtype


def adopt(item: Any) -> Array:
    """Return a foreign array as one of ours, on the same memory and after its pending work."""
    if backend().device.backend != "cuda":
        raise TypeError(f"a {type(item).__name__} is on a GPU, and gpulinalg is running on the CPU")
    interface = getattr(item, "__cuda_array_interface__", None)
    if interface is None:
        return borrow(view := dlpack.describe(item, DEFAULT_STREAM), view)
    if interface.get("mask") is not None:
        raise TypeError("a device array has no mask")
    if "stream" not in interface and hasattr(item, "__dlpack__"):
        # Before version 3 the interface says nothing of streams, but this call orders them.
        item.__dlpack__(stream=DEFAULT_STREAM)
    if interface.get("stream") == 0:
        raise ValueError("__cuda_array_interface__ may not name stream 0, which is ambiguous")
    dtype, (address, is_readonly) = _described_dtype(item, interface), interface["data"]
    device_dtype(dtype)
    shape: Shape = tuple(interface["shape"])
    strides = tuple(interface.get("strides") or dense(shape, dtype).strides)
    view = host_view(address, shape, strides, dtype) if all(shape) else np.empty(shape, dtype)
    view.flags.writeable = not is_readonly
    return borrow(view, item, interface.get("stream"))
