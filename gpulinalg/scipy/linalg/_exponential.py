"""The matrix exponential, by scaling and squaring a Padé approximant (Al-Mohy and Higham, 2009)."""

from __future__ import annotations

from math import comb, factorial, log2, perm

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike
from ..._options import options
from ...numpy._creation.filling import eye
from ...numpy._creation.grids import tril, triu
from ...numpy._elementwise.selecting import where
from ...numpy._shapes.joining import stack
from ...numpy._shapes.moving import atleast_2d
from ...numpy.linalg._inputs import check_stack, work_dtype
from ...numpy.linalg._routines.columns import below_diagonal, diagonal
from ...numpy.linalg._routines.elimination import SOLVE
from ...numpy.linalg._routines.runner import run
from ._inputs import inexact_dtype

# One degree serves the whole stack, and this one needs the fewest products for large norms.
_DEGREE = 13
_COEFFICIENTS = [comb(_DEGREE, k) / perm(2 * _DEGREE, k) for k in range(_DEGREE + 1)]
# The approximant is exact to double precision for matrices whose powers grow no faster than this.
_RADIUS = 4.25
# The coefficient of x^27, which leads the approximant's error.
_LEADING_ERROR = factorial(_DEGREE) ** 2 / (factorial(2 * _DEGREE) * factorial(2 * _DEGREE + 1))


def _norm(a: Array) -> Array:
    return abs(a).sum(-2, keepdims=True).max(-1, keepdims=True)


def _whole(exponent: Array) -> Array:
    """Round up to a count. A matrix that is not finite gets none, and its NaN spreads anyway."""
    return where(ufuncs.isfinite(exponent) & (exponent > 0), ufuncs.ceil(exponent), 0).astype(
        np.int32
    )


def _halved(a: Array, times: Array | int) -> Array:
    return a * ufuncs.ldexp(a.real.dtype.type(1), -times)


def _halvings(a: Array, a4: Array, a6: Array) -> Array:
    """Return how often to halve each matrix. Each halving too many loses about a bit.

    The roots of the powers' norms can be far below the norm. Where that comes of cancellation,
    rounding would spoil the approximant, so its leading error is also bounded from ``abs(a)``.
    """
    norm = _norm(a)
    growth = ufuncs.maximum(ufuncs.log2(_norm(a4)) / 4, ufuncs.log2(_norm(a6)) / 6)
    least = _whole(growth - log2(_RADIUS))
    size = abs(_halved(a, least))
    cube = size @ size @ size
    column_sums = cube.sum(-2, keepdims=True)
    for _ in range((2 * _DEGREE + 1) // 3 - 1):
        column_sums = column_sums @ cube
    error = ufuncs.log2(column_sums.max(-1, keepdims=True) / _halved(norm, least))
    excess = (error + log2(_LEADING_ERROR / float(np.finfo(a.dtype).epsneg))) / (2 * _DEGREE)
    return _whole(ufuncs.fmin(least + ufuncs.maximum(excess, 0), ufuncs.log2(norm / _RADIUS)))


def _approximant(a: Array, a2: Array, a4: Array, a6: Array) -> Array:
    identity = eye(a.shape[-1], dtype=a.dtype)

    def in_squares(c: list[float]) -> Array:
        high = a6 @ (c[6] * a6 + c[5] * a4 + c[4] * a2)
        return high + c[3] * a6 + c[2] * a4 + c[1] * a2 + c[0] * identity

    even, odd = in_squares(_COEFFICIENTS[::2]), a @ in_squares(_COEFFICIENTS[1::2])
    return run(SOLVE, even - odd, even + odd, check=False)[0]


def _near_diagonal(a: Array) -> Array:
    """Return an exponential that is right on the three middle diagonals, if `a` is a triangle.

    Beside the diagonal, it is the element times the divided difference of exp on the diagonal.
    """
    row, column = diagonal(a)[..., None], diagonal(a)[..., None, :]
    is_higher = row.real > column.real
    high, gap = where(is_higher, row, column), where(is_higher, column - row, row - column)
    slope = ufuncs.exp(high) * where(row == column, 1, ufuncs.expm1(gap) / gap)
    return where(eye(a.shape[-1], dtype=bool), ufuncs.exp(a), where(a == 0, 0, a * slope))


def _exponential(a: Array) -> Array:
    # Only a matrix whose sixth power could overflow is halved before its powers are known.
    first = _whole(ufuncs.log2(_norm(a)) - np.finfo(a.dtype).maxexp // 7)
    b = _halved(a, first)
    b2 = b @ b
    b4 = b2 @ b2
    b6 = b4 @ b2
    second = _halvings(b, b4, b6)
    powers = {1: b, 2: b2, 4: b4, 6: b6}
    result = _approximant(*(_halved(power, k * second) for k, power in powers.items()))

    # A triangle's zeros and middle diagonals are known at every stage. That saves its small entries
    # in stiff systems, and keeps an overflow from spreading to them as 0 * inf.
    is_upper, is_lower = (~x.any((-2, -1), keepdims=True) for x in (tril(a, -1), triu(a, 1)))
    depth = below_diagonal(*a.shape[-2:])
    is_known = (is_upper & (depth >= -1)) | (is_lower & (depth <= 1))
    squarings = where(is_upper & is_lower, 0, first + second)
    most, has_triangle = stack([squarings.max(), (is_upper | is_lower).any()]).tolist()

    def mended(power: Array, halvings: Array | int) -> Array:
        if not has_triangle:
            return power
        return where(is_known, _near_diagonal(where(halvings == 0, a, _halved(a, halvings))), power)

    result = mended(result, squarings)
    for left in reversed(range(most)):
        result = where(squarings > left, mended(result @ result, left), result)
    return result


def expm(A: ArrayLike) -> Array:
    """Return the exponential of each matrix. It waits once, to learn how often to square.

    >>> gl.scipy.linalg.expm([[0, 2], [0, 0]])
    array([[1., 2.],
           [0., 1.]])
    """
    a = atleast_2d(A)
    check_stack(a.shape, square=True)
    dtype = inexact_dtype(a)
    if not a.size or a.shape[-1] == 1:
        return ufuncs.exp(as_array(a, dtype))
    with options(matmul_precision="full"):
        return as_array(_exponential(as_array(a, work_dtype(dtype))), dtype)
