"""Band systems, pivoted QR and tridiagonal eigenvalues in SciPy's LAPACK."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigvalsh_tridiagonal, get_lapack_funcs

from ..._counters import counters
from ..._ir.bands import Bands
from ..._ir.dtypes import FLOAT64, INDEX
from ..._ir.layout import dense_view
from ..lapack import Stack

_INT32 = np.dtype(np.int32)
# Bisection goes on to the last bit with this tolerance, and stops at once with this one.
_FINEST, _COARSEST = 2 * np.finfo(FLOAT64).tiny, 8.0
# For more than one eigenvalue in so many, finding them all is faster than bisection.
_BISECTED_SHARE = 16


def _solved(
    bands: Bands, ab: NDArray[np.inexact], b: NDArray[np.inexact]
) -> tuple[NDArray[np.inexact], int]:
    """Return the solution, and LAPACK's ``info``."""
    if bands.stored != "general":
        *_, x, info = get_lapack_funcs("pbsv", (ab,))(ab, b, lower=bands.stored == "lower")
    elif bands.lower == bands.upper == 1:
        *_, x, info = get_lapack_funcs("gtsv", (ab,))(ab[2, :-1], ab[1], ab[0, 1:], b)
    else:
        with_room = np.concatenate([np.zeros_like(ab[: bands.lower]), ab])
        *_, x, info = get_lapack_funcs("gbsv", (ab,))(bands.lower, bands.upper, with_room, b)
    return x, info


def _tridiagonals(stack: Stack, d: int, e: int) -> zip[tuple[NDArray[np.float64], ...]]:
    counters.launches += 1
    diagonals = dense_view(d, (stack.length, stack.n), FLOAT64)
    return zip(diagonals, dense_view(e, (stack.length, stack.n - 1), FLOAT64), strict=True)


class HostExtraLapack:
    def gbsv(self, bands: Bands, columns: int, ab: int, b: int, failed: int) -> None:
        counters.launches += 1
        matrices = dense_view(ab, (bands.rows, bands.n, bands.length), bands.dtype)
        sides = dense_view(b, (bands.n, columns, bands.length), bands.dtype)
        flags = dense_view(failed, (bands.length,), _INT32)
        for k in range(bands.length):
            sides[..., k], flags[k] = _solved(bands, matrices[..., k], sides[..., k])

    def geqp3(self, stack: Stack, a: int, tau: int, order: int) -> None:
        counters.launches += 1
        dtype, length, m, n = stack
        factors = dense_view(tau, (length, min(m, n)), dtype)
        orders, routine = (
            dense_view(order, (length, n), _INT32),
            get_lapack_funcs("geqp3", dtype=dtype),
        )
        for k, matrix in enumerate(dense_view(a, (length, n, m), dtype).mT):
            room = int(routine(matrix, lwork=-1)[-2][0].real)
            matrix[...], orders[k], factors[k], *_ = routine(matrix, lwork=room)
        orders -= 1

    def count_eigenvalues(
        self, stack: Stack, each: int, d: int, e: int, points: int, counts: int
    ) -> None:
        bounds = dense_view(points, (stack.length, each), FLOAT64).clip(-3.5, 3.5)
        found = dense_view(counts, (stack.length, each), INDEX)
        for k, matrix in enumerate(_tridiagonals(stack, d, e)):
            for j, bound in enumerate(bounds[k]):
                found[k, j] = eigvalsh_tridiagonal(*matrix, "v", (-4, bound), tol=_COARSEST).size

    def stebz(self, stack: Stack, each: int, d: int, e: int, firsts: int, values: int) -> None:
        starts = dense_view(firsts, (stack.length,), INDEX)
        found = dense_view(values, (stack.length, each), FLOAT64)
        for k, matrix in enumerate(_tridiagonals(stack, d, e)):
            first, stop = starts[k], starts[k] + each
            if each * _BISECTED_SHARE > stack.n:
                found[k] = eigvalsh_tridiagonal(*matrix)[first:stop]
            else:
                found[k] = eigvalsh_tridiagonal(*matrix, "i", (first, stop - 1), tol=_FINEST)
