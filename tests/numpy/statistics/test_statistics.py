"""The nan* family, quantiles, averages, covariance and histograms, against NumPy."""

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import Batch, compare_lines, counted, sample

#: For sums whose order differs from NumPy's, of terms of about this size.
SUMMED = {"ulps": 8, "scale": 2, "order": False}
#: Rows with one gap, none, only gaps, and a single value.
GAPS = (
    "n = numpy.nan; "
    "g = np.array([[1.5, n, -2, 4, 0.25], [3, 1, 2, 2, 7], [n, n, n, n, n], [n, n, 5, n, n]]); "
)
METHODS = """inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen
weibull linear median_unbiased normal_unbiased lower higher midpoint nearest""".split()


def with_gaps(text, **tolerance):
    compare_lines("\n".join(GAPS + line.strip() for line in text.strip().splitlines()), **tolerance)


def test_sums_and_products_pass_over_nan():
    with_gaps("""
        np.nansum(g), np.nansum(g, 1), np.nansum(g.T[::-1], 0, keepdims=True)
        np.nansum(g, 0, "f4", initial=2, where=g != 2)
        o = np.zeros(4); np.nansum(g, 1, out=o) is o, o
        np.nansum(sample(5, "i1")), np.nansum(g[:0]), np.nansum(n), np.nansum([1j, complex(1, n)])
        np.nanprod(g, 1), np.nanprod(g[0], initial=3)
        np.nancumsum(g), np.nancumsum(g, 0), np.nancumprod(g, 1), np.nancumprod([True, False])
        np.nansum(g, 2)  # raises AxisError
    """)


def test_moments_pass_over_nan():
    with_gaps(
        """
        np.nanmean(g), np.nanmean(g, 1), np.nanmean(g, 0, keepdims=True, where=g != 2)
        np.nanmean(g.astype("f4"), 1), np.nanmean([1, 2]), np.nanmean(g[:0]), np.nanmean(g * 1j, 1)
        np.nanvar(g, 1), np.nanvar(g, 1, ddof=1), np.nanvar(g, 1, correction=4), np.nanvar([1, 4], ddof=2)
        np.nanstd(g), np.nanstd(g, 1, ddof=1, keepdims=True), np.nanstd(g * (1 + 1j), 1)
        np.nanvar(g, 1, mean=np.nanmean(g, 1, keepdims=True)), np.nanstd(g, where=g > 1, ddof=1)
        o = np.zeros(4); np.nanstd(g, 1, out=o, ddof=1) is o, o
        np.nanmean(g, dtype=int)  # raises TypeError
        np.nanvar(g, 1, out=np.zeros(4, int))  # raises TypeError
        np.nanvar(g, ddof=1, correction=1)  # raises ValueError
        """,
        **SUMMED,
    )


def test_a_given_mean_may_be_a_list_or_of_a_wider_dtype():
    with_gaps(
        """
        np.var(g[:2], 1, mean=[[1], [3.0]]), np.std(g[1], mean=(3,)), np.nanvar(g[:2], 1, mean=[[1], [3]])
        a, m = g[:2].astype("f4"), np.array([[1.0], [3.0]]); np.var(a, 1, mean=m), np.nanvar(a, 1, mean=m)
        np.nanstd(g[0].astype("c8"), mean=np.array([1j]), ddof=1), np.nanvar([1, 2], mean=[1.5])
        """,
        **SUMMED,
    )


def test_extremes_pass_over_nan():
    with_gaps("""
        np.nanmin(g), np.nanmin(g, 1), np.nanmax(g, 1), np.nanmax(g.T, 0, keepdims=True)
        np.nanmin([n, numpy.inf]), np.nanmax([n, -numpy.inf]), np.nanmax(n), np.nanmin([3, 1])
        np.nanmax(g, 1, initial=4.5), np.nanmin(g, 1, initial=n, where=g > 1), np.nanmin(g[:0], initial=1)
        np.nanmax(np.array([1j, n, 2j])), np.nanmin(g.astype("f2"), 0)
        o = np.zeros(4); np.nanmin(g, 1, o) is o, o
        np.nanmin(g[:0])  # raises ValueError
        np.nanmax(g, where=g > 0)  # raises ValueError
        np.nanargmin(g), np.nanargmax(g, 0), np.nanargmin(g[:2], 1, keepdims=True), np.nanargmax([1, 3])
        np.nanargmin(g, 1)  # raises ValueError
        np.nanargmax(g[:0])  # raises ValueError
    """)


