"""QR, eigenvalues with no symmetry, least squares and norms, against SciPy."""

import itertools

import numpy as np
import pytest
import scipy.linalg

import gpulinalg as gl
from gpulinalg.scipy import linalg
from gpulinalg.scipy.linalg import _eig
from tests.scipy.linalg.test_linalg import adjoint, assert_close, broad, check, definite
from tests.scipy.linalg.test_linalg import pytestmark as pytestmark
from tests.support import OLDER_SCIPY, counted, sample

EMPTY = [(0, 0), (0, 3), (3, 0)]


def of_rank(rank, shape, dtype="f8"):
    return sample((*shape[:-1], rank), dtype) @ sample((rank, shape[-1]), dtype, 1)


@pytest.mark.parametrize("shape, dtype", [((2, 7, 4), "f8"), ((3, 5), "c16"), ((150, 3), "f8")])
def test_pivoted_qr_has_lapacks_reflectors(shape, dtype):
    def raw(la, a):
        if la is linalg or a.ndim == 2:
            return la.qr(a, mode="raw", pivoting=True)
        pairs, r, order = zip(*(raw(la, x) for x in a), strict=True)
        return [np.stack(x) for x in zip(*pairs, strict=True)], np.stack(r), np.stack(order)

    check(raw, sample(shape, dtype))


def test_pivoted_qr_of_graded_and_deficient_matrices():
    graded = sample((7, 4)) * [1e-300, 1e300, 1e-310, 1]
    a = np.stack([graded, np.ones((7, 4)), np.zeros((7, 4)), of_rank(2, (7, 4)), np.eye(7, 4)])
    q, r, order = (x.get() for x in linalg.qr(a, mode="economic", pivoting=True))
    assert order[[0, 2, 4]].tolist() == [[1, 3, 0, 2], [0, 1, 2, 3], [0, 1, 2, 3]]
    assert (np.diff(abs(r.diagonal(0, 1, 2))) <= 0).all()
    np.testing.assert_allclose(q.mT @ q, np.eye(4)[None].repeat(5, 0), 0, 2e-15)
    columns = np.take_along_axis(a, order[:, None], -1)
    assert (abs(q @ r - columns) <= 2e-15 * abs(columns).max(1, keepdims=True) + 1e-322).all()


@broad
@pytest.mark.parametrize("shape", [(2, 5, 3), (2, 3, 5), (1, 1), (70, 66), (3, 70), *EMPTY])
def test_every_mode_of_qr(shape):
    modes = ["full", "economic", "r", *["raw"] * (len(shape) == 2)]
    for dtype, mode, pivoting in itertools.product(["f8", "c8"], modes, [False, True]):
        options = {"mode": mode, "pivoting": pivoting}
        check(lambda la, a, x=options: list_of(la.qr(a, **x)), sample(shape, dtype), ulps=300)


def list_of(results):
    """SciPy gives a stack's lone result bare, and one matrix's in a tuple."""
    return results if isinstance(results, tuple | list) else [results]


def lstsq(la, a, b, *cond, **driver):
    """Call it, and give SciPy's results the form that 1.18 has for a matrix with entries."""
    if la is linalg:
        return la.lstsq(a, b, *cond, **driver)
    if OLDER_SCIPY and a.dtype.kind in "iu":
        a = a.astype(float)
    x, residuals, rank, values = la.lstsq(a, b, *cond, **driver)
    if OLDER_SCIPY:
        residuals = residuals.astype(x.dtype)
        if values is not None and a.shape[-2] > a.shape[-1] > np.max(rank):
            residuals = np.full(np.shape(rank) + b.shape[1:][-1:], np.nan, x.dtype)
    return x, residuals, np.asarray(rank, np.int64), values


@broad
def test_dtypes_are_scipys():
    for dtype in ["i1", "u2", "i4", "f2", "f4", "c8"]:
        a, b = np.array([[2, 1], [1, 4], [0, 3]], dtype), np.array([1, 0, 2], dtype)
        check(lambda la, a, b: [*la.qr(a, pivoting=True), *lstsq(la, a, b)], a, b)
        check(lambda la, a: la.orthogonal_procrustes(a, a[::-1]), a)
        check(lambda la, a: [la.eigvals(a[1:]), *map(abs, la.eig(a[1:], left=True))], a)


