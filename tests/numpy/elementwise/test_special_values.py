"""Finding, comparing and repairing special values, against NumPy."""

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import Batch, compare_lines, hard_values


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f4", "f8", "c16"])
def test_special_values(dtype):
    def checks(np, x):
        close = np.isclose(x[:, None], x), np.isclose(x[:, None], x, 0.3, 0.7, equal_nan=True)
        return *close, np.nan_to_num(x), np.isreal(x), np.iscomplex(x)

    raises = TypeError if dtype == "c16" else None
    with Batch() as batch:
        batch.check(checks, hard_values(dtype))
        for name in ("isposinf", "isneginf", "fix"):
            batch.check(
                lambda np, x, name=name: getattr(np, name)(x), hard_values(dtype), raises=raises
            )


def test_comparing_arrays():
    compare_lines("""
        np.isclose(1, 1 + 1e-9), np.isclose(np.array([0.1], "f4"), 0.1, 0, 0), np.isclose([1, 2], 1, atol=[0, 1])
        np.isclose([1, 2], [1, 2, 3])  # raises ValueError
        np.allclose([1, 2], [1, 2 + 1e-9]), np.allclose([1], 1.1), np.allclose([], []), np.allclose(numpy.nan, numpy.nan, equal_nan=True)
        x = np.array([1, numpy.nan]); np.array_equal(x, x), np.array_equal(x, x, True), np.array_equal(x, x[:1])
        np.array_equal([1], [1.0]), np.array_equal([1], [[1], [1, 2]]), np.array_equal(np.ones(1), None)
        np.array_equiv([1, 2], [[1, 2]] * 2), np.array_equiv([1, 2], [1, 2, 3]), np.array_equiv([1, 2], 1)
    """)
    assert gl.numpy.allclose(1, 1) is True


def test_repairing_values():
    compare_lines("""
        x = np.array([numpy.nan, numpy.inf, -numpy.inf, 1], "f4"); np.nan_to_num(x, nan=numpy.inf, posinf=2, neginf=numpy.float64(-3)), x
        x = np.array([numpy.nan, 1]); np.nan_to_num(x, copy=False) is x, x
        x = np.array([numpy.nan, numpy.nan]); np.nan_to_num(x, nan=np.array([1, 2])), np.nan_to_num(numpy.nan), np.nan_to_num(3)
        np.nan_to_num(np.ones(2), nan=1j)  # raises TypeError
        np.nan_to_num(np.ones(2), nan=np.ones((2, 2)))  # raises ValueError
        o = np.zeros(2, bool); np.isposinf([numpy.inf, 1], o) is o, o, np.isneginf(-numpy.inf)
        np.real_if_close([1 + 1e-15j]), np.real_if_close([1 + 1e-9j]), np.real_if_close([1 + 1e-9j], 1e-3), np.real_if_close(2)
        o = np.zeros(2); np.fix([1.5, -0.5], o) is o, o, np.fix(2.5), np.isreal(1j), np.iscomplex(1)
    """)


def test_nan_to_num_writes_back_to_a_host_array():
    host = np.array([np.nan, 1.0])
    gl.numpy.nan_to_num(host, copy=False)
    assert host.tolist() == [0, 1]
