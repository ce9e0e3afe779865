"""Evaluation and fitting in ``polynomial``, against NumPy's."""

import doctest
import pickle

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg.numpy import polynomial
from tests.support import Batch, compare_lines, counted, run_python, sample

broad = pytest.mark.only("cpu", "cuda")
PREFIXES = {
    "polynomial": "poly",
    "chebyshev": "cheb",
    "legendre": "leg",
    "hermite": "herm",
    "hermite_e": "herme",
    "laguerre": "lag",
}
each_basis = pytest.mark.parametrize("module", PREFIXES)
each_class = pytest.mark.parametrize(
    "name", ["Polynomial", "Chebyshev", "Legendre", "Hermite", "HermiteE", "Laguerre"]
)


def compare_in(module, text, ulps=16):
    """Compare lines in which ``P.val`` is ``chebval`` or the like, to `ulps` of the largest value."""
    with Batch() as batch:
        for line in text.strip().splitlines():
            batch.run(line.strip().replace("P.", f"np.polynomial.{module}.{PREFIXES[module]}"))
        for _, theirs, _, tolerance in batch.pairs:
            parts = np.hstack(
                [np.ravel(x) for x in (theirs if type(theirs) is tuple else [theirs])]
            )
            scale = abs(parts[np.isfinite(parts)]).max(initial=0)
            tolerance.update(ulps=ulps, scale=scale, signed_zeros=False)


@broad
@each_basis
def test_evaluation(module):
    compare_in(
        module,
        """
        P.val(sample(9), sample(7, seed=1)), P.val(sample(9), [1, 2, 3, 4, 5, 6, 7])
        P.val(sample(9) / 2, sample(90))
        P.val(sample((3, 4)).T, [3]), P.val([1, 2], 3), P.val((1, 2), [1, 2])
        P.val(0.5, [1, 2, 3]), P.val(sample(2)[0], sample(3)), P.val(np.array(2), [1, 2])
        P.val(sample(5, "f4"), sample(4, "f4")), P.val(0.5, sample(4, "f4"))
        P.val(sample(5, "f2"), numpy.ones(3, "f2"))
        P.val(sample(5, "i4"), sample(4, "f4")), P.val(sample(5, "i1"), sample(4, "?"))
        P.val(sample(5, "c16"), numpy.arange(4, dtype=">f8")[::-1]), P.val(1j, [1, 2, 3])
        P.val(sample(5, "f4"), sample(3, "c8"))
        P.val(sample((2, 3)), sample((4, 5))), P.val(2, [[1, 2], [3, 4]])
        P.val(sample(3), sample((4, 2, 3)), tensor=False), P.val(sample(3), sample((1, 2)))
        P.val(sample(2), [sample(3)[0], 1, sample(3)[2]])
        P.val(sample((0, 2)), [1, 2, 3]), P.val(sample(2), sample((3, 0)))
        P.val([np.nan, np.inf, -np.inf], [1]), P.val([np.nan, np.inf, -np.inf], [1, 2])
        P.val([np.nan, np.inf, -np.inf], [1, 2, 3, 4]), P.val([0.5], [1, np.nan, 3])
        P.val2d(sample(5), sample(5, seed=1), sample((3, 4))), P.val2d(1, 2, [[1, 2], [3, 4]])
        P.val3d(sample((2, 2)), sample((2, 2), seed=1), [[1, 2], [0, 1]], sample((2, 3, 4, 2)))
        P.grid2d(sample(5), [1, 2], sample((3, 4))), P.grid2d(1, sample((2, 2)), sample((3, 4)))
        P.grid3d(sample(2), sample(3), sample(4), sample((4, 3, 2)))
        P.val(sample(2), [])  # raises IndexError
        P.val(sample(2), sample((2, 3)), False)  # raises ValueError
        P.val2d(sample(2), sample(1), sample((2, 2)))  # raises ValueError
        """,
        64,
    )


@broad
@each_basis
def test_vandermonde_matrices(module):
    compare_in(
        module,
        """
        P.vander(sample(5), 6), P.vander(sample(5), np.array(6))
        P.vander(sample(5) / 2, 40)
        P.vander(2, 0), P.vander([1, 2], 1), P.vander(sample(3, "?"), 2), P.vander(sample(0), 2)
        P.vander(sample((3, 2), "f4").T, 3), P.vander(sample(3, "c8"), 3)
        P.vander([np.nan, np.inf, -np.inf], 3)
        P.vander2d(sample(5), sample(5, "i4"), [2, 3]), P.vander2d(1, 2, (1, 0))
        P.vander3d(sample((2, 3)), sample((2, 3), "f4"), sample((2, 3), seed=1), np.array([1, 2, 3]))
        P.vander(sample(2), -1)  # raises ValueError
        P.vander(sample(2), 2.0)  # raises TypeError
        P.vander2d(sample(2), sample(2), [1])  # raises ValueError
        P.vander2d(sample(2), sample(3), [1, 1])  # raises ValueError
        """,
    )


