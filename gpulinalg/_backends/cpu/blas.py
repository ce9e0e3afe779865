"""Matrix products on the host."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._counters import counters
from ..._ir.layout import host_view
from ..blas import Matrices, Product


class HostBlas:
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
