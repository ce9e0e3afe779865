"""QR, eigh and the SVD of stacks of small matrices are as accurate as LAPACK's."""

import itertools

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._backends import backend
from gpulinalg._codegen.small import small_kernel
from gpulinalg._ir.linalg import ROOMY_BYTES, Job, is_small
from tests.codegen.test_nvrtc import assert_compiles
from tests.support import BACKEND, run, sample

VARIANTS = {
    "qr": ["reduced", "complete", "r", "raw"],
    "eigh": ["L", "U"],
    "eigvalsh": ["L"],
    "svd": ["full", "reduced"],
    "svdvals": [""],
}
# Each kind of thread group: one thread, part of a warp, a warp, and a block.
SQUARE = [(1, "f8"), (2, "c16"), (3, "f8"), (4, "f4"), (7, "c8"), (16, "f8"), (33, "f4")]
if BACKEND != "simulator":  # where each of these takes ten seconds
    SQUARE += [(6, "f8"), (8, "f4"), (32, "f8"), (48, "c16"), (64, "f8")]
SHAPES = [(n, n, dtype) for n, dtype in SQUARE]
SHAPES += [(4, 2, "f8"), (2, 3, "c8"), (40, 5, "c16"), (9, 21, "f8"), (64, 1, "f8")]
# Only the SVD has kernels for these. The last needs global memory, on any card.
LONG_SIDES = [(100, 2, "f8"), (6, 70, "c8")]
if BACKEND != "simulator":
    LONG_SIDES += [(65, 65, "f8"), (128, 128, "f4"), (88, 88, "c16"), (127, 90, "c8")]
    LONG_SIDES += [(128, 128, "f8")]


@pytest.fixture(autouse=True)
def input_precision():
    with gl.options(linalg_precision="input"):
        yield


def results(routine, a, variant="", check=True):
    return [x.get() for x in run(routine, gl.numpy.asarray(a), variant=variant, check=check)]


def adjoint(a):
    return a.conj().mT


