"""The direct solvers, by their backward errors and against SciPy."""

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg

import gpulinalg as gl
from benchmarks.structures import elasticity, poisson
from gpulinalg.scipy import sparse
from gpulinalg.scipy.sparse import linalg
from gpulinalg.scipy.sparse.linalg import _direct
from gpulinalg.scipy.sparse.linalg._cholesky import analysis, plan
from gpulinalg.solvers import cholesky
from tests.support import counted

broad = pytest.mark.only("cpu", "cuda")
host = scipy.sparse


@pytest.fixture
def routes(monkeypatch):
    """Let small matrices take the route of large ones, and list what goes to SuperLU."""
    called, original = [], _direct._with_scipy
    monkeypatch.setattr(_direct, "_LEAST_ENTRIES", 0)
    monkeypatch.setattr(_direct, "_with_scipy", lambda *x: called.append(x[0]) or original(*x))
    monkeypatch.setattr(plan, "_PADDING", 2000)
    return called


def backward_error(a, x, b):
    return abs(a @ x.get() - b).max() / (abs(a).sum(1).max() * abs(x.get()).max() + abs(b).max())


def dominant(edges):
    both = edges + edges.conj().T
    return host.csr_array(both + host.diags_array(abs(both).sum(1) + 0.01))


def graph(kind, rng):
    if kind == "star":  # one dense row, and more leaves than a front has children
        return dominant(
            host.coo_array((rng.random(700), (np.zeros(700, int), np.arange(700))), (700, 700))
        )
    if kind == "pieces":
        return host.block_diag(
            [poisson((9, 8)), host.eye_array(70), poisson((150,)), graph("random", rng)], "csr"
        )
    if kind in ("random", "complex"):
        dtype = complex if kind == "complex" else float
        return dominant(host.random_array((200, 200), density=0.01, dtype=dtype, rng=rng))
    return {
        "cube": poisson((7, 8, 6)),
        "negative": -poisson((15, 15)),
        "elastic": elasticity((12, 9)).stiffness,
        "diagonal": host.diags_array(rng.random(90) + 1, format="csr"),
        "dense": dominant(host.csr_array(rng.random((40, 40)))),
        "single": host.csr_array([[2.0]]),
    }[kind]


GRAPHS = "star pieces random complex negative elastic diagonal dense single"


@pytest.mark.parametrize("kind", ["cube", *(pytest.param(x, marks=broad) for x in GRAPHS.split())])
def test_definite_matrices_are_solved_on_the_device(kind, routes):
    rng = np.random.default_rng(len(kind))
    a = graph(kind, rng)
    b = rng.standard_normal((a.shape[0], 3))
    assert backward_error(a, linalg.spsolve(sparse.csc_matrix(a), b[:, 0]), b[:, 0]) < 1e-15
    factor = cholesky(a)
    assert backward_error(a, factor.solve(b * (1 + 2j)), b * (1 + 2j)) < 1e-15 and not routes
    assert float(factor.logdet()) == pytest.approx(np.linalg.slogdet(a.toarray())[1], rel=1e-12)


@broad
def test_any_form_of_a_matrix_gives_the_same_answer(routes):
    a, b = poisson((9, 9)).tocoo(), np.cos(np.arange(81))
    order = np.random.default_rng(0).permutation(2 * a.nnz + 1)
    rows, columns = (
        np.r_[x, x, extra][order].astype(np.int64)
        for x, extra in zip(a.coords, (0, 80), strict=True)
    )
    messy = host.coo_matrix((np.r_[a.data / 4, a.data * 0.75, 0][order], (rows, columns)))
    for given, side in [
        (messy, b.tolist()),
        (a.astype("i4").tolil(), b[:, None]),
        (a.toarray(), b.astype(">f8")),
    ]:
        assert backward_error(a, linalg.spsolve(given, side), b) < 1e-15
    single = linalg.factorized(a.astype("f4"))(b.astype("f4"))
    assert single.dtype == "f4" and backward_error(a, single, b) < 1e-7 and not routes
    inverse = linalg.inv(sparse.csc_matrix(a))
    assert (
        isinstance(inverse, sparse.csc_matrix)
        and abs((inverse * a).toarray().get() - np.eye(81)).max() < 1e-14
    )


@broad
@pytest.mark.parametrize("sign", [1, -1])
def test_rows_of_the_identity_do_not_stop_cholesky(sign, routes):
    a, fixed = (sign * poisson((9, 9))).tolil(), [0, 5, 40, 80]
    a[fixed, :] = 0
    a[fixed, fixed] = [1, 1, 2, 1]
    b = np.cos(np.arange(81))
    assert backward_error(a.tocsr(), linalg.spsolve(a, b), b) < 1e-15 and not routes
    assert backward_error(a.T.tocsr(), linalg.factorized(a)(b, "T"), b) < 1e-15