def check_eig(a):
    """The values may have another order, so the vectors are held to their residuals."""
    theirs, ours = scipy.linalg.eig(a, left=True), linalg.eig(a, left=True)
    assert [(x.dtype, x.shape) for x in ours] == [(x.dtype, x.shape) for x in theirs]
    values, left, right = (x.get() for x in ours)
    allowed = 100 * np.finfo(a.dtype).eps * a.shape[-1]
    assert abs(values[..., None] - theirs[0][..., None, :]).min(-2).max() < allowed
    assert abs(a @ right - right * values[..., None, :]).max() < allowed
    assert abs(adjoint(left) @ a - values[..., None] * adjoint(left)).max() < allowed
    np.testing.assert_allclose(np.linalg.norm([left, right], axis=-2), 1, allowed)


@broad
@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_left_and_right_eigenvectors(dtype):
    for a in (sample((2, 3, 5, 5), dtype), sample((70, 70), dtype), definite((2, 4, 4), dtype)):
        check_eig(a)
    for a in (np.eye(3), np.eye(4, k=1), np.triu(sample((2, 30, 30)))):
        check_eig(a.astype(dtype))


@broad
def test_every_form_of_eig():
    for shape, flags in itertools.product(
        [(2, 3, 3), (0, 0), (1, 1)], itertools.product([False, True], repeat=3)
    ):
        options = dict(zip(["left", "right", "homogeneous_eigvals"], flags, strict=True))
        a = np.triu(sample(shape))
        check(lambda la, a, x=options: [abs(y) for y in list_of(la.eig(a, **x))], a, ulps=1000)
    check(lambda la, a: la.eig(a), np.ones((2, 3)), raises=ValueError)


@broad
def test_generalised_and_large_defective_problems_go_through_the_host(monkeypatch):
    monkeypatch.setattr(_eig, "_ITERATED_ELEMENTS", 4**3 - 1)
    a, b, defective = sample((2, 3, 3)), sample((3, 3), seed=1), np.eye(4, k=1)
    with pytest.raises(NotImplementedError, match="generalised"):
        linalg.eigvals(a, b)
    with gl.options(host_fallback="allow"), counted() as change:
        check(lambda la, a, b: [la.eigvals(a, b), *la.eig(a, b, left=True)], a, b)
        check(lambda la, a: la.eig(a, left=True), defective)
    assert change.host_fallbacks == 3


@broad
@pytest.mark.parametrize("shape", [(6, 3), (3, 6), (4, 4), (2, 6, 3), (2, 1, 3, 4), (2, 80, 5)])
def test_lstsq(shape):
    m = shape[-2]
    for dtype, sides in itertools.product(["f4", "c16"], [(m,), (m, 1), (2, m, 3)]):
        a, b = sample(shape, dtype), sample(sides, dtype, 1)
        check(lstsq, a, b, ulps=1000)
        check(
            lambda la, a, b: lstsq(la, a, b, 1e-5, lapack_driver="gelss"),
            of_rank(2, shape, dtype),
            b,
        )


@broad
def test_lstsq_of_odd_input():
    a, b = sample((5, 3)), sample(5, seed=1)
    check(lambda la, a, b: lstsq(la, a, b, lapack_driver="gelsy"), a, b)
    check(lambda la, a, b: lstsq(la, a * [1, 1, 1e-20], b, 0), a, b)
    with pytest.raises(ValueError, match="negative"):
        linalg.lstsq(a, b, -1)
    for shape in EMPTY:
        check(lstsq, np.ones(shape), np.ones((shape[0], 2)))
    for bad in [(a, b[1:]), (a[0], b), (a, b * np.nan)]:
        check(lambda la, a, b: la.lstsq(a, b), *bad, raises=ValueError)
    check(lambda la, a, b: la.lstsq(a, b, lapack_driver="fast"), a, b, raises=ValueError)


