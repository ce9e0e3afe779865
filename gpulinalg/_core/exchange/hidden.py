"""Copies to the host that other code makes, through ``__array__``."""

from __future__ import annotations

import sys

import numpy as np

from ..._callers import package_of, warn_the_user
from ..._ir.layout import dense
from ..._options import HostFallbackWarning
from ..._settings import settings
from ..array.array import Array
from ..array.results import new_view
from ..types import DTypeLike, HostArray
from .transfer import download

_BYTE = np.dtype(np.uint8)
_AS_STRIDED = np.lib.stride_tricks.as_strided.__code__


def report_copy(array: Array) -> None:
    """Do as the ``host_copy`` option says."""
    if settings.host_copy != "allow":
        message = f"a device array of shape {array.shape} and {array.dtype} is copied to the host"
        if settings.host_copy == "raise":
            raise NotImplementedError(f"{message}, and host_copy is 'raise': use get_cuda")
        warn_the_user(message, HostFallbackWarning)


def _in_its_allocation(array: Array) -> HostArray:
    """Return a view, with the array's own strides, of a copy of all the memory around it."""
    whole = dense((array._contents.layout.nbytes,), _BYTE)
    memory = download(new_view(array, whole, -array._offset))
    memory.flags.writeable = False  # a write would not reach the device
    return np.ndarray(array.shape, array.dtype, memory, array._offset, array.strides)


def to_array(array: Array, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
    """Return a copy on the host. This is ``__array__``."""
    if copy is False:
        raise ValueError("a device array cannot become a NumPy array without a copy")
    caller = sys._getframe().f_back
    while caller and caller.f_code.co_name == "__array__":
        caller = caller.f_back
    if not caller or package_of(caller) != "gpulinalg":
        report_copy(array)
    # NumPy's as_strided has no protocol. It lays the caller's strides over whatever this returns.
    if caller and caller.f_code is _AS_STRIDED and array.size and not array._layout.scalar:
        return _in_its_allocation(array)
    return np.asarray(download(array), dtype)
