"""eigsh, svds and lobpcg, against SciPy's and against dense solvers."""

import inspect

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg as theirs
from numpy.testing import assert_allclose

import gpulinalg as gl
from benchmarks.structures import elasticity, poisson
from gpulinalg.scipy.sparse import linalg as ours
from tests.support import sample

broad = pytest.mark.only("cpu", "cuda")


def hermitian(n, dtype="f8", seed=0):
    a = sample((n, n), dtype, seed)
    return a + a.conj().T


def definite(n, dtype="f8", seed=1):
    return hermitian(n, dtype, seed) / n + 2 * np.eye(n, dtype=dtype)


def assert_pairs(found, a, m, wanted, digits=11, metric=None):
    values, vectors = (x.get() for x in found)
    m, allowed = np.eye(len(vectors)) if m is None else m, 10.0**-digits
    assert_allclose(values, wanted, 0, allowed * abs(wanted).max())
    assert (
        abs(a @ vectors - m @ vectors * values).max() <= allowed * abs(a).max() * abs(vectors).max()
    )
    gram = vectors.conj().T @ ((m if metric is None else metric) @ vectors)
    assert_allclose(gram, np.eye(len(values)), 0, allowed)


def test_signatures_are_scipys():
    for name in ("eigsh", "svds", "lobpcg", "norm", "expm_multiply"):
        mine, wanted = (inspect.signature(getattr(x, name)).parameters for x in (ours, theirs))
        assert [(k, x.default) for k, x in mine.items()] == [
            (k, x.default) for k, x in wanted.items()
        ]


def test_the_lowest_modes_of_a_cantilever():
    k, m, _ = elasticity((8, 4))
    wanted = scipy.linalg.eigvalsh(k.toarray(), m.toarray())[:5]
    assert_pairs(ours.eigsh(gl.give_cuda(k), 5, m, sigma=0), k, m, wanted)


@broad
@pytest.mark.parametrize("which", ["LM", "SM", "LA", "SA", "BE"])
@pytest.mark.parametrize(
    ("sigma", "mode"), [(None, "normal"), (0.9, "normal"), (0.9, "buckling"), (0.9, "cayley")]
)
def test_every_end_and_mode_gives_scipys_values_in_its_order(which, sigma, mode):
    a, m = definite(16, seed=2) if sigma else hermitian(16), definite(16)
    options = {"which": which, "sigma": sigma, "mode": mode}
    found, wanted = ours.eigsh(a, 3, m, **options), theirs.eigsh(a, 3, m, **options)[0]
    assert_pairs(found, a, m, wanted, metric=a if mode == "buckling" else m)
    alone = [x.eigsh(a, 3, m, return_eigenvectors=False, **options) for x in (ours, theirs)]
    assert_allclose(alone[0].get(), alone[1], 1e-10, strict=True)


@broad
@pytest.mark.parametrize(
    ("dtype", "scale", "digits"), [("f4", 1e20, 4), ("c8", 1e-20, 4), ("c16", 1, 11), ("i4", 1, 11)]
)
def test_dtypes_and_scales(dtype, scale, digits):
    a = hermitian(70, dtype) * scale
    values, vectors = found = ours.eigsh(scipy.sparse.coo_matrix(a), 2, which="LA")
    wanted = np.linalg.eigh(a)
    assert (values.dtype, vectors.dtype) == tuple(x.dtype for x in wanted)
    assert_pairs(found, a, None, wanted[0][-2:], digits)


@broad
@pytest.mark.parametrize(
    ("a", "k", "options"),
    [
        (poisson((10, 10)), 6, {"which": "SA"}),
        (poisson((10, 10)), 3, {"sigma": 0, "v0": np.ones(100), "ncv": 8}),
        (poisson((5, 5, 5)), 17, {"sigma": 0, "tol": 1e-12}),
        (scipy.sparse.block_diag([poisson((3, 4))] * 9), 11, {"which": "SM"}),
        (scipy.sparse.diags_array([1.0] * 10 + [2.0] * 90), 12, {"which": "SA"}),
    ],
    ids=["square", "symmetric start", "cube", "nine parts", "two values"],
)
def test_every_copy_of_a_repeated_eigenvalue_is_found(a, k, options):
    a = a.tocsr()
    assert_pairs(ours.eigsh(a, k, **options), a, None, np.linalg.eigvalsh(a.toarray())[:k], 10)


