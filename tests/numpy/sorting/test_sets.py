"""Distinct elements, membership and the set operations."""

import numpy as np
import pytest

import gpulinalg as gl
import gpulinalg.numpy as xp
from tests.support import Batch, compare_lines, counted, hard_values, memory_within, sample


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2", "f8", "c8"])
def test_hard_values(dtype):
    values = hard_values(dtype)
    values = np.concatenate([values, values[::-2]])
    with Batch() as batch:
        for function in [
            lambda np, a: np.unique(a, True, True, True),
            lambda np, a: np.unique(a, True, True, True, equal_nan=False),
            lambda np, a: np.isin(a, a[:3]),
            lambda np, a: np.isin(a, np.concatenate([a[::3]] * 40)),
            lambda np, a: np.intersect1d(a, a[::3], return_indices=True),
        ]:
            batch.check(function, values)


def test_unique():
    compare_lines("""
        np.unique(sample((4, 9), 'i8').T), np.unique([numpy.nan, 1, numpy.nan])
        np.unique(sample((4, 9), 'i8').T, return_inverse=True), np.unique([2, 1, 2], return_index=True)
        np.unique(3, True, True, True), np.unique([], True, True, True)
        np.sort(np.unique([3, 1, 3], sorted=False)), np.sort(np.unique_values([3, numpy.nan, 3, numpy.nan]))
        x = np.unique_all([[3, 1], [3, numpy.nan]]); x, x._fields
        x = np.unique_counts([numpy.nan, 1, numpy.nan]); x, x._fields
        x = np.unique_inverse([[3, 1], [3, 3]]); x, x._fields
    """)


def test_unique_along_an_axis():
    compare_lines("""
        np.unique(sample((40, 2), 'i8') // 4, True, True, True, axis=0)
        np.unique(sample((40, 2), 'i8') // 4 * 2**60, True, True, True, axis=0)
        np.unique(sample((40, 2), 'u8') // 4 + 2**63, axis=0)
        np.unique(sample((2, 30, 2), '?'), True, True, True, axis=-2)
        np.unique(np.tile(sample((9, 37)) > 1.7, (2, 1)) * 1.0, True, True, True, axis=0)
        np.unique([[numpy.nan, 1], [numpy.nan, 1], [0, -0.0], [0, 0]], True, True, True, axis=0)
        np.unique([numpy.nan, numpy.nan], axis=0), np.unique([[1j, 1j, 0], [2, 2, 5]], axis=1)
        np.unique(np.ones((3, 0)), True, True, True, axis=0)
        np.unique(np.ones((0, 3)), True, True, True, axis=0)
        np.unique([1, 2], axis=1)  # raises AxisError
        np.unique(1, axis=0)  # raises AxisError
    """)


def test_records():
    records = np.array([(2, 1.5), (1, 7), (2, 1.5), (2, -1)], "i8,f8")
    with Batch() as batch:
        batch.check(lambda np, a: np.unique(a, True, True, True), records)
        batch.check(lambda np, a: np.isin(a, a[:2]), records)
        batch.check(lambda np, a: np.intersect1d(a, a[2:]), records)
        batch.check(lambda np, a: np.setdiff1d(a, a[2:]), records)


def test_packed_records():
    assert xp.unique(np.array([(2, 1.5), (1, 7), (2, 1.5)], "i1,f8")).tolist() == [(1, 7), (2, 1.5)]


def test_isin():
    compare_lines("""
        np.isin(sample((4, 5), 'i8').T, [[1, 2], [3, 4], [5, -9]]), np.isin([1.5, 2], 2, invert=True)
        np.isin(1, [1]), np.isin(1, np.arange(50)), np.isin([], [1]), np.isin([1], [], invert=True)
        np.isin(sample((4, 5), 'i1').T, np.arange(-3, 300, 2), kind='table')
        np.isin(sample((4, 5), 'i8').T, np.arange(-3, 300, 2), kind='sort', invert=True)
        np.isin(np.arange(9), np.arange(50) / 3, assume_unique=True)
        np.isin([-2**63, 2**63 - 1, 5], np.arange(50))
        np.isin([1.0], [1], kind='table')  # raises ValueError
        np.isin([1], [1], kind='hash')  # raises ValueError
    """)


@pytest.mark.parametrize("repeats", [1, 20])
def test_isin_compares_signed_with_unsigned_exactly(repeats):
    signed = np.array([-1, 2**63 - 1, 2**62 + 1, 7] * repeats)
    unsigned = np.array([2**64 - 1, 2**63, 2**62, 7] * repeats, "u8")
    for pair in [(signed, unsigned), (unsigned, signed)]:
        assert xp.isin(*pair).tolist() == [False, False, False, True] * repeats


def test_set_operations():
    with Batch() as batch:
        for pair in [
            "sample((3, 4), 'i8').T, sample(9, 'i8', 1)",
            "[numpy.nan, 1, 2, numpy.nan], [2, numpy.nan, numpy.inf]",
            "[3, 1], [1.0, 2.5]",
            "[], [1]",
            "[], []",
            "2, 2",
        ]:
            batch.run(f"np.intersect1d({pair}), np.intersect1d({pair}, return_indices=True)")
            batch.run(f"np.union1d({pair}), np.setdiff1d({pair}), np.setxor1d({pair})")
        pair = "[[5, 1], [3, 0]], [3, 9, 5], assume_unique=True"
        batch.run(f"np.intersect1d({pair}), np.intersect1d({pair}, return_indices=True)")
        batch.run(f"np.setdiff1d({pair}), np.setxor1d({pair})")


def test_isin_takes_memory_in_step_with_its_inputs():
    values = gl.give_cuda(np.arange(4000) * 10**12)
    with memory_within(16 * values.nbytes):
        assert xp.isin(values, values[::2]).sum() == 2000


def test_wide_rows_take_few_sorts():
    rows = gl.give_cuda(sample((3, 2000)))
    with counted() as change:
        gl.synchronize(xp.unique(rows, axis=0))
    assert change.launches < rows.shape[1]
