"""Sorting and searching."""

import inspect

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._codegen import sort_kernel
from tests.support import DTYPES, Batch, compare, compare_lines, hard_values, sample


def shuffled(shape, dtype):
    """Return hard values, with many repeats, among others that use every byte."""
    rng, dtype = np.random.default_rng(0), np.dtype(dtype)
    values = rng.choice(hard_values(dtype), shape)
    if dtype.kind in "iu":
        others = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    else:
        others = sample(shape, dtype)
    return np.where(rng.random(shape) < 0.5, values, others)


def both_sorts(np, a):
    return np.sort(a, stable=True), np.argsort(a, kind="stable")


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_sorts_stably(dtype):
    with Batch() as batch:
        for shape in [(3, 150), (2100,)]:
            batch.check(both_sorts, shuffled(shape, dtype))


@pytest.mark.parametrize(
    "shape",
    [
        (1,),
        (2,),
        (2047,),
        (2048,),
        (2049,),
        (4095,),
        (4096,),
        (4097,),
        (3, 8200),
        (700, 3),
        (70, 33),
        (9, 500),
        (3, 1025),
    ],
    ids=str,
)
def test_row_lengths(shape):
    compare(both_sorts, shuffled(shape, "f4"))


@pytest.mark.only("simulator", "cuda")
@pytest.mark.parametrize("shape", [(3, 12_289), (2, 36_001)], ids=str)
def test_a_block_that_counts_several_tiles(shape, monkeypatch):
    monkeypatch.setattr(sort_kernel, "_FEWEST_BLOCKS", 1)
    assert sort_kernel.radix_kernels(np.dtype("f4"), *shape, False)[0].grid[0] <= 4
    compare(both_sorts, shuffled(shape, "f4"))


def test_long_rows_of_equal_values():
    compare(both_sorts, np.repeat(np.array([[255], [0]], "u1"), 4100, 1))


@pytest.mark.skipif(
    "descending" not in inspect.signature(np.sort).parameters, reason="needs NumPy 2.5"
)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_descending(dtype):
    options = {"stable": True, "descending": True}
    compare(lambda np, a: (np.sort(a, **options), np.argsort(a, **options)), shuffled(300, dtype))


def test_a_descending_partition():
    a = gl.give_cuda([3, np.nan, 7, 1, 5])
    assert gl.partition_cuda(a, 1, descending=True)[:2].tolist() == [7, 5]
    assert a.argpartition(1, descending=True)[:2].tolist() == [2, 4]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_searchsorted_orders_as_sort_does(dtype):
    compare(
        lambda np, a, v: (np.searchsorted(a, v), np.searchsorted(a, v, "right")),
        np.sort(shuffled(200, dtype)),
        hard_values(dtype),
    )


def test_sorting():
    compare_lines("""
        a = sample((3, 4, 5)); [np.sort(b, n) for n in (0, 1, -1, None) for b in (a, a.T, a[::-1])]
        a = sample((3, 4, 5)); [np.argsort(b, n) for n in (0, 1, -1, None) for b in (a, a.T)]
        np.sort(sample((3, 4), 'c8'), 0), np.sort([2, 1], kind='heapsort')
        np.sort(sample((0, 3))), np.sort(sample((3, 0))), np.argsort(sample((3, 0), 'c8'))
        a = sample(5); b = np.sort(a); a[:] = 0; b
        np.sort(sample(()))  # raises AxisError
        np.sort(sample(()), None), np.argsort(sample(()))
        np.sort(sample(3), 1)  # raises AxisError
        np.sort(sample(3), kind='other')  # raises ValueError
        np.sort(sample(3), kind='stable', stable=True)  # raises ValueError
        np.sort(sample(3), order='x')  # raises ValueError
        [np.sort_complex(sample(5, dtype)) for dtype in ('i1', 'f4', 'c8')]
        np.lexsort((sample(90), sample(90, 'i1'), sample(90, '?'))), np.lexsort(sample((3, 90), 'u1'))
        np.lexsort(sample((2, 9, 3), 'u1'), 0), np.lexsort([sample(9, 'c8')])
        np.lexsort(sample(3)), np.lexsort(sample((2, 0)))
        np.lexsort(())  # raises TypeError
        np.lexsort((sample(2), sample(3)))  # raises ValueError
    """)


def test_partitions():
    compare_lines("""
        np.partition(sample((9, 3)), [2, -1], 0)[[2, -1]], np.partition(sample((9, 3)), 4, None)[4]
        np.argpartition(sample((3, 9)), 2)[:, 2], np.sort(np.argpartition(sample(9), 4)[:4])
        np.partition(sample(9), np.array([4]))[4], np.partition(sample(0), 0)
        np.partition(sample(3), 3)  # raises ValueError
        np.partition(sample(3), 1.0)  # raises TypeError
        np.partition(sample(3), [[1]])  # raises ValueError
        np.argpartition(sample(3), -4)  # raises ValueError
        np.argpartition(sample(3), 1, kind='other')  # raises ValueError
    """)


def test_searching():
    compare_lines("""
        np.searchsorted([1, 2, 3], 2.5), np.searchsorted([], [1]), np.searchsorted([1], [])
        np.searchsorted(np.arange(9)[::2], sample((3, 4)).T), np.searchsorted(sample(0), 1)
        np.searchsorted(np.array([1, 2], 'u1'), [-1, 300]), np.searchsorted(np.ones(2, 'u1'), 300)
        a = sample(9); np.searchsorted(a, a, 'right', a.argsort())
        a = np.arange(5); b = np.searchsorted(a, [2]); a[:] = 9; b
        np.searchsorted([[1]], 1)  # raises ValueError
        np.searchsorted([1], 1, 'other')  # raises ValueError
        np.searchsorted([1, 2], 1, sorter=[0])  # raises ValueError
        np.searchsorted([1, 2], 1, sorter=[0, 2])  # raises ValueError
        np.searchsorted([1, 2], 1, sorter=[0.0, 1.0])  # raises TypeError
        np.nonzero(sample((3, 4, 2), '?').T), np.nonzero([np.nan, -0.0, 1j]), np.nonzero(sample((0, 2)))
        np.nonzero(sample(()))  # raises ValueError
        np.flatnonzero(sample((90, 99), '?').T), np.flatnonzero(3), np.flatnonzero(np.zeros(3))
        np.argwhere(sample((3, 4), '?')), np.argwhere(1), np.argwhere(0), np.argwhere([0])
        a = sample((3, 4), 'u1'); np.count_nonzero(a, 0), np.count_nonzero(a, (0, 1), keepdims=True)
        int(np.count_nonzero([np.nan, 0, 1j]))
    """)


def test_records_are_refused():
    with pytest.raises(TypeError, match="structured"):
        gl.sort_cuda(np.zeros(2, [("x", "f8")]))
