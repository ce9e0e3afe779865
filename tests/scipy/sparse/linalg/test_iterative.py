"""The iterative solvers and LinearOperator against SciPy's."""

import inspect

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg as theirs

import gpulinalg as gl
from gpulinalg.scipy import sparse
from gpulinalg.scipy.sparse import linalg as ours
from tests.support import OLDER_SCIPY, counted, memory_within, quiet, sample

broad = pytest.mark.only("cpu", "cuda")
each_solver = pytest.mark.parametrize("name", ["cg", "bicgstab", "gmres"])


def system(name, side=8, dtype="f8"):
    """A Poisson problem with a varying diagonal, and with drift for the general solvers."""
    drift = 0.3j if np.dtype(dtype).kind == "c" else 0.3 * (name not in ("cg", "minres"))
    line = scipy.sparse.diags_array(
        [-1 - drift, 2, -1 + drift], offsets=[-1, 0, 1], shape=(side, side)
    )
    a = scipy.sparse.kronsum(line, line) + scipy.sparse.diags_array(abs(sample(side**2)))
    return a.tocsr().astype(dtype), sample(side**2, dtype, 1)


def assert_close(mine, wanted, digits=10):
    allowed = 10.0**-digits * abs(wanted).max()
    np.testing.assert_allclose(mine.get(), wanted, 0, allowed, strict=True)


def check(name, a, b, digits=10, **options):
    x, info = getattr(ours, name)(gl.give_cuda(a), b, **options)
    wanted, their_info = getattr(theirs, name)(a, b, **options)
    if OLDER_SCIPY and name == "minres" and a.dtype == b.dtype == "f4":
        wanted = wanted.astype("f4")
    assert info == their_info and type(info) is int
    assert_close(x, wanted, digits)
    return info


def test_signatures_are_scipys():
    for name in ("cg", "bicgstab", "gmres", "minres", "lsqr", "lsmr"):
        mine, wanted = (inspect.signature(getattr(x, name)).parameters for x in (ours, theirs))
        assert list(mine) == [*wanted, "progress"]
        assert all(
            (mine[k].default, mine[k].kind) == (x.default, x.kind) for k, x in wanted.items()
        )


@each_solver
def test_it_stops_at_the_very_iterate_that_scipy_does(name):
    a, b = system(name)
    assert check(name, a, b) == 0
    assert check(name, a, b, rtol=1e-2, M=scipy.sparse.diags_array(1 / a.diagonal())) == 0
    assert check(name, a, b, maxiter=1, rtol=1e-14, x0=sample(len(b))) == 1


@broad
@each_solver
def test_dtypes_shapes_and_starts(name):
    for dtype, digits in (("f4", 4), ("c16", 10)):
        assert check(name, *system(name, dtype=dtype), digits, rtol=1e-3) == 0
    a, b = system(name)
    check(name, a.toarray(), b[:, None], atol=0.1, x0="Mb")
    check(name, a, np.arange(len(b)))
    assert getattr(ours, name)(a, 0 * b, x0=b)[0].tolist() == [0] * len(b)
    start = gl.give_cuda(b)
    getattr(ours, name)(a, start, start)
    assert np.array_equal(start.get(), b)


@broad
@each_solver
def test_an_exact_preconditioner_and_exact_convergence(name):
    def invert(v):
        assert gl.isfinite_cuda(v).all()
        return v / 4

    a, b = sparse.eye_array(50) * 4, np.ones(50)
    x, info = getattr(ours, name)(a, b, rtol=0, atol=1e-14, M=ours.LinearOperator(a.shape, invert))
    assert info == 0
    assert_close(x, b / 4, 14)


@broad
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cg", {}),
        ("bicgstab", {}),
        ("minres", {"shift": 0.5, "rtol": 1e-3}),
        ("gmres", {"callback_type": "x", "restart": 4}),
        ("gmres", {"callback_type": "pr_norm", "restart": 7}),
        ("gmres", {"callback_type": "legacy", "maxiter": 6}),
    ],
)
def test_a_callback_sees_what_scipys_does(name, options):
    a, b = system(name)
    seen = {ours: [], theirs: []}
    for module, calls in seen.items():
        getattr(module, name)(
            a, b, callback=lambda x, calls=calls: calls.append(np.array(x)), **options
        )
    np.testing.assert_allclose(seen[ours], seen[theirs], 1e-7, 1e-12, strict=True)


