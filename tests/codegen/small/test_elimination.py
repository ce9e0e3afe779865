"""Products, LU and Cholesky of stacks of small matrices are as accurate as LAPACK's."""

import itertools

import numpy as np
import pytest
import scipy.linalg

import gpulinalg as gl
from gpulinalg._codegen.small import small_kernel
from gpulinalg._ir.linalg import ROOMY_BYTES, Job, is_small
from tests.codegen.test_nvrtc import assert_compiles
from tests.support import BACKEND, counted, memory_within, quiet, run, sample

# Each kind of thread group: one thread, part of a warp, a warp, and a block.
SQUARE = [(1, "f8"), (3, "c8"), (6, "f8"), (7, "c16"), (20, "f4"), (33, "f8")]
if BACKEND != "simulator":
    SQUARE += [(2, "f4"), (4, "f8"), (8, "f4"), (16, "f8"), (32, "c8"), (48, "c16"), (64, "f8")]
SIZES = pytest.mark.parametrize(("n", "dtype"), SQUARE)


@pytest.fixture(autouse=True)
def input_precision():
    with gl.options(linalg_precision="input"):
        yield


def results(routine, *inputs, **keywords):
    return [x.get() for x in run(routine, *map(gl.give_cuda, inputs), **keywords)]


def regular_matrices(n, dtype):
    info = np.finfo(dtype)
    plain = sample((n, n), dtype)
    u, _, vh = np.linalg.svd(plain)
    ill = u * np.geomspace(1, 100 * info.eps, n) @ vh
    grades = np.geomspace(info.max**0.45, info.max**-0.45, n)[:, None]
    scaled = [plain * info.max**0.8, plain / info.max**0.8, plain * grades]
    return np.array([plain, ill, np.eye(n)[::-1], *scaled], dtype)


def backward_error(a, x, b):
    """Of each row, since rows differ in scale."""
    a, x, b = (y.astype(np.clongdouble) for y in (a, x, b))
    scale = abs(a).sum(-1, keepdims=True) * abs(x).max(-2, keepdims=True)
    return (abs(a @ x - b) / scale).max((-2, -1))


def assert_solves(a, b, ours):
    gesv = scipy.linalg.get_lapack_funcs("gesv", [a])  # NumPy would work in double precision
    theirs = np.array(
        [gesv(*pair)[2] for pair in zip(a, np.broadcast_to(b, ours.shape), strict=True)]
    )
    allowed = 10 * np.maximum(backward_error(a, theirs, b), np.finfo(a.dtype).eps)
    np.testing.assert_array_less(backward_error(a, ours, b), allowed)


@SIZES
def test_solve_and_inv(n, dtype):
    a = regular_matrices(n, dtype)
    b = a @ sample((n, 2), dtype, 1)
    assert_solves(a, b, *results("solve", a, b))
    assert_solves(a, np.eye(n, dtype=dtype), *results("inv", a))


@pytest.mark.only("simulator", "cuda")
@pytest.mark.parametrize(("n", "k", "dtype"), [(3, 3, "f8"), (2, 40, "c16"), (9, 64, "f8")])
def test_subnormal_pivots_and_many_right_sides(n, k, dtype):
    a, b = np.eye(n, dtype=dtype)[::-1] * 2.0**-1060, sample((n, k), "i4").astype(dtype)
    np.testing.assert_array_equal(results("solve", a, b * 2.0**-1060)[0], b[::-1])


@SIZES
def test_determinants(n, dtype):
    a = np.delete(regular_matrices(n, dtype), 1, 0)
    tolerance = 50 * n * np.finfo(dtype).eps
    with quiet():
        sign, logarithm = np.linalg.slogdet(a)
    ours = results("slogdet", a)
    np.testing.assert_allclose(ours[0], sign, tolerance)
    np.testing.assert_allclose(ours[1], logarithm, tolerance, tolerance * np.finfo(dtype).maxexp)
    assert ours[1][1] == 0
    modest = [0, 1, 4] if n > 1 else [0, 1]
    np.testing.assert_allclose(
        results("det", a[modest])[0], np.linalg.det(a[modest]), 10 * tolerance
    )


@pytest.mark.parametrize(
    ("m", "n", "dtype"), [(3, 4, "f8"), (4, 2, "c8"), (9, 30, "f8"), (40, 7, "c16"), (12, 12, "f8")]
)
def test_lu_pivots_as_lapack_does(m, n, dtype):
    ties = np.triu(np.ones((m, n)), -1)[::-1] * np.arange(n)
    a = np.array([sample((m, n), dtype), ties], dtype)
    for matrix, *ours in zip(a, *results("lu", a), strict=True):
        with quiet():
            factors, swaps = scipy.linalg.lu_factor(matrix)
        np.testing.assert_allclose(ours[0], factors, 0, 200 * np.finfo(dtype).eps)
        np.testing.assert_array_equal(ours[1], swaps)


@pytest.mark.parametrize(("n", "dtype"), [(3, "c16"), (34, "f8")])
@pytest.mark.parametrize("variant", ["L", "U", "L1", "U1"])
def test_triangular_reads_one_triangle(variant, n, dtype):
    a, b = sample((3, n, n), dtype) / n + 3 * np.eye(n), sample((3, n, 3), dtype)
    read = np.tri(n, k=-("1" in variant), dtype=bool)
    read = read if "L" in variant else read.T
    (x,) = results("triangular", np.where(read, a, np.nan), b, variant=variant)
    assert_solves(a * read + np.eye(n) * ("1" in variant), b, x)