@broad
def test_lstsq_of_a_stack_of_mixed_rank():
    a, b = sample((5, 3)), sample(5, seed=1)
    x, residual, *_ = scipy.linalg.lstsq(a, b)
    wanted = [np.stack([x, 0 * x]), np.array([residual, np.nan]), np.array([3, 0])]
    assert_close(linalg.lstsq(np.stack([a, 0 * a]), b)[:3], wanted)


@broad
def test_pseudo_inverses_cut_at_both_tolerances():
    turn = np.linalg.qr(sample((2, 4, 4), "c16")).Q
    a = turn * [-8, 4, 0.5, 0] @ adjoint(turn)
    for atol, rtol in [(None, 1e-9), (1, None), (None, 0.6), (3, 0.2), (9, 0), (-1, 0)]:
        options = {"atol": atol, "rtol": rtol, "return_rank": True}
        raises = ValueError if atol == -1 else None
        for x in (a, a[0]):
            check(lambda la, a, x=options: la.pinv(a, **x), x, raises=raises)
            check(lambda la, a, x=options: la.pinvh(a, lower=False, **x), np.triu(x), raises=raises)


@broad
def test_orth_and_procrustes():
    def projector(la, a):
        basis = la.orth(a, 1e-9)
        return basis @ adjoint(basis)

    for shape in [(2, 5, 3), (3, 70), (70, 3)]:
        check(projector, of_rank(2, shape, "c16"))
    a, b = sample((2, 9, 3), "c16"), sample((9, 3), seed=1)
    check(lambda la, a, b: la.orthogonal_procrustes(a, b), a, b)
    check(lambda la, a, b: la.orthogonal_procrustes(a, b[1:]), a, b, raises=ValueError)
    check(lambda la, a: [x.shape[-1] for x in la.svd(a)], sample((2, 5, 3)))


@broad
@pytest.mark.parametrize("dtype", ["i4", "f4", "f8", "c16"])
def test_norms(dtype):
    def norm(la, a, *arguments):
        result = la.norm(a, *arguments)
        return a.real.dtype.type(result) if type(result) is float else result

    for order in (None, 1, 2, np.inf, -np.inf, 0, 3):
        for shape, axis in [(7, None), ((2, 3, 4), 1)]:
            check(lambda la, a, x=(order, axis): norm(la, a, *x), sample(shape, dtype))
    for order in (None, "fro", "nuc", 1, 2, -1, np.inf):
        for shape, rest in [((3, 4), ()), ((2, 3, 4), ((2, 0), True))]:
            check(lambda la, a, x=(order, *rest): norm(la, a, *x), sample(shape, dtype))
    check(norm, np.ones(0, dtype))


@broad
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_the_length_of_a_vector_is_scaled(dtype):
    limits = np.finfo(dtype)
    for scale in (0, limits.tiny, limits.tiny**0.5, limits.tiny**0.45, 1, limits.max / 64):
        x = sample(50, dtype) * scale
        assert_close(linalg.norm(x), limits.dtype.type(scipy.linalg.norm(x)), 4)


@broad
def test_infinities_and_nan_are_refused():
    for bad in (np.nan, -np.inf):
        a = sample((4, 4))
        a[2, 1] = bad
        for call in [
            *(lambda la, a, x=x: la.norm(a[2], x) for x in (None, 1, np.inf, -np.inf, 0)),
            *(lambda la, a, x=x: la.norm(a, x) for x in (None, 2, -1, np.inf)),
            lambda la, a: la.qr(a, pivoting=True),
            lambda la, a: la.eigvals(a),
            lambda la, a: la.orthogonal_procrustes(a, a),
        ]:
            check(call, a, raises=ValueError)
        np.testing.assert_equal(linalg.norm(a[2], check_finite=False).get(), abs(bad))
    assert linalg.norm([[1e200, 1]]) == np.inf


def test_pivoted_qr_of_nan_still_gives_a_permutation():
    a = sample((2, 7, 4))
    a[0, 3, 1] = np.nan
    _, r, order = linalg.qr(a, mode="raw", pivoting=True, check_finite=False)
    assert np.isnan(r[0].get()).any() and np.isfinite(r[1].get()).all()
    assert (np.sort(order.get()) == np.arange(4)).all()
