"""Differences, integrals, interpolation and convolution, against NumPy."""

import itertools

import pytest

import gpulinalg as gl
from tests.support import Batch, compare_lines, counted, memory_within, sample

#: For sums whose order differs from NumPy's, of terms of about this size.
SUMMED = {"ulps": 8, "scale": 8, "signed_zeros": False}


def test_differences():
    compare_lines("""
        np.diff(sample((4, 5))), np.diff(sample((4, 5)).T[::-1], 2, 0), np.diff(sample(5, "u1"))
        np.diff(sample(6, "?")), np.diff(sample(3), 7), np.diff(sample(3), 0), np.diff(np.zeros(0))
        np.diff(sample((2, 3), "i1"), prepend=0), np.diff(sample((2, 3)), axis=0, append=sample((2, 3), "c16"))
        np.diff(1.0)  # raises ValueError
        np.diff([1, 2], -1)  # raises ValueError
        np.diff([1, 2], axis=1)  # raises AxisError
        np.diff(sample((2, 3)), prepend=[1, 2])  # raises AxisError
        np.ediff1d(sample((2, 3)).T), np.ediff1d([1]), np.ediff1d(sample(3, "i1"), [7, 8], 9), np.ediff1d([], 1)
        np.ediff1d([1, 2], to_begin=0.5)  # raises TypeError
    """)


def test_gradient():
    compare_lines("""
        np.gradient(sample((4, 5))), np.gradient(sample((4, 5)).T, 0.5), np.gradient(sample(2, "u1"))
        np.gradient(sample((4, 5), "f4"), 2, 0.1), np.gradient(sample((4, 5)), axis=-1), np.gradient([1, 1])
        np.gradient([1, 2, numpy.nan, 4, 8], np.arange(5)), np.gradient(sample(2), [0, 3])
        np.gradient([1])  # raises ValueError
        np.gradient([1, 2], edge_order=2)  # raises ValueError
        np.gradient([1, 2, 3, 4], edge_order=3)  # raises ValueError
        np.gradient([1, 2, 3], [0, 1])  # raises ValueError
        np.gradient([1, 2, 3], 1, 1)  # raises TypeError
        np.gradient([1, 2, 3], axis=1)  # raises AxisError
        np.gradient([True, False])  # raises TypeError
    """)
    compare_lines(
        """
        np.gradient(sample(6), edge_order=2), np.gradient(sample(3, "c16"), np.array(0.7), edge_order=2)
        np.gradient(sample((4, 5)), [0, 1, 3, 7], 2.0), np.gradient(sample((4, 5)), [0, 1, 3, 7], axis=0, edge_order=2)
        """,
        **SUMMED,
    )


def test_integrals_and_running_totals():
    compare_lines(
        """
        np.trapezoid(sample(9)), np.trapezoid(sample((3, 9), "f4"), dx=0.1), np.trapezoid([1, 2], [0, 3])
        np.trapezoid(sample((3, 4)), [0, 1, 3], axis=0), np.trapezoid(sample((3, 4)), sample((3, 4), seed=1))
        np.trapezoid([]), np.trapezoid([1j])
        np.trapezoid([1, 2, 3], [1, 2, 3, 4])  # raises ValueError
        np.cumulative_sum(sample(5, "i1")), np.cumulative_sum(2), np.cumulative_sum([], include_initial=True)
        np.cumulative_sum(sample((2, 3)), axis=-1, include_initial=True, dtype="f4")
        np.cumulative_prod(sample((2, 3), "i4"), axis=0, include_initial=True), np.cumulative_prod([2.0, 3])
        o = np.zeros(3); np.cumulative_sum([1, 2], out=o, include_initial=True) is o, o
        np.cumulative_sum([1, 2], out=np.zeros(2), include_initial=True)  # raises ValueError
        np.cumulative_prod(sample((2, 3)))  # raises ValueError
        """,
        **SUMMED,
    )


