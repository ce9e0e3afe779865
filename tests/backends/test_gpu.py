"""What only a real GPU can show."""

import numpy as np
import pytest

import gpulinalg as gl
from tests.support import run_python, sample

pytestmark = pytest.mark.only("cuda")


def test_more_elements_than_32_bits_count():
    rows, columns = 65_600, 32_771
    assert rows * columns > 2**31
    row, column = sample(columns, "u1"), sample(rows, "u1", 1)
    x = gl.give_cuda(column)[:, None] + gl.give_cuda(row)
    gl.synchronize(x)
    doubled = x + x
    gl.synchronize(doubled)
    assert doubled.sum() == 2 * (int(row.sum()) * rows + int(column.sum()) * columns)
    assert np.array_equal(x.sum(0).get(), row.astype("u8") * rows + column.sum())
    assert np.array_equal(x.sum(1).get(), column.astype("u8") * columns + row.sum())
    flipped = doubled.T.copy()
    gl.synchronize(flipped)
    assert np.array_equal(flipped[-1].get(), 2 * (column + row[-1]))
    assert np.array_equal(flipped[:, -1].get(), 2 * (row + column[-1]))
    x[-1, -2] = 200
    assert x.argmax() == x.size - 2
    assert x.ravel().cumsum(dtype="u1")[-1] == x.sum() % 256


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_a_product_with_rows_over_2_gib_apart(dtype):
    a, b = (sample(shape, "i1").astype(dtype) for shape in [(5, 16), (16, 256)])
    far = gl.empty_cuda((5, (2**31 + 128) // a.itemsize), dtype)[:, :16]
    far[...] = a
    assert np.array_equal((far @ b).get(), a @ b)
    assert np.array_equal((b.T @ far.T).get(), b.T @ a.T)


def test_a_sparse_product_with_very_many_rows_and_two_columns():
    """NVIDIA reports that the grid of cuSPARSE's product can overflow before CUDA 13.2."""
    rows, each = 1 << 23, 17
    starts, columns = gl.arange_cuda(rows + 1) * each, gl.arange_cuda(rows * each) % each
    a = gl.scipy.sparse.csr_array((gl.ones_cuda(rows * each, "f4"), columns, starts), (rows, each))
    x = sample((each, 2), "i1").astype("f4")
    assert (a @ gl.give_cuda(x) == x.sum(axis=0)).all()


def test_the_last_of_fifty_million_sums_is_right():
    a, b = sample(50_000_000, "f4"), sample(50_000_000, "f4", 1)
    assert np.array_equal((gl.give_cuda(a) + gl.give_cuda(b)).get(), a + b)


@pytest.mark.parametrize(
    "shape", [(1 << 24,), (4099, 4097), (1 << 22, 3), (7, 1 << 21), (1 << 19, 40)]
)
def test_reductions_that_fill_the_device_do_not_race(shape):
    host = sample(shape, "i4")
    x = gl.give_cuda(host)
    for axis in range(len(shape)):
        for name in ("sum", "argmax", "cumsum"):
            expected = gl.give_cuda(getattr(host, name)(axis))
            assert all((getattr(x, name)(axis) == expected).all() for _ in range(10))
        centred = x - x.max(axis, keepdims=True)
        assert np.array_equal(centred.get(), host - host.max(axis, keepdims=True))


def test_a_second_process_compiles_nothing(tmp_path):
    code = """
        import gpulinalg as gl
        gl.set_options(compile="wait")
        (gl.ones_cuda(99_999) * 2).sum().item()
        print(gl.stats().compiles)
    """
    first, second = (int(run_python(code, GPULINALG_CACHE_DIR=str(tmp_path)).stdout) for _ in "12")
    assert first > 0 and second == 0
