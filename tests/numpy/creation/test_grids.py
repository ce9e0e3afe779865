"""Grids, geometric ranges, patterned matrices, and arrays from functions and host data."""

import gpulinalg as gl
import gpulinalg.numpy as gnp
from tests.support import compare_lines, counted, memory_within


def test_meshgrid():
    compare_lines("""
        np.meshgrid(sample(3), [1, 2]), np.meshgrid(sample(3), [1, 2], [True], indexing="ij")
        np.meshgrid(sample((2, 2)).T, 5, sample(0)), np.meshgrid([1, 2]), np.meshgrid()
        np.meshgrid(sample(3), [1, 2], sparse=True), np.meshgrid(sample(3), [1, 2], copy=False)
        a = sample(3); x, y = np.meshgrid(a, a); x[0] = 7; a[1] = 8; a, x, y
        a = sample(3); x, y = np.meshgrid(a, a, copy=False); a[1] = 8; x, y
        np.meshgrid([1], indexing="yx")  # raises ValueError
    """)


def test_grids_and_triangles_fuse_without_being_stored():
    line = gnp.arange(300.0)
    with memory_within(300 * 300), counted() as change:
        x, y = gnp.meshgrid(line, line)
        index = gnp.fromfunction(lambda i, j: i - j, (300, 300))
        gl.synchronize(gnp.triu(x * y + index).sum())
    assert change.launches <= 2


def test_geometric_ranges():
    # Each value is a power, and an error in the logarithm grows by the size of the exponent.
    compare_lines(
        """
        np.logspace(0, 3, 7), np.logspace(-1, 1, 4, False, 2), np.logspace(0, 1, 0)
        np.logspace([0, 1], 2, 3, axis=-1), np.logspace(0, 1, 3, dtype="f4")
        np.logspace(0, 2, 3, base=[2, 3]), np.logspace([[0], [1]], 2, 4, base=[2, 3], axis=1)
        np.logspace(0, 1, -1)  # raises ValueError
        np.geomspace(1, 50, 5), np.geomspace(-8, -1, 4, False), np.geomspace(2, 3, 1)
        np.geomspace(2, 3, 0), np.geomspace(1, 9, 3, dtype="f4"), np.geomspace(1, -1, 3)
        np.geomspace(np.array([1, 2], "f4"), [[5], [7]], 3, axis=1)
        np.geomspace(1j, 5 + 9j, 4), np.geomspace(2, 30, 3, dtype=int)
        np.geomspace(0, 1)  # raises ValueError
        np.geomspace(1, np.array([1, 0]))  # raises ValueError
        np.geomspace(1, 2, 2.0)  # raises TypeError
        """,
        ulps=8,
    )


def test_geomspace_has_exact_ends():
    compare_lines("np.geomspace(0.3, 77.7, 5)[::4]")


def test_triangles():
    compare_lines("""
        np.tri(3), np.tri(2, 4, 1, int), np.tri(4, 2, -1, bool), np.tri(0), np.tri(-1), np.tri(2, k=99)
        [np.tril(sample((3, 4)), k) for k in (-9, -1, 0, 2)]
        [np.triu(sample((3, 4)), k) for k in (-1, 0, 2, 9)]
        np.tril(sample((2, 3, 4), "c8").T), np.triu(sample((3, 3), "?")), np.triu(sample((0, 2)))
        np.tril([1, 2, 3]), np.triu(np.full((2, 2), np.nan)), np.tril(np.full((2, 2), -np.inf))
        np.tril(5)  # raises TypeError
    """)


def test_vander_and_diagflat():
    compare_lines("""
        np.vander([1, 2, 3]), np.vander(sample(3, "i1"), 5, increasing=True), np.vander([True], 2)
        np.vander(np.array([0.5, np.inf, np.nan, -0.0], "f4"), 3), np.vander([1 + 2j], 3)
        np.vander([], 2), np.vander([2], 0), np.vander([2], 1)
        np.vander([[1]])  # raises ValueError
        np.vander([1], -1)  # raises ValueError
        np.diagflat(sample((2, 2)).T), np.diagflat([1, 2], -1), np.diagflat(3), np.diagflat([], 1)
    """)


def test_arrays_from_functions_and_host_data():
    compare_lines("""
        np.fromfunction(lambda i, j: i * 10 + j, (2, 3)), np.fromfunction(lambda i, j: j, (2, 0))
        np.fromfunction(lambda i, by: i * by, [3], dtype="i4", by=2), np.fromfunction(lambda: 1, ())
        np.fromfunction(lambda i: i, 3)  # raises TypeError
        np.fromiter(range(5), "f4", 3), np.fromiter([(1, 2)], (int, 2)), np.fromiter([], int)
        np.fromiter(range(2), int, 3)  # raises ValueError
        np.frombuffer(bytes(range(9)), "u2", 3, 1), np.frombuffer(bytes(16))
        np.frombuffer(bytes(3))  # raises ValueError
    """)
