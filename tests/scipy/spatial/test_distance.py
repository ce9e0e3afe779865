"""gpulinalg.scipy.spatial.distance against SciPy."""

import math

import numpy as np
import pytest
from scipy.spatial import distance as theirs

import gpulinalg as gl
from gpulinalg._settings import fusing
from gpulinalg.scipy.spatial import distance
from gpulinalg.scipy.spatial.distance import _pairs
from gpulinalg.scipy.spatial.distance._metrics import METRICS
from tests.codegen.test_nvrtc import assert_compiles
from tests.support import DTYPES, announced, assert_same, counted, memory_within, quiet, sample

broad = pytest.mark.only("cpu", "cuda")
UNWEIGHTED = ["jensenshannon", "mahalanobis", "seuclidean"]
OF_TRUTHS = "dice hamming jaccard rogerstanimoto russellrao sokalsneath yule".split()
NAMES = "braycurtis canberra chebyshev cityblock correlation cosine euclidean".split()
NAMES += ["minkowski", "sqeuclidean", *UNWEIGHTED, *OF_TRUTHS]
each_metric = pytest.mark.parametrize("metric", NAMES)
HARD = np.array([[0, 0], [1, 2], [np.nan, 1], [1, np.nan], [np.inf, 1], [-1, 0.5], [1, 2]])


@pytest.fixture
def thread_per_pair(monkeypatch):
    """Send small inputs the way of large ones."""
    monkeypatch.setattr(_pairs, "_FEW_PAIRS", 0)


@pytest.fixture(params=["few", "many"])
def each_route(request):
    if request.param == "many":
        request.getfixturevalue("thread_per_pair")


def options_of(metric, size, is_weighted=False):
    options = {"p": 3.5} if metric == "minkowski" else {}
    if is_weighted and metric == "seuclidean":
        return {"V": np.arange(size) + 0.5}
    if is_weighted and metric == "mahalanobis":
        return {"VI": 2 * np.eye(size) + np.eye(size, k=1)}
    return options | (
        {"w": np.arange(size) / 2} if is_weighted and metric not in UNWEIGHTED else {}
    )


def assert_close(ours, wanted, metric):
    """SciPy's cosines and its squares of Jensen-Shannon distances cancel, to an absolute error."""
    power = 2 if metric == "jensenshannon" else 1
    np.testing.assert_allclose(ours.get() ** power, wanted**power, 1e-13, 1e-15, strict=True)


def check(name, *sets, **options):
    with quiet():
        wanted = getattr(theirs, name)(*sets, **options)
    ours = getattr(distance, name)(*map(gl.give_cuda, sets), **options)
    assert ours.flags.c_contiguous
    assert_close(ours, wanted, options.get("metric"))


def points(metric, shape, dtype="f8", seed=0):
    values = sample(shape, dtype, seed)
    if metric == "jensenshannon":
        return abs(values)
    return values * sample(shape, "?", seed + 9) if metric in [*OF_TRUTHS, "canberra"] else values


@broad
@each_metric
def test_each_metric(metric, each_route):
    for size, is_weighted in [(3, False), (9, True)]:
        a, b = points(metric, (size, 14)).T, points(metric, (6, size), seed=1)
        options = options_of(metric, size, is_weighted)
        check("cdist", a, b, metric=metric, **options)
        check("pdist", a, metric=metric, **options)


@broad
@each_metric
def test_values_that_are_not_finite_and_no_values(metric, each_route):
    # SciPy's Jensen-Shannon distance to a point with NaN is 0, NaN or infinite, by turns.
    hard = HARD[np.isfinite(HARD).all(1)] if metric == "jensenshannon" else HARD
    for a in (hard, hard[:0], hard[:, :0]):
        options = options_of(metric, a.shape[1], metric in UNWEIGHTED)
        check("cdist", a, hard[:, : a.shape[1]], metric=metric, **options)
        check("pdist", a, metric=metric, **options)


@broad
@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if dtype.kind != "c"])
def test_every_dtype_gives_double_precision(dtype):
    a = sample((5, 6), dtype)
    check("cdist", a, a[::-1].astype("f4"))
    check("pdist", a, metric="jaccard")


@broad
def test_other_names_and_exponents():
    a = sample((7, 3))
    for name in METRICS:
        check("cdist", abs(a), abs(a[:1]) + 1, metric=name.upper(), w=None)
    for p in (0, -1, 0.5, 1, 2, np.inf):
        check("pdist", a, metric="minkowski", p=p, w=[1, 0, 2])