@broad
@pytest.mark.parametrize("sigma", [0, -1e-12])
def test_rigid_body_modes_do_not_swamp_the_others(sigma):
    k, m, _ = elasticity((3, 2, 2), None)
    wanted = scipy.linalg.eigvalsh(k.toarray(), m.toarray())[:9]
    assert_pairs(ours.eigsh(k, 9, m, sigma=sigma), k, m, wanted, 10)


@broad
def test_no_mode_is_invented_whatever_the_rounding_in_a_singular_factor():
    k, m, _ = elasticity((2, 2, 2), None)
    wanted = scipy.linalg.eigvalsh(k.toarray(), m.toarray())[:9]
    for seed in range(12):
        scaled = k * (1 + seed / 7), m * (1 + seed / 7)
        found = ours.eigsh(scaled[0], 9, scaled[1], sigma=0, rng=seed)[0]
        assert_allclose(found.get(), wanted, 0, 1e-8)


@broad
@pytest.mark.parametrize("which", ["LM", "LA", "SA", "BE"])
@pytest.mark.parametrize("mode", ["normal", "buckling", "cayley"])
def test_an_eigenvalue_next_to_the_shift_does_not_swamp_the_others(which, mode):
    k, m, _ = elasticity((4, 2))
    values = scipy.linalg.eigvalsh(k.toarray(), m.toarray())
    for offset in (1e-13, -1e-13):
        options = {"sigma": values[8] * (1 + offset), "which": which, "mode": mode}
        wanted = theirs.eigsh(k, 4, m, ncv=24, **options)[0]
        assert_allclose(ours.eigsh(k, 4, m, **options)[0].get(), wanted, 1e-11)


@broad
def test_too_many_eigenvalues_at_the_shift_are_refused_unless_they_are_wanted():
    a = scipy.sparse.diags_array(np.r_[np.linspace(1e-14, 2e-14, 50), -np.arange(1.0, 9)])
    with pytest.raises(ours.ArpackError, match="too near an eigenvalue"):
        ours.eigsh(a, 4, sigma=0, which="SA")


@broad
@pytest.mark.parametrize("form", ["tocsr", "toarray"])
def test_a_shift_that_gives_a_zero_pivot(form):
    edges = scipy.sparse.eye_array(8, 9) - scipy.sparse.eye_array(8, 9, k=1)
    a = scipy.sparse.block_diag([edges.T @ edges, 1e3 * edges.T @ edges, np.zeros((1, 1))], "csr")
    wanted = np.linalg.eigvalsh(a.toarray())[:6]
    assert_pairs(ours.eigsh(getattr(a, form)(), 6, sigma=0), a, None, wanted)
    with pytest.raises(RuntimeError, match="singular"):
        ours.eigsh(getattr(a, form)(), 2, a, sigma=0)


@broad
def test_the_values_farthest_from_the_shift_keep_their_accuracy():
    turn, values = np.linalg.qr(sample((6, 6))).Q, np.array([0.501, 1, 2, 4, 20, 30])
    a = turn * values @ turn.T
    assert_pairs(ours.eigsh(a, 2, np.eye(6), sigma=0.5, which="SM"), a, None, values[-2:], 11)


@broad
def test_unknowns_without_mass():
    k, m = poisson((10, 10)), scipy.sparse.diags_array(np.arange(100) % 9 == 0, dtype=float).tocsr()
    wanted = 1 / scipy.linalg.eigvalsh(m.toarray(), k.toarray())[:-5:-1]
    assert_pairs(ours.eigsh(k, 4, m, sigma=0), k, m, wanted)
    with pytest.raises(ours.ArpackError, match="fewer than 13"):
        ours.eigsh(k, 13, m, sigma=0)