@SIZES
def test_cholesky(n, dtype):
    plain, info = sample((n, n + 2), dtype), np.finfo(dtype)
    gram, grades = plain @ plain.conj().T, np.geomspace(info.max**0.4, info.max**-0.4, n)
    a = np.array([gram, gram / info.max**0.9, grades * gram * grades[:, None]], dtype)
    unread = np.triu(np.full((n, n), np.nan, dtype), 1)
    variant = "LU"[n % 2]
    (factor,) = results("cholesky", a + (unread.T if n % 2 else unread), variant=variant)
    lower = (factor.conj().mT if n % 2 else factor).astype(np.clongdouble)
    roots = np.sqrt(np.diagonal(a, 0, 1, 2).real)
    assert not np.triu(lower, 1).any() and (np.diagonal(lower, 0, 1, 2).real > 0).all()
    error = abs(lower @ lower.conj().mT - a) / roots[:, None] / roots[..., None]
    assert error.max() <= 4 * info.eps


@pytest.mark.parametrize(("n", "dtype", "count"), [(6, "f8", 301), (20, "f4", 9), (33, "f8", 4)])
@pytest.mark.parametrize("routine", ["inv", "cholesky"])
def test_a_failure_spoils_only_its_own_matrix(routine, n, dtype, count):
    variant = "LU"[n % 2] if routine == "cholesky" else ""
    a = sample((count, n, n), dtype) + 4 * n * np.eye(n, dtype=dtype)
    (clean,) = results(routine, a, variant=variant)
    bad = [count - 3, count - 1]
    a[bad, 2] = 0
    a[0] = np.nan
    with pytest.raises(np.linalg.LinAlgError, match=rf"\[{bad[0]}\]"):
        results(routine, a, variant=variant)
    (ours,) = results(routine, a, variant=variant, check=False)
    assert np.isnan(ours[bad]).all() and np.isnan(ours[0, 0, 0])
    np.testing.assert_array_equal(np.delete(ours, [0, *bad], 0), np.delete(clean, [0, *bad], 0))
    assert np.isfinite(results(routine, a[count - 2], variant=variant)).all()


@pytest.mark.only("simulator", "cuda")
@pytest.mark.parametrize("n", [6, 33])
def test_equal_rows_cancel_exactly(n):
    a = sample((20, n, n))
    a[:, 1] = a[:, 4]
    assert np.isnan(results("inv", a, check=False)).all()


@pytest.mark.parametrize(("n", "dtype"), [(3, "c8"), (33, "f8")])
def test_singular_determinants(n, dtype):
    a = np.array([np.ones((n, n)), np.zeros((n, n)), np.full((n, n), np.nan)], dtype)
    np.testing.assert_array_equal(results("det", a)[0].real, [0, 0, np.nan])
    sign, logarithm = results("slogdet", a)
    np.testing.assert_array_equal(logarithm, [-np.inf, -np.inf, np.nan])
    assert not sign[:2].any()


@pytest.mark.parametrize(
    ("m", "n", "k", "dtype"),
    [(3, 3, 3, "f8"), (2, 5, 1, "c8"), (6, 6, 6, "f4"), (16, 13, 1, "f8"), (33, 2, 40, "c16")],
)
def test_products(m, n, k, dtype):
    count = 131 if m < 30 else 3
    a, b = (sample((count, *shape), "i4").astype(dtype) for shape in [(m, n), (n, k)])
    a *= 1 + 2j if a.dtype.kind == "c" else 1
    np.testing.assert_array_equal(*results("matmul", a, b), a @ b)


@pytest.mark.parametrize("name", ["inv", "det", "cholesky", "qr", "eigh", "svd"])
def test_one_launch_and_no_memory_beyond_the_results(name):
    host = sample((500, 6, 6), "f4") + 20 * np.eye(6, dtype="f4")
    wanted = getattr(np.linalg, name)(host)
    needed = sum(x.nbytes for x in wanted) if isinstance(wanted, tuple) else wanted.nbytes
    a = gl.give_cuda(host)
    with gl.options(linalg_precision="double"), memory_within(needed), counted() as change:
        gl.synchronize(getattr(np.linalg, name)(a))
    assert (change.launches, change.bytes_to_host) == (1, 0)


def jobs(sides, dtypes):
    variants = {"cholesky": "L", "triangular": "U"}
    routines = ["matmul", "solve", "inv", "det", "slogdet", "lu", *variants]
    for n, dtype, routine in itertools.product(sides, map(np.dtype, dtypes), routines):
        k = n * (routine in ("matmul", "solve", "triangular"))
        job = Job(routine, dtype, dtype, n, n, k, variants.get(routine, ""))
        if is_small(job):
            yield job


@pytest.mark.only("cpu")
def test_every_size_fits_in_shared_memory():
    for job in jobs(range(1, 65), ["f4", "f8", "c8", "c16"]):
        most = min(x for x in (48 << 10, 64 << 10, ROOMY_BYTES) if is_small(job, x))
        assert 0 < small_kernel(job, 1).shared_bytes <= most, job


@pytest.mark.only("cpu")
def test_nvrtc_compiles_each_routine():
    chosen = [*jobs([3], ["c8"]), *jobs([33], ["f4"])]
    chosen += [job._replace(variant="tT") for job in chosen if job.routine == "matmul"]
    assert_compiles(small_kernel(job, 1000).source for job in chosen)