@broad
def test_failure_is_reported():
    turn = np.array([[0.0, 1], [-1, 0]])
    assert ours.bicgstab(turn, [1, 0])[1] == theirs.bicgstab(turn, np.array([1.0, 0]))[1] == -11
    a, b = system("cg")
    assert ours.bicgstab(a, 1e-20 * b)[1] == theirs.bicgstab(a, 1e-20 * b)[1] == -10
    singular = np.diag([1.0, 0])
    with quiet():
        assert ours.gmres(singular, [1, 1])[1] == theirs.gmres(singular, np.ones(2))[1] == 20
    b[3] = np.nan
    for solve in (ours.cg, ours.bicgstab, ours.gmres):
        with counted() as change:
            assert solve(a, b, maxiter=10**9)[1] == 10**9
        assert change.launches < 200
    assert ours.lsqr(a, b)[1] == 7


@broad
@each_solver
@pytest.mark.parametrize("b", [np.array([1, np.inf]), np.full(2, 1e20, "f4")])
def test_a_right_hand_side_of_infinite_norm_is_never_called_solved(name, b):
    assert getattr(ours, name)(np.eye(2, dtype=b.dtype), b, maxiter=5)[1] == 5


@broad
def test_gmres_calls_a_callback_that_is_false():
    class Log(list):
        __call__ = list.append

    ours.gmres(np.diag([1.0, 2]), [1, 1], callback=(log := Log()), callback_type="pr_norm")
    assert len(log) == 2


@broad
@each_solver
def test_bad_systems_are_refused(name):
    for message, args, options in [
        ("square", (np.ones((2, 3)), np.ones(2)), {}),
        ("incompatible", (np.eye(2), np.ones(3)), {}),
        ("x0", (np.eye(2), np.ones(2), np.ones(3)), {}),
        ("preconditioner", (np.eye(2), np.ones(2)), {"M": np.eye(3)}),
        ("atol", (np.eye(2), np.ones(2)), {"atol": -1}),
    ]:
        with pytest.raises(ValueError, match=message):
            getattr(ours, name)(*args, **options)


@broad
@pytest.mark.parametrize("name", ["gmres", "minres"])
@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_a_singular_system_gets_the_least_residual(name, dtype):
    turn = np.linalg.qr(sample((5, 5), dtype)).Q
    for a in (
        np.diag([1, 0]),
        np.diag([3, 0, -1, 2, 0, 2]),
        np.zeros((2, 2)),
        turn * [1, 2, -3, 0, 0] @ turn.conj().T,
    ):
        a, b = a.astype(dtype), np.ones(len(a), dtype)
        x = getattr(ours, name)(a, b)[0].get()
        least = np.linalg.norm(a @ np.linalg.pinv(a, 1e-5) @ b - b)
        assert np.linalg.norm(a @ x - b) == pytest.approx(least, 1e-4) and abs(x).max() < 100


@broad
def test_gmres_keeps_a_tiny_eigenvalue_that_is_not_rounding():
    x, info = ours.gmres(np.diag([1, 1e-15]), np.ones(2), rtol=0.5)
    assert info == 0 and float(x[1]) > 5e14


def test_minres_stops_at_the_very_iterate_that_scipy_does():
    a, b = system("minres")
    jacobi = scipy.sparse.diags_array(1 / a.diagonal())
    assert check("minres", a, b, shift=2.5, rtol=1e-2) == 0
    assert check("minres", a, b, M=jacobi, check=True, x0=sample(len(b))) == 0
    assert check("minres", a, b, maxiter=3) == 3


