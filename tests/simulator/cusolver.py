"""The vendor's factorisations, answered by SciPy's LAPACK on the raw column-major memory."""

import enum
import types
from functools import partial

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from gpulinalg._ir.layout import host_view

from .cublas import DTYPES, FillMode, Operation, matrix

EigMode = enum.IntEnum("EigMode", "NOVECTOR VECTOR", start=0)
SideMode = enum.IntEnum("SideMode", "LEFT RIGHT", start=0)
DiagType = enum.IntEnum("DiagType", "NON_UNIT UNIT", start=0)
PREFIXES = dict(zip("sdcz", map(np.dtype, "fdFD"), strict=True))
WORK_BYTES, HOST_BYTES = 64, 8
Status = enum.IntEnum("Status", {"INVALID_VALUE": 3, "INTERNAL_ERROR": 7})


class cuSOLVERError(Exception):
    def __init__(self, status):
        super().__init__(Status(status).name)
        self.status = status


def vector(address, dtype, n):
    return host_view(address, (n,), (np.dtype(dtype).itemsize,), np.dtype(dtype))


def lapack(a, real_name, complex_name=None):
    return get_lapack_funcs(
        complex_name if complex_name and a.dtype.kind == "c" else real_name, [a]
    )


def finite(a):
    assert np.isfinite(a).all(), "cuSOLVER's iterations may never end on this"
    return a


def factor_lu(a, pivots):
    a[...], swaps, info = lapack(a, "getrf")(a)
    pivots[...] = swaps + 1
    return info


def solve_lu(op, a, pivots, b):
    b[...] = lapack(a, "getrs")(a, pivots - 1, b, op)[0]


def factor_cholesky(fill, a):
    a[...], info = lapack(a, "potrf")(a, lower=fill == FillMode.LOWER, clean=False)
    return info


def factor_qr(a, tau):
    a[...], tau[...], _, info = lapack(a, "geqrf")(a)
    return info


def xgetrf(m, n, kind, a, lda, pivots, compute):
    a = matrix(a, DTYPES[kind], m, n, lda)
    a[np.isnan(a)] = 0  # as the real routine does to a column of NaN
    return factor_lu(a, vector(pivots, "i8", min(m, n)))


def xpotrf(fill, n, kind, a, lda, compute):
    return factor_cholesky(fill, matrix(a, DTYPES[kind], n, n, lda))


def xgeqrf(m, n, kind, a, lda, tau_kind, tau, compute):
    assert n < max(4096, 8 * m), "the real routine's workspace would dwarf this matrix"
    return factor_qr(matrix(a, DTYPES[kind], m, n, lda), vector(tau, DTYPES[tau_kind], min(m, n)))


def xsyevd(mode, fill, n, kind, a, lda, w_kind, w, compute):
    a, w = matrix(a, DTYPES[kind], n, n, lda), vector(w, DTYPES[w_kind], n)
    w[...], a[...], info = lapack(a, "syevd", "heevd")(finite(a), mode, fill == FillMode.LOWER)
    return info


def svd(columns, adjoint, m, n, kind, a, lda, s_kind, s, u_kind, u, ldu, v_kind, v, ldv, compute):
    assert m >= n
    a, s = matrix(a, DTYPES[kind], m, n, lda), vector(s, DTYPES[s_kind], n)
    left, s[...], right, info = lapack(a, "gesdd")(finite(a), columns > 0, columns > n)
    a[...] = np.nan
    if columns:
        matrix(u, DTYPES[u_kind], m, columns, ldu)[...] = left
        matrix(v, DTYPES[v_kind], n, n, ldv)[...] = right if adjoint else right.conj().T
    return info, s


def xgesvd(job_u, job_v, m, n, *rest):
    assert job_u == job_v
    return svd({"A": m, "S": n, "N": 0}[chr(job_u)], True, m, n, *rest)[0]


def xgeev(left, right, n, kind, a, lda, w_kind, w, _, vl, ldvl, v_kind, v, ldv, compute):
    assert left == EigMode.NOVECTOR and ldvl > 0
    a, w = matrix(a, DTYPES[kind], n, n, lda), vector(w, DTYPES[w_kind], n)
    *parts, _, vectors, info = lapack(a, "geev")(finite(a), False, right)
    w[...] = parts[0] + 1j * parts[1] if len(parts) == 2 else parts[0]
    if right:
        matrix(v, DTYPES[v_kind], n, n, ldv)[...] = vectors
    return info


