"""Symmetric tridiagonal eigenproblems against SciPy."""

import numpy as np
import pytest
import scipy.linalg

from gpulinalg._backends import backend
from gpulinalg.scipy import linalg
from tests.scipy.linalg.test_linalg import assert_close, broad, check
from tests.scipy.linalg.test_linalg import pytestmark as pytestmark
from tests.support import BACKEND, memory_within, sample

# Half a dense matrix must hold the work. On a GPU that includes cuSOLVER's workspace, which is
# several megabytes even for a small QR, so there it is 35 MB.
N = 2940 if BACKEND == "cuda" else 1260
WILKINSON = np.tile(abs(np.arange(-10.0, 11)), N // 21)
#: Diagonals and off-diagonals, most with clusters of eigenvalues.
HARD = {
    "random": (sample(N), sample(N - 1, seed=1)),
    "laplacian": (np.full(N, 2.0), np.full(N - 1, -1.0)),
    "zero": (np.zeros(N), np.zeros(N - 1)),
    "repeated": (np.arange(N) % 90.0, np.zeros(N - 1)),
    "rounding apart": (np.ones(N), np.full(N - 1, 1e-14)),
    "glued": (WILKINSON, np.where(np.arange(1, N) % 21, 1, 1e-12)),
    "graded": (0.9 ** np.arange(N), 0.9 ** np.arange(N - 1) / 3),
    "huge": (1e300 * sample(N), 1e300 * sample(N - 1, seed=1)),
}


def check_pairs(d, e, *selection):
    """Vectors are held to their residual and orthogonality, which clusters do not blur."""
    # Only bisection's error does not grow with the length. It needs squares that do not overflow.
    scale = 2.0 ** int(np.frexp(abs(d).max())[1])
    wanted = scale * scipy.linalg.eigvalsh_tridiagonal(
        d / scale, e / scale, *selection, lapack_driver="stebz"
    )
    values, vectors = (x.get() for x in linalg.eigh_tridiagonal(d, e, False, *selection))
    assert values.dtype == vectors.dtype == wanted.dtype
    product = d[..., None] * vectors
    product[..., 1:, :] += e[..., None] * vectors[..., :-1, :]
    product[..., :-1, :] += e[..., None] * vectors[..., 1:, :]
    rounding = 100 * np.finfo(d.dtype).eps
    allowed = rounding * max(abs(d).max(), abs(e).max())
    assert values.shape == wanted.shape and abs(values - wanted).max() <= allowed
    assert abs(product - vectors * values[..., None, :]).max() <= allowed
    assert abs(vectors.mT @ vectors - np.eye(values.shape[-1])).max() <= rounding


def test_values_by_bisection():
    d, e = sample((2, 9)), sample((2, 8), seed=1)
    check(lambda la, d, e: la.eigvalsh_tridiagonal(d, e, "i", (2, 4)), d, e)


@pytest.mark.only("simulator", "cuda")
def test_so_many_values_that_each_has_one_thread():
    d = sample((backend().resident_threads // 32, 2))
    wanted = np.linalg.eigvalsh(d[..., None] * np.eye(2) + np.eye(2)[::-1])
    assert_close(linalg.eigvalsh_tridiagonal(d, [1.0]), wanted)


def test_a_selection_by_value_is_open_below_and_may_start_anywhere():
    d, e = np.array([[4.0, 1, 3, 0, 2], [2, 3, 8, 9, -0.0]]), np.zeros(4)
    assert linalg.eigvalsh_tridiagonal(d, e, "v", (1, 3)).tolist() == [[2, 3], [2, 3]]
    assert linalg.eigvalsh_tridiagonal(d, e, "v", (-np.inf, 0)).tolist() == [[0], [0]]
    with pytest.raises(ValueError, match="from 2 to 3"):
        linalg.eigvalsh_tridiagonal(d, e, "v", (0, 3))
    # A pivot is exactly zero at each bound.
    assert linalg.eigvalsh_tridiagonal(np.zeros(4), np.ones(3), "v", (0, 1)).size == 1


@broad
@pytest.mark.parametrize("name", HARD)
def test_a_few_vectors_of_a_long_matrix_need_no_dense_one(name):
    for first in (0, 600, N - 20):
        with memory_within(8 * N * N // 2):
            check_pairs(*HARD[name], "i", (first, first + 19))


@broad
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_pairs_of_stacks(dtype):
    check_pairs(sample((3, 1, 6), dtype), sample((2, 5), dtype, 1))
    check_pairs(sample((2, 70), dtype), sample(69, dtype, 1), "index", (3, 50))
    check_pairs(sample((2, 300), dtype), sample(299, dtype, 1), "I", (7, 9))


@broad
def test_selections_drivers_and_dtypes_are_scipys():
    def sizes(la, d, e, **options):
        values, vectors = la.eigh_tridiagonal(d, e, **options)
        return values, abs(vectors)

    for dtype in ("i1", "i8", "f4", "f8"):
        d, e = np.array([1, 4, 9], dtype), np.array([1, -2], dtype)
        for options in [
            {"lapack_driver": "stev"},
            {"select": "v", "select_range": (2, 20), "lapack_driver": "stemr"},
            {"select": 1, "select_range": (20, 30)},
            {"select": 2, "select_range": np.array([1, 1])},
        ]:
            check(lambda la, d, e, options=options: sizes(la, d, e, **options), d, e)
    check(sizes, [3.0], np.ones(0))
    check(lambda la, d, e: la.eigvalsh_tridiagonal(d, e, "v", (0, 5)), [3.0], np.ones(0))
    assert [x.shape for x in linalg.eigh_tridiagonal(np.ones((0, 3)), [1, 1])] == [
        (0, 3),
        (0, 3, 3),
    ]


@broad
def test_a_matrix_that_is_not_finite_is_refused_or_gives_nan():
    d, e = sample((2, 5)), sample((2, 4))
    e[0, 2] = np.inf
    with pytest.raises(ValueError, match="infs or NaNs"):
        linalg.eigh_tridiagonal(d, e)
    pairs = linalg.eigh_tridiagonal(d, e, check_finite=False)
    for x in (*pairs, linalg.eigvalsh_tridiagonal(d, e, check_finite=False)):
        assert np.isnan(x[0].get()).all() and np.isfinite(x[1].get()).all()


@broad
@pytest.mark.parametrize(
    "arguments, error",
    [
        ("d, d", ValueError),
        ("d[:0], d[:0]", ValueError),
        ("d[0], e", ValueError),
        ("d, 1j * e", TypeError),
        ("d, e, select='some'", ValueError),
        ("d, e, select='i'", ValueError),
        ("d, e, select='i', select_range=(0, 3)", ValueError),
        ("d, e, select='i', select_range=(0.0, 1.0)", ValueError),
        ("d, e, select='v', select_range=(1, 0)", ValueError),
        ("d, e, lapack_driver='sterf'", ValueError),
        ("d, e, lapack_driver='fast'", ValueError),
        ("d, e, lapack_driver=None", TypeError),
        ("d, e, select='i', select_range=(0, 1), lapack_driver='stevd'", ValueError),
    ],
)
def test_bad_arguments_raise_as_in_scipy(arguments, error):
    call = eval(f"lambda la, d, e: la.eigh_tridiagonal({arguments})")
    check(call, np.ones(3), np.ones(2), raises=error)
