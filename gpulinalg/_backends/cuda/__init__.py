"""The CUDA backend: the only part that imports PyCUDA, the driver bindings, NVRTC and nvmath."""

from __future__ import annotations

import ctypes
import importlib.util
import os
import sys
import threading
from contextlib import suppress

from ..base import Backend, GpuUnavailableError

_INSTALL = 'From the gpulinalg folder, run: pip install ".[cuda13]" (or ".[cuda12]").'
_PACKAGES = {
    "pycuda": "pycuda",
    "cuda.bindings": "cuda-bindings",
    "nvmath": "nvmath-python",
}


def _is_installed(module: str) -> bool:
    parent = module.rpartition(".")[0]
    if module in sys.modules:
        return True
    return (not parent or _is_installed(parent)) and importlib.util.find_spec(module) is not None


def _open_context(driver: ctypes.CDLL) -> None:
    """Do the slow part of opening the device. `Context` does it again, and reports any error."""
    text, device = os.environ.get("GPULINALG_DEVICE") or "0", ctypes.c_int()
    if text.isdecimal() and not (
        driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(device), int(text))
    ):
        driver.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), device)


def open_backend() -> Backend:
    missing = [package for module, package in _PACKAGES.items() if not _is_installed(module)]
    if "pycuda.driver" not in sys.modules:  # else the program may have a context of its own
        try:
            driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        except OSError as error:
            raise GpuUnavailableError(
                "no NVIDIA driver was found. A GPU needs its driver, which nvidia-smi shows."
            ) from error
        if not missing:
            with suppress(RuntimeError):  # no thread starts once the interpreter has begun to exit
                # It takes as long as the imports below.
                threading.Thread(target=_open_context, args=[driver], name="gpulinalg-open").start()
    if missing:
        raise GpuUnavailableError(f"the GPU needs {', '.join(missing)}. {_INSTALL}")
    try:
        from .backend import CudaBackend

        return CudaBackend()
    except ImportError as error:
        raise GpuUnavailableError(f"a GPU package did not load ({error}). {_INSTALL}") from error