def module(device):
    def with_workspace(routine):
        def call(handle, parameters, *arguments):
            *arguments, work, size, host, host_size, info = arguments
            assert work and host and (size, host_size) == (WORK_BYTES, HOST_BYTES)
            device.enqueue(lambda: vector(info, "i4", 1).fill(routine(*arguments)))

        return call

    def xsyev_batched(*arguments):
        *head, kind, a, lda, w_kind, w, compute = arguments[:-6]
        *spaces, info, count = arguments[-6:]
        steps = head[-1] * lda * DTYPES[kind].itemsize, head[-1] * DTYPES[w_kind].itemsize
        for i in range(count):
            own = kind, a + i * steps[0], lda, w_kind, w + i * steps[1], compute
            with_workspace(xsyevd)(*head, *own, *spaces, info + 4 * i)

    def xgesvdp(handle, parameters, mode, economical, m, n, *rest):
        """As the real one does, it perturbs a nearly singular matrix and says by how much."""
        device.finish()
        vector(rest[-1], "i4", 1)[...], s = svd(n if economical else m, False, m, n, *rest[:-5])
        error = 1e-6 * (s[-1] < 100 * np.finfo(s.dtype).eps * s[0])
        s += error
        return error

    def xgetrs(handle, parameters, op, n, k, kind, a, lda, pivots, b_kind, b, ldb, info):
        a, b = matrix(a, DTYPES[kind], n, n, lda), matrix(b, DTYPES[b_kind], n, k, ldb)
        device.enqueue(lambda: solve_lu(op, a, vector(pivots, "i8", n), b))

    def orgqr(dtype, handle, m, n, k, a, lda, tau, work, length, info):
        assert m >= n >= k
        a, tau = matrix(a, dtype, m, n, lda), vector(tau, dtype, k)
        device.enqueue(lambda: np.copyto(a, lapack(a, "orgqr", "ungqr")(a, tau)[0]))

    def potrf_batched(dtype, handle, fill, n, table, lda, info, count):
        def run():
            stack = (matrix(int(a), dtype, n, n, lda) for a in vector(table, "i8", count))
            vector(info, "i4", count)[...] = [factor_cholesky(fill, a) for a in stack]

        device.enqueue(run)

    members = {
        f.__name__: with_workspace(f) for f in (xgetrf, xpotrf, xgeqrf, xsyevd, xgesvd, xgeev)
    }
    members |= {"xsyev_batched": xsyev_batched, "xgesvdp": xgesvdp}
    members |= {f"{name}_buffer_size": lambda *_: (WORK_BYTES, HOST_BYTES) for name in members}
    for prefix, dtype in PREFIXES.items():
        name = prefix + ("ungqr" if dtype.kind == "c" else "orgqr")
        members |= {name: partial(orgqr, dtype), f"{name}_buffer_size": lambda *_: WORK_BYTES}
        members[f"{prefix}potrf_batched"] = partial(potrf_batched, dtype)
    return types.SimpleNamespace(
        create=lambda: 1, create_params=lambda: 1, xgetrs=xgetrs, **members
    )


def in_cublas(device):
    """Return the triangular solves and batched factorisations, which belong to cuBLAS."""

    def trsm(dtype, handle, side, fill, op, diagonal, m, n, alpha, a, lda, b, ldb):
        assert side == SideMode.LEFT and vector(alpha, dtype, 1) == 1 and op in Operation
        a, b = matrix(a, dtype, m, m, lda), matrix(b, dtype, m, n, ldb)
        solve = get_blas_funcs("trsm", dtype=dtype)
        b[...] = solve(1, a, b, lower=fill == FillMode.LOWER, trans_a=op, diag=diagonal)

    def table(address, count):
        return enumerate(vector(address, "i8", count).tolist())

    def trsm_batched(*arguments):
        *head, left, lda, right, ldb, count = arguments
        for (_, a), (_, b) in zip(table(left, count), table(right, count), strict=True):
            trsm(*head, a, lda, b, ldb)

    def getrf_batched(dtype, handle, n, left, lda, pivots, info, count):
        for i, a in table(left, count):
            rows = vector(pivots + 4 * n * i, "i4", n)
            vector(info, "i4", count)[i] = factor_lu(matrix(a, dtype, n, n, lda), rows)

    def getrs_batched(dtype, handle, op, n, k, left, lda, pivots, right, ldb, info, count):
        for (i, a), (_, b) in zip(table(left, count), table(right, count), strict=True):
            rows = vector(pivots + 4 * n * i, "i4", n)
            solve_lu(op, matrix(a, dtype, n, n, lda), rows, matrix(b, dtype, n, k, ldb))

    def geqrf_batched(dtype, handle, m, n, left, lda, factors, info, count):
        for (_, a), (_, tau) in zip(table(left, count), table(factors, count), strict=True):
            factor_qr(matrix(a, dtype, m, n, lda), vector(tau, dtype, min(m, n)))

    def later(routine, dtype):
        return lambda *arguments: device.enqueue(lambda: routine(dtype, *arguments))

    routines = {f.__name__: f for f in (trsm_batched, getrf_batched, getrs_batched, geqrf_batched)}
    members = {
        prefix + name: later(routine, dtype)
        for name, routine in {**routines, "trsm_64": trsm}.items()
        for prefix, dtype in PREFIXES.items()
    }
    return {"SideMode": SideMode, "DiagType": DiagType, **members}