def test_median():
    with_gaps("""
        np.median(g), np.median(g, 1), np.median(g[1, :4]), np.median(g[1], keepdims=True)
        np.nanmedian(g), np.nanmedian(g, 1), np.nanmedian(g, 0, keepdims=True), np.nanmedian([1, 2])
        np.median(sample((3, 4, 5)), (0, 2)), np.median(sample((3, 4), "i1").T, -1, overwrite_input=False)
        np.median([True, False]), np.median(3), np.median(sample(4, "c16")), np.median(sample(6, "f2"))
        np.median([1, numpy.inf, numpy.inf]), np.median([1.7e308] * 3)
        np.median(g[:0]), np.median(g[:0], 0), np.median(g[:0], 1), np.nanmedian(g[:0], 0)
        o = np.zeros(4); np.median(g, 1, o) is o, o
        np.median(g, 2)  # raises AxisError
        np.median(g, (0, 0))  # raises ValueError
        np.ptp(g, 1), np.ptp(sample(9, "i1")), np.ptp(g[1], keepdims=True)
        o = np.zeros(4); np.ptp(g, 1, o) is o, o
        np.ptp(g[:0])  # raises ValueError
    """)


@pytest.mark.parametrize("method", METHODS)
def test_every_quantile_method(method):
    q = np.linspace(0, 1, 41)
    gappy = sample((11, 10))
    gappy[np.triu_indices(11, 1, 10)] = gappy[-1] = np.nan
    with Batch() as batch:
        batch.check(lambda np, a: np.quantile(a, q, 1, method=method), gappy, order=False)
        batch.check(lambda np, a: np.nanquantile(a, q, 1, method=method), gappy, order=False)


def test_quantile_shapes_dtypes_and_errors():
    with_gaps(
        """
        np.percentile(sample(50), 30), np.percentile(sample((3, 4, 5)), [[5, 50]], (2, 0), keepdims=True)
        np.nanpercentile(g, 40), np.nanpercentile(g, np.array([10, 90]), 0), np.nanquantile([1, 4], 0.5)
        a = sample(9, "f4"); np.quantile(a, 0.3), np.quantile(a, [0.3]), np.percentile(a, 30)
        a = sample(9, "i4"); np.quantile(a, 0.3), np.quantile(a, 1), np.quantile(a, 0.3, method="lower")
        np.quantile(sample(9, "f4"), numpy.float32(0.3)), np.quantile(2.0, 0.5), np.quantile(g[1], [])
        np.quantile([1, 2, numpy.inf], [0, 0.25, 0.5, 1]), np.quantile([True, False], 0.5, method="higher")
        np.nanquantile(g[:0], 0.5), np.quantile(g[:0], 0.5, 1)
        o = np.zeros((2, 4)); np.quantile(g, [0.1, 0.9], 1, o) is o, o
        np.quantile(g[:0], 0.5)  # raises IndexError
        np.quantile(g, 1.5)  # raises ValueError
        np.quantile(g, n)  # raises ValueError
        np.percentile(g, np.array([-1]))  # raises ValueError
        np.quantile(g, [[[0.5]]])  # raises ValueError
        np.quantile(g, 0.5, method="cubic")  # raises ValueError
        np.quantile(g * 1j, 0.5)  # raises TypeError
        np.quantile([True, False], 0.5)  # raises TypeError
        """,
        order=False,
    )


def test_weighted_quantiles():
    with_gaps(
        """
        np.quantile([4, 1, 3, 2, 5], numpy.linspace(0, 1, 9), weights=[1, 0, 2, 1, 0], method="inverted_cdf")
        np.percentile(g, [0, 40, 100], 1, weights=[1, 2, 3, 0, 1], method="inverted_cdf")
        np.nanquantile(g[:2], [0, 0.4, 1], 1, weights=abs(sample((2, 5))), method="inverted_cdf")
        np.quantile(sample((2, 3, 4)), 0.3, (2, 0), weights=abs(sample((4, 2))), method="inverted_cdf")
        np.quantile([7], 0.5, weights=[2], method="inverted_cdf")
        np.quantile([1, 2], 0.5, weights=[1, 1])  # raises ValueError
        np.quantile([1, 2], 0.5, weights=[1, -1], method="inverted_cdf")  # raises ValueError
        np.quantile([1, 2], 0.5, weights=[0, 0], method="inverted_cdf")  # raises ValueError
        np.quantile(g, 0.5, weights=[1, 1], method="inverted_cdf")  # raises TypeError
        """,
        order=False,
    )


