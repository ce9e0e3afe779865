"""The routine table on matrices too large for kernels of our own."""

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._backends import backend
from tests.support import counted, run, sample

N = 66
KINDS = pytest.mark.parametrize("dtype", ["f8", "c16"])
STACKS = pytest.mark.parametrize("stack", [(), (2, 2)], ids=["one", "stack"])


def results(routine, *inputs, **keywords):
    """Run a routine on host arrays, and check that it only reads them."""
    arrays = [gl.give_cuda(x) for x in inputs]
    found = run(routine, *arrays, **keywords)
    for array, host in zip(arrays, inputs, strict=True):
        np.testing.assert_array_equal(array.get(), host)
    assert all(x.flags.c_contiguous for x in found)
    return [x.get() for x in found]


def adjoint(a):
    return a.conj().mT


def size(a):
    return np.linalg.norm(np.ravel(a))


def assert_as_good(errors, ours, theirs):
    """Each of ``errors(*results)`` is within ten times LAPACK's, or of one rounding."""
    assert [(x.shape, x.dtype) for x in ours] == [(x.shape, x.dtype) for x in theirs]
    for mine, wanted in zip(errors(*ours), errors(*theirs), strict=True):
        assert mine <= 10 * max(wanted, np.finfo(ours[0].dtype).eps)


def skew(q):
    return size(adjoint(q) @ q - np.eye(q.shape[-1])) / size(q)


def definite(stack, dtype):
    a = sample((*stack, N, N), dtype)
    return a @ adjoint(a) + np.eye(N, dtype=dtype)


def with_values(m, values, dtype="f8"):
    """Return a matrix of `m` rows with these singular values."""
    u, v = (np.linalg.qr(sample((rows, len(values)), dtype))[0] for rows in (m, len(values)))
    return (u * values) @ adjoint(v)


def check_qr(a, variant="reduced", scale=1):
    def errors(q, r):
        assert not np.tril(r, -1).any()
        return size(q @ (r / scale) - a) / size(a), skew(q)

    ours = results("qr", a * scale, variant=variant)
    assert_as_good(errors, ours, np.linalg.qr(a * scale, variant))
    return ours


def check_svd(a, variant="reduced", scale=1):
    def errors(u, s, vh):
        k = s.shape[-1]
        assert (np.diff(s) <= 0).all()
        product = u[..., :k] * (s / scale)[..., None, :] @ vh[..., :k, :]
        return size(product - a) / (size(a) or 1), skew(u), skew(adjoint(vh))

    theirs = np.linalg.svd(a * scale, variant == "full")
    assert_as_good(errors, results("svd", a * scale, variant=variant), theirs)
    (s,) = results("svdvals", a * scale)
    np.testing.assert_allclose(s, theirs.S, rtol=0, atol=1e-14 * theirs.S.max())


@pytest.fixture
def calls(monkeypatch):
    """The names of the classical routines that have run."""
    names, lapack = [], backend().lapack

    def watch(name, routine):
        monkeypatch.setattr(lapack, name, lambda *args: (names.append(name), routine(*args))[1])

    for name in ("geqrf", "gesvd"):
        watch(name, getattr(lapack, name))
    return names


@KINDS
@STACKS
def test_elimination(stack, dtype):
    a, b = sample((*stack, N, N), dtype), sample((*stack, N, 3), dtype, 1)
    assert_as_good(lambda x: [size(a @ x - b)], results("solve", a, b), [np.linalg.solve(a, b)])
    assert_as_good(lambda x: [size(a @ x - np.eye(N))], results("inv", a), [np.linalg.inv(a)])
    # A determinant is as sensitive as its matrix's condition number, and so is LAPACK's.
    allowed = np.finfo(float).eps * (N * N + np.linalg.cond(a))
    np.testing.assert_array_less(abs(results("det", a)[0] / np.linalg.det(a) - 1), allowed)
    for mine, wanted in zip(results("slogdet", a), np.linalg.slogdet(a), strict=True):
        np.testing.assert_array_less(abs(mine - wanted), allowed)


@pytest.mark.parametrize("shape", [(N, N), (N, 5), (5, N), (3, N, N), (3, N, 5)])
def test_lu_gives_factors_and_swaps(shape):
    from scipy.linalg import lu_factor

    a = sample(shape)
    factors, pivots = results("lu", a)
    assert pivots.dtype == np.int32
    for index in np.ndindex(shape[:-2]):
        wanted, swaps = lu_factor(a[index])
        np.testing.assert_allclose(factors[index], wanted, atol=1e-12)
        np.testing.assert_array_equal(pivots[index], swaps)


@KINDS
@STACKS
@pytest.mark.parametrize("variant", ["L", "U", "L1", "U1"])
def test_triangular_reads_one_triangle_in_either_order(variant, stack, dtype):
    a, b = sample((*stack, N, N), dtype) / N + 2 * np.eye(N), sample((*stack, N, 3), dtype)
    read = np.tri(N, k=-("1" in variant), dtype=bool)
    read = read if "L" in variant else read.T
    wanted = np.linalg.solve(a * read + np.eye(N) * ("1" in variant), b)
    a = np.where(read, a, np.nan)
    for matrix in (a, a.mT.copy().mT):
        (x,) = results("triangular", matrix, b, variant=variant)
        np.testing.assert_allclose(x, wanted, rtol=0, atol=1e-14)


