"""The rest of NumPy's namespace: the host fallback, checks, constants and submodules."""

import importlib
import pickle

import numpy
import pytest

import gpulinalg as gl
import gpulinalg.numpy as np
from gpulinalg.numpy._namespace import COMPUTING
from tests.support import compare_lines, counted

FALLBACKS = """
    np.i0(sample(3))
    np.i0(2.0)
    np.polydiv(sample(4), [1, 2])
    np.unpackbits(np.packbits(sample(9, bool)))
    np.packbits(sample(3))  # raises TypeError
    np.emath.sqrt(np.array([-4.0, 4.0]))
    np.lib.scimath.log(-1)
    np.polynomial.legendre.leggauss(3)
    np.polynomial.polynomial.polyadd(sample(3), c2=np.array([1, 2]))
    np.polynomial.chebyshev.chebder(sample(3), 2)
    np.lib.recfunctions.structured_to_unstructured(np.zeros(2, "f8,f8"))
    np.apply_along_axis(lambda row: np.sum(row * row), 0, np.arange(6).reshape(2, 3))
    np.apply_along_axis(lambda row, w: np.sort(row * w), 1, sample((2, 3)), sample(3))
    np.apply_along_axis(lambda row: row[np.isfinite(row)].max(), 1, sample((2, 3)))
    np.apply_along_axis(lambda row: [np.min(row), np.max(row)], 1, sample((2, 3)))
    np.apply_over_axes(np.max, sample((2, 3, 2)), [0, 2])
    np.vectorize(lambda a, b: np.maximum(a, b) if a > 0 else b)(sample(4), b=sample((2, 1)))
    np.vectorize(lambda a: (np.abs(a), np.greater(a, 0)))(sample(3, int))
    np.vectorize(otypes=[complex])(lambda a: np.negative(a))(sample(3))
    np.vectorize(np.max, signature="(n)->()")(sample((2, 3)))
    np.vectorize(abs)(-2)
    np.frompyfunc(lambda a: np.negative(a), 1, 1)(sample(3)).astype(float).tolist()
    np.frompyfunc(max, 2, 1).reduce(sample(3))
    a = sample((2, 2)); np.apply_along_axis(lambda row: row.fill(1) or 0, 0, a[::-1, :1]); a
    a = np.arange(3); a.byteswap(True); a, a.byteswap()
"""


@pytest.mark.parametrize("line", [line.strip() for line in FALLBACKS.strip().splitlines()])
def test_a_fallback_matches_numpy_counts_and_obeys_the_option(line):
    importlib.import_module("numpy.lib.recfunctions")
    with gl.options(host_fallback="allow"), counted() as change:
        compare_lines(line, order=False)
    assert change.host_fallbacks > 0
    with pytest.raises(NotImplementedError, match="no device version"):
        exec(line, {"np": np, "sample": np.ones})


def test_the_warning_points_at_the_caller():
    for function in (np.i0, numpy.i0, np.vectorize(abs)):
        with gl.options(host_fallback="warn"), pytest.warns(gl.HostFallbackWarning) as caught:
            function(np.ones(2))
        assert [warning.filename for warning in caught] == [__file__]


def test_a_fallback_returns_its_out_and_respects_read_only_arrays():
    x, out = np.array([1.0, 2.0]), np.zeros(2)
    with gl.options(host_fallback="allow"):
        assert np.frompyfunc(abs, 1, 1)(-x, out=out, casting="unsafe") is out
        with pytest.raises(ValueError, match="read-only"):
            np.apply_along_axis(lambda row: row.fill(0), 0, np.broadcast_to(x, (2, 2)))
        assert pickle.loads(pickle.dumps(np.i0))(0.0) == 1
    assert out.tolist() == x.tolist() == [1, 2]


