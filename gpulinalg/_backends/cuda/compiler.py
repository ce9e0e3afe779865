"""Compiles kernels with NVRTC. Needs no GPU."""

from __future__ import annotations

import hashlib
import importlib.util
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cuda import pathfinder

from ..._codegen import HEADERS
from ..._codegen.kernel import CompileError, Unit
from ..._counters import counters
from ..base import Device, GpuUnavailableError
from . import nvrtc
from .cache import DiskCache

# Generic lambdas need the default execution space.
_OPTIONS = ("--device-as-default-execution-space", "--disable-warnings")
# Options that only save compile time, and the first NVRTC that takes each.
_SINCE = {"--Ofast-compile=min": (12, 9)}
_INCLUDE = re.compile(r'#\s*include\s*[<"]([^>"]*)')


class Binary(NamedTuple):
    cubin: bytes
    #: The entry point's name in it.
    symbol: str


#: `nvrtc.compile_source`, or a call of it in another process.
Driver = Callable[[str, bytes, bytes, list[bytes]], tuple[bytes, str]]


def _library() -> str:
    try:
        return str(pathfinder.load_nvidia_dynamic_lib("nvrtc").abs_path)
    except RuntimeError as error:
        raise ImportError(f"NVRTC: {error}") from error


def architecture_for(device: Device, driver_version: int) -> str:
    """Return what to compile for. `driver_version` is as in 12080 for a driver of CUDA 12.8."""
    major, minor = device.compute_capability or (0, 0)
    version, offered = nvrtc.version(_library()), nvrtc.architectures(_library())
    compiler = "NVRTC {}.{}".format(*version)
    if driver_version // 1000 < version[0]:
        raise GpuUnavailableError(
            f"the NVIDIA driver is for CUDA {driver_version // 1000}, and cannot run the kernels of "
            f'{compiler}. Update the driver, or run in a new environment: pip install ".[cuda12]".'
        )
    # A card also runs the code of lower minor versions.
    if suitable := [x for x in offered if 10 * major <= x <= 10 * major + minor]:
        return f"sm_{max(suitable)}"
    extra = "cuda12" if 10 * major < min(offered) else "cuda13"
    raise GpuUnavailableError(
        f"{compiler} cannot compile for the {device.name}, of compute capability {major}.{minor}. "
        f'From the gpulinalg folder, run in a new environment: pip install ".[{extra}]".'
    )


def _other_headers(source: str) -> list[str]:
    return [name for name in _INCLUDE.findall(source) if not (HEADERS / Path(name).name).is_file()]


def _library_folders() -> list[Path]:
    """Return where the toolkit's and PyCUDA's headers are, such as cuda_fp16.h and mma.h."""
    pycuda = importlib.util.find_spec("pycuda")
    # CUDA 12 ships the crt headers with nvcc.
    folders = [pathfinder.find_nvidia_header_directory(name) for name in ("cudart", "cccl", "nvcc")]
    folders.append(pycuda and pycuda.origin and str(Path(pycuda.origin).with_name("cuda")))
    return [Path(folder) for folder in folders if folder]


def compile_unit(unit: Unit, architecture: str, run: Driver | None = None) -> Binary:
    folders = [HEADERS, *(_library_folders() if _other_headers(unit.source) else ())]
    version = nvrtc.version(_library())
    options = [f"--gpu-architecture={architecture}", *_OPTIONS]
    options += [x for x in unit.options if version >= _SINCE.get(x, version)]
    options += [f"--include-path={folder}" for folder in folders]
    texts = unit.source.encode(), unit.entry.encode(), [*map(os.fsencode, options)]
    cubin, text = (run or nvrtc.compile_source)(_library(), *texts)
    if not cubin:
        raise CompileError(text)
    return Binary(cubin, text)


def _reads_other_files(unit: Unit) -> bool:
    """Whether the result depends on files that its name in the cache does not cover."""
    names = [
        name for name in _other_headers(unit.source) if name.encode() not in nvrtc.EMPTY_HEADERS
    ]
    return bool(names) or any(re.match(r"-I|--?(pre-)?include", x) for x in unit.options)


class Compiler:
    """A kernel's key in the cache covers all that went into it."""

    def __init__(self, architecture: str) -> None:
        self._architecture = architecture
        self._cache = DiskCache()
        version = nvrtc.version(_library())
        headers = [path.read_bytes() for path in sorted(HEADERS.glob("*.cuh"))]
        self._salt = hashlib.sha256(repr((architecture, version, _OPTIONS, headers)).encode())

    def _key(self, unit: Unit) -> str:
        key = self._salt.copy()
        key.update(repr(unit).encode())
        return key.hexdigest()

    def cached(self, unit: Unit) -> Binary | None:
        symbol, _, cubin = (self._cache.read(self._key(unit)) or b"").partition(b"\0")
        return Binary(cubin, symbol.decode()) if cubin else None

    def compile(self, unit: Unit, run: Driver | None = None) -> Binary:
        binary = compile_unit(unit, self._architecture, run)
        counters.compiles += 1
        if not _reads_other_files(unit):
            self._cache.write(self._key(unit), binary.symbol.encode() + b"\0" + binary.cubin)
        return binary

    def binary(self, unit: Unit) -> Binary:
        """Find a kernel in the cache, or compile it on this thread."""
        if binary := self.cached(unit):
            return binary
        counters.compile_waits += 1
        return self.compile(unit)
