"""The primitives in NumPy, on host memory."""

from __future__ import annotations

import platform
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NoReturn

import numpy as np

from ..._counters import counters
from ..._ir.dtypes import INDEX, DType
from ..._ir.layout import dense, host_view
from ..._ir.linalg import ROOMY_BYTES, Job
from ..._ir.program import Program
from ..._ir.reductions import Reduction
from ..base import (
    DLPACK_HOST,
    Block,
    Compressed,
    Device,
    Matrices,
    Product,
    Transform,
    check_limit,
    host_memory,
    out_of_memory,
)
from ..lapack import Lapack
from .factorise import factorise
from .interpreter import cast, run


class _HostBlock(Block):
    __slots__ = ("_memory",)

    def __init__(self, address: int, nbytes: int, memory: object) -> None:
        super().__init__(nbytes)
        self.address, self._memory = address, memory


def _dense_view(address: int, shape: tuple[int, ...], dtype: DType) -> np.ndarray[Any, Any]:
    return host_view(address, shape, dense(shape, dtype).strides, dtype)


class CpuBackend:
    native_device = None
    dlpack_device = DLPACK_HOST
    array_bases: tuple[type, ...] = ()
    resident_threads = 1 << 18  # `explain` shows the kernels for a GPU of this size
    shared_bytes = ROOMY_BYTES

    def __init__(self) -> None:
        self.device = Device(f"{platform.machine()} CPU", "cpu", None, host_memory())

    @cached_property
    def lapack(self) -> Lapack:
        from .lapack import HostLapack

        return HostLapack()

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

    def upload(self, address: int, data: np.ndarray[Any, Any]) -> None:
        _dense_view(address, data.shape, data.dtype)[...] = data

    def download(self, data: np.ndarray[Any, Any], address: int) -> None:
        data[...] = _dense_view(address, data.shape, data.dtype)

    def prepare(self, program: Program) -> Callable[[list[Any]], None]:
        return partial(run, program)

    def load(self, unit: Any, *others: str) -> NoReturn:
        raise RuntimeError(
            "this kernel needs a GPU, and gpulinalg is running on the CPU. "
            "Of users' kernels, only a ufunc that has a twin runs there."
        )

    def scan(
        self,
        reduction: Reduction,
        shape: tuple[int, int, int],
        source: tuple[int, DType],
        target: tuple[int, DType],
    ) -> None:
        counters.launches += 1
        out = _dense_view(target[0], shape, target[1])
        accumulator = reduction.accumulator(out.dtype, True)
        with np.errstate(all="ignore"):
            values = cast(_dense_view(source[0], shape, source[1]), out.dtype)
            out[...] = reduction.host.accumulate(values, 1, accumulator)  # type: ignore[attr-defined]

    def matmul(self, product: Product, a: int, b: int, out: int) -> None:
        def view(address: int, stack: Matrices, rows: int, columns: int) -> np.ndarray[Any, Any]:
            steps = (1, stack.leading) if stack.transposed else (stack.leading, 1)
            strides = tuple(step * product.dtype.itemsize for step in (stack.stack_step, *steps))
            return host_view(address, (product.pairs, rows, columns), strides, product.dtype)

        counters.launches += 1
        m, n, k = product.m, product.n, product.k
        left, right = view(a, product.a, m, k), view(b, product.b, k, n)
        with np.errstate(all="ignore"):
            np.matmul(left, right, view(out, product.out, m, n))

    def gram(self, product: Product, a: int, out: int) -> None:
        self.matmul(product._replace(out=Matrices(0, product.n, False)), a, a, out)

    def sparse_product(self, a: Compressed, x: int, out: int, k: int) -> None:
        from scipy.sparse import csr_array

        counters.launches += 1
        parts = (
            _dense_view(a.data, (a.entries,), a.dtype),
            _dense_view(a.columns, (a.entries,), a.index_dtype),
            _dense_view(a.starts, (a.m + 1,), a.index_dtype),
        )
        product = csr_array(parts, (a.m, a.n)) @ _dense_view(x, (a.n, k), a.dtype)
        _dense_view(out, (a.m, k), a.dtype)[...] = product

    def factorise(self, job: Job, count: int, addresses: Sequence[int], check: bool) -> int | None:
        failed = factorise(job, count, addresses)
        return failed if check else None

    def fft(self, transform: Transform, source: int, target: int) -> None:
        from .fft import transform_on_host

        transform_on_host(transform, source, target)

    def sort(
        self, dtype: DType, shape: tuple[int, int], source: int, keys: int, order: int
    ) -> None:
        counters.launches += 1
        rows = _dense_view(source, shape, dtype)
        columns = np.argsort(rows, kind="stable")
        if keys:
            _dense_view(keys, shape, dtype)[...] = np.take_along_axis(rows, columns, 1)
        if order:
            _dense_view(order, shape, INDEX)[...] = columns

    def synchronize(self) -> None:
        """Every primitive has finished by the time it returns."""