def test_linalg_gives_device_arrays_and_numpys_errors():
    with gl.options(host_fallback="allow"):
        assert isinstance(np.linalg.eigh(np.eye(2)).eigenvalues, np.ndarray)
        with pytest.raises(np.linalg.LinAlgError):
            np.linalg.inv(np.zeros((2, 2)))


def test_polynomial_classes_take_device_arrays():
    x = np.arange(4.0)
    np.testing.assert_allclose(np.poly1d(np.array([2.0, 1.0]))(x), [1, 3, 5, 7])
    np.testing.assert_allclose(np.polynomial.Polynomial.fit(x, x + 1, 1)(x), [1, 2, 3, 4])


@pytest.mark.filterwarnings("ignore:`NBitBase` is deprecated")
@pytest.mark.parametrize("path", ["", "fft", "random", "testing", "typing", "ma", *COMPUTING])
def test_each_module_imports_and_has_all_of_numpys_names(path):
    ours, theirs = {}, {}
    exec(f"from {f'gpulinalg.numpy.{path}'.rstrip('.')} import *", ours)
    source = "lib.scimath" if path == "emath" else path
    exec(f"from {f'numpy.{source}'.rstrip('.')} import *", theirs)
    assert set(ours) == set(theirs) - {"__warningregistry__"}


def test_submodules_are_attributes_and_unknown_names_are_errors():
    from gpulinalg.numpy.lib.stride_tricks import sliding_window_view

    import gpulinalg.numpy.linalg

    assert gpulinalg.numpy.linalg is np.linalg and "solve" in dir(np.linalg)
    assert np.lib.stride_tricks.sliding_window_view is sliding_window_view
    assert not hasattr(np, "sine") and not hasattr(np.linalg, "sine")


@pytest.mark.parametrize(
    "name",
    "allclose almost_equal array_almost_equal array_almost_equal_nulp array_equal array_max_ulp equal".split(),
)
def test_the_checks_of_testing_need_no_fallback(name):
    check, x = getattr(np.testing, f"assert_{name}"), np.array([1.0, 2.0])
    for ours in (x, x.sum()):
        check(ours, ours + 0)
        check(ours.get(), ours)
        with pytest.raises(AssertionError):
            check(ours, ours + 1)


def test_other_checks():
    x = np.array([1.0, np.nan])
    np.testing.assert_equal({"x": [x]}, {"x": [x.get()]})
    np.testing.assert_array_less(x, x + 1)
    np.testing.assert_approx_equal(x[0], 1)
    np.testing.assert_raises(IndexError, np.take, x, 2)
    numpy.testing.assert_allclose(x, x)
    numpy.testing.assert_array_equal(x, x)


def test_constants_types_and_settings_need_no_fallback():
    compare_lines("""
        np.pi, np.e, np.inf, np.nan, np.newaxis, np.euler_gamma, np.s_[1:], np.__version__
        np.finfo(sample(2, "f4").dtype).bits, float(np.finfo(float).eps), np.iinfo(np.int8).max
        np.issubdtype(sample(2).dtype, np.floating), np.promote_types("i1", np.float16)
        isinstance(sample(2), np.ndarray), isinstance([], np.ndarray), isinstance(np.sin, np.ufunc)
        isinstance(sample(2).flat, np.flatiter), np.ndarray[int, float].__args__
        np.broadcast_shapes((2, 1), 3), list(np.ndindex(2, 1)), np.iterable(sample(2))
        [(i, float(v)) for i, v in np.ndenumerate(sample(2))], np.broadcast(sample(2), 1).shape
        np.array([[1]], ndmax=2), np.ascontiguousarray(sample((2, 3)).T), np.ravel(sample((2, 3)).T)
        np.permute_dims(sample((2, 3)), (1, 0))
        np.array([[1]], ndmax=1)  # raises ValueError
    """)
    with np.errstate(divide="ignore"), np.printoptions(precision=2):
        assert str(np.ones(2) / np.array([3, 0])) == "[0.33  inf]"