@broad
@each_basis
def test_fits(module):
    compare_in(
        module,
        """
        P.fit(sample(200), sample(200, seed=1), 3), P.fit([0, 1, 2], [1, 3, 4], np.array(2))
        P.fit(sample(9), sample((9, 2), seed=1), 2, w=sample(9, seed=2))
        P.fit(sample(9), sample(9, seed=1), [3, 0]), P.fit(sample(9), sample((9, 2)), [1, 0])
        P.fit(sample(9, "f4"), sample(9, "f4", 1), 2), P.fit(sample(9, "c8"), sample(9, "f4", 1), 2)
        P.fit(sample(9), sample(9, "c16", 1), 0), P.fit(sample(9, "i2"), sample(9, "?"), 1)
        c, report = P.fit(sample(9), sample(9, seed=1), 2, full=True); c, *report
        c, report = P.fit(sample(9), sample(9, seed=1), 3, 0.5, True); c, *report
        P.fit([0, 0, 0], [1, 2, 3], 1), P.fit(sample(2), [1, 2], 3)
        P.fit([0, 1, 2], [1, np.nan, 3], 1)
        P.fit(sample(3), sample(3), -1)  # raises ValueError
        P.fit(sample(3), sample(3), 1.0)  # raises TypeError
        P.fit(sample(3), sample(3), [])  # raises TypeError
        P.fit(sample(0), sample(0), 1)  # raises TypeError
        P.fit(sample(3), sample(4), 1)  # raises TypeError
        P.fit(sample(3), sample(3), 1, w=[1, 2])  # raises TypeError
        """,
        200,
    )


def test_a_fit_that_lacks_rank_warns_at_the_caller():
    for fit in (polynomial.legendre.legfit, polynomial.Legendre.fit):
        with pytest.warns(np.exceptions.RankWarning) as caught:
            fit([1, 1, 1], [1, 2, 3], 1)
        assert [warning.filename for warning in caught] == [__file__]


def test_a_series_is_one_kernel_and_uploads_nothing():
    x, c = gl.give_cuda(host := sample(5000)), sample(9)
    with counted() as change:
        gl.synchronize(y := polynomial.chebyshev.chebval(x, c))
    assert (change.launches, change.bytes_to_device) == (1, 0)
    np.testing.assert_array_equal(y, np.polynomial.chebyshev.chebval(host, c))


@broad
@each_class
def test_a_class_fits_and_evaluates_on_the_device(name):
    x, y, w = 10 + sample(300), sample(300, seed=1), sample(300, seed=2)
    ours, theirs = getattr(polynomial, name), getattr(np.polynomial, name)
    for points, options in [
        (x, {}),
        (x.astype("f4"), {"w": w, "symbol": "t"}),
        (x + 1j * w, {"window": [0, 2]}),
        (np.arange(300), {"domain": np.array([0, 300])}),
        (w, {"domain": []}),
    ]:
        given = gl.give_cuda(points)
        with counted() as change:
            series = ours.fit(given, gl.give_cuda(y), 3, **options)
            values = (2 * series.deriv() + 1)(given)
        assert change.bytes_to_host < 200 and type(series) is ours
        wanted = theirs.fit(points, y, 3, **options)
        assert series.has_samedomain(wanted) and series.symbol == wanted.symbol
        tolerance = 1e-9 if points.itemsize > 4 else 1e-3
        np.testing.assert_allclose(series.coef, wanted.coef, tolerance, strict=True)
        wanted = (2 * wanted.deriv() + 1)(points)
        np.testing.assert_allclose(values.get(), wanted, tolerance, strict=True)


@broad
def test_a_class_is_otherwise_numpys():
    ours, theirs = polynomial.Chebyshev(gl.give_cuda([1, 2, 3])), np.polynomial.Chebyshev([1, 2, 3])
    assert ours == theirs == pickle.loads(pickle.dumps(ours)) and repr(ours) == repr(theirs)
    assert ours + theirs == theirs + ours == 2 * theirs and ours != np.polynomial.Legendre(
        [1, 2, 3]
    )
    assert ours(0.5) == theirs(0.5) and type(ours(np.ones(2))) is np.ndarray
    power_series = ours.convert(kind=polynomial.Polynomial)
    assert power_series(gl.give_cuda([2])).tolist() == [theirs(2)]
    assert type(ours) is polynomial.chebyshev.Chebyshev
    assert not isinstance(ours, type("Subclass", (polynomial.Chebyshev,), {}))
    series, report = polynomial.Polynomial.fit([2, 2], [1, 3], 0, full=True)
    assert series.domain.tolist() == [1, 3] and float(report[0][0]) == pytest.approx(2)
    sine = polynomial.Chebyshev.interpolate(gl.numpy.sin, 12)
    assert sine(0.5) == pytest.approx(np.sin(0.5))
    compare_lines("np.polynomial.Polynomial.fit([], [], 1)  # raises ValueError")
    with gl.options(host_fallback="allow"):
        assert polynomial.polynomial.polyval(ours, gl.give_cuda([1, 2])) == 1 + 2 * theirs


@broad
def test_the_functions_have_numpys_names_and_examples_that_run():
    function = polynomial.hermite_e.hermeval
    assert pickle.loads(pickle.dumps(function)) is function and b"._" not in pickle.dumps(function)
    results = doctest.testmod(polynomial.hermite_e, extraglobs={"gl": gl})
    assert results.attempted and not results.failed


@pytest.mark.only("cpu")
def test_it_is_imported_at_first_use_even_by_numpys_dispatch():
    code = """
        import sys, numpy, gpulinalg as gl
        assert "numpy.polynomial" not in sys.modules
        gl.set_options(host_fallback="raise")
        x = gl.give_cuda([1, 2])
        print(numpy.polynomial.polynomial.polyval2d(x, x, [[1, 0], [0, 1]]))
    """
    assert run_python(code).stdout == "[2. 5.]\n"
