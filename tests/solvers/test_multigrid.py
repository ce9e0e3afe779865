"""The multigrid preconditioner, by the iterations that `cg` needs with it."""

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import gpulinalg as gl
from benchmarks.structures import elasticity, poisson
from gpulinalg.scipy.sparse import linalg
from gpulinalg.solvers import _aggregation, _multigrid, multigrid
from tests.support import counted, sample

broad = pytest.mark.only("cpu", "cuda")
diags = scipy.sparse.diags_array


@pytest.fixture(autouse=True)
def several_levels_for_small_matrices(monkeypatch):
    monkeypatch.setattr(_multigrid, "_COARSEST", 30)


def iterations(a, modes=None, b=None, rtol=1e-8):
    b, steps = a @ sample(a.shape[0], a.dtype) if b is None else b, []
    x, info = linalg.cg(a, b, rtol=rtol, M=multigrid(a, modes), maxiter=40, callback=steps.append)
    assert info == 0 and np.linalg.norm(a @ x.get() - b) <= 2 * rtol * np.linalg.norm(b)
    return len(steps)


def entries(m):
    return sum(level.smooth.a.nnz for level in m._levels)


def test_elasticity_with_its_rigid_body_modes():
    k, _, modes = elasticity((10, 6))
    assert iterations(k, modes) <= 11


@broad
def test_iterations_barely_grow():
    assert iterations(poisson((80, 80))) <= iterations(poisson((12, 12))) + 3 <= 12
    assert iterations(poisson((10, 10, 10))) <= 10
    k, _, modes = elasticity((6, 4, 4))
    assert iterations(k, modes) <= 12


@broad
def test_every_way_of_fixing_and_numbering_unknowns():
    k, _, modes = elasticity((16, 8), None)
    n = len(modes)
    is_free = np.arange(n) >= 18
    rows, b = diags(is_free * 1.0), np.cos(np.arange(n)) * is_free
    for fixed in (
        elasticity((16, 8), "identity").stiffness,
        rows @ k + diags(~is_free * 1.0),
        k + diags(~is_free * 1e20),
    ):
        assert iterations(fixed, modes, b) <= 12
    rollers = np.setdiff1d(np.arange(n), [*range(0, 18, 2), n - 1])
    for order in (rollers, np.r_[18:n:2, 19:n:2]):
        assert iterations(k[order][:, order], modes[order]) <= 14
    far = modes + np.outer(modes[:, 0], [0, 0, 1e7])
    assert iterations(k, np.c_[far, far[:, :1]]) <= 12


@broad
def test_the_unknowns_of_a_point_share_a_node():
    modes = elasticity((1, 1), None).modes
    for kept, wanted in ((range(8), [0, 0, 1, 1, 2, 2, 3, 3]), ([1, 3, 4, 5], [0, 1, 2, 2])):
        assert _aggregation.nodes_of(gl.give_cuda(modes[kept])).numbers.tolist() == wanted
    assert _aggregation.nodes_of(gl.give_cuda(sample((5, 2)))).total == 5


@broad
def test_other_dtypes_signs_and_graphs():
    a = poisson((14, 14))
    floating, pair = a - diags(a.sum(1)), scipy.sparse.csr_array([[0.3, -0.3], [-0.3, 0.3]])
    turned = diags(phases := np.exp(1j * np.arange(196)))
    assert iterations(-scipy.sparse.coo_matrix(a, dtype=int)) <= 10
    assert iterations(1e9 * a.astype("f4"), rtol=1e-5) <= 7
    assert iterations(turned @ a @ turned.conj(), phases) <= 10
    assert iterations(scipy.sparse.block_diag([floating, np.zeros((2, 2)), *[pair] * 40])) <= 10
    assert iterations(diags(np.arange(1.0, 99))) == iterations(a[:9, :9].toarray()) == 1


@broad
def test_anisotropy_and_a_dense_row_fill_no_coarse_matrix():
    layered = scipy.sparse.kronsum(poisson((24,)), 1e-3 * poisson((7, 7)))
    spokes = np.full((1, 900), -0.01)
    hub = scipy.sparse.block_array(
        [[poisson((30, 30)) + diags(-spokes[0]), spokes.T], [spokes, [[9]]]]
    )
    for a in (layered, hub):
        assert iterations(a) <= 12 and entries(multigrid(a)) < 2.2 * a.nnz


@broad
@pytest.mark.usefixtures("gpu_routes")
def test_it_is_a_definite_operator_that_never_waits_and_is_the_same_every_time():
    a = gl.give_cuda(poisson((9, 9)))
    m, again, identity = multigrid(a), multigrid(a), gl.eye_cuda(81)
    a.data *= 2
    whole = (m @ identity).get()
    assert_allclose(whole, whole.T, 0, 1e-14)
    values = np.linalg.eigvals(whole @ poisson((9, 9))).real
    assert 0.6 < values.min() < values.max() < 1 + 1e-12
    assert np.array_equal((again.H @ identity).get(), whole)
    with counted() as change:
        column = m @ identity[5]
        gl.synchronize(column)
    assert change.bytes_to_host == 0 and change.launches <= 8 * len(m._levels) + 2
    assert_allclose(column.get(), whole[5], 0, 1e-14)


@broad
def test_bad_input_is_refused():
    a = poisson((3,))
    for error, message, args in [
        (ValueError, "square", (a[:2],)),
        (ValueError, "empty", (a[:0, :0],)),
        (ValueError, "NaN", (a * np.nan,)),
        (ValueError, "not definite", (a - diags([0, 2.0, 0]),)),
        (ValueError, "not definite", (a - diags([0, 4.0, 0]),)),
        (ValueError, "shape", (a, np.ones((2, 3)))),
        (ValueError, "all zero", (a, np.zeros(3))),
        (TypeError, "cast", (a, np.ones(3) * 1j)),
        (TypeError, "operator", (linalg.aslinearoperator(a),)),
    ]:
        with pytest.raises(error, match=message):
            multigrid(*args)
