"""Matrix products through cuBLAS."""

from __future__ import annotations

import ctypes
from functools import lru_cache
from typing import Any

import numpy as np
from nvmath import CudaDataType
from nvmath.bindings import cublas

from ..._counters import counters
from ..._ir.dtypes import FLOAT16, DType
from ..._ir.layout import CACHE_SIZE
from ..._settings import settings
from ..blas import Product

_COMPUTE = cublas.ComputeType
_TYPES = {
    "e": (CudaDataType.CUDA_R_16F, _COMPUTE.COMPUTE_32F),
    "f": (CudaDataType.CUDA_R_32F, _COMPUTE.COMPUTE_32F),
    "d": (CudaDataType.CUDA_R_64F, _COMPUTE.COMPUTE_64F),
    "F": (CudaDataType.CUDA_C_32F, _COMPUTE.COMPUTE_32F),
    "D": (CudaDataType.CUDA_C_64F, _COMPUTE.COMPUTE_64F),
}
# The scalars 1 and 0 in each compute type. A complex 1 begins with a real one.
_SCALARS: dict[int, np.ndarray[Any, Any]] = {
    _COMPUTE.COMPUTE_32F: np.array([1, 0], np.complex64),
    _COMPUTE.COMPUTE_64F: np.array([1, 0], np.complex128),
}
_ADDRESSES = {key: (x.ctypes.data, x[1:].ctypes.data) for key, x in _SCALARS.items()}
# From this length, the dot product's own routine gains more than its further calls cost.
_LONG_DOT = 1 << 20
_OPERATIONS = {False: cublas.Operation.N, True: cublas.Operation.T}


def data_type(dtype: DType) -> int:
    return int(_TYPES[dtype.char][0])


def one_of(dtype: DType) -> int:
    """Return the address of a 1 on the host."""
    return _ADDRESSES[_TYPES[dtype.char][1]][0]


def zero_of(dtype: DType) -> int:
    return _ADDRESSES[_TYPES[dtype.char][1]][1]


@lru_cache(CACHE_SIZE)
def _gemm_arguments(product: Product, inputs: DType, precision: str) -> tuple[Any, ...]:
    """Return the arguments of gemm before, between and after the three addresses. Beta is 0."""
    dtype, pairs, m, n, k, left, right, result = product
    kind, compute = _TYPES[dtype.char]
    one, zero = _ADDRESSES[compute]
    if precision == "tf32" and dtype.char in "fF":
        compute = _COMPUTE.COMPUTE_32F_FAST_TF32
    if not result.transposed:
        # cuBLAS reads row-major memory as the transpose, so it is asked for b.T @ a.T.
        m, n, left, right = n, m, right, left
    operations = (_OPERATIONS[x.transposed != result.transposed] for x in (left, right))
    is_stack = pairs > 1
    a, b, c = ((x.leading, *[x.stack_step] * is_stack) for x in (left, right, result))
    tail = (kind, *c, *[pairs] * is_stack, compute, cublas.GemmAlgo.DFALT)
    return (*operations, m, n, k, one), (data_type(inputs), *a), (data_type(inputs), *b, zero), tail


class DeviceBlas:
    """One handle serves all threads, since calls come under the evaluation lock."""

    def __init__(self) -> None:
        self.handle = cublas.create()
        # Otherwise partial sums of a float16 product may be added in float16.
        cublas.set_math_mode(self.handle, cublas.Math.DISALLOW_REDUCED_PRECISION_REDUCTION)

    def matmul(self, product: Product, a: int, b: int, out: int) -> None:
        if product.k >= _LONG_DOT and product.pairs * product.m * product.n == 1:
            self._dot(product, a, b, out)
            return
        gemm = cublas.gemm_strided_batched_ex_64 if product.pairs > 1 else cublas.gemm_ex_64
        head, first, second, tail = _gemm_arguments(
            product, product.dtype, settings.matmul_precision
        )
        if not product.out.transposed:
            a, b = b, a
        counters.launches += 1
        gemm(self.handle, *head, a, *first, b, *second, out, *tail)

    def add_half_product(self, product: Product, weight: float, a: int, b: int, out: int) -> None:
        gemm = cublas.gemm_strided_batched_ex_64 if product.pairs > 1 else cublas.gemm_ex_64
        head, first, second, tail = _gemm_arguments(product, FLOAT16, "full")
        if not product.out.transposed:
            a, b = b, a
        beta = ctypes.c_float(weight)  # cuBLAS has read it by the time it returns
        counters.launches += 1
        gemm(self.handle, *head, a, *first, b, *second[:-1], ctypes.addressof(beta), out, *tail)

    def _dot(self, product: Product, a: int, b: int, out: int) -> None:
        kind, work = (data_type(x) for x in (product.dtype, np.promote_types(product.dtype, "f4")))
        x = a, kind, product.a.leading if product.a.transposed else 1
        y = b, kind, 1 if product.b.transposed else product.b.leading
        counters.launches += 1
        try:
            cublas.set_pointer_mode(self.handle, cublas.PointerMode.DEVICE)
            cublas.dot_ex_64(self.handle, product.k, *x, *y, out, kind, work)
        finally:
            cublas.set_pointer_mode(self.handle, cublas.PointerMode.HOST)

    def gram(self, product: Product, a: int, out: int) -> None:
        one, zero = _ADDRESSES[_TYPES[product.dtype.char][1]]
        syrk = cublas.ssyrk_64 if product.dtype.char == "f" else cublas.dsyrk_64
        # To cuBLAS a row-major matrix is its transpose, and its lower triangle the upper one.
        how = (cublas.FillMode.UPPER, _OPERATIONS[not product.a.transposed])
        counters.launches += 1
        n, k = product.n, product.k
        syrk(self.handle, *how, n, k, one, a, product.a.leading, zero, out, n)
