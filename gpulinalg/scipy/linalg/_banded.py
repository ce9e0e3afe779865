"""Band systems, in memory proportional to the band."""

from __future__ import annotations

import math
import operator
from typing import SupportsIndex

import numpy as np
from numpy.linalg import LinAlgError

from ..._backends import backend
from ..._core.array.array import Array
from ..._core.array.results import converted, new_empty
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike
from ..._ir.bands import Bands, Stored
from ..._ir.dtypes import FLOAT64, DType
from ..._ir.layout import dense
from ..._lazy.submit import submit
from ..._options import options
from ..._settings import settings
from ...numpy._creation.filling import empty
from ...numpy._elementwise.selecting import where
from ...numpy._rearranging.padding import pad
from ...numpy._rearranging.repeating import roll
from ...numpy._shapes.joining import concatenate, stack
from ...numpy._shapes.reshaping import broadcast_to
from ...numpy.linalg._inputs import work_dtype
from ...numpy.linalg._routines.columns import blanked
from ...numpy.linalg._routines.runner import first_failure, place_in_stack
from ._inputs import lapack_dtype, require_finite, stack_of_matrices

# A tridiagonal system of this many unknowns is cut into pieces, which repays the wait and the
# further launches, unless there are enough right-hand sides in all to keep the device busy.
_LONG = 8192
_FEW_COLUMNS = 512
# How many roundings a row may fall short of diagonal dominance by, or must exceed it by to be strict.
_ROUNDINGS = 4


def eliminate(
    ab: Array, b: Array, lower: int, upper: int, stored: Stored, work: DType
) -> tuple[Array, Array]:
    """Return the solutions, in any layout, and a flag that is nonzero for each matrix that failed.

    `b` has columns, and its stack ends in that of `ab`. No diagonal lies outside the matrix.
    """
    own, axes = ab.shape[:-2], b.ndim - 2
    # With the stack innermost, the threads that take a system each have neighbouring addresses.
    ab = converted(ab, dense(ab.shape, work, (len(own), len(own) + 1, *range(len(own)))))
    x = converted(b, dense(b.shape, work, (axes, axes + 1, *range(axes))))
    bands = Bands(work, math.prod(own), ab.shape[-1], lower, upper, stored)
    columns, failed = x.size // (bands.n * bands.length), new_empty(dense(own, np.dtype(np.int32)))
    solver, why = backend().extra_lapack.gbsv, "it is factorised"
    submit(solver, bands, columns, reads=[ab], writes=[x, failed], why=why, may_wait=True)
    return x, failed


def _by_rows(ab: Array, stored: Stored) -> tuple[Array, Array, Array]:
    """Return each row's elements before, on and after the diagonal of a tridiagonal matrix."""
    if stored == "general":
        above, middle, below = ab[..., 0, 1:], ab[..., 1, :], ab[..., 2, :-1]
    elif stored == "lower":
        above, middle, below = ab[..., 1, :-1].conj(), ab[..., 0, :].real, ab[..., 1, :-1]
    else:
        above, middle, below = ab[..., 0, 1:], ab[..., 1, :].real, ab[..., 0, 1:].conj()
    others = [(0, 0)] * (ab.ndim - 2)
    return pad(below, [*others, (1, 0)]), middle, pad(above, [*others, (0, 1)])


def _is_dominant(before: Array, middle: Array, after: Array, definite: bool) -> bool:
    """Whether every row is diagonally dominant, and is linked to a row that strictly is.

    Such a matrix is regular, and its unknowns can be eliminated in any order with no loss.
    """
    size, others = middle if definite else abs(middle), abs(before) + abs(after)
    slack, row = _ROUNDINGS * float(np.finfo(size.dtype).eps) * others, positions(size.shape[-1])
    is_strict = size - others > slack
    is_linked = ((before != 0) | (row == 0)) & ((after != 0) | (row == row.size - 1))
    is_good = is_strict | (is_linked & (others - size <= slack))
    return bool((is_good.all(-1) & is_strict.any(-1)).all())


def _blanked(x: Array, failed: Array) -> Array:
    return blanked(x, broadcast_to(failed, x.shape[:-2]))


def _solved_by_rows(before: Array, middle: Array, after: Array, b: Array) -> Array:
    ab = stack([roll(after, 1, -1), middle, roll(before, -1, -1)], -2)
    return _blanked(*eliminate(ab, b, 1, 1, "general", b.dtype))