@broad
def test_minres_of_other_dtypes_and_starts():
    assert check("minres", *system("minres", dtype="f4"), 4, rtol=1e-3) == 0
    a, b = system("minres", 4, "c16")
    x, info = ours.minres(a, b, b, shift=3, rtol=1e-13)
    assert info == 0
    assert_close(x, np.linalg.solve(a.toarray() - 3 * np.eye(16), b), 9)
    assert ours.minres(a, 0 * b, b)[0].tolist() == [0] * 16
    assert ours.minres(np.eye(2), [1, 2], [1, 2])[0].tolist() == [1, 2]


@broad
def test_minres_reports_failure():
    a, b = system("gmres", 4)
    for message, matrix, options in [
        ("non-symmetric matrix", a, {"check": True}),
        ("non-symmetric preconditioner", a + a.T, {"check": True, "M": a}),
        ("indefinite", a + a.T, {"M": -np.eye(16)}),
        ("indefinite", a + a.T, {"M": np.diag([-1.0] + [1] * 15)}),
    ]:
        with pytest.raises(ValueError, match=message):
            ours.minres(matrix, b, **options)
    b[3] = np.nan
    assert ours.minres(a, b, maxiter=10**9)[1] == 10**9
    assert ours.lsmr(a, b, maxiter=10**9)[1] == 7


@broad
def test_minres_and_lsmr_seldom_wait(monkeypatch):
    a, b = map(gl.give_cuda, system("minres", 30))
    waits, stack = [], ours._system.stack
    monkeypatch.setattr(ours._system, "stack", lambda x: waits.append(1) or stack(x))
    assert ours.minres(a, b, shift=4, rtol=0, maxiter=64)[1] == 64
    assert ours.lsmr(a, b, atol=0, btol=0, maxiter=64)[2] == 64
    assert 0 < len(waits) < 64


@pytest.mark.parametrize(
    "options", [{}, {"damp": 0.5}, {"maxiter": 3, "x0": np.ones(40)}, {"conlim": 1.5}]
)
def test_lsmr_returns_what_scipy_does(options):
    a, b = system("gmres")
    a = a[:, :40] + 4 * scipy.sparse.eye_array(64, 40)
    mine, wanted = ours.lsmr(a, b, **options), theirs.lsmr(a, b, **options)
    assert mine[1:3] == wanted[1:3]
    assert_close(mine[0], wanted[0])
    np.testing.assert_allclose(mine[3:], wanted[3:], 1e-5)


@broad
def test_lsmr_of_complex_single_exact_and_zero_systems():
    for dtype, digits in (("c16", 10), ("f4", 4)):
        a, b = sample((6, 9), dtype), sample(6, dtype, 1)
        x = ours.lsmr(a, b, atol=1e-12, btol=1e-12, maxiter=30)[0]
        assert_close(x, (np.linalg.pinv(a) @ b).astype(np.result_type(dtype, float)), digits)
    for b, start in (([1.0, 0], None), ([0.0, 0], None), ([0.0, 0], np.ones(2))):
        mine, wanted = (x.lsmr(np.eye(2), np.array(b), x0=start) for x in (ours, theirs))
        assert mine[0].tolist() == b and mine[1:] == pytest.approx(wanted[1:])


@pytest.mark.usefixtures("gpu_routes")
def test_cg_launches_few_kernels_seldom_waits_and_holds_few_vectors():
    a, b = map(gl.give_cuda, system("cg", 100))
    ours.cg(a, b, maxiter=3)
    with counted() as change, memory_within(7 * b.nbytes):
        assert ours.cg(a, b, rtol=1e-60, maxiter=64)[1] == 64
    assert change.launches <= 4 * 64 + 8 and change.bytes_to_host <= 8 * 16


@pytest.mark.parametrize(
    "options",
    [{}, {"damp": 0.5, "calc_var": True}, {"iter_lim": 3, "x0": np.ones(40)}, {"conlim": 5}],
)
def test_lsqr_returns_what_scipy_does(options):
    a, b = system("gmres")
    a = a[:, :40] + 4 * scipy.sparse.eye_array(64, 40)
    mine, wanted = ours.lsqr(a, b, **options), theirs.lsqr(a, b, **options)
    assert mine[1:3] == wanted[1:3]
    assert_close(mine[0], wanted[0])
    assert_close(mine[-1], wanted[-1], 6)
    np.testing.assert_allclose(mine[3:-1], wanted[3:-1], 1e-5)


