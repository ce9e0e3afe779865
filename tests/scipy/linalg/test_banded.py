"""Band systems against SciPy."""

import itertools

import numpy as np
import pytest
import scipy.linalg

import gpulinalg as gl
from gpulinalg.scipy import linalg
from gpulinalg.scipy.linalg import _banded
from tests.scipy.linalg.test_linalg import assert_close, broad, check
from tests.scipy.linalg.test_linalg import pytestmark as pytestmark
from tests.support import counted, memory_within, sample


def dense_matrix(ab, upper):
    n = ab.shape[-1]
    row = upper + np.subtract.outer(np.arange(n), np.arange(n))
    inside = (row >= 0) & (row < ab.shape[-2])
    return np.where(inside, ab[..., np.where(inside, row, 0), np.arange(n)], 0)


def strong(shape, row, dtype="f8"):
    """Return bands whose diagonal `row` dominates."""
    ab = sample(shape, dtype)
    ab[..., row, :] += 6 * shape[-2]
    return ab


def check_pivoted(lower, upper, ab, b):
    """Both libraries are backward stable, so they differ by roundings times the condition number."""
    condition = np.linalg.cond(dense_matrix(ab, upper)).max()
    assert condition * np.finfo(ab.dtype).eps < 1e-3
    check(lambda la, ab, b: la.solve_banded((lower, upper), ab, b), ab, b, ulps=4 * condition)


@pytest.mark.parametrize(
    "lower, upper, n, count, dtype",
    [(1, 1, 14, 67, "f8"), (3, 2, 11, 3, "c16"), (9, 7, 23, 2, "f8"), (35, 1, 40, 1, "f8")],
)
def test_a_zero_diagonal_needs_pivoting(lower, upper, n, count, dtype):
    ab, b = sample((count, lower + upper + 1, n), dtype), sample((count, n, 2), dtype, 1)
    ab[:, upper] = 0
    ab[:, upper - 1] += 3
    check_pivoted(lower, upper, ab, b)


@pytest.mark.parametrize(
    "side, lower, dtype", [(1, True, "f8"), (2, False, "c16"), (8, True, "c16")]
)
def test_a_hermitian_band_is_read_from_one_triangle(side, lower, dtype):
    ab, b = strong((2, side + 1, 13), 0 if lower else side, dtype), sample((13, 2), dtype, 1)
    check(lambda la, ab, b: la.solveh_banded(ab, b, lower=lower), ab, b)
    ab[1, 0 if lower else side, 12] = -1
    with pytest.raises(linalg.LinAlgError, match=r"positive definite \(matrix \[1\]"):
        linalg.solveh_banded(ab, b, lower=lower)


@pytest.mark.parametrize("lower, upper", [(1, 1), (9, 7)])
def test_a_singular_matrix_is_named_or_gives_nan(lower, upper):
    ab, b = strong((3, lower + upper + 1, 12), upper), sample((3, 12, 2))
    ab[1, :, 5] = 0
    with pytest.raises(linalg.LinAlgError, match=r"singular matrix \(matrix \[1\]"):
        linalg.solve_banded((lower, upper), ab, b)
    with gl.options(check_linalg=False), counted() as change:
        x = linalg.solve_banded((lower, upper), ab, b)
        gl.synchronize(x)
    assert change.bytes_to_host == 0 and np.isnan(x[1].get()).all()
    assert_close(x[::2], scipy.linalg.solve_banded((lower, upper), ab[::2], b[::2]))


def test_the_corners_outside_the_matrix_are_not_used():
    ab, b = strong((3, 9), 1), sample(9)
    ab[0, 0] = ab[2, -1] = np.nan
    check(lambda la, ab, b: la.solve_banded((1, 1), ab, b, check_finite=False), ab, b)
    check(lambda la, ab, b: la.solve_banded((1, 1), ab, b), ab, b, raises=ValueError)


@broad
def test_bands_of_every_width_even_beyond_the_matrix():
    for lower, upper, n in itertools.product([0, 1, 2, 14], [0, 1, 5], [1, 2, 3, 17]):
        ab, b = strong((lower + upper + 1, n), upper), sample(n, seed=1)
        check(lambda la, ab, b, sides=(lower, upper): la.solve_banded(sides, ab, b), ab, b)
    for side, n, lower in itertools.product([0, 1, 2, 14], [2, 3, 17], [False, True]):
        ab, b = strong((side + 1, n), 0 if lower else side, "c16"), sample(n, seed=1)
        check(lambda la, ab, b, lower=lower: la.solveh_banded(ab, b, lower=lower), ab, b)


@broad
def test_dtypes_are_scipys():
    dtypes = ["i1", "i8", "f2", "f4", "f8", "c8"]
    for first, second in itertools.product(dtypes, dtypes):
        ab, b = np.array([[0, 1, 1], [4, 4, 4], [1, 2, 0]], first), np.array([1, 2, 3], second)
        check(
            lambda la, ab, b: [la.solve_banded((1, 1), ab, b), la.solveh_banded(ab[:2], b)], ab, b
        )