@broad
def test_operators_with_and_without_their_inverses():
    a, m = definite(8, seed=2), definite(8)
    wanted, (first, second) = scipy.linalg.eigvalsh(a, m), map(ours.aslinearoperator, (a, m))
    for options in ({"sigma": 0.1, "OPinv": np.linalg.inv(a - 0.1 * m)}, {"sigma": 0.1}):
        assert_pairs(ours.eigsh(first, 2, second, **options), a, m, wanted[:2], 10)
    for options in ({"Minv": np.linalg.inv(m)}, {}):
        assert_pairs(ours.eigsh(first, 2, second, **options), a, m, wanted[-2:], 10)
    sparse = scipy.sparse.csc_matrix(m)
    assert_pairs(ours.eigsh(a, 2, sparse, sigma=0.1), a, m, wanted[:2])
    assert_pairs(ours.eigsh(a, 2, sparse), a, m, wanted[-2:])


@broad
def test_it_gives_the_same_bits_unless_the_seed_changes():
    first, again, other = (ours.eigsh(hermitian(9), 2, rng=x)[1].get() for x in (None, None, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@broad
def test_no_convergence_keeps_what_has_converged():
    a = scipy.sparse.diags_array([*np.linspace(0, 1, 299), 50])
    with pytest.raises(theirs.ArpackNoConvergence, match="1/3") as caught:
        ours.eigsh(a, 3, maxiter=1)
    error = caught.value
    assert_pairs((error.eigenvalues, error.eigenvectors), a.tocsr(), None, np.array([50]))
    with pytest.raises(ours.ArpackNoConvergence):
        ours.svds(a, 3, maxiter=1)


@broad
def test_all_the_values_need_a_dense_matrix():
    a = hermitian(4)
    with pytest.warns(RuntimeWarning, match="k >= N"):
        assert_pairs(ours.eigsh(a, 4), a, None, np.linalg.eigvalsh(a))
    with pytest.warns(RuntimeWarning, match="k >= N"), pytest.raises(TypeError, match="dense"):
        ours.eigsh(scipy.sparse.csr_array(a), 4)
    with pytest.warns(UserWarning, match="precision"):
        ours.eigsh(a, 1, np.eye(4, dtype="f4"))


@broad
def test_bad_eigenproblems_are_refused():
    a = definite(8)
    for error, message, options in [
        (ValueError, "square", {"A": a[:7]}),
        (ValueError, "dimensions", {"M": a[:7, :7]}),
        (ValueError, "k must", {"k": 0}),
        (ValueError, "which", {"which": "LR"}),
        (ValueError, "ncv", {"ncv": 2}),
        (ValueError, "maxiter", {"maxiter": 0}),
        (ValueError, "OPinv", {"OPinv": a}),
        (ValueError, "Minv", {"Minv": a}),
        (ValueError, "mode", {"sigma": 1, "mode": "other"}),
        (ValueError, "other than 0", {"sigma": 0, "mode": "buckling"}),
        (ValueError, "complex", {"A": a + 0j, "which": "BE"}),
        (ValueError, "v0", {"v0": np.ones(7)}),
        (ours.ArpackError, "zero", {"v0": np.zeros(8)}),
        (ours.ArpackError, "NaN", {"A": a * np.nan}),
        (ours.ArpackError, "positive definite", {"M": hermitian(8)}),
    ]:
        with pytest.raises(error, match=message):
            ours.eigsh(**{"A": a, "k": 2} | options)


@pytest.mark.parametrize(
    ("shape", "dtype", "which"),
    [
        ((30, 12), "f8", "LM"),
        pytest.param((12, 30), "c16", "SM", marks=broad),
        pytest.param((90, 70), "f4", "LM", marks=broad),
    ],
)
def test_singular_triplets(shape, dtype, which):
    a, allowed = sample(shape, dtype), 1000 * np.finfo(dtype).eps
    u, s, vh = (x.get() for x in ours.svds(scipy.sparse.csr_array(a), 3, which=which))
    assert_allclose(s, theirs.svds(a, 3, which=which)[1], allowed, strict=True)
    assert_allclose(a @ vh.conj().T, u * s, 0, allowed)
    assert_allclose(a.conj().T @ u, vh.conj().T * s, 0, allowed)
    assert_allclose(u.conj().T @ u, np.eye(3), 0, allowed)


@broad
@pytest.mark.parametrize(("dtype", "scale"), [("f4", 1e4), ("f8", 1e8)])
def test_one_large_singular_value_does_not_swamp_the_others(dtype, scale):
    a = sample((120, 100), dtype)
    a[:, 0] *= scale
    wanted = np.linalg.svdvals(a.astype(float))[4::-1]
    assert_allclose(ours.svds(a, 5)[1].get(), wanted, 100 * np.finfo(dtype).eps)


@broad
def test_svds_options_and_low_rank():
    a = np.outer(np.arange(5), np.ones(7, int))
    wanted = np.linalg.svdvals(a)[::-1]
    s = ours.svds(a, 5, solver="propack", v0=np.ones(5), return_singular_vectors=False)
    assert_allclose(s.get(), wanted, 0, 1e-13)
    u, _, vh = ours.svds(a, 2, return_singular_vectors="u", random_state=1)
    assert (u.shape, vh) == ((5, 2), None)
    u, s, vh = ours.svds(0 * a, 2, return_singular_vectors="vh", solver="lobpcg")
    assert (u, s.tolist(), vh.shape) == (None, [0, 0], (2, 7))
    bad = {"k": 5, "ncv": 5, "tol": -1, "which": "LA", "v0": np.ones(7), "maxiter": 0, "solver": 1}
    for name, value in bad.items():
        with pytest.raises(ValueError, match=name):
            ours.svds(a, **{"k": 2, name: value})


@pytest.mark.parametrize("dtype", ["f8", pytest.param("c16", marks=broad)])
def test_lobpcg_takes_scipys_steps(dtype):
    a, b, x = hermitian(40, dtype), definite(40, dtype), sample((40, 3), dtype, 2)
    options = {"maxiter": 3, "retLambdaHistory": True, "retResidualNormsHistory": True}
    with pytest.warns(UserWarning, match="Exited"):
        mine = ours.lobpcg(a, x, b, **options)
        wanted = theirs.lobpcg(a, x.copy(), b, **options)
    assert_allclose(mine[0].get(), wanted[0], 1e-9, strict=True)
    for found, history in zip(mine[2:], wanted[2:], strict=True):
        assert_allclose([row.get() for row in found], np.real(history), 1e-7)


@broad
def test_lobpcg_with_constraints_functions_and_a_preconditioner():
    k, m, _ = elasticity((8, 4))
    wanted, vectors = scipy.linalg.eigh(k.toarray(), m.toarray())
    x, inverse, on_device = sample((80, 4)), np.linalg.inv(k.toarray()), gl.give_cuda(k)
    options = {"tol": 1e-11, "maxiter": 60, "largest": False}
    found = ours.lobpcg(lambda v: on_device @ v, x, m, inverse, vectors[:, :2], **options)
    assert_pairs(found, k, m, wanted[2:6], 10)
    a = poisson((8, 8)).astype("f4")
    found = ours.lobpcg(a, x[:64, :3].astype("f4"), tol=1e-4, maxiter=100)
    assert found[0].dtype == found[1].dtype == "f4"
    assert_pairs(found, a, None, np.linalg.eigvalsh(a.toarray())[:-4:-1], 3)


@broad
def test_lobpcg_of_small_and_bad_problems():
    a, x = hermitian(12), sample((12, 3))
    with pytest.warns(UserWarning, match="problem size"):
        assert_pairs(ours.lobpcg(a, x), a, None, np.linalg.eigvalsh(a)[:-4:-1])
    for message, options in [
        ("rank-2", {"X": x[:, 0]}),
        ("dependent initial", {"X": x[:, [0, 0]]}),
        ("dependent constraints", {"Y": x[:, [1, 1]]}),
        ("changed the shape", {"A": lambda v: v[1:]}),
        ("positive definite", {"B": -np.eye(12)}),
    ]:
        with pytest.raises(ValueError, match=message):
            ours.lobpcg(**{"A": a, "X": x[:, :1]} | options)
