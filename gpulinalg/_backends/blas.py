"""The interface to BLAS: products of stacks of dense matrices."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from .._ir.dtypes import DType


class Matrices(NamedTuple):
    """How a stack of matrices lies in memory, in elements. One of a matrix's two steps is 1."""

    stack_step: int
    #: Between rows, or between columns if `transposed`.
    leading: int
    transposed: bool


class Product(NamedTuple):
    """``out = a @ b`` for `pairs` of (m, k) and (k, n) matrices."""

    dtype: DType
    pairs: int
    m: int
    n: int
    k: int
    a: Matrices
    b: Matrices
    out: Matrices


class Blas(Protocol):
    def matmul(self, product: Product, a: int, b: int, out: int) -> None: ...

    def add_half_product(self, product: Product, weight: float, a: int, b: int, out: int) -> None:
        """Set a float32 `out` to ``a @ b + weight * out``, for float16 `a` and `b` and sums in float32.

        With a weight of 0, `out` is not read.
        """

    def gram(self, product: Product, a: int, out: int) -> None:
        """Write the lower triangle of ``a @ a.T`` to a dense matrix, for a real `product.a`."""
