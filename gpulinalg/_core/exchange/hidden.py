"""Copies to the host that other code makes, through ``__array__``."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..._callers import package_of, warn_the_user
from ..._ir.layout import dense
from ..._options import HostFallbackWarning
from ..._settings import settings
from ..array.array import Array
from ..array.buffers import strided_layout
from ..array.results import new_view
from ..array.unaligned import refuse_pandas
from ..types import DTypeLike, HostArray
from .transfer import download

_BYTE = np.dtype(np.uint8)
_AS_STRIDED = np.lib.stride_tricks.as_strided.__code__


def report_copy(array: Array | HostArray) -> None:
    """Do as the ``host_copy`` option says, before a copy from or into this array."""
    if settings.host_copy != "allow":
        message = f"a device array of shape {array.shape} and {array.dtype} is copied to the host"
        if settings.host_copy == "raise":
            raise NotImplementedError(f"{message}, and host_copy is 'raise': use get_cuda")
        warn_the_user(message, HostFallbackWarning)


def host_array(a: object, dtype: DTypeLike | None = None) -> HostArray:
    """Do ``numpy.asarray`` of a user's input, and report any device array that hides in it."""
    return np.asarray(a, dtype)


def _for_as_strided(array: Array, arguments: Mapping[str, Any]) -> HostArray:
    """Return a view, with the array's own strides, of a copy of all the memory around it."""
    shape, strides = arguments.get("shape"), arguments.get("strides")
    if isinstance(shape, Iterator) or isinstance(strides, Iterator):
        raise TypeError("as_strided of a device array needs its shape and strides as sequences")
    array = array[...] if array._layout.scalar else array
    strided_layout(array, shape, strides)
    if not array.size:
        return download(array)
    whole = dense((array._contents.layout.nbytes,), _BYTE)
    memory = download(new_view(array, whole, -array._offset))
    memory.flags.writeable = False  # a write would not reach the device
    return np.ndarray(array.shape, array.dtype, memory, array._offset, array.strides)


def to_array(array: Array, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
    """Return a copy on the host. This is ``__array__``."""
    if copy is False:
        raise ValueError("a device array cannot become a NumPy array without a copy")
    if array._layout.has_fields:
        refuse_pandas()
    caller = sys._getframe().f_back
    while caller and caller.f_code.co_name == "__array__":
        caller = caller.f_back
    if not caller or package_of(caller) != "gpulinalg" or caller.f_code is host_array.__code__:
        report_copy(array)
        # NumPy's as_strided has no protocol. It lays its strides over whatever this returns, which
        # a wrapper such as xarray's hands on through any number of calls.
        while caller and caller.f_code is not _AS_STRIDED:
            caller = caller.f_back
        if caller and not copy:
            return np.asarray(_for_as_strided(array, caller.f_locals), dtype)
    return np.asarray(download(array), dtype)
