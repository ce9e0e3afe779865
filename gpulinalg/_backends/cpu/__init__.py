"""The primitives in NumPy, on host memory."""

from __future__ import annotations

import ctypes
import math
import platform
from contextlib import nullcontext
from functools import cached_property
from typing import Any, NoReturn, cast

import numpy as np

from ..._counters import counters
from ..._ir.dtypes import INDEX, DType
from ..._ir.layout import dense_view
from ..._ir.linalg import ROOMY_BYTES, Job
from ..._ir.program import Program
from ..._ir.reductions import Reduction
from ..base import (
    DLPACK_HOST,
    MAILBOX_BYTES,
    Device,
    Prepared,
    host_memory,
)
from ..block import Block
from ..extra_lapack import ExtraLapack
from ..lapack import Lapack
from ..routines import Routines
from ..sparse import Sparse
from .blas import HostBlas
from .fft import HostFft
from .memory import HostBlock, allocate
from .routines import HostRoutines, scan, sort
from .runner import HostProgram
from .small_matrices import run_job

_UNROLLED_FROM = 1024


class CpuBackend:
    native_device = None
    dlpack_device = DLPACK_HOST
    array_bases: tuple[type, ...] = ()
    resident_threads = 1 << 18  # `explain` shows the kernels for a GPU of this size
    shared_bytes = ROOMY_BYTES
    fused_matrix_size = 0
    context = nullcontext()
    blas = HostBlas()
    fft = HostFft()
    routines: Routines | None = HostRoutines()

    def __init__(self) -> None:
        self.device = Device(f"{platform.machine()} CPU", "cpu", None, host_memory())
        # Having freed a block this large, glibc keeps smaller ones, and does not map each anew.
        np.empty(1 << 24, np.uint8)
        self._mailbox = np.empty(MAILBOX_BYTES, np.uint8)
        self.mailbox = self._mailbox.ctypes.data

    @cached_property
    def lapack(self) -> Lapack:
        from .lapack import HostLapack

        return HostLapack()

    @cached_property
    def extra_lapack(self) -> ExtraLapack:
        from .extra_lapack import HostExtraLapack

        return HostExtraLapack()

    @cached_property
    def sparse(self) -> Sparse:
        from .sparse import HostSparse

        return HostSparse(self.allocate)

    allocate = allocate_mapped = staticmethod(allocate)

    def borrow(self, address: int, owner: object, stream: int | None) -> Block:
        return HostBlock(address, 0, owner, None)

    def hand_over(self, stream: int) -> None:
        """There are no streams."""

    def upload(self, data: np.ndarray[Any, Any], address: int) -> None:
        dense_view(address, data.shape, data.dtype)[...] = data

    def download(self, data: np.ndarray[Any, Any], address: int) -> None:
        data[...] = dense_view(address, data.shape, data.dtype)

    def flush(self) -> None:
        """Nothing is held back."""

    def build_ahead(self) -> tuple[()]:
        return ()

    def prepare(self, program: Program, rolled: Program) -> Prepared:
        # Unrolling a short axis repeats the calls of NumPy, which only long ones repay.
        is_short = rolled is not program and math.prod(rolled.shape) <= _UNROLLED_FROM
        return HostProgram(rolled if is_short else program)

    def read_mailbox(self, nbytes: int, source: int | None) -> bytes:
        return ctypes.string_at(source or self.mailbox, nbytes)

    def load(self, unit: Any, *others: str) -> NoReturn:
        raise RuntimeError(
            "this kernel needs a GPU, and gpulinalg is running on the CPU. "
            "Of users' kernels, only a ufunc that has a twin runs there."
        )

    def scan(
        self,
        reduction: Reduction,
        shape: tuple[int, int, int],
        dtypes: tuple[DType, DType],
        source: int,
        target: int,
    ) -> None:
        counters.launches += 1
        out = dense_view(target, shape, dtypes[1])
        accumulator = reduction.accumulator(out.dtype, True)
        scan(cast(np.ufunc, reduction.host), accumulator, dense_view(source, shape, dtypes[0]), out)

    def small_matrices(self, job: Job, count: int, check: bool, *addresses: int) -> int | None:
        failed = run_job(job, count, addresses)
        return failed if check else None

    def sort(
        self, dtype: DType, shape: tuple[int, int], source: int, keys: int, order: int
    ) -> None:
        counters.launches += 1
        targets = [
            dense_view(x, shape, kind) if x else None for x, kind in ((keys, dtype), (order, INDEX))
        ]
        sort(dense_view(source, shape, dtype), *targets)

    def synchronize(self) -> None:
        """Every primitive has finished by the time it returns."""
