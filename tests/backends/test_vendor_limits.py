"""Inputs at the edges of what NVIDIA's libraries and DLPack take.

Limits that only gigabytes would reach are lowered, so that small arrays meet them.
"""

import ctypes
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse

import gpulinalg as gl
from gpulinalg._backends import backend
from gpulinalg.scipy import sparse
from tests.support import run, sample

N = 66


def test_a_sparse_matrix_may_have_more_entries_than_places():
    parts = sample(40), np.arange(40) % 2, [0, 20, 40]
    ours, theirs = (module.csr_array(parts, (2, 2)) for module in (sparse, scipy.sparse))
    assert ours.nnz == 40
    for x in (sample(2), sample((2, 3))):
        np.testing.assert_allclose((ours @ gl.give_cuda(x)).get(), theirs @ x)


def test_a_sparse_product_takes_views_at_any_offset():
    values, x = sample(41, "f4"), sample((21, 3), "f4")
    a = sparse.csr_array((gl.give_cuda(values)[1:], np.arange(40) % 20, [0, 20, 40]), (2, 20))
    found = a @ gl.give_cuda(x)[1:]
    np.testing.assert_allclose(found.get(), values[1:].reshape(2, 20) @ x[1:], atol=1e-5)


def test_a_sparse_product_takes_more_columns_than_a_grid_is_high():
    a, x = sample((2, 17)), sample((17, 2**16))
    found = sparse.csr_array(a) @ gl.give_cuda(x)
    np.testing.assert_allclose(found.get(), a @ x, atol=1e-12)


def test_sparse_indices_widen_before_the_entries_reach_32_bits(monkeypatch):
    monkeypatch.setattr("gpulinalg.scipy.sparse._pattern._SPARE_ENTRIES", 2**31 - 40)
    a, x = sample((2, 20)), sample(20)
    ours = sparse.csr_array(a)
    assert ours.indptr.dtype == np.int64
    np.testing.assert_allclose((ours @ gl.give_cuda(x)).get(), a @ x)


@pytest.mark.only("simulator")
@pytest.mark.parametrize("refusal", ["status", "workspace"])
def test_a_product_that_spgemm_refuses_is_done_by_sorting(monkeypatch, refusal):
    cusparse, calls = sys.modules["nvmath.bindings"].cusparse, []

    def compute(*arguments):
        calls.append(arguments)
        if refusal == "status":
            raise cusparse.cuSPARSEError(cusparse.Status.INSUFFICIENT_RESOURCES)
        ctypes.c_size_t.from_address(arguments[-2]).value = 1 << 40

    monkeypatch.setattr(cusparse, "sp_gemm_compute", compute)
    a = sample((5, 5))
    np.testing.assert_allclose((sparse.csr_array(a) @ sparse.csr_array(a)).toarray().get(), a @ a)
    assert len(calls) == 1


@pytest.mark.parametrize("length", [9, 5000])
def test_a_record_may_be_larger_than_a_kernels_arguments(length):
    dtype = np.dtype([("values", "f8", length)])
    record = sample(length).view(dtype)[0]

    def work(xp):
        a = xp.zeros(4, dtype)
        a[1], a[3:] = record, record
        return a, xp.full(2, record), xp.where(xp.arange(4) < 1, record, a)

    for ours, theirs in zip(work(gl.numpy), work(np), strict=True):
        assert ours.get().tobytes() == theirs.tobytes()


def moved_records(xp, dtype):
    """Return the results of each kind of kernel that moves records."""
    data = np.random.default_rng(0).integers(0, 256, 12 * dtype.itemsize, "u1").view(dtype)
    a, b = xp.array(data[:6]), xp.array(data[6:])
    order = xp.asarray([4, 0, 5, 2, 1, 3])
    results = [a[::-1].copy(), a.reshape(2, 3).T.copy(), xp.full(3, data[1]), a[order]]
    results += [xp.where(order < 2, a, b), xp.concatenate([a, b[1:]]), xp.roll(a, 2)]
    results += [xp.stack([a, b], -1), xp.zeros(2, dtype), xp.roll(b[::-1], 1)]
    results.append(xp.where(order < 2, data[0], xp.where(order < 4, data[2], b)))
    b[order[:3]] = a[:3]
    b[order[4:]] = data[3]
    kept = a[1:].copy()
    a[1:] = b[1:]
    b[1:] = kept
    return [*results, a, b]