def test_average():
    compare_lines(
        """
        np.average(sample((3, 4))), np.average(sample((3, 4)), 0, returned=True), np.average([1, 2], returned=True)
        np.average(sample((3, 4), "i1"), 1, [1, 2, 3, 4], True, keepdims=True)
        np.average(sample(5, "f4"), weights=abs(sample(5, "f4")), returned=True)
        np.average(sample((2, 3, 4), "c16"), (2, 0), abs(sample((4, 2))))
        np.average([1, 2], weights=[1, -1])  # raises ZeroDivisionError
        np.average(sample((3, 4)), weights=[1, 2, 3])  # raises TypeError
        np.average(sample((3, 4)), 1, [1, 2, 3])  # raises ValueError
        """,
        **SUMMED,
    )


def test_covariance_and_correlation():
    compare_lines(
        """
        np.cov(sample((3, 9))), np.cov(sample((9, 3)), rowvar=False, bias=True), np.cov(sample(9, "i4") // 4)
        np.cov(sample(9), sample((2, 9), seed=1), ddof=2), np.cov(sample(9), sample(9, seed=1), rowvar=False)
        np.cov(sample((2, 9), "c16")), np.cov(sample((2, 9)), dtype="f4"), np.cov(sample((1, 3)), rowvar=False)
        np.cov(sample((2, 4)), fweights=[1, 2, 0, 3]), np.cov(sample((2, 4)), aweights=np.array([1, 0.5, 2, 3]))
        np.cov(sample((2, 4)), fweights=[1, 2, 0, 3], aweights=[1, 0.5, 2, 3], ddof=2)
        np.cov(np.zeros((0, 3))), np.cov([]), np.cov([1, 2], ddof=5)
        np.cov(sample((2, 2, 2)))  # raises ValueError
        np.cov([1, 2], ddof=0.5)  # raises ValueError
        np.cov([1, 2], fweights=[0.5, 1])  # raises TypeError
        np.cov([1, 2], fweights=[1])  # raises RuntimeError
        np.cov([1, 2], aweights=[1, -2])  # raises ValueError
        np.cov([1, 2], [1, 2, 3])  # raises ValueError
        np.corrcoef(sample((3, 9))), np.corrcoef(sample(9)), np.corrcoef([1, 1, 1], [1, 2, 4])
        np.corrcoef(sample((9, 2), "c16"), rowvar=False), np.corrcoef(sample((2, 9)), dtype="f4")
        """,
        signed_zeros=False,
        **SUMMED,
    )


def test_bincount_and_digitize():
    compare_lines("""
        np.bincount(abs(sample(999, "i8"))), np.bincount(sample(99, "u1")[::-2], minlength=20)
        np.bincount([0, 2, 2], [0.5, 1, 2]), np.bincount([1, 1], [3, 4]), np.bincount(np.array([True, True]))
        np.bincount([], minlength=2), np.bincount(np.zeros(0, int)), np.bincount(sample(9, "u8"))
        np.bincount([1, -1])  # raises ValueError
        np.bincount(np.array([1.0]))  # raises TypeError
        np.bincount([[1]])  # raises ValueError
        np.bincount([1], [1, 2])  # raises ValueError
        np.bincount([1], [1j])  # raises TypeError
        np.bincount([1], minlength=-1)  # raises ValueError
        x = np.array([[0, 1, 1.5], [3, 9, numpy.nan]]); np.digitize(x, [1, 2, 3]), np.digitize(x, [1, 2, 3], True)
        x = np.array([0, 1, 1.5, 3, 9]); np.digitize(x, np.array([3, 3, 1])), np.digitize(x, [3, 2, 1], right=True)
        np.digitize(2, [1, 3]), np.digitize([1], [])
        np.digitize([1], [1, 3, 2])  # raises ValueError
        np.digitize([1j], [1, 2])  # raises TypeError
        np.digitize([1], [[1, 2]])  # raises ValueError
    """)


