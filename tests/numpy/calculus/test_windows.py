"""The window functions against NumPy's."""

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import Batch, compare_lines, counted

LENGTHS = [-1, 0, 0.5, True, 2, 5.5, np.uint8(200), np.float32(9), 1001]


@pytest.mark.parametrize("name", ["bartlett", "blackman", "hamming", "hanning"])
def test_a_window_is_numpys_and_is_symmetric(name):
    with Batch() as batch:
        for length in LENGTHS:
            batch.check(lambda np, n: getattr(np, name)(n), length, ulps=3, scale=1)
    window = getattr(gl.numpy, name)(gl.give_cuda(100)).get()
    np.testing.assert_array_equal(window, window[::-1])


@pytest.mark.only("cpu", "cuda")
@pytest.mark.parametrize("beta", [0, 0.1, -5, np.float32(8.6), 14, 100, 700, 800, np.inf, np.nan])
def test_kaiser_is_accurate_in_its_tails_too(beta):
    # The window is about exp(beta * t), so each rounding of t counts beta times, and more at its ends.
    ulps = 10 + 4 * min(abs(beta), 1000) if beta == beta else 0
    with Batch() as batch:
        for length in [*LENGTHS[:-3], 33]:
            batch.check(lambda np, n, beta: np.kaiser(n, beta), length, beta, ulps=ulps)


def test_bad_lengths():
    compare_lines("""
        np.hanning("3")  # raises TypeError
        np.hamming(None)  # raises TypeError
        np.blackman([3, 4])  # raises ValueError
        np.bartlett(np.nan)  # raises ValueError
    """)
    with pytest.raises(TypeError):
        gl.kaiser_cuda(4, 1j)


@pytest.mark.only("cpu", "cuda")
def test_a_window_fuses_with_its_use():
    x = gl.give_cuda(np.ones(5000))
    for window in (gl.hanning_cuda, lambda n: gl.kaiser_cuda(n, 5)):
        with counted() as change:
            gl.synchronize(x * window(len(x)))
        assert (change.launches, change.bytes_to_device) == (1, 0)