@pytest.mark.parametrize(
    "metric",
    "braycurtis canberra chebyshev jensenshannon mahalanobis minkowski hamming yule".split(),
)
def test_each_loop_over_coordinates(metric, thread_per_pair):
    a = points(metric, (9, 11))
    a[0, 0] = -1 if metric == "jensenshannon" else np.nan
    check("pdist", a, metric=metric, **options_of(metric, 11, True))


@pytest.mark.only("cpu")
def test_the_loops_compile(thread_per_pair):
    a = gl.give_cuda(sample((9, 6)))
    results = (distance.cdist(a, a, name, **options_of(name, 6, True)) for name in NAMES)
    assert_compiles(kernel.source for result in results for kernel in gl.explain(result).kernels)


@broad
@pytest.mark.parametrize("size", [3, 20])
def test_near_points_far_from_the_origin_lose_no_digits(size, each_route):
    steps = np.zeros((3, size))
    steps[:, :2] = [[0, 0], [3, 4], [6, 8]]
    a = 2.0**30 + steps * 2.0**-20
    for options in ({}, {"metric": "mahalanobis", "VI": np.eye(size)}):
        assert (distance.pdist(a, **options) * 2**20).tolist() == [5, 10, 5]
        assert (distance.cdist(a[:1], a, **options) * 2**20).tolist() == [[0, 5, 10]]
    near = distance.pdist([[1, 1], [1 + 2**-20, 1 - 2**-20]], "jensenshannon").item()
    assert near == pytest.approx(2**-20 / 8**0.5, rel=1e-8, abs=0)
    a = np.zeros((2, size))
    a[:, :2] = [[1e9, 0], [1e9, 1]]
    assert distance.pdist(a, "cosine").item() == pytest.approx(0.5e-18, rel=1e-14, abs=0)


