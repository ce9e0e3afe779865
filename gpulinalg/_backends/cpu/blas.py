"""Matrix products on the host."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._counters import counters
from ..._errstate import float_errors
from ..._ir.dtypes import FLOAT16, DType
from ..._ir.layout import host_view
from ..blas import Matrices, Product


def _views(product: Product, inputs: DType, a: int, b: int, out: int) -> list[np.ndarray[Any, Any]]:
    def view(address: int, stack: Matrices, dtype: DType, *sides: int) -> np.ndarray[Any, Any]:
        steps = (1, stack.leading) if stack.transposed else (stack.leading, 1)
        strides = tuple(step * dtype.itemsize for step in (stack.stack_step, *steps))
        return host_view(address, (product.pairs, *sides), strides, dtype)

    m, n, k = product.m, product.n, product.k
    left, right = view(a, product.a, inputs, m, k), view(b, product.b, inputs, k, n)
    return [left, right, view(out, product.out, product.dtype, m, n)]


class HostBlas:
    def matmul(self, product: Product, a: int, b: int, out: int) -> None:
        counters.launches += 1
        left, right, result = _views(product, product.dtype, a, b, out)
        float_errors("ignore").run(np.matmul, left, right, result)

    def add_half_product(self, product: Product, weight: float, a: int, b: int, out: int) -> None:
        counters.launches += 1
        left, right, result = _views(product, FLOAT16, a, b, out)
        quiet = float_errors("ignore")
        terms = quiet.run(np.matmul, left, right, dtype=product.dtype)
        result[...] = quiet.run(lambda: terms + weight * result) if weight else terms

    def gram(self, product: Product, a: int, out: int) -> None:
        self.matmul(product._replace(out=Matrices(0, product.n, False)), a, a, out)