@KINDS
@STACKS
@pytest.mark.parametrize("variant", "LU")
def test_hermitian_routines_read_one_triangle(variant, stack, dtype):
    a, lower = definite(stack, dtype), np.tri(N, dtype=bool)
    half = np.where(lower if variant == "L" else lower.T, a, np.nan)

    def factor_errors(x):
        x = x if variant == "L" else adjoint(x)
        assert not np.triu(x, 1).any()
        return [size(x @ adjoint(x) - a) / size(a)]

    def errors(w, v):
        return size(a @ v - v * w[..., None, :]) / size(a), skew(v)

    theirs = np.linalg.cholesky(a, upper=variant == "U")
    assert_as_good(factor_errors, results("cholesky", half, variant=variant), [theirs])
    w, v = np.linalg.eigh(a)
    assert_as_good(errors, results("eigh", half, variant=variant), [w, v])
    (values,) = results("eigvalsh", half, variant=variant)
    np.testing.assert_allclose(values, w, rtol=0, atol=1e-14 * w.max())


@KINDS
@pytest.mark.parametrize("shape", [(N, N), (N, 5), (5, N), (N, 1), (3, N, 5), (3, N, N + 4)])
def test_qr_has_lapacks_signs(shape, dtype):
    a = sample(shape, dtype)
    check_qr(a)
    check_qr(a, "complete")
    packed, tau = np.linalg.qr(a, "raw")
    ours = *results("qr", a, variant="raw"), *results("qr", a, variant="r")
    for mine, wanted in zip(ours, (packed.mT, tau, np.linalg.qr(a, "r")), strict=True):
        np.testing.assert_allclose(mine, wanted, rtol=0, atol=1e-12)


def test_qr_of_a_stack_with_idle_reflectors():
    check_qr(np.stack([np.zeros((N, 5)), np.eye(N, 5), np.ones((N, 5))]), "complete")


@KINDS
@pytest.mark.parametrize("condition", [1, 10, 1e3, 1e5])
def test_tall_qr_avoids_householder(condition, dtype, calls):
    a = with_values(4096, np.geomspace(1, 1 / condition, 6), dtype) * np.geomspace(1, 1e9, 6)
    _, r = check_qr(a)
    np.testing.assert_array_equal(results("qr", a, variant="r")[0], r)
    check_qr(np.stack([a, 2 * a]))
    assert not calls


@pytest.mark.parametrize(
    ("last", "scale"), [(1e-8, 1), (1e-12, 1), (0, 1), (1, 2.0**600), (1, 2.0**-520)]
)
def test_tall_qr_falls_back(last, scale, calls):
    check_qr(with_values(4096, [1, 1, 1, 1, 1, last]), scale=scale)
    assert calls == ["geqrf"]


@KINDS
@pytest.mark.parametrize("variant", ["reduced", "full"])
@pytest.mark.parametrize("shape", [(N, N), (70, N), (N, 70), (140, N), (2, N, N), (3, 3, N)])
def test_svd(shape, variant, dtype):
    check_svd(sample(shape, dtype), variant)


@pytest.mark.only("cuda", "simulator")
def test_svd_is_polar_if_it_can_be(calls):
    results("svd", with_values(N, np.geomspace(1, 1e-3, N)), variant="full")
    assert not calls


@pytest.mark.only("cuda", "simulator")
@pytest.mark.parametrize("values", [np.geomspace(1, 1e-15, 256), np.arange(256) < 128])
def test_svd_falls_back_near_singularity(values, calls):
    check_svd(with_values(256, values))
    assert calls == ["gesvd"] * 2  # the second is for the values alone


@pytest.mark.parametrize("a", [np.zeros((N, N)), np.ones((N, N)), np.eye(N), sample((4096, 3))])
def test_svd_of_special_matrices(a):
    check_svd(a)


@KINDS
@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (2, 3, 5, 5), (N, N)])
def test_eig(shape, dtype):
    def errors(w, v):
        return size(a @ v - v * w[..., None, :]) / size(a), size(np.linalg.norm(v, axis=-2) - 1)

    a = sample(shape, dtype)
    theirs = [x.astype("c16") for x in np.linalg.eig(a)]
    assert_as_good(errors, results("eig", a), theirs)
    distances = abs(results("eigvals", a)[0][..., None] - theirs[0][..., None, :])
    assert max(distances.min(-1).max(), distances.min(-2).max()) < 1e-12


@pytest.mark.parametrize("scale", [2.0**1000, 2.0**-1000])
def test_huge_and_tiny_matrices(scale):
    a = definite((), "f8")
    check_svd(a, scale=scale)
    wanted = np.linalg.eigvalsh(a)
    for w in (results("eigh", a * scale, variant="L")[0], results("eigvals", a * scale)[0]):
        np.testing.assert_allclose(np.sort(w.real) / scale, wanted, atol=1e-14 * wanted[-1])