def test_interp():
    compare_lines(
        """
        np.interp(sample((5, 8)).T, [-1, 0, 0.3, 1.5], [3, 1, 4, 1]), np.interp(0.5, [0, 1], [2, 3])
        x = np.array([-numpy.inf, -1, 0, 1, 2, 3, numpy.nan]); np.interp(x, [0, 1, 1, 2], [1, 2, 5, 5], -7, 7), np.interp(x, [1], [4])
        i = numpy.inf; np.interp(np.arange(9) / 2, [0, 1, 2, 3, 4], [1, i, i, 2, numpy.nan]), np.interp([0.0], [-i, i], [1, 1])
        np.interp([0.5, 9], [0, 1], [1j, 2], right=3j), np.interp([], [0, 1], [0, 1]), np.interp(sample(3, "f4"), [0, 1], [0, 1])
        np.interp([-180, -170, 0, 365], [190, -190, 350, -350], [5, 10, 3, 4], period=-360)
        np.interp([1], [], [])  # raises ValueError
        np.interp([1], [0, 1], [0])  # raises ValueError
        np.interp([1], [[0, 1]], [[0, 1]])  # raises ValueError
        np.interp([1], [0, 1], [0, 1], period=0)  # raises ValueError
        np.interp(np.array([1j]), [0, 1], [0, 1])  # raises TypeError
        np.interp([1], [0, 1], [0, 1], left=1j)  # raises TypeError
        """,
        order=False,
    )


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_convolution_of_every_pair_of_lengths(mode):
    with Batch() as batch:
        for n, m in itertools.product([1, 6, 7], repeat=2):
            a, v = sample(n, "i8"), sample(m, "i8", seed=1)
            batch.check(lambda np, a, v: (np.convolve(a, v, mode), np.correlate(a, v, mode)), a, v)


def test_convolution_dtypes_and_errors():
    compare_lines(
        """
        np.convolve(sample(99)[::-1], sample(9, "f4")), np.convolve(sample(9, "f2"), sample(3, "f2"), "same")
        np.correlate(sample(5, "c16"), sample(8, "c16", seed=1), "full"), np.convolve(2, [1, 2])
        np.convolve(sample(9, "?"), [True, True]), np.convolve(sample(9, "i1") * 9, sample(5, "i1"), 0)
        np.convolve([1, 2, 3], [numpy.inf, 1, numpy.nan]), np.convolve([1, 2, 3], [numpy.inf, 1])
        np.convolve([], [1])  # raises ValueError
        np.correlate([1], [])  # raises ValueError
        np.convolve([[1]], [1])  # raises ValueError
        np.convolve([1], [1], "wrap")  # raises ValueError
        np.convolve([1], [1], None)  # raises TypeError
        """,
        **SUMMED,
    )


def test_convolution_never_stores_its_products():
    signal, taps = gl.give_cuda(sample(4000)), gl.give_cuda(sample(200))
    with memory_within(4 * signal.nbytes):
        gl.synchronize(gl.numpy.convolve(signal, taps))


def test_unwrap_polyval_and_sinc():
    compare_lines(
        """
        np.unwrap(sample(12) * 3), np.unwrap(sample((4, 5), "f4").T * 3, axis=0), np.unwrap(sample(12) * 3, 5)
        np.unwrap([0, 2, 0, 3, 9], period=4), np.unwrap([0, 2, 0, 3, 9], period=5), np.unwrap([0, 7]), np.unwrap([])
        np.unwrap([0, numpy.pi, 0, numpy.nan, 1])
        np.unwrap(1.0)  # raises ValueError
        np.sinc(sample(9)), np.sinc(0), np.sinc([0, 1, numpy.inf]), np.sinc(sample(4, "f4")), np.sinc([0, 0.5j])
        """,
        **SUMMED,
    )
    compare_lines("""
        np.polyval([1, -2, 0.5], sample((2, 3)).T), np.polyval(sample(4), 2), np.polyval([1, 2], sample(3, "f4"))
        np.polyval([], [1, 2]), np.polyval([3], [1, numpy.inf]), np.polyval(sample((3, 2)), [1, 2])
        np.polyval(numpy.poly1d([1, 2]), np.arange(3))
        np.polyval(1, [1])  # raises TypeError
    """)


def test_polyval_and_isclose_are_one_kernel_together():
    x = gl.give_cuda(sample(100))
    with counted() as change:
        gl.synchronize(gl.numpy.isclose(gl.numpy.polyval([1, 2, 3], x), 2.0))
    assert change.launches == 1
