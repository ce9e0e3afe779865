"""Band systems, pivoted QR and tridiagonal eigenvalues in kernels of our own."""

from __future__ import annotations

from collections.abc import Callable

from ..._codegen import Kernel
from ..._codegen import lapack_kernels as kernels
from ..._ir.bands import Bands
from ..._ir.dtypes import real_dtype
from ..block import Block
from ..lapack import Stack


class DeviceExtraLapack:
    def __init__(
        self,
        allocate: Callable[[int], Block],
        launcher: Callable[[Kernel], Callable[[list[int]], None]],
        resident_threads: int,
    ) -> None:
        self._allocate, self._launcher = allocate, launcher
        self._resident_threads = resident_threads

    def gbsv(self, bands: Bands, columns: int, ab: int, b: int, failed: int) -> None:
        plan = kernels.band_kernels(bands, columns)
        factorise, solve = self._launcher(plan.factorise), self._launcher(plan.solve)
        factors, pivots = self._allocate(plan.factor_bytes), self._allocate(plan.pivot_bytes)
        factorise([factors.address, pivots.address, ab, failed])
        solve([factors.address, pivots.address, b])

    def geqp3(self, stack: Stack, a: int, tau: int, order: int) -> None:
        pivot, reflect = map(self._launcher, kernels.pivoted_qr_kernels(*stack))
        norms = self._allocate(stack.length * stack.n * real_dtype(stack.dtype).itemsize)
        addresses = [a, tau, norms.address, order]
        reflect([*addresses, -1])
        for step in range(min(stack.m, stack.n)):
            pivot([*addresses, step])
            if step + 1 < stack.n:
                reflect([*addresses, step])

    def count_eigenvalues(
        self, stack: Stack, each: int, d: int, e: int, points: int, counts: int
    ) -> None:
        self._launcher(kernels.sturm_kernel(stack.length, stack.n, each))([d, e, points, counts])

    def stebz(self, stack: Stack, each: int, d: int, e: int, firsts: int, values: int) -> None:
        kernel = kernels.bisection_kernel(stack.length, stack.n, each, self._resident_threads)
        self._launcher(kernel)([d, e, firsts, values])