@broad
def test_lsqr_of_complex_consistent_and_zero_systems():
    a, b = sample((6, 9), "c16"), sample(6, "c16", 1)
    x, stop, *_ = ours.lsqr(a, b, atol=1e-12, btol=1e-12)
    assert stop == 1
    assert_close(x, np.linalg.pinv(a) @ b)
    assert ours.lsqr(np.eye(3), np.ones(3))[1:3] == (1, 1)
    assert ours.lsqr(a, np.zeros(6))[1:3] == (0, 0)


@broad
def test_lsqr_takes_a_complex_start_and_any_shape_of_vector():
    a, b, start = sample((2, 3)), sample((1, 2), "f8", 1), sample(3, "c16", 2)
    assert_close(ours.lsqr(a, b, x0=start)[0], theirs.lsqr(a, b, x0=start)[0])
    assert ours.lsqr([[2.0]], 4)[0].tolist() == [2]


@broad
def test_lsqr_at_the_ends_of_the_range():
    a = np.diag([1.0, 2])
    assert_close(ours.lsqr(1e-100 * a, [1e100, 1e100])[0], np.array([1e200, 5e199]))
    assert ours.lsqr(a, [1e160, 1e160])[1] == 7


@broad
def test_an_operator_follows_its_matrix_and_takes_high_powers():
    a = sparse.eye_array(2)
    op = ours.aslinearoperator(a)
    a.data = -a.data
    assert (op**1001 @ [1, 2]).tolist() == ((op**3).H @ [1, 2]).tolist() == [-1, -2]
    with pytest.raises(ValueError, match="Scalar"):
        2 @ op


@broad
@pytest.mark.parametrize("name", ["cg", "bicgstab", "gmres", "minres", "lsqr", "lsmr"])
def test_progress_draws_a_bar(name, capsys):
    getattr(ours, name)(*system(name), progress=True)
    text = capsys.readouterr().err
    assert name in text and "residual" in text


@broad
def test_operators_compose_as_matrices_do():
    a, b, x = sample((4, 4), "c16"), sample((4, 3), "c16", 1), sample((4, 2), "c16", 2)

    class Subclass(ours.LinearOperator):
        def __init__(self):
            super().__init__(a.dtype, a.shape)

        def _matmat(self, v):
            return a @ v

        def _rmatvec(self, v):
            return a.conj().T @ v

    other = ours.aslinearoperator(sparse.csr_array(b))
    for op in (Subclass(), ours.LinearOperator((4, 4), lambda v: a @ v, lambda v: a.conj().T @ v)):
        assert op.dtype == a.dtype
        for mine, wanted in [
            (op @ x[:, 0], a @ x[:, 0]),
            (op.matvec(x[:, :1]), a @ x[:, :1]),
            ((op @ other).H @ x, (a @ b).conj().T @ x),
            ((2j * op - op**2 / 4).T @ x, (2j * a - a @ a / 4).T @ x),
            (x.T @ op, x.T @ a),
            (op.rdot(2).rdot(other.T).rdot(x[:3, 0]), x[:3, 0] @ b.T @ (2 * a)),
        ]:
            assert_close(mine, wanted, 13)
    with pytest.raises(ValueError, match="mismatch"):
        other.matvec(x[:, 0])
    with pytest.raises(NotImplementedError, match="rmatvec"):
        ours.LinearOperator((4, 4), lambda v: v).rmatvec(x[:, 0])


@broad
def test_single_precision_is_kept():
    a = ours.aslinearoperator(np.diag(np.float32([2, 4]))) * 0.5
    x, *_, variances = ours.lsqr(a, np.ones(2, "f4"))
    assert a.dtype == variances.dtype == "f4"
    assert_close(x, np.float32([1, 0.5]), 5)