def hard_matrices(m, n, dtype, hermitian=False):
    k, info = min(m, n), np.finfo(dtype)
    wide = np.promote_types(dtype, "f8")
    left = np.linalg.qr(sample((m, k), wide, 1))[0]
    right = left if hermitian else np.linalg.qr(sample((n, k), wide, 2))[0]
    spectra = [np.geomspace(1, info.eps, k), np.arange(k) < k // 2, 1 + np.arange(k) % 2]
    plain = sample((m, n), wide)
    graded = plain * np.geomspace(1, info.tiny**0.5, m)[:, None]
    huge = 1e300 if info.bits == 64 else 1e35
    stack = [plain, plain * huge, plain / huge, graded, graded[::-1, ::-1] * (np.arange(n) % 3)]
    stack += [np.zeros((m, n)), np.ones((m, n)), np.eye(m, n)[::-1]]
    stack = np.array(stack + [left * values @ adjoint(right) for values in spectra])
    return (stack + adjoint(stack) if hermitian else stack).astype(dtype)


def sizes(a):
    return np.maximum(abs(a).max((-2, -1), keepdims=True).astype("f8"), np.finfo(a.dtype).tiny)


def errors(a, product, *bases):
    """The residual relative to the norm, and each basis's departure from orthonormal columns."""
    unit = a / sizes(a)
    norm = np.maximum(np.linalg.norm(unit, 2, (-2, -1)), 1)
    found = [abs(product - unit).max((-2, -1)) / norm]
    for q in bases:
        found.append(abs(adjoint(q) @ q.astype("c16") - np.eye(q.shape[-1])).max((-2, -1)))
    return np.array(found)


def assert_as_good(a, measure, ours, theirs):
    floor = 2 * max(*a.shape[-2:], 3) * np.finfo(a.dtype).eps
    np.testing.assert_array_less(measure(*ours), np.maximum(10 * measure(*theirs), floor))


def assert_close(a, ours, theirs):
    """Values agree to rounding error in the largest of each matrix."""
    allowed = 4 * max(a.shape[-2:]) * np.finfo(a.dtype).eps * abs(theirs).max(-1, keepdims=True)
    assert (abs(ours - theirs) <= allowed).all()


@pytest.mark.parametrize(("m", "n", "dtype"), SHAPES)
def test_qr(m, n, dtype):
    a = hard_matrices(m, n, dtype)
    for variant in ["reduced", "complete"][: 1 + (m > n)]:
        q, r = results("qr", a, variant)
        assert not np.tril(r, -1).any()
        theirs = np.linalg.qr(a, variant)
        assert_as_good(a, lambda q, r: errors(a, q @ (r / sizes(a)), q), (q, r), theirs)


@pytest.mark.parametrize(("m", "n", "dtype"), [(3, 3, "f8"), (2, 3, "c16"), (20, 9, "c16")])
def test_qr_has_lapacks_signs_and_reflectors(m, n, dtype):
    plain = sample((m, n), dtype)
    a = np.array([plain, np.triu(plain), np.eye(m, n) + 1e-250 * plain.real, 0 * plain.real])
    reflectors, factors = np.linalg.qr(a, "raw")
    ours = results("qr", a, "raw") + results("qr", a, "r")
    for mine, wanted in zip(ours, [reflectors.mT, factors, np.linalg.qr(a, "r")], strict=True):
        np.testing.assert_allclose(mine, wanted, rtol=0, atol=1e-13)


@pytest.mark.parametrize(("n", "dtype"), SQUARE)
def test_eigh(n, dtype):
    a = hard_matrices(n, n, dtype, hermitian=True)
    unread = np.triu(np.full((n, n), np.nan, dtype), 1)
    w, v = results("eigh", a + unread, "L")
    assert (np.diff(w) >= 0).all()

    def measure(w, v):
        return errors(a, v * (w[:, None] / sizes(a)) @ adjoint(v), v)

    assert_as_good(a, measure, (w, v), np.linalg.eigh(a))
    assert_close(a, results("eigvalsh", a + unread.T, "U")[0], np.linalg.eigvalsh(a))


@pytest.mark.parametrize(("m", "n", "dtype"), SHAPES + LONG_SIDES)
def test_svd(m, n, dtype):
    a, k = hard_matrices(m, n, dtype), min(m, n)

    def measure(u, s, vh):
        return errors(a, u[..., :k] * (s[:, None] / sizes(a)) @ vh[:, :k], u, adjoint(vh))

    for variant in ["reduced", "full"][: 1 + (m != n)]:
        u, s, vh = results("svd", a, variant)
        assert (np.diff(s) <= 0).all() and (s >= 0).all()
        assert_as_good(a, measure, (u, s, vh), np.linalg.svd(a, variant == "full"))
    if k < 40:
        assert_close(a, results("svdvals", a)[0], np.linalg.svdvals(a))


@pytest.mark.only("simulator", "cuda")
def test_an_svd_too_large_for_shared_memory_works_in_global_memory(monkeypatch):
    a = sample((3, 19, 18), "f8")
    wanted = results("svd", a, "full")
    monkeypatch.setattr(backend(), "shared_bytes", 1024)
    monkeypatch.setattr(backend(), "_small_launcher", backend()._new_small_launcher)
    assert backend()._small_launcher(Job("svd", a.dtype, a.dtype, 19, 18, 0, "full"), 3)[1]
    for ours, theirs in zip(results("svd", a, "full"), wanted, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("n", [3, 7])
def test_single_precision_is_computed_in_double(n):
    a = sample((5, n, n), "f4")
    with gl.options(linalg_precision="double"):
        np.testing.assert_array_max_ulp(results("svd", a, "full")[1], np.linalg.svdvals(a))
        np.testing.assert_array_max_ulp(results("eigh", a, "L")[0], np.linalg.eigvalsh(a))


@pytest.mark.parametrize(("n", "dtype", "count"), [(3, "f8", 301), (7, "c8", 37), (33, "f4", 5)])
@pytest.mark.parametrize(("routine", "variant"), [("eigh", "L"), ("svd", "reduced"), ("qr", "r")])
def test_nan_spoils_only_its_own_matrix(routine, variant, n, dtype, count):
    a = sample((count, n, n), dtype)
    clean = results(routine, a, variant)
    bad = [count - 3, count - 1]
    a[bad] = np.nan
    for ours, wanted in zip(results(routine, a, variant, check=False), clean, strict=True):
        np.testing.assert_array_equal(np.delete(ours, bad, 0), np.delete(wanted, bad, 0))
        assert np.isnan(ours[bad, 0]).all()
    if routine != "qr":
        with pytest.raises(np.linalg.LinAlgError, match=rf"\[{bad[0]}\]"):
            results(routine, a, variant)


def test_infinity_fails_the_svd_and_nan_passes_through_the_smallest_eigh():
    with pytest.raises(np.linalg.LinAlgError, match="SVD did not converge"):
        results("svdvals", np.diag([1, np.inf, 2]))
    assert np.isnan(results("eigh", np.full((2, 2), np.nan, "c16"), "L")[0]).all()
    assert results("eigh", np.array([[np.inf]]), "L")[0] == np.inf


def jobs(shapes):
    for (m, n, dtype), routine in itertools.product(shapes, VARIANTS):
        for variant in VARIANTS[routine]:
            job = Job(routine, np.dtype(dtype), np.dtype(dtype), m, n, 0, variant)
            if is_small(job) and (m == n or not routine.startswith("eig")):
                yield job


@pytest.mark.only("cpu")
def test_every_size_fits_in_shared_memory():
    sides = [1, 2, 5, 17, 33, 37, 43, 44, 47, 48, 52, 55, 56, 57, 63, 64]
    for job in jobs(itertools.product(sides, sides, ["f4", "f8", "c8", "c16"])):
        most = min(x for x in (48 << 10, 64 << 10, ROOMY_BYTES) if is_small(job, x))
        assert 0 < small_kernel(job, 1).shared_bytes <= most, job


@pytest.mark.only("cpu")
def test_nvrtc_compiles_each_routine():
    shapes = [(3, 3, "f8"), (33, 33, "c8")]
    assert_compiles(small_kernel(job, 1000).source for job in jobs(shapes))