def test_det_survives_overflow_on_the_way():
    assert results("det", np.diag([1e200] * 33 + [1e-200] * 33))[0] == pytest.approx(1)


VARIANTS = {"triangular": "L", "cholesky": "L", "eigh": "L", "eigvalsh": "L", "svd": "full"}
VARIANTS |= dict.fromkeys(["solve", "inv", "svdvals", "eig", "eigvals"], "")
EVERY_ROUTINE = [*VARIANTS.items(), ("qr", "reduced"), ("lu", ""), ("det", ""), ("slogdet", "")]


def inputs_for(routine, a):
    return [a, a[..., :2]] if routine in ("solve", "triangular") else [a]


@pytest.mark.parametrize("routine", VARIANTS)
def test_failure_names_the_first_matrix_or_gives_nan(routine):
    a, variant = definite((2, 2), "f8"), VARIANTS[routine]
    good = results(routine, *inputs_for(routine, a), variant=variant)
    a[1, :, 3] = [[np.nan], [np.inf]] if routine.startswith(("eig", "svd")) else 0
    with pytest.raises(np.linalg.LinAlgError, match=r"matrix \[1, 0\]"):
        results(routine, *inputs_for(routine, a), variant=variant)
    with pytest.raises(np.linalg.LinAlgError):
        results(routine, *inputs_for(routine, a[1, 1]), variant=variant)
    found = results(routine, *inputs_for(routine, a), variant=variant, check=False)
    for mine, wanted in zip(found, good, strict=True):
        assert np.isnan(mine[1]).all()
        np.testing.assert_allclose(mine[0], wanted[0], atol=1e-9)


@STACKS
def test_singular_determinants_are_zero(stack):
    a = np.ones((*stack, N, N))
    sign, logarithm = results("slogdet", a)
    assert not sign.any() and (logarithm == -np.inf).all() and not results("det", a)[0].any()


@pytest.mark.parametrize(("routine", "variant"), EVERY_ROUTINE)
@STACKS
def test_nan_comes_through(routine, variant, stack):
    a = np.full((*stack, N, N), np.nan)
    assert np.isnan(
        results(routine, *inputs_for(routine, a), variant=variant, check=False)[0]
    ).any()


def test_one_nan_is_not_taken_for_singularity():
    a = np.eye(N)
    a[-1, -1] = np.nan
    assert np.isnan(results("det", a)[0]) and np.isnan(results("solve", a, a[:, :1])[0][-1, 0])


@pytest.mark.parametrize(("routine", "variant"), EVERY_ROUTINE)
def test_views_in_single_precision(routine, variant):
    host = definite((), "f4") / 16 + 4 * np.eye(N, dtype="f4")
    host /= np.exp(np.linalg.slogdet(host)[1] / N)
    view = gl.numpy.broadcast_to(gl.give_cuda(host[::-1])[::-1], (2, N, N))
    wanted = results(routine, *inputs_for(routine, view.get().astype("f8")), variant=variant)
    with gl.options(lazy=False):
        found = run(routine, *inputs_for(routine, view), variant=variant)
    for mine, exact in zip(found, wanted, strict=True):
        np.testing.assert_allclose(mine.get(), exact, rtol=1e-7, atol=1e-12)
    with gl.options(linalg_precision="input"):
        rough = run(routine, *inputs_for(routine, view), variant=variant)
    assert [x.dtype for x in rough] == [x.dtype for x in found]
    place = routine == "svd"
    mine, exact = (np.sort(abs(x), None) for x in (rough[place].get(), wanted[place]))
    np.testing.assert_allclose(mine, exact, atol=1e-4 * exact.max())


@pytest.mark.parametrize(("routine", "variant"), [x for x in EVERY_ROUTINE if x[0] != "svd"])
def test_nothing_comes_to_the_host_without_the_check(routine, variant):
    a = gl.give_cuda(definite((), "f8"))
    with counted() as change:
        run(routine, *inputs_for(routine, a), variant=variant, check=False)
    assert change.bytes_to_host == 0 and change.launches


@pytest.mark.only("simulator")
def test_sizes_past_32_bits_avoid_the_routines_that_count_in_them(monkeypatch):
    for module in ("_backends.cuda.lapack", "numpy.linalg._routines.orthogonal"):
        monkeypatch.setattr(f"gpulinalg.{module}.INT_MAX", N * N)
    for name in ("cusolverDn.dorgqr", "cublas.dtrsm_batched"):
        monkeypatch.setattr(f"nvmath.bindings.{name}", None)
    a, b = definite((2,), "f8"), sample((2, N, 2 * N + 5))
    np.testing.assert_allclose(*results("solve", a, b), np.linalg.solve(a, b), atol=1e-12)
    found = results("triangular", a, b, variant="L")
    np.testing.assert_allclose(*found, np.linalg.solve(np.tril(a), b), atol=1e-12)
    q, _ = results("qr", b[0].T, variant="reduced")
    np.testing.assert_allclose(q, np.linalg.qr(b[0].T).Q, atol=1e-12)
