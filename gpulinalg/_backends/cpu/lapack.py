"""The large factorisations in LAPACK.

NumPy's is used where it has the routine: SciPy has a BLAS of its own, and the idle threads of each
slow the other down.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from ..._counters import counters
from ..._ir.dtypes import DType, real_dtype
from ..._ir.layout import dense, host_view
from ..lapack import Stack, Triangle

_INT32 = np.dtype(np.int32)


def _vectors(stack: Stack, address: int, n: int, dtype: DType) -> Any:
    shape = (stack.length, n)
    return host_view(address, shape, dense(shape, dtype).strides, dtype)


def _matrices(stack: Stack, address: int, m: int, n: int) -> Any:
    shape = (stack.length, m, n)
    return host_view(address, shape, dense(shape, stack.dtype, (0, 2, 1)).strides, stack.dtype)


def _each(stack: Stack, a: int, *others: Any) -> Iterator[tuple[Any, ...]]:
    counters.launches += 1
    return zip(_matrices(stack, a, stack.m, stack.n), *others, strict=True)


def _flags(stack: Stack, info: int) -> Any:
    return _vectors(stack, info, 1, _INT32)


def _routine(stack: Stack, real_name: str, complex_name: str = "") -> Any:
    name = complex_name if complex_name and stack.dtype.kind == "c" else real_name
    return get_lapack_funcs(name, dtype=stack.dtype)


@contextmanager
def _reporting_to(flag: Any) -> Iterator[None]:
    flag[...] = 0
    try:
        yield
    except np.linalg.LinAlgError:
        flag[...] = 1


class HostLapack:
    def pivot_dtype(self, stack: Stack) -> DType:
        return _INT32

    def getrf(self, stack: Stack, a: int, pivots: int, info: int) -> None:
        swaps = _vectors(stack, pivots, min(stack.m, stack.n), _INT32)
        for x, rows, flag in _each(stack, a, swaps, _flags(stack, info)):
            x[...], rows[...], flag[...] = _routine(stack, "getrf")(x)
        swaps += 1  # SciPy counts from 0

    def getrs(self, stack: Stack, columns: int, a: int, pivots: int, b: int) -> None:
        swaps = _vectors(stack, pivots, stack.n, _INT32) - 1
        for x, rows, y in _each(stack, a, swaps, _matrices(stack, b, stack.n, columns)):
            y[...] = _routine(stack, "getrs")(x, rows, y)[0]

    def trsm(self, stack: Stack, triangle: Triangle, columns: int, a: int, b: int) -> None:
        solve = get_blas_funcs("trsm", dtype=stack.dtype)
        lower, unit, transposed = triangle
        for x, y in _each(stack, a, _matrices(stack, b, stack.n, columns)):
            y[...] = solve(1, x, y, lower=lower, trans_a=transposed, diag=unit)

    def potrf(self, stack: Stack, a: int, info: int) -> None:
        for x, flag in _each(stack, a, _flags(stack, info)):
            x[...], flag[...] = _routine(stack, "potrf")(x, lower=True)

    def geqrf(self, stack: Stack, a: int, tau: int) -> None:
        for x, factors in _each(stack, a, _vectors(stack, tau, min(stack.m, stack.n), stack.dtype)):
            x[...], factors[...] = _routine(stack, "geqrf")(x)[:2]

    def orgqr(self, stack: Stack, reflectors: int, tau: int, a: int) -> None:
        for x, factors in _each(stack, a, _vectors(stack, tau, reflectors, stack.dtype)):
            x[...] = _routine(stack, "orgqr", "ungqr")(x, factors)[0]

    def syevd(self, stack: Stack, vectors: bool, a: int, values: int, info: int) -> None:
        spectra = _vectors(stack, values, stack.n, real_dtype(stack.dtype))
        for x, w, flag in _each(stack, a, spectra, _flags(stack, info)):
            with _reporting_to(flag):
                w[...], x[...] = np.linalg.eigh(x) if vectors else (np.linalg.eigvalsh(x), 0)

    def gesvd(self, stack: Stack, columns: int, a: int, s: int, u: int, vh: int, info: int) -> None:
        _, length, m, n = stack
        spectra = _vectors(stack, s, n, real_dtype(stack.dtype))
        for x, values, flag, i in _each(stack, a, spectra, _flags(stack, info), range(length)):
            with _reporting_to(flag):
                if columns:
                    left, right = _matrices(stack, u, m, columns), _matrices(stack, vh, n, n)
                    left[i], values[...], right[i] = np.linalg.svd(x, columns > n)
                else:
                    values[...] = np.linalg.svdvals(x)

    def gesvdp(
        self, stack: Stack, columns: int, a: int, s: int, u: int, v: int, info: int
    ) -> float:
        """LAPACK has no polar SVD, and what stands in for it perturbs nothing."""
        self.gesvd(stack, columns, a, s, u, v, info)
        right = _matrices(stack, v, stack.n, stack.n)
        right[...] = np.conjugate(right.mT)
        return 0.0

    def geev(self, stack: Stack, a: int, values: int, vectors: int, info: int) -> None:
        dtype, length, _, n = stack
        spectra = _vectors(stack, values, n, np.promote_types(dtype, np.complex64))
        decompose = _routine(stack, "geev")
        for x, w, flag, i in _each(stack, a, spectra, _flags(stack, info), range(length)):
            *parts, _, right, flag[...] = decompose(x, compute_vl=False, compute_vr=vectors != 0)
            w.real, w.imag = parts if dtype.kind == "f" else (parts[0].real, parts[0].imag)
            if vectors:
                _matrices(stack, vectors, n, n)[i] = right
