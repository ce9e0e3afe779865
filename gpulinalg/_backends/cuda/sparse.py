"""Products of sparse matrices through cuSPARSE."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import cast

from cuda import pathfinder
from nvmath.bindings import cusparse

from ..._counters import counters
from ..block import Block
from ..sparse import Compressed, Entries
from .blas import data_type, one_of, zero_of

_PLAIN = cusparse.Operation.NON_TRANSPOSE
_INDEX_TYPES = {4: cusparse.IndexType.INDEX_32I, 8: cusparse.IndexType.INDEX_64I}


@cache
def _work_estimation() -> Callable[..., int]:
    """nvmath's binding cannot pass the buffer's size back in, which the second call needs."""
    library = ctypes.CDLL(pathfinder.load_nvidia_dynamic_lib("cusparse").abs_path)
    function, pointer, number = library.cusparseSpGEMM_workEstimation, ctypes.c_void_p, ctypes.c_int
    function.argtypes = [pointer, number, number, *[pointer] * 5, number, number, *[pointer] * 3]
    return function


def _estimate_work(*arguments: int) -> None:
    if status := _work_estimation()(*arguments):
        raise cusparse.cuSPARSEError(status)


def _described(descriptors: ExitStack, a: Compressed, *arrays: int) -> int:
    index, kind = _INDEX_TYPES[a.index_dtype.itemsize], data_type(a.dtype)
    matrix = cusparse.create_csr(
        a.m, a.n, a.entries, *arrays, index, index, cusparse.IndexBase.ZERO, kind
    )
    descriptors.callback(cusparse.destroy_sp_mat, matrix)
    return cast(int, matrix)


class DeviceSparse:
    def __init__(self, allocate: Callable[[int], Block]) -> None:
        self._allocate, self._handle = allocate, cusparse.create()

    def product(self, a: Compressed, b: Compressed, *addresses: int) -> Entries | None:
        with ExitStack() as descriptors:
            left = _described(descriptors, a, *addresses[:3])
            right = _described(descriptors, b, *addresses[3:6])
            result = _described(descriptors, a._replace(n=b.n, entries=0), addresses[6], 0, 0)
            state = cusparse.sp_gemm_create_descr()
            descriptors.callback(cusparse.sp_gemm_destroy_descr, state)
            terms = one_of(a.dtype), left, right, zero_of(a.dtype), result, data_type(a.dtype)
            call = self._handle, _PLAIN, _PLAIN, *terms, cusparse.SpGEMMAlg.DEFAULT, state
            buffers = []
            counters.launches += 1
            try:
                for stage in (_estimate_work, cusparse.sp_gemm_compute):
                    size = ctypes.c_size_t()
                    stage(*call, ctypes.addressof(size), 0)
                    buffers.append(self._allocate(max(size.value, 1)))
                    stage(*call, ctypes.addressof(size), buffers[-1].address)
            except cusparse.cuSPARSEError as error:
                if error.status != cusparse.Status.INSUFFICIENT_RESOURCES:
                    raise
                return None
            except MemoryError:  # its estimate can be far more than sorting the terms takes
                return None
            count = cusparse.sp_mat_get_size(result)[2]
            columns, data = (self._allocate(count * x.itemsize) for x in (a.index_dtype, a.dtype))
            cusparse.csr_set_pointers(result, addresses[6], columns.address, data.address)
            cusparse.sp_gemm_copy(*call)
            return Entries(count, columns, data)

    def multiply(
        self, a: Compressed, k: int, starts: int, columns: int, data: int, x: int, out: int
    ) -> None:
        kind = data_type(a.dtype)
        with ExitStack() as descriptors:
            matrix = _described(descriptors, a, starts, columns, data)

            def dense(rows: int, address: int) -> int:
                if k == 1:
                    made = cusparse.create_dn_vec(rows, address, kind)
                    descriptors.callback(cusparse.destroy_dn_vec, made)
                else:
                    made = cusparse.create_dn_mat(rows, k, k, address, kind, cusparse.Order.ROW)
                    descriptors.callback(cusparse.destroy_dn_mat, made)
                return cast(int, made)

            terms = one_of(a.dtype), matrix, dense(a.n, x), zero_of(a.dtype), dense(a.m, out), kind
            arguments: tuple[int, ...]
            if k == 1:  # this algorithm gives the same bits on a rerun
                name, arguments = "sp_mv", (_PLAIN, *terms, cusparse.SpMVAlg.CSR_ALG2)
            else:
                name, arguments = "sp_mm", (_PLAIN, _PLAIN, *terms, cusparse.SpMMAlg.CSR_ALG2)
            size = getattr(cusparse, f"{name}_buffer_size")(self._handle, *arguments)
            work = self._allocate(size)
            counters.launches += 1
            getattr(cusparse, name)(self._handle, *arguments, work.address)