def _in_pieces(before: Array, middle: Array, after: Array, b: Array) -> Array:
    """Solve a long tridiagonal system as a stack of about sqrt(n) pieces.

    Each piece ends in a separator. Its other unknowns follow from the separators on either side,
    which leaves a tridiagonal system for the separators alone.
    """
    n, k = b.shape[-2:]
    m = math.isqrt(n)
    pieces = -(-n // m)

    def cut(columns: Array, fill: int = 0) -> Array:
        widths = [*[(0, 0)] * (columns.ndim - 2), (0, pieces * m - n), (0, 0)]
        padded = pad(columns, widths, constant_values=fill)
        return padded.reshape(*columns.shape[:-2], pieces, m, columns.shape[-1])

    before, middle, after = cut(before[..., None]), cut(middle[..., None], 1), cut(after[..., None])
    sides, row = cut(b), positions(m - 1)[:, None]
    links = where(row == 0, before[..., :1, :], 0), where(row == m - 2, after[..., -2:-1, :], 0)
    sources = [sides[..., :-1, :], *(broadcast_to(x, (*sides.shape[:-2], m - 1, 1)) for x in links)]
    inner = before[..., :-1, 0], middle[..., :-1, 0], after[..., :-1, 0]
    solved = _solved_by_rows(*inner, concatenate(sources, -1))

    # What each separator's equation takes from the end of its piece, and the start of the next.
    own = before[..., -1, :] * solved[..., -1, :]
    following = after[..., -1, :] * roll(solved[..., 0, :], -1, -2)
    diagonal = middle[..., -1, 0] - own[..., k + 1] - following[..., k]
    rest = sides[..., -1, :] - own[..., :k] - following[..., :k]
    separators = _solved_by_rows(-own[..., k], diagonal, -following[..., k + 1], rest)[..., None, :]
    taken = solved[..., k, None] * roll(separators, 1, -3) + solved[..., k + 1, None] * separators
    x = concatenate([solved[..., :k] - taken, separators], -2)
    return x.reshape(*b.shape[:-2], pieces * m, k)[..., :n, :]


def _solution(ab: Array, b: Array, lower: int, upper: int, stored: Stored, work: DType) -> Array:
    n = ab.shape[-1]
    if lower == upper == 1 and n >= _LONG and b.size // n <= _FEW_COLUMNS:
        rows = _by_rows(as_array(ab, work), stored)
        if _is_dominant(*rows, definite=stored != "general"):
            return _in_pieces(*rows, as_array(b, work))
    x, failed = eliminate(ab, b, lower, upper, stored, work)
    if not settings.check_linalg:
        return _blanked(x, failed)
    if (first := first_failure(failed)) is not None:
        cause = "singular matrix" if stored == "general" else "matrix is not positive definite"
        raise LinAlgError(cause + place_in_stack(first, failed.shape))
    return x


def _solve(
    ab: Array, b: Array, lower: int, upper: int, stored: Stored, dtype: DType, check_finite: bool
) -> Array:
    n, columns = ab.shape[-1], b[:, None] if b.ndim == 1 else b
    if not b.ndim or columns.shape[-2] != n:
        raise ValueError(f"b of shape {b.shape} does not fit ab of shape {ab.shape}")
    whole = np.broadcast_shapes(ab.shape[:-2], columns.shape[:-2])
    shape = whole + columns.shape[-2:]
    require_finite(check_finite, ab, b)
    if 0 in shape:
        return empty(shape[:-1] if b.ndim == 1 else shape, dtype)

    # Drop the diagonals outside the matrix, and factorise once for leading axes that only `b` has.
    middle = 0 if stored == "lower" else upper
    lower, upper = min(lower, n - 1), min(upper, n - 1)
    ab = ab[..., max(middle - upper, 0) : middle + lower + 1, :]
    while ab.ndim > 2 and len(ab) == 1:
        ab = ab[0]
    ab = broadcast_to(ab, whole[len(shape) - ab.ndim :] + ab.shape[-2:])
    with options(lazy=True):
        x = _solution(ab, broadcast_to(columns, shape), lower, upper, stored, work_dtype(dtype))
    x = x[..., 0] if b.ndim == 1 else x
    return converted(x, dense(x.shape, dtype))


def solve_banded(
    l_and_u: tuple[SupportsIndex, SupportsIndex],
    ab: ArrayLike,
    b: ArrayLike,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solve ``a @ x = b`` with row pivoting, where `a` has `l` lower and `u` upper diagonals.

    They are the rows of `ab`, from the highest: ``ab[u + i - j, j]`` is ``a[i, j]``. For a stack of
    vectors, give `b` a last axis of length 1.

    >>> gl.scipy.linalg.solve_banded((1, 1), [[0, 1, 1], [2, 2, 2], [1, 1, 0]], [4, 8, 8]).round(9)
    array([1., 2., 3.])
    """
    lower, upper = map(operator.index, l_and_u)
    ab, b = stack_of_matrices(ab, "ab"), as_array(b)
    if min(lower, upper) < 0 or lower + upper + 1 != ab.shape[-2]:
        raise ValueError(
            f"{lower} lower and {upper} upper diagonals do not fit the {ab.shape[-2]} rows of ab"
        )
    dtype = lapack_dtype(ab, b)
    if ab.dtype.kind not in "fc" or b.dtype.kind not in "fc":
        dtype = np.promote_types(dtype, FLOAT64)
    return _solve(ab, b, lower, upper, "general", dtype, check_finite)


def solveh_banded(
    ab: ArrayLike,
    b: ArrayLike,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    lower: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solve ``a @ x = b``, where `a` is a Hermitian, positive definite band matrix.

    The rows of `ab` are its upper diagonals and then the main one, as in `solve_banded`. With
    `lower`, they are the main diagonal and then the lower ones.

    >>> gl.scipy.linalg.solveh_banded([[0, 1, 1], [2, 2, 2]], [4.0, 8, 8]).round(9)
    array([1., 2., 3.])
    """
    ab, b = stack_of_matrices(ab, "ab"), as_array(b)
    if not ab.shape[-2]:
        raise ValueError(f"ab of shape {ab.shape} has no row for the main diagonal")
    side = ab.shape[-2] - 1
    stored: Stored = "lower" if lower else "upper"
    return _solve(ab, b, side, side, stored, lapack_dtype(ab, b), check_finite)