@pytest.mark.parametrize(("base", "length"), [("f8", 50_000), ("u1", 33)])
def test_large_records_move_whole(base, length):
    dtype = np.dtype([("values", base, length)])
    for ours, theirs in zip(moved_records(gl.numpy, dtype), moved_records(np, dtype), strict=True):
        assert ours.get().tobytes() == theirs.tobytes()


@pytest.fixture
def narrow_lu(monkeypatch):
    most, lapack = 64 * N, backend().lapack
    getrf = lapack.getrf

    def checked(stack, *addresses):
        assert stack.m * stack.n < most
        getrf(stack, *addresses)

    monkeypatch.setattr("gpulinalg.numpy.linalg._routines.elimination.INT_MAX", most)
    monkeypatch.setattr("gpulinalg.numpy.linalg._routines.elimination._PANEL_SHARE", 2)
    monkeypatch.setattr(lapack, "getrf", checked)


@pytest.mark.parametrize("shape", [(N, N), (3 * N, 30), (30, 3 * N), (3000, 2)])
def test_lu_past_32_bits_gives_the_same_factors(narrow_lu, shape):
    a = sample(shape)
    factors, pivots = run("lu", gl.give_cuda(a))
    wanted, swaps, _ = scipy.linalg.lapack.dgetrf(a)
    np.testing.assert_array_equal(pivots.get(), swaps)
    np.testing.assert_allclose(factors.get(), wanted, atol=1e-11)


@pytest.mark.only("cpu", "cuda")
def test_lu_past_32_bits_solves_a_stack_and_finds_its_failures(narrow_lu):
    a, b = sample((2, N, N), "c16"), sample((2, N, 3), "c16")
    (x,) = run("solve", gl.give_cuda(a), gl.give_cuda(b))
    np.testing.assert_allclose(x.get(), np.linalg.solve(a, b), atol=1e-10)
    a[0, 3, 3], a[1, :, 40] = np.nan, 0
    with pytest.raises(np.linalg.LinAlgError, match=r"Singular matrix \(matrix \[1\]"):
        run("solve", gl.give_cuda(a), gl.give_cuda(b))
    assert np.isnan(run("det", gl.give_cuda(a))[0].get()).tolist() == [True, False]


def test_lu_refuses_rows_that_its_pivots_cannot_count():
    tall = gl.numpy.broadcast_to(np.float32(1), (2**31 - 1, 1))
    with pytest.raises(ValueError, match="at most 2,147,483,646 rows"):
        gl.scipy.linalg.lu_factor(tall, check_finite=False)


@pytest.mark.only("simulator")
def test_qr_leaves_room_for_the_workspace_that_orgqr_counts(monkeypatch):
    monkeypatch.setattr("gpulinalg.numpy.linalg._routines.orthogonal.INT_MAX", N * N + 53_508)
    monkeypatch.setattr("nvmath.bindings.cusolverDn.dorgqr", None)
    a = sample((N, N))
    q, _ = run("qr", gl.give_cuda(a), variant="reduced")
    np.testing.assert_allclose(q.get(), np.linalg.qr(a).Q, atol=1e-12)


@pytest.mark.parametrize("mode", ["reduced", "complete", "r", "raw"])
@pytest.mark.parametrize(("stack", "dtype"), [((), "f8"), ((2,), "c16")])
def test_qr_of_a_wide_matrix_is_numpys(mode, stack, dtype):
    a = sample((*stack, 3, 4096), dtype)
    ours, theirs = gl.numpy.linalg.qr(gl.give_cuda(a), mode), np.linalg.qr(a, mode)
    for mine, wanted in [(ours, theirs)] if mode == "r" else zip(ours, theirs, strict=True):
        np.testing.assert_allclose(mine.get(), wanted, atol=1e-12)


