"""Large factorisations through cuSOLVER, and stacks of them through the batched routines."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from nvmath.bindings import cublas, cusolver, cusolverDn

from ..._counters import counters
from ..._ir.dtypes import INDEX, DType, real_dtype
from ..block import Block
from ..lapack import INT_MAX, Stack, Triangle
from .blas import DeviceBlas, data_type, one_of

if TYPE_CHECKING:
    from ..base import Backend

_INFO = np.dtype(np.int32)
_PREFIXES = {"f": "s", "d": "d", "F": "c", "D": "z"}
_LOWER, _PLAIN = cublas.FillMode.LOWER, cublas.Operation.N
_MODES = {False: cusolver.EigMode.NOVECTOR, True: cusolver.EigMode.VECTOR}
# A batched routine gives a matrix few blocks, so it wins only with a matrix for each so many rows.
_ROWS_PER_MATRIX = 64
# The batched eigensolver refuses stacks of about twice this.
_MOST_EIGH = 1 << 14
# Before CUDA 13, these routines refuse a longer side, which is their argument at this place.
_MOST_SIDE = 32_768
_SIDES = {"xsyevd": 2, "xgesvdp": 3}


def _typed(module: Any, dtype: DType, name: str) -> Any:
    return getattr(module, _PREFIXES[dtype.char] + name)


def _is_batched(stack: Stack) -> bool:
    is_many = stack.length > 1 and stack.length * _ROWS_PER_MATRIX >= stack.m
    return is_many and stack.m * stack.n <= INT_MAX


def _each(stack: Stack, *runs: tuple[int, int]) -> Iterator[list[int]]:
    """Yield each matrix's addresses, given the first one's and the bytes to the next."""
    for number in range(stack.length):
        counters.launches += 1
        yield [address and address + number * step for address, step in runs]


def _bytes(stack: Stack, rows: int | None = None, columns: int | None = None) -> int:
    rows, columns = stack.m if rows is None else rows, stack.n if columns is None else columns
    return rows * columns * stack.dtype.itemsize


class DeviceLapack:
    """A block that is let go may be reused at once, since later work runs later on the stream."""

    def __init__(self, backend: Backend, blas: DeviceBlas) -> None:
        self._backend, self._blas = backend, blas.handle

    @cached_property
    def _solver(self) -> tuple[int, int]:
        return cusolverDn.create(), cusolverDn.create_params()

    def _call(self, name: str, *arguments: Any, info: int = 0, batch: tuple[int, ...] = ()) -> Any:
        """Run a routine of the 64-bit interface, with the workspaces that it asks for."""
        sizes = getattr(cusolverDn, f"{name}_buffer_size")
        # getrf is the one routine that is asked without one of its arguments, the pivots.
        asked = (*arguments[:-2], arguments[-1]) if name == "xgetrf" else arguments
        try:
            on_device, on_host = sizes(*self._solver, *asked, *batch)
        except cusolver.cuSOLVERError as error:
            side = arguments[_SIDES[name]] if name in _SIDES else 0
            if side > _MOST_SIDE and error.status == cusolver.Status.INVALID_VALUE:
                raise ValueError(
                    f"this cuSOLVER finds at most {_MOST_SIDE:,} eigenvalues or singular vectors "
                    f"of a matrix, not {side:,}. That of CUDA 13 has no such limit."
                ) from error
            raise
        work, unread = self._backend.allocate(on_device), self._backend.allocate(_INFO.itemsize)
        host = np.empty(on_host, np.uint8)
        spaces = work.address, on_device, host.ctypes.data, on_host
        try:
            return getattr(cusolverDn, name)(
                *self._solver, *arguments, *spaces, info or unread.address, *batch
            )
        finally:
            if on_host:  # the stream may still be using it, after Ctrl-C too
                self._backend.synchronize()

    def _pointers(self, stack: Stack, address: int, step: int) -> Block:
        table = np.arange(address, address + stack.length * step, step, dtype=INDEX)
        block = self._backend.allocate(table.nbytes)
        self._backend.upload(table.view(np.uint8), block.address)
        return block

    def _batched(self, stack: Stack, name: str, *arguments: Any) -> None:
        """Run a batched routine. An argument (address, step) becomes a table of pointers."""
        module, handle = (cusolverDn, self._solver[0]) if name == "potrf" else (cublas, self._blas)
        kept = [self._pointers(stack, *x) if type(x) is tuple else x for x in arguments]
        passed = (x.address if isinstance(x, Block) else x for x in kept)
        counters.launches += 1
        _typed(module, stack.dtype, f"{name}_batched")(handle, *passed, stack.length)

    def pivot_dtype(self, stack: Stack) -> DType:
        return _INFO if _is_batched(stack) and stack.m == stack.n else INDEX

    def getrf(self, stack: Stack, a: int, pivots: int, info: int) -> None:
        (_, _, m, n), kind = stack, data_type(stack.dtype)
        if self.pivot_dtype(stack) == _INFO:
            self._batched(stack, "getrf", n, (a, _bytes(stack)), n, pivots, info)
            return
        runs = (a, _bytes(stack)), (pivots, min(m, n) * INDEX.itemsize), (info, _INFO.itemsize)
        for x, rows, flag in _each(stack, *runs):
            self._call("xgetrf", m, n, kind, x, m, rows, kind, info=flag)

    def getrs(self, stack: Stack, columns: int, a: int, pivots: int, b: int) -> None:
        n, kind = stack.n, data_type(stack.dtype)
        left, right = (a, _bytes(stack)), (b, _bytes(stack, n, columns))
        if self.pivot_dtype(stack) == _INFO:
            unread = ctypes.c_int()
            for first in range(0, columns, most := INT_MAX // n):
                tail = pivots, (b + _bytes(stack, n, first), right[1]), n, ctypes.addressof(unread)
                self._batched(stack, "getrs", _PLAIN, n, min(most, columns - first), left, n, *tail)
            return
        flag = self._backend.allocate(_INFO.itemsize)
        for x, rows, y in _each(stack, left, (pivots, n * INDEX.itemsize), right):
            head = *self._solver, _PLAIN, n, columns
            cusolverDn.xgetrs(*head, kind, x, n, rows, kind, y, n, flag.address)

    def trsm(self, stack: Stack, triangle: Triangle, columns: int, a: int, b: int) -> None:
        n = stack.n
        head = (
            cublas.SideMode.LEFT,
            _LOWER if triangle.lower else cublas.FillMode.UPPER,
            cublas.Operation.T if triangle.transposed else _PLAIN,
            cublas.DiagType.UNIT if triangle.unit else cublas.DiagType.NON_UNIT,
            *(n, columns, one_of(stack.dtype)),
        )
        left, right = (a, _bytes(stack)), (b, _bytes(stack, n, columns))
        if _is_batched(stack) and n * columns <= INT_MAX:
            self._batched(stack, "trsm", *head, left, n, right, n)
            return
        for x, y in _each(stack, left, right):
            _typed(cublas, stack.dtype, "trsm_64")(self._blas, *head, x, n, y, n)

    def potrf(self, stack: Stack, a: int, info: int) -> None:
        n, kind = stack.n, data_type(stack.dtype)
        if _is_batched(stack):
            self._batched(stack, "potrf", _LOWER, n, (a, _bytes(stack)), n, info)
            return
        for x, flag in _each(stack, (a, _bytes(stack)), (info, _INFO.itemsize)):
            self._call("xpotrf", _LOWER, n, kind, x, n, kind, info=flag)

    def geqrf(self, stack: Stack, a: int, tau: int) -> None:
        (_, _, m, n), kind = stack, data_type(stack.dtype)
        runs = (a, _bytes(stack)), (tau, _bytes(stack, min(m, n), 1))
        if _is_batched(stack):
            unread = ctypes.c_int()
            self._batched(stack, "geqrf", m, n, runs[0], m, runs[1], ctypes.addressof(unread))
            return
        for x, factors in _each(stack, *runs):
            self._call("xgeqrf", m, n, kind, x, m, kind, factors, kind)

    def orgqr(self, stack: Stack, reflectors: int, tau: int, a: int) -> None:
        dtype, _, m, n = stack
        name, handle = "ungqr" if dtype.kind == "c" else "orgqr", self._solver[0]
        flag = self._backend.allocate(_INFO.itemsize)
        for x, factors in _each(stack, (a, _bytes(stack)), (tau, _bytes(stack, reflectors, 1))):
            head = handle, m, n, reflectors, x, m, factors
            length = _typed(cusolverDn, dtype, f"{name}_buffer_size")(*head)
            work = self._backend.allocate(length * dtype.itemsize)
            _typed(cusolverDn, dtype, name)(*head, work.address, length, flag.address)

    def syevd(self, stack: Stack, vectors: bool, a: int, values: int, info: int) -> None:
        n, real, kind = stack.n, real_dtype(stack.dtype), data_type(stack.dtype)
        runs = (a, _bytes(stack)), (values, n * real.itemsize), (info, _INFO.itemsize)
        # A part of the stack at a time, since the workspace is up to 32 times its size.
        part = min(max(INT_MAX // (32 * n * n), 1), _MOST_EIGH) if _is_batched(stack) else 1
        for first in range(0, stack.length, part):
            x, w, flag = (address + first * step for address, step in runs)
            arguments = _MODES[vectors], _LOWER, n, kind, x, n, data_type(real), w, kind
            counters.launches += 1
            if part > 1:
                batch = (min(part, stack.length - first),)
                self._call("xsyev_batched", *arguments, info=flag, batch=batch)
            else:
                self._call("xsyevd", *arguments, info=flag)

    def _svds(
        self, stack: Stack, a: int, s: int, u: int, v: int, columns: int, info: int
    ) -> Iterator[tuple[tuple[int, ...], int]]:
        """Yield the arguments that the two SVDs share, and the info, for each matrix."""
        (dtype, _, m, n), real, kind = stack, real_dtype(stack.dtype), data_type(stack.dtype)
        runs = [(a, _bytes(stack)), (s, n * real.itemsize), (info, _INFO.itemsize)]
        runs += [(u, _bytes(stack, m, columns)), (v, n * n * dtype.itemsize * (columns > 0))]
        for x, values, flag, left, right in _each(stack, *runs):
            vectors = kind, left, m, kind, right, n
            yield (m, n, kind, x, m, data_type(real), values, *vectors, kind), flag

    def gesvd(self, stack: Stack, columns: int, a: int, s: int, u: int, vh: int, info: int) -> None:
        job = ord("A" if columns > stack.n else "S" if columns else "N")
        for arguments, flag in self._svds(stack, a, s, u, vh, columns, info):
            self._call("xgesvd", job, job, *arguments, info=flag)

    def gesvdp(
        self, stack: Stack, columns: int, a: int, s: int, u: int, v: int, info: int
    ) -> float:
        for arguments, flag in self._svds(stack, a, s, u, v, columns, info):
            error = self._call("xgesvdp", _MODES[True], columns == stack.n, *arguments, info=flag)
            if error != 0:
                return float(error)
        return 0.0

    def geev(self, stack: Stack, a: int, values: int, vectors: int, info: int) -> None:
        n, kind = stack.n, data_type(stack.dtype)
        spectrum = np.promote_types(stack.dtype, np.complex64)
        runs = (a, _bytes(stack)), (values, n * spectrum.itemsize), (vectors, _bytes(stack))
        for x, w, right, flag in _each(stack, *runs, (info, _INFO.itemsize)):
            head = _MODES[False], _MODES[vectors != 0], n, kind, x, n, data_type(spectrum), w
            self._call("xgeev", *head, kind, 0, n, kind, right, n, kind, info=flag)
