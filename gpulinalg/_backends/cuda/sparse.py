"""Products of sparse and dense matrices through cuSPARSE."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import cast

from nvmath.bindings import cusparse

from ..._counters import counters
from ..block import Block
from ..sparse import Compressed
from .blas import data_type, one_of, zero_of

_PLAIN = cusparse.Operation.NON_TRANSPOSE
_INDEX_TYPES = {4: cusparse.IndexType.INDEX_32I, 8: cusparse.IndexType.INDEX_64I}


class DeviceSparse:
    def __init__(self, allocate: Callable[[int], Block]) -> None:
        self._allocate, self._handle = allocate, cusparse.create()

    def multiply(
        self, a: Compressed, k: int, starts: int, columns: int, data: int, x: int, out: int
    ) -> None:
        kind, index = data_type(a.dtype), _INDEX_TYPES[a.index_dtype.itemsize]
        with ExitStack() as descriptors:
            arrays = starts, columns, data
            matrix = cusparse.create_csr(
                a.m, a.n, a.entries, *arrays, index, index, cusparse.IndexBase.ZERO, kind
            )
            descriptors.callback(cusparse.destroy_sp_mat, matrix)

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