def raising(error):
    def call(*arguments):
        raise error

    return call


@pytest.mark.only("simulator")
@pytest.mark.parametrize(("routine", "name"), [("eigh", "xsyevd"), ("svd", "xgesvdp")])
def test_a_side_that_cusolver_refuses_is_named(monkeypatch, routine, name):
    cusolver = sys.modules["nvmath.bindings"].cusolver
    refusal = raising(cusolver.cuSOLVERError(cusolver.Status.INVALID_VALUE))
    monkeypatch.setattr(f"nvmath.bindings.cusolverDn.{name}_buffer_size", refusal)
    function, a = getattr(gl.numpy.linalg, routine), gl.give_cuda(sample((N, N)))
    with pytest.raises(cusolver.cuSOLVERError):
        function(a)
    monkeypatch.setattr("gpulinalg._backends.cuda.lapack._MOST_SIDE", N - 1)
    with pytest.raises(ValueError, match=f"at most {N - 1} .* not {N}"):
        function(a)


@pytest.mark.only("simulator")
def test_ctrl_c_leaves_no_work_queued_on_a_host_workspace(monkeypatch, simulated_device):
    def interrupted(*arguments):
        simulated_device.enqueue(lambda: None)
        raise KeyboardInterrupt

    monkeypatch.setattr("nvmath.bindings.cusolverDn.xgeev", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run("eigvals", gl.give_cuda(sample((N, N))))
    assert not simulated_device.stream


@pytest.mark.only("simulator")
@pytest.mark.parametrize(
    ("name", "shape", "error"),
    [
        ("fft", (8, 131), ValueError),
        ("rfft", (8, 135), ValueError),
        ("fft", (7, 131), RuntimeError),
        ("fft", (8, 135), RuntimeError),
        ("rfft", (8, 254), RuntimeError),
    ],
)
def test_lengths_that_cufft_refuses_are_explained(monkeypatch, name, shape, error):
    cufft = sys.modules["nvmath.bindings"].cufft
    refusal = raising(cufft.cuFFTError(cufft.Result.INVALID_SIZE))
    monkeypatch.setattr(cufft, "xt_make_plan_many", refusal)
    monkeypatch.setattr("gpulinalg._backends.cuda.fft._MOST_ELEMENTS", 1000)
    with pytest.raises(error, match="above 127" if error is ValueError else "INVALID_SIZE"):
        getattr(gl.numpy.fft, name)(sample(shape))


@pytest.mark.only("simulator")
@pytest.mark.parametrize("name", ["TENSOR_MEMORY_LEAK", "EXTERNAL_DEVICE", "MPS_CLIENT_TERMINATED"])
def test_each_error_that_needs_a_new_process_says_so(monkeypatch, name):
    from gpulinalg._backends.cuda.errors import check, health

    monkeypatch.setattr(health, "refusal", None)
    with pytest.raises(RuntimeError, match="only a new process"):
        check((SimpleNamespace(name=f"CUDA_ERROR_{name}"),))


def flags_and_address(array, **asked):
    capsule = array.__dlpack__(max_version=(1, 0), **asked)
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return (ctypes.c_uint64 * 5).from_address(pointer_in(capsule, b"dltensor_versioned"))[3:]


def test_dlpack_marks_a_copy_as_one():
    x, is_copied = gl.give_cuda(sample(4)), 2
    assert flags_and_address(x)[0] == 0
    assert flags_and_address(x, copy=True)[0] == flags_and_address(x.sum())[0] == is_copied
    assert flags_and_address(x, dl_device=(1, 0))[0] == is_copied * (backend().dlpack_device[0] > 1)


def test_dlpack_gives_an_empty_array_no_address():
    x = gl.give_cuda(sample((4, 3)))[:0]
    assert flags_and_address(x)[1] == 0
    producer = SimpleNamespace(__dlpack__=x.__dlpack__, __dlpack_device__=x.__dlpack_device__)
    assert gl.numpy.from_dlpack(producer).shape == np.from_dlpack(x, device="cpu").shape == (0, 3)