def test_histogram_counts_are_exact():
    compare_lines("""
        np.histogram(sample((30, 40)).T), np.histogram(sample(500, "f4"), 7), np.histogram(sample(99, "i1"), 6)
        np.histogram(np.linspace(0, 1, 101), 100), np.histogram(np.arange(101) / 100, 50, (0.1, 0.7))
        np.histogram((np.arange(101) / 100).astype("f4"), 30, (0.1, 0.7))
        x = np.array([numpy.nan, numpy.inf, -numpy.inf, 0, 1, 2]); np.histogram(x, 2, (0, 2)), np.histogram(x, [0, 1, 1, 2])
        np.histogram([0, 5, numpy.inf], np.array([-numpy.inf, 1, numpy.inf])), np.histogram([1], [1])
        np.histogram([]), np.histogram([3, 3], 2), np.histogram([True, False], 2), np.histogram(1.0, 1)
        np.histogram([0, 1, 2], 2, weights=[1, 2, 3]), np.histogram([0, 1, 2], [0, 1, 2], weights=[1j, 2, 3])
        x = sample(50); np.histogram(x, 4, (x.min(), x.mean()), weights=np.ones(50, "f4"))
        np.histogram(sample(99), 5, density=True)[1], np.histogram([0, 1, 3, 3], [0, 2, 6], density=True)
        np.histogram([1, numpy.nan])  # raises ValueError
        np.histogram([1], 0)  # raises ValueError
        np.histogram([1], 2.5)  # raises TypeError
        np.histogram([1], [2, 1])  # raises ValueError
        np.histogram([1], [[1, 2]])  # raises ValueError
        np.histogram([1], range=(2, 1))  # raises ValueError
        np.histogram([1], range=(0, numpy.inf))  # raises ValueError
        np.histogram([1], weights=[1, 2])  # raises ValueError
        np.histogram([1, 1 + 2e-16], 10)  # raises ValueError
        np.histogram([1], "best")  # raises ValueError
        np.histogram([1], "auto", weights=[1])  # raises TypeError
    """)


@pytest.mark.parametrize("rule", "auto doane fd rice scott sqrt stone sturges".split())
def test_rules_for_the_number_of_bins(rule):
    compare_lines(f"""
        np.histogram_bin_edges(sample(300) * sample(300, seed=1), {rule!r})
        np.histogram(np.square(sample(300)), {rule!r}, (0.5, 3))
        np.histogram_bin_edges(sample(900, "i8"), {rule!r})
        np.histogram_bin_edges([], {rule!r}), np.histogram_bin_edges([2.0, 2.0, 2.0], {rule!r})
    """)


def test_histograms_in_more_dimensions():
    compare_lines(
        """
        np.histogramdd(sample((200, 3)), (2, 3, 4)), np.histogramdd(sample(20), 3), np.histogramdd([1, 2, 4])
        np.histogramdd([sample(50), sample(50, "i4")], [[-1, 0, 2], 3], [None, (-5, 5)], True)
        np.histogramdd(sample((50, 2), "f4"), 2, weights=np.arange(50)), np.histogramdd(np.zeros((0, 2)), 2)
        np.histogram2d(sample(99), sample(99, seed=1)), np.histogram2d(sample(99), sample(99, seed=1), [-1, 0, 1])
        np.histogram2d([0, 1, numpy.nan], [1, 1, 1], (2, 3), [[0, 1], [0, 1]], weights=[1, 2, 4])
        np.histogram2d([1, 2], [1])  # raises ValueError
        np.histogramdd(sample((5, 2)), [2, 2, 2])  # raises ValueError
        np.histogramdd(sample((5, 2)), 0)  # raises ValueError
        np.histogramdd(sample((5, 2)), 2.5)  # raises TypeError
        np.histogramdd(sample((5, 2)), [2, [1, 0]])  # raises ValueError
        np.histogramdd(sample((5, 2)), range=[(0, 1)])  # raises ValueError
        """,
        order=False,
    )


def test_nothing_comes_to_the_host_unless_a_shape_or_an_error_needs_it():
    xp, x = gl.numpy, gl.give_cuda(sample((6, 50)))
    with counted() as change:
        results = [xp.nanmean(x, 1), xp.nanstd(x, ddof=1), xp.nanmax(x), xp.nanmedian(x, 1)]
        results += [xp.percentile(x, [5, 95]), xp.corrcoef(x), *xp.histogram(x, 5, (0, 1))]
        gl.synchronize(results)
    assert change.bytes_to_host == 0
