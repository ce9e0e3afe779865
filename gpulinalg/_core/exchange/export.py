"""Giving an array's memory to other libraries through DLPack."""

from __future__ import annotations

import operator
from typing import Any

from ..._backends import backend
from ..._backends.base import DEFAULT_STREAM, DLPACK_HOST, lock
from ..._ir.layout import host_view
from ..array.array import Array
from ..types import HostArray
from .dlpack import capsule_of
from .inputs import device_copy
from .transfer import download

_UNORDERED = -1


def exported_view(array: Array, stream: int | None = None) -> HostArray:
    """Return a NumPy array at the array's address, for code that may use it from now on."""
    with lock:
        view = host_view(array._export(), array.shape, array.strides, array.dtype, array)
        if stream is not None:
            backend().hand_over(stream)
    return view


def dlpack(
    self: Array,
    /,
    *,
    stream: Any = None,
    max_version: Any = None,
    dl_device: Any = None,
    copy: bool | None = None,
) -> Any:
    """Return a DLPack capsule of the same memory. Work on `stream` will wait for its values."""
    own = backend().dlpack_device
    wanted = own if dl_device is None else tuple(dl_device)
    if wanted not in (own, DLPACK_HOST):
        raise BufferError(f"an array on DLPack device {own} cannot be exported to {wanted}")
    if self.dtype.kind == "V":
        raise BufferError(f"DLPack has no structured dtypes, such as {self.dtype}")
    if stream is not None:
        stream = operator.index(stream)
        if wanted == DLPACK_HOST:
            raise ValueError("host memory has no streams: stream must be None")
        if stream <= 0 and stream != _UNORDERED:
            raise ValueError(f"stream must be None, -1 or a CUDA stream from 1 up, not {stream}")
    if wanted != own:
        if copy is False:
            raise BufferError("a device array cannot be exported to the host without a copy")
        return capsule_of(download(self), wanted, max_version, True)
    # A scalar result is immutable, and older consumers take nothing that is read-only.
    array = device_copy(self) if copy or (copy is None and self._layout.scalar) else self
    hands_over = stream not in (None, _UNORDERED, DEFAULT_STREAM)
    view = exported_view(array, stream if hands_over else None)
    view.flags.writeable = array.flags.writeable
    return capsule_of(view, own, max_version, array is not self)