@broad
@pytest.mark.parametrize("stack", [(), (1,), (3,), (2, 1), (1, 3)])
def test_stacks_broadcast(stack):
    ab = strong((*stack, 3, 5), 1)
    for shape in [(5,), (5, 0), (5, 70), (3, 5, 1), (4, 2, 3, 5, 2), (4,), (3, 5), (7, 5, 1)]:
        misfit = shape in [(4,), (3, 5)] or (stack[-1:], shape) == ((3,), (7, 5, 1))
        for solve in [
            lambda la, ab, b: la.solve_banded((1, 1), ab[..., ::-1], b),
            lambda la, ab, b: la.solveh_banded(ab[..., 1:, :], b, lower=True),
        ]:
            check(solve, ab, sample(shape, seed=1), raises=ValueError if misfit else None)
    assert linalg.solve_banded((1, 1), np.ones((0, 3, 5)), np.ones(5)).shape == (0, 5)
    assert linalg.solve_banded((1, 1), np.ones((3, 0)), np.ones(0)).shape == (0,)


@pytest.fixture
def pieces(monkeypatch):
    """Make 20 unknowns a long system, and list the sizes of those that are cut into pieces."""
    sizes, solve = [], _banded._in_pieces
    monkeypatch.setattr(_banded, "_LONG", 20)
    monkeypatch.setattr(_banded, "_in_pieces", lambda *x: sizes.append(x[1].shape[-1]) or solve(*x))
    return sizes


@broad
def test_a_long_dominant_system_is_cut_into_pieces(pieces):
    for n, stack, dtype in [(25, (), "f4"), (26, (3, 1), "c16")]:
        ab, b = strong((*stack, 3, n), 1, dtype), sample((2, n, 3), dtype, 1)
        check(lambda la, ab, b: la.solve_banded((1, 1), ab, b), ab, b)
        check(lambda la, ab, b: la.solveh_banded(ab[..., :2, :], b[0, :, 0]), ab, b)
        check(lambda la, ab, b: la.solveh_banded(ab[..., 1:, :], b, lower=True), ab, b)
    assert pieces == [25] * 3 + [26] * 3


@broad
def test_a_long_system_that_may_need_pivots_or_be_singular_is_not_cut(pieces):
    check_pivoted(1, 1, sample((3, 30)), sample(30))
    free_ends = np.array([[-1.0], [2], [-1]]).repeat(30, 1)
    free_ends[1, [0, -1]] = 1
    loose_half = free_ends.copy()
    loose_half[1, 0], loose_half[1, 14:16], loose_half[0, 15], loose_half[2, 14] = 2, 1, 0, 0
    for ab in (free_ends, loose_half):
        check(lambda la, ab: la.solve_banded((1, 1), ab, ab[0]), ab, raises=linalg.LinAlgError)
    check(
        lambda la, ab: la.solveh_banded(ab, ab[0]), -strong((2, 30), 1), raises=linalg.LinAlgError
    )
    assert pieces == []


@broad
def test_a_long_system_and_a_wide_band_take_memory_in_proportion(pieces):
    n = 50_000
    poisson, ones = np.array([[-1.0], [2], [-1]]).repeat(n, 1), np.ones(n)
    with memory_within(40 * 8 * n):
        x = linalg.solve_banded((1, 1), poisson, ones).get()
    np.testing.assert_allclose(x, np.arange(1, n + 1) * np.arange(n, 0, -1) / 2, 1e-9)
    assert pieces == [n]
    ab = strong((81, 5000), 40)
    with memory_within(5 * ab.nbytes):
        check(lambda la, ab: la.solve_banded((40, 40), ab, ab[0]), ab)


@broad
def test_a_stack_takes_as_few_launches_as_one_system():
    def launches(count):
        ab, b = gl.give_cuda(strong((count, 3, 50), 1)), gl.give_cuda(sample((count, 50, 1)))
        with gl.options(check_linalg=False), counted() as change:
            gl.synchronize(linalg.solve_banded((1, 1), ab, b))
        return change.launches

    assert launches(300) == launches(2) <= 5


@broad
def test_bad_shapes_are_refused():
    ab = np.ones((3, 4))
    for call in [
        lambda: linalg.solve_banded((1, 2), ab, ab[0]),
        lambda: linalg.solve_banded((-1, 3), ab, ab[0]),
        lambda: linalg.solve_banded((1, 1), ab, 1.0),
        lambda: linalg.solveh_banded(ab[:0], ab[0]),
        lambda: linalg.solveh_banded(ab[0], ab[0]),
    ]:
        with pytest.raises(ValueError, match="ab"):
            call()
