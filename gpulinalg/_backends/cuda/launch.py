"""The call of ``cuLaunchKernel``, through an address from the driver."""

from __future__ import annotations

import ctypes
import itertools
import struct
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from cuda.bindings import driver

from ..._counters import counters
from .errors import check, check_alive

if TYPE_CHECKING:
    from ..._codegen import Kernel
    from ..base import Extent
    from .context import Context

# The kernel's address, the grid, the block and the shared bytes, as in launch.pxd.
_CALL = struct.Struct("=2Q7I")
_PROTOTYPE = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_void_p, *[ctypes.c_uint] * 7, *[ctypes.c_void_p] * 3
)
_API_VERSION = 12000


@cache
def _entry_point() -> int:
    flags = driver.CUdriverProcAddress_flags.CU_GET_PROC_ADDRESS_LEGACY_STREAM
    return int(check(driver.cuGetProcAddress(b"cuLaunchKernel", _API_VERSION, flags)))


def call_of(function: int, grid: Extent, block: Extent, shared: int) -> bytes:
    """Return all that `launch` needs but a kernel's arguments."""
    return _CALL.pack(_entry_point(), function, *grid, *block, shared)


def _launch_by_ctypes(call: bytes, arguments: bytes, statuses: list[int]) -> None:
    entry, *head = _CALL.unpack(call)
    size = ctypes.c_size_t(len(arguments))
    start = ctypes.cast(ctypes.c_char_p(arguments), ctypes.c_void_p)
    # CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE and CU_LAUNCH_PARAM_END
    extra = (ctypes.c_void_p * 5)(1, start, 2, ctypes.addressof(size), 0)
    # Python runs no signal handler between the launch and its entry in `statuses`.
    statuses.extend(itertools.starmap(_PROTOTYPE(entry), [(*head, None, None, extra)]))


# Compiled, this name is the C function in launch.pxd.
globals()["launch_kernel"] = _launch_by_ctypes


def launch(call: bytes, arguments: bytes, statuses: list[int]) -> None:
    """Launch on the default stream, unless `statuses` shows that this has been done."""
    if not statuses:
        counters.launches += 1
        launch_kernel(call, arguments, statuses)  # type: ignore[name-defined]  # noqa: F821
    if statuses[0]:
        check_alive()
        check((driver.CUresult(statuses[0]),))


class Launcher:
    """A loaded kernel in one launch shape."""

    __slots__ = ("_call", "_constants", "_context", "_pack", "_tail", "_thread")

    def __init__(self, kernel: Any, numbers: Sequence[int]) -> None:
        width, height, block, *constants = numbers
        text = kernel.kernel
        self._call = call_of(kernel.function, (width, height, 1), (block, 1, 1), text.shared_bytes)
        self._constants = text.constant_packing.pack(*constants)
        self._pack = text.packing.pack
        self._tail = kernel.tail
        self._context = kernel.context
        self._thread = kernel.context.thread

    def run(self, arguments: list[Any], progress: list[Any]) -> None:
        if not self._thread.bound:
            self._context.bind()
        launch(self._call, self._pack(self._constants, *arguments, *self._tail), progress)


class LoadedKernel:
    """A kernel on the device. `tail` is what follows the slots among its arguments."""

    def __init__(self, context: Context, kernel: Kernel, function: int, tail: list[int]) -> None:
        self.context, self.kernel, self.function, self.tail = context, kernel, function, tail
        self.numbers = (*kernel.grid, kernel.block, *kernel.constants)

    def bind(self, numbers: Sequence[int]) -> Launcher:
        return Launcher(self, numbers)
