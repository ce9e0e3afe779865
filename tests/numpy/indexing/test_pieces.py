"""``piecewise`` against NumPy's."""

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import compare_lines, counted, sample


@pytest.mark.only("cpu", "cuda")
def test_piecewise():
    compare_lines("""
        x = sample(9); np.piecewise(x, [x < 0, x > 1], [np.negative, lambda v: np.square(v), 7])
        x = sample(9); np.piecewise(x, [x < 1, x < 0], [1, 2]), np.piecewise(x, x < 0, [3])
        x = sample((3, 4), "f4").T; np.piecewise(x, [x < 0], [lambda t: t - t.max(), np.sort])
        x = sample(9, "i1"); np.piecewise(x, [x < 0], [lambda t: t / 2, 2.5])
        x = sample(9, "c8"); np.piecewise(x, [x.real < 0], [np.conj, 1j])
        x = sample(9); np.piecewise(x, [x < 0], [lambda t, a, b: a * t + b], 2, b=3)
        x = sample(9); np.piecewise(x, [x > 9, x < 0], [lambda t: 1 / 0, len])
        x = sample(4); np.piecewise(x, np.array([x < 0, x > 1]), (1, 2, 3))
        x = sample((3, 2)); np.piecewise(x, [x[:, 0] < 0], [lambda t: t[:, ::-1], [5, 6]])
        x = np.array([np.nan, -np.inf, 0, np.inf]); np.piecewise(x, [x < 0, x >= 0], [-1, abs, 5])
        x = sample(0); np.piecewise(x, [x < 0], [lambda t: 1 / 0, 1])
        x = sample(3)[0]; np.piecewise(x, x < 9, [lambda t: -t, 1]), np.piecewise(x, [x > 9], [0, abs])
        np.piecewise([1, 2], [True, False], [5]), np.piecewise([1, 2], [[0, 3]], [[4], 9])
        np.piecewise(3, True, [lambda t: t * t]), np.piecewise(3.0, [False, True], [1, 2])
        np.piecewise(sample(2), True, [1]), numpy.piecewise(sample(2), [[True, False]], [1, 2])
        np.piecewise([1, 2], [[True, False]], [1, 2, 3])  # raises ValueError
        np.piecewise([1, 2], [[True, False], [True]], [1, 2])  # raises ValueError
        np.piecewise([1, 2], [[False] * 3], [abs])  # raises IndexError
        np.piecewise([1, 2], [], [1])  # raises IndexError
        np.piecewise([1, 2], [[True, True]], [lambda t: [1, 2, 3]])  # raises ValueError
    """)


def test_constants_need_no_wait_and_functions_need_one():
    x = gl.give_cuda(host := sample(5000))
    for pieces, waited in ([[1, 2, 3], 0], [[abs, lambda t: t * t, 3], 2]):
        with counted() as change:
            gl.synchronize(result := gl.piecewise_cuda(x, [x < 0, x > 1], pieces))
        assert change.bytes_to_host == waited
        np.testing.assert_array_equal(result, np.piecewise(host, [host < 0, host > 1], pieces))