@broad
@pytest.mark.parametrize(("dtype", "penalty"), [("f4", 1e12), ("f8", 1e30)])
def test_a_penalty_does_not_hide_that_a_matrix_is_not_symmetric(dtype, penalty, routes):
    a, b, fixed = poisson((9, 9)).astype(dtype).tolil(), np.zeros(81, dtype), [0, 5, 40, 80]
    a[fixed, :] = 0
    a[fixed, fixed] = b[fixed] = penalty
    wanted = np.linalg.solve(a.toarray().astype(float), b)
    assert abs(linalg.spsolve(a, b).get() - wanted).max() < 10 * np.finfo(dtype).eps and not routes
    with pytest.raises(np.linalg.LinAlgError, match="not Hermitian"):
        cholesky(a)


@broad
def test_other_matrices_go_to_superlu(routes):
    a, b = poisson((9, 9)), np.cos(np.arange(81))
    others = [
        a - 1.1 * host.eye_array(81),
        a + host.eye_array(81, k=3) * 1e-9,
        a + 1j * host.eye_array(81),
    ]
    for other in (
        *others,
        host.block_array([[a[:80, :80], np.ones((80, 1))], [np.ones((1, 80)), None]]),
    ):
        assert backward_error(other, linalg.spsolve(other, b), b) < 1e-15
        assert backward_error(other, linalg.factorized(other)(b), b) < 1e-15
        with pytest.raises(np.linalg.LinAlgError, match=r"not (definite|Hermitian)"):
            cholesky(other)
    assert routes == ["spsolve", "splu"] * 4


@broad
def test_a_singular_matrix_gives_scipys_warning_or_error(routes):
    floating = poisson((30,)).tolil()
    floating[0, 0] = floating[29, 29] = 1
    with pytest.warns(scipy.sparse.linalg.MatrixRankWarning):
        assert np.isnan(linalg.spsolve(floating, np.ones(30)).get()).all()
    for factorise in (linalg.splu, linalg.factorized):
        with pytest.raises(RuntimeError, match="singular"):
            factorise(floating)


@broad
def test_a_pattern_is_analysed_once(routes, monkeypatch):
    plans = []
    monkeypatch.setattr(analysis, "make_plan", lambda x: plans.append(x) or plan.make_plan(x))
    a, b = poisson((11, 7)), np.ones(77)
    first = linalg.spsolve(a, b).get()
    linalg.spsolve(a + host.eye_array(77), b)
    factor = cholesky(a)
    factor.refactor(host.eye_array(77) * 4)
    with pytest.raises(ValueError, match="outside the pattern"):
        factor.refactor(a @ a)
    with pytest.raises(np.linalg.LinAlgError):
        factor.refactor(a * np.nan)
    assert factor.solve(b).tolist() == [0.25] * 77
    assert len(plans) == 1 and (linalg.spsolve(a, b).get() == first).all()


@broad
def test_a_factor_that_cannot_fit_is_refused_before_it_starts(routes):
    a = gl.give_cuda(dominant(host.random_array((4000, 4000), density=0.002, rng=0)))
    with (
        gl.options(memory_limit=gl.stats().bytes_in_use + 30_000_000),
        pytest.raises(MemoryError, match="multigrid"),
    ):
        linalg.spsolve(a, np.ones(4000))


@broad
def test_superlu_and_triangular_solves():
    a = host.csc_array(poisson((5, 4)) + host.eye_array(20, k=2))
    b = np.cos(np.arange(40)).reshape(20, 2)
    for name in ("splu", "spilu"):
        ours, theirs = getattr(linalg, name)(gl.give_cuda(a)), getattr(scipy.sparse.linalg, name)(a)
        assert (ours.shape, ours.nnz, ours.perm_c.tolist()) == (
            theirs.shape,
            theirs.nnz,
            theirs.perm_c.tolist(),
        )
        assert (
            ours.perm_r.tolist() == theirs.perm_r.tolist()
            and not ((ours.L != theirs.L) + (ours.U != theirs.U)).nnz
        )
        np.testing.assert_array_equal(ours.solve(gl.give_cuda(b), "T").get(), theirs.solve(b, "T"))
    upper = host.triu(a, format="csr")
    assert backward_error(upper, linalg.spsolve_triangular(upper, b, lower=False), b) < 1e-15
    assert linalg.spsolve(a, host.csc_array(b)).format == "csc"
    with pytest.raises(np.linalg.LinAlgError):
        linalg.spsolve_triangular(host.tril(a, -1), b)


@broad
@pytest.mark.parametrize(
    "solve",
    [linalg.spsolve, lambda a, b: linalg.factorized(a)(b), lambda a, b: cholesky(a).solve(b)],
)
def test_wrong_shapes_are_refused(solve, routes):
    with pytest.raises(ValueError, match="square"):
        solve(sparse.eye(3, 4), np.ones(3))
    with pytest.raises(ValueError, match="does not fit"):
        solve(sparse.eye(3), np.ones(4))


@broad
def test_solving_on_a_new_pattern_reuses_the_plans_of_others(routes):
    for side in (50, 53, 56):
        a, b = poisson((side, side)), np.ones(side * side)
        factor = cholesky(a)
        with counted() as work:
            assert backward_error(a, factor.solve(b), b) < 1e-15
    assert work.plans < 15
