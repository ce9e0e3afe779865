"""The CUDA backend: the only part that imports PyCUDA, the driver bindings, NVRTC and nvmath."""

from __future__ import annotations

import ctypes
import importlib.util
import sys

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


def open_backend() -> Backend:
    missing = [package for module, package in _PACKAGES.items() if not _is_installed(module)]
    if "pycuda.driver" not in sys.modules:
        try:
            ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        except OSError as error:
            raise GpuUnavailableError(
                "no NVIDIA driver was found. A GPU needs its driver, which nvidia-smi shows."
            ) from error
    if missing:
        raise GpuUnavailableError(f"the GPU needs {', '.join(missing)}. {_INSTALL}")
    try:
        from .backend import CudaBackend

        return CudaBackend()
    except ImportError as error:
        raise GpuUnavailableError(f"a GPU package did not load ({error}). {_INSTALL}") from error
