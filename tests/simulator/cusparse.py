"""cuSPARSE's calls, answered by SciPy on the raw memory."""

import ctypes
import enum
from types import SimpleNamespace as Space

import numpy as np
import scipy.sparse

from gpulinalg._ir.layout import host_view

from .cublas import DTYPES

Order = enum.IntEnum("Order", "COL ROW")
Status = enum.IntEnum("Status", {"INSUFFICIENT_RESOURCES": 11})


class cuSPARSEError(Exception):
    def __init__(self, status):
        self.status = status


def vector(address, length, dtype):
    return host_view(address, (length,), (dtype.itemsize,), dtype)


def module(device):
    def create_csr(m, n, entries, starts, columns, data, start_type, column_type, base, kind):
        assert start_type == column_type and base == 0
        assert entries <= m * n, "cuSPARSE refuses more entries than places"
        if not entries:  # a product's result, which has no memory yet
            return Space(shape=(m, n), dtype=DTYPES[kind], index=column_type)
        parts = (
            vector(data, entries, DTYPES[kind]),
            vector(columns, entries, column_type),
            vector(starts, m + 1, start_type),
        )
        return Space(parts=parts, shape=(m, n), dtype=DTYPES[kind])

    def create_dn_mat(rows, columns, leading, address, kind, order):
        dtype = DTYPES[kind]
        strides = (leading * dtype.itemsize, dtype.itemsize)
        return host_view(
            address, (rows, columns), strides[:: 1 if order == Order.ROW else -1], dtype
        )

    def multiply(alpha, a, x, beta, out, kind, algorithm, work):
        assert a.dtype == x.dtype == out.dtype == DTYPES[kind] and not np.shares_memory(x, out)
        assert (vector(alpha, 1, a.dtype), vector(beta, 1, a.dtype)) == (1, 0)
        device.enqueue(lambda: np.copyto(out, scipy.sparse.csr_array(a.parts, a.shape) @ x))

    def sp_mm(handle, first, second, alpha, a, x, beta, out, *rest):
        assert not any(array.ctypes.data % 16 for array in (*a.parts, x, out)), "misaligned"
        assert x.shape[1] < 2**16, "the grid may be too short for these columns"
        multiply(alpha, a, x, beta, out, *rest)

    def stage(name, earlier, size_wanted):
        def call(handle, first, second, alpha, a, b, beta, c, kind, algorithm, state, size, buffer):
            assert state.done == earlier and a.dtype == b.dtype == c.dtype == DTYPES[kind]
            assert a.parts[1].itemsize == b.parts[1].itemsize == c.index.itemsize == 4
            size = ctypes.c_size_t.from_address(size)
            if not buffer:
                size.value = size_wanted
                return
            assert size.value == size_wanted
            state.done = name
            if name == "compute":
                device.finish()
                left, right = (scipy.sparse.csr_array(x.parts, x.shape) for x in (a, b))
                assert left.has_canonical_format and right.has_canonical_format
                c.found = (left @ right).sorted_indices()

        return call

    def copy_product(handle, first, second, alpha, a, b, beta, c, *rest):
        def run():
            for address, part in zip(
                c.arrays, (c.found.indptr, c.found.indices, c.found.data), strict=True
            ):
                vector(address, len(part), part.dtype)[...] = part

        device.enqueue(run)

    return Space(
        Status=Status,
        cuSPARSEError=cuSPARSEError,
        SpGEMMAlg=Space(DEFAULT=0),
        sp_gemm_create_descr=lambda: Space(done=None),
        sp_gemm_destroy_descr=lambda state: None,
        work_estimation=stage("estimate", None, 48),
        sp_gemm_compute=stage("compute", "estimate", 80),
        sp_mat_get_size=lambda c: (*c.shape, c.found.nnz),
        csr_set_pointers=lambda c, *arrays: setattr(c, "arrays", arrays),
        sp_gemm_copy=copy_product,
        Operation=Space(NON_TRANSPOSE=0),
        IndexType=Space(INDEX_32I=np.dtype("i4"), INDEX_64I=np.dtype("i8")),
        IndexBase=Space(ZERO=0),
        Order=Order,
        SpMVAlg=Space(CSR_ALG2=3),
        SpMMAlg=Space(CSR_ALG2=6),
        create=lambda: 1,
        create_csr=create_csr,
        create_dn_vec=lambda length, address, kind: vector(address, length, DTYPES[kind]),
        create_dn_mat=create_dn_mat,
        **dict.fromkeys(("destroy_sp_mat", "destroy_dn_vec", "destroy_dn_mat"), lambda made: None),
        **dict.fromkeys(("sp_mv_buffer_size", "sp_mm_buffer_size"), lambda *arguments: 64),
        sp_mv=lambda handle, operation, *rest: multiply(*rest),
        sp_mm=sp_mm,
    )
