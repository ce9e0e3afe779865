"""cuBLAS's calls, answered by SciPy's BLAS on the raw column-major memory."""

import enum
import types

import numpy as np
from scipy.linalg import get_blas_funcs

from gpulinalg._ir.layout import host_view

DataType = enum.IntEnum("DataType", "CUDA_R_16F CUDA_R_32F CUDA_R_64F CUDA_C_32F CUDA_C_64F")
ComputeType = enum.IntEnum("ComputeType", "COMPUTE_32F COMPUTE_64F COMPUTE_32F_FAST_TF32")
Operation = enum.IntEnum("Operation", "N T C", start=0)
FillMode = enum.IntEnum("FillMode", "LOWER UPPER", start=0)
DTYPES = dict(zip(DataType, map(np.dtype, "efdFD"), strict=True))


def matrix(address, dtype, rows, columns, leading):
    assert leading >= max(rows, 1), "cuBLAS refuses this leading dimension"
    return host_view(address, (rows, columns), (dtype.itemsize, leading * dtype.itemsize), dtype)


def to_tf32(x):
    return (np.array(x, order="C").view(np.uint32) & 0xFFFFE000).view(x.dtype)


def on_tensor_cores(x, y):
    """Multiply float16 matrices. The float32 sum is rounded towards zero after every 16 terms."""
    sums = np.zeros((len(x), y.shape[1]), np.float32)
    for start in range(0, len(y), 16):
        exact = sums + np.matmul(x[:, start : start + 16], y[start : start + 16], dtype="f8")
        sums = exact.astype(np.float32)
        np.nextafter(sums, 0, out=sums, where=abs(sums) > abs(exact))
    return sums


def module(device):
    def batched(_, op_a, op_b, m, n, k, alpha, *rest):
        a, b, (beta,), c, (count, compute, _) = (
            rest[:4],
            rest[4:8],
            rest[8:9],
            rest[9:13],
            rest[13:],
        )
        dtype = DTYPES[c[1]]
        work = np.promote_types(dtype, np.float32)
        assert (compute == ComputeType.COMPUTE_64F) == (dtype.char in "dD")
        alpha, beta = (host_view(x, (), (), work).item() for x in (alpha, beta))
        is_mixed = a[1] != c[1]
        assert a[1] == b[1] and modes["pointer"] == "host"
        if is_mixed:
            assert (DTYPES[a[1]].char, dtype.char, compute) == ("e", "f", ComputeType.COMPUTE_32F)
        assert (alpha, op_a, op_b) == (1, Operation.N, Operation.N) if is_mixed else beta == 0

        def operand(spec, op, rows, columns, index):
            address, kind, leading, step = spec
            shape = (rows, columns) if op == Operation.N else (columns, rows)
            start = address + index * step * DTYPES[kind].itemsize
            return matrix(start, DTYPES[kind], *shape, leading)

        def run():
            gemm = get_blas_funcs("gemm", dtype=work)
            for index in range(count):
                x, y = operand(a, op_a, m, k, index), operand(b, op_b, k, n, index)
                out = operand(c, Operation.N, m, n, index)
                assert not np.shares_memory(out, x) and not np.shares_memory(out, y)
                if compute == ComputeType.COMPUTE_32F_FAST_TF32:
                    x, y = to_tf32(x), to_tf32(y)
                with np.errstate(all="ignore"):
                    if is_mixed:
                        out[...] = on_tensor_cores(x, y) + (beta * out if beta else 0)
                    else:
                        out[...] = gemm(alpha, x, y, trans_a=op_a, trans_b=op_b)

        device.enqueue(run)

    def single(*args):
        head, a, b, beta, c, tail = (
            args[:7],
            args[7:10],
            args[10:13],
            args[13],
            args[14:17],
            args[17:],
        )
        batched(*head, *a, 0, *b, 0, beta, *c, 0, 1, *tail)

    modes = {"pointer": "host"}

    def dot(_, n, x, x_kind, x_step, y, y_kind, y_step, out, kind, work):
        assert modes["pointer"] == "device" and DTYPES[work] == np.promote_types(DTYPES[kind], "f4")
        a, b = matrix(x, DTYPES[x_kind], 1, n, x_step), matrix(y, DTYPES[y_kind], 1, n, y_step)
        device.enqueue(lambda: np.matmul(a, b.T, out=matrix(out, DTYPES[kind], 1, 1, 1)))

    def syrk(dtype):
        def call(_, fill, op, n, k, alpha, a, leading, beta, c, out_leading):
            assert (host_view(alpha, (), (), dtype), host_view(beta, (), (), dtype)) == (1, 0)

            def run():
                x = matrix(a, dtype, *((n, k) if op == Operation.N else (k, n)), leading)
                lower = fill == FillMode.LOWER
                result = get_blas_funcs("syrk", dtype=dtype)(1, x, trans=op, lower=lower)
                triangle = np.tri(n, dtype=bool)
                out = matrix(c, dtype, n, n, out_leading)
                np.copyto(out, result, where=triangle if lower else triangle.T)

            device.enqueue(run)

        return call

    return types.SimpleNamespace(
        FillMode=FillMode,
        ssyrk_64=syrk(np.dtype("f4")),
        dsyrk_64=syrk(np.dtype("f8")),
        ComputeType=ComputeType,
        Operation=Operation,
        Math=types.SimpleNamespace(DISALLOW_REDUCED_PRECISION_REDUCTION=16),
        GemmAlgo=types.SimpleNamespace(DFALT=-1),
        create=lambda: 1,
        set_math_mode=lambda handle, mode: None,
        PointerMode=types.SimpleNamespace(HOST="host", DEVICE="device"),
        set_pointer_mode=lambda handle, mode: modes.update(pointer=mode),
        dot_ex_64=dot,
        gemm_ex_64=single,
        gemm_strided_batched_ex_64=batched,
    )