@pytest.mark.parametrize("size", [3, 24])
def test_the_nearest_point_needs_no_matrix(size):
    a, b = sample((400, size)), sample((500, size), seed=1)
    wanted, given = theirs.cdist(a, b), [gl.give_cuda(a), gl.give_cuda(b)]
    with memory_within(wanted.nbytes // 4):
        matrix = distance.cdist(*given)
        nearest, gaps = matrix.argmin(1), matrix.min(1)
        np.testing.assert_array_equal(nearest.get(), wanted.argmin(1))
        np.testing.assert_allclose(gaps.get(), wanted.min(1), 1e-14)


def test_the_nearest_point_is_the_first_of_equals_or_the_first_nan():
    a = np.zeros((40, 3))
    b = np.tile([[2.0, 0, 0], [1, 2**-26, 0], [1, 0, 0]], (400, 1))  # the last two roots are equal
    assert distance.cdist(a, b).argmin(1).tolist() == [1] * 40
    b[[700, 1100], 2] = np.nan
    assert distance.cdist(a, b).argmin(1).tolist() == [700] * 40


@pytest.mark.only("cpu")
def test_many_pairs_need_wide_indices_only_if_one_result_has_them_all():
    a = gl.give_cuda(sample((50_000, 3)))
    matrix = distance.cdist(a, a)
    assert "using I = i32;" in gl.explain(matrix.argmin(1)).source
    assert "using I = i64;" in gl.explain(matrix.argmin()).source


@broad
@each_metric
@pytest.mark.parametrize("size", [2, 7])
def test_no_metric_stores_the_matrix_however_often_it_is_reduced(metric, size):
    dtype, options = "?" if metric in OF_TRUTHS else "f8", options_of(metric, size)
    a, b = points(metric, (180, size), dtype), points(metric, (190, size), dtype, 1)
    with quiet():
        wanted = theirs.cdist(a, b, metric, **options)
    with memory_within(wanted.nbytes // 2):
        matrix = distance.cdist(a, b, metric, **options)
        for axis in (1, 0, 1):
            assert_close(matrix.min(axis), wanted.min(axis), metric)


@broad
def test_a_pending_matrix_keeps_the_points_that_it_was_given(thread_per_pair):
    a, w = np.asfortranarray(sample((8, 6))), np.arange(6.0)
    given, weights = gl.give_cuda(a), gl.give_cuda(w)
    matrix = distance.cdist(given, given, w=weights)
    given[0], weights[1] = 0, 9
    with gl.options(lazy=False):
        eager = distance.cdist(a, a, w=w)
    assert not gl.explain(eager).kernels
    np.testing.assert_array_equal(matrix.get(), eager.get())


@broad
def test_out_and_a_function_as_the_metric():
    a = sample((4, 2))
    wanted = theirs.cdist(a, a, "cityblock")
    for metric in ("cityblock", lambda u, v: gl.numpy.abs(u - v).sum()):
        for out in (np.zeros((4, 4)), gl.zeros_cuda((4, 4))):
            with gl.options(host_fallback="allow"):
                assert distance.cdist(a, a, metric, out=out) is out
            np.testing.assert_array_equal(out, wanted)
    with gl.options(host_fallback="allow"):
        assert_same(distance.pdist(a, theirs.seuclidean), theirs.pdist(a, theirs.seuclidean))
    with pytest.raises(NotImplementedError, match="a function as its metric"):
        distance.pdist(a, max)


def test_squareform_goes_both_ways():
    vector = sample(70 * 69 // 2)
    matrix = distance.squareform(gl.give_cuda(vector))
    assert_same(matrix, theirs.squareform(vector))
    assert_same(distance.squareform(matrix.T), vector)


@broad
def test_squareform_of_any_dtype_size_and_layout():
    for dtype in DTYPES:
        assert_same(distance.squareform(v := sample(6, dtype)), theirs.squareform(v))
    hard = [np.nan, np.inf, -0.0]
    for x in (3, [], hard, np.zeros((0, 0)), [[0]], [[0, 1], [1, 0]], sample(12)[::-2]):
        assert_same(distance.squareform(gl.give_cuda(x)), theirs.squareform(x))
    matrix = gl.give_cuda(sample((6, 12)))[::-1, ::2].T
    with counted() as change:
        vector = distance.squareform(matrix, "ToVector", checks=False)
    assert change.bytes_to_host == 0
    assert_same(vector, theirs.squareform(matrix.get(), checks=False))


@broad
def test_places_in_a_very_large_condensed_matrix():
    n = 10**7
    with fusing():
        rows, columns = _pairs.upper_triangle(n)
    for row in (1, 2, 3, n // 3, n - 2):
        first = math.comb(n, 2) - math.comb(n - row, 2)
        edge = slice(first - 1, first + 1)
        assert (rows[edge].tolist(), columns[edge].tolist()) == ([row - 1, row], [n - 1, row + 1])


BAD = """
    d.cdist(a[0], a)  # raises ValueError
    d.cdist(a, a[:, :1])  # raises ValueError
    d.cdist(a * 1j, a)  # raises ValueError
    d.pdist(a[None])  # raises ValueError
    d.pdist(a, "nearest")  # raises ValueError
    d.pdist(a, 2)  # raises TypeError
    d.pdist(a, p=2)  # raises TypeError
    d.pdist(a, "seuclidean", w=a[0] * 0)  # raises TypeError
    d.pdist(a, w=[1])  # raises ValueError
    d.pdist(a, w=-abs(a[0]))  # raises ValueError
    d.pdist(a, "seuclidean", V=[1])  # raises ValueError
    d.pdist(a[:2], "mahalanobis")  # raises ValueError
    d.pdist(a * 0, "mahalanobis")  # raises LinAlgError
    d.pdist(a, out=np.zeros(4))  # raises ValueError
    d.pdist(a, out=np.zeros(3, "f4"))  # raises ValueError
    d.cdist(a, a, out=np.zeros((3, 3)).T)  # raises ValueError
    d.cdist(a, a, out=[])  # raises TypeError
    d.squareform([1, 2])  # raises ValueError
    d.squareform(a)  # raises ValueError
    d.squareform(a[None])  # raises ValueError
    d.squareform([1], "tovector")  # raises ValueError
    d.squareform([[0]], "tomatrix")  # raises ValueError
    d.squareform([[0, 1], [2, 0]])  # raises ValueError
    d.squareform([[0, 1], [1, 1]])  # raises ValueError
    d.squareform([[0, np.nan], [np.nan, 0]])  # raises ValueError
"""


@broad
@pytest.mark.parametrize("line", [line.strip() for line in BAD.strip().splitlines()])
def test_bad_input_raises_what_scipy_does(line):
    for library, xp in ((theirs, np), (distance, gl.numpy)):
        with pytest.raises(announced(line), match=r"\w"):
            eval(line, {"d": library, "np": xp, "a": xp.array(sample((3, 2)))})
