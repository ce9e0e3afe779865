"""DLPack capsules for device memory.

NumPy makes and takes them, with their versions, dtypes and deleters. It serves host memory only and
never reads it, so all that is left is to change the device that a capsule names, to flag a copy, and
to clear the address of an empty array.
"""

from __future__ import annotations

import ctypes
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..._backends.base import DLPACK_HOST

# Where the DLDevice lies in DLManagedTensor and in DLManagedTensorVersioned.
_DEVICE_OFFSETS = {b"dltensor": 8, b"dltensor_versioned": 40}
# The data's address comes just before it. Only the second has flags.
_DATA_BEFORE_DEVICE, _FLAGS_OFFSET = 8, 24
_IS_COPIED = 1 << 1

_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _naming(device: tuple[int, int], capsule: Any) -> Any:
    name = _name_of(capsule)
    if name not in _DEVICE_OFFSETS:
        raise BufferError(f"a capsule named {name!r} holds no DLPack tensor that is still unused")
    address = _pointer_in(capsule, name) + _DEVICE_OFFSETS[name]
    (ctypes.c_int32 * 2).from_address(address)[:] = device  # type: ignore[call-overload]
    return capsule


def capsule_of(
    view: np.ndarray[Any, Any], device: tuple[int, int], max_version: Any, is_copy: bool
) -> Any:
    """Return a capsule for the memory at `view`'s address on `device`, which keeps `view` alive."""
    asked = {} if max_version is None else {"max_version": max_version}
    capsule = _naming(device, view.__dlpack__(**asked))
    name = _name_of(capsule)
    if is_copy and name == b"dltensor_versioned":
        ctypes.c_uint64.from_address(_pointer_in(capsule, name) + _FLAGS_OFFSET).value |= _IS_COPIED
    if not view.size:  # the standard wants a null address
        data = _pointer_in(capsule, name) + _DEVICE_OFFSETS[name] - _DATA_BEFORE_DEVICE
        ctypes.c_void_p.from_address(data).value = None
    return capsule


def describe(producer: Any, stream: int) -> np.ndarray[Any, Any]:
    """Return an array, never to be read, that has a device tensor's layout and keeps it alive."""

    def export(**asked: Any) -> Any:
        return _naming(DLPACK_HOST, producer.__dlpack__(stream=stream, **asked))

    return np.from_dlpack(SimpleNamespace(__dlpack__=export))
