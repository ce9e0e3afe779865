"""The two calls that every launch makes, through addresses from the driver."""

from __future__ import annotations

import ctypes
import itertools
import struct
from functools import cache
from typing import TYPE_CHECKING

from cuda.bindings import driver

from ..._counters import counters
from .errors import check, check_alive

if TYPE_CHECKING:
    from ..base import Extent

# The kernel's address, the grid, the block and the shared bytes, as in launch.pxd.
_CALL = struct.Struct("=2Q7I")
_PROTOTYPE = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_void_p, *[ctypes.c_uint] * 7, *[ctypes.c_void_p] * 3
)
_GETTER = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
_API_VERSION = 12000


@cache
def _entry_point(name: bytes) -> int:
    flags = driver.CUdriverProcAddress_flags.CU_GET_PROC_ADDRESS_LEGACY_STREAM
    return int(check(driver.cuGetProcAddress(name, _API_VERSION, flags)))


def call_of(function: int, grid: Extent, block: Extent, shared: int) -> bytes:
    """Return all that `launch` needs but a kernel's arguments."""
    return _CALL.pack(_entry_point(b"cuLaunchKernel"), function, *grid, *block, shared)


def _launch_by_ctypes(call: bytes, arguments: bytes, statuses: list[int]) -> None:
    entry, *head = _CALL.unpack(call)
    size = ctypes.c_size_t(len(arguments))
    start = ctypes.cast(ctypes.c_char_p(arguments), ctypes.c_void_p)
    # CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE and CU_LAUNCH_PARAM_END
    extra = (ctypes.c_void_p * 5)(1, start, 2, ctypes.addressof(size), 0)
    # Python runs no signal handler between the launch and its entry in `statuses`.
    statuses.extend(itertools.starmap(_PROTOTYPE(entry), [(*head, None, None, extra)]))


def _ask_by_ctypes(entry: int) -> int:
    found = ctypes.c_size_t()
    _GETTER(entry)(ctypes.byref(found))
    return found.value


# Compiled, these names are the C functions in launch.pxd.
globals().update(launch_kernel=_launch_by_ctypes, ask_driver=_ask_by_ctypes)


def current_context() -> int:
    """Return this thread's context, or 0 if it has none or the driver has shut down."""
    return ask_driver(_entry_point(b"cuCtxGetCurrent"))  # type: ignore[name-defined, no-any-return]  # noqa: F821


def launch(call: bytes, arguments: bytes, statuses: list[int]) -> None:
    """Launch on the default stream, and put the driver's answer in the empty list `statuses`."""
    counters.launches += 1
    launch_kernel(call, arguments, statuses)  # type: ignore[name-defined]  # noqa: F821
    if statuses[0]:
        check_alive()
        check((driver.CUresult(statuses[0]),))
