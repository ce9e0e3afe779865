"""The primitives in NumPy, on host memory."""

from __future__ import annotations

import ctypes
import platform
from contextlib import nullcontext
from functools import cached_property
from typing import Any, NoReturn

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
from ..block import Block, check_limit, out_of_memory
from ..extra_lapack import ExtraLapack
from ..lapack import Lapack
from ..sparse import Sparse
from .blas import HostBlas
from .fft import HostFft
from .interpreter import HostProgram, cast
from .small_matrices import run_job


class _HostBlock(Block):
    __slots__ = ("_memory",)

    def __init__(self, address: int, nbytes: int, memory: object) -> None:
        super().__init__(address, nbytes)
        self._memory = memory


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

    def __init__(self) -> None:
        self.device = Device(f"{platform.machine()} CPU", "cpu", None, host_memory())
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

    def allocate(self, nbytes: int) -> Block:
        check_limit(nbytes)
        try:
            memory = np.empty(nbytes, np.uint8)
        except MemoryError:
            raise out_of_memory(nbytes, "the host has no more") from None
        return _HostBlock(memory.ctypes.data, nbytes, memory)

    allocate_mapped = allocate

    def borrow(self, address: int, owner: object, stream: int | None) -> Block:
        return _HostBlock(address, 0, owner)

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

    def prepare(self, program: Program) -> Prepared:
        return HostProgram(program)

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
        with np.errstate(all="ignore"):
            values = cast(dense_view(source, shape, dtypes[0]), out.dtype)
            out[...] = reduction.host.accumulate(values, 1, accumulator)  # type: ignore[attr-defined]

    def small_matrices(self, job: Job, count: int, check: bool, *addresses: int) -> int | None:
        failed = run_job(job, count, addresses)
        return failed if check else None

    def sort(
        self, dtype: DType, shape: tuple[int, int], source: int, keys: int, order: int
    ) -> None:
        counters.launches += 1
        rows = dense_view(source, shape, dtype)
        columns = np.argsort(rows, kind="stable")
        if keys:
            dense_view(keys, shape, dtype)[...] = np.take_along_axis(rows, columns, 1)
        if order:
            dense_view(order, shape, INDEX)[...] = columns

    def synchronize(self) -> None:
        """Every primitive has finished by the time it returns."""
