"""Eigenproblems of real symmetric tridiagonal matrices."""

from __future__ import annotations

import math

import numpy as np

from ..._backends import backend
from ..._backends.lapack import Stack
from ..._core.array.array import Array
from ..._core.array.results import converted, new_empty
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike
from ..._ir.dtypes import FLOAT64, INDEX, DType
from ..._ir.layout import dense
from ..._lazy.submit import submit
from ...numpy import linalg as numpy_linalg
from ...numpy._creation.filling import empty, full
from ...numpy._elementwise.selecting import where
from ...numpy._rearranging.padding import pad
from ...numpy._shapes.joining import stack
from ...numpy._shapes.reshaping import broadcast_to
from ...numpy.linalg._routines.columns import below_diagonal, blanked
from ._banded import eliminate
from ._factors import take_rows
from ._inputs import check_choice, common_count, lapack_dtype, require_finite

_SELECTIONS = {"a": "a", "all": "a", 0: "a", "v": "v", "value": "v", 1: "v"}
_SELECTIONS |= {"i": "i", "index": "i", 2: "i"}
_DRIVERS = ("auto", "stemr", "sterf", "stebz", "stev", "stevd")
# Up to one vector in so many comes from inverse iteration. More would need more memory than the
# dense matrix does. Nor is it worth the launches for matrices up to this side.
_ITERATED_SHARE = 32
_DENSE_SIDE = 256
# How far inverse iteration shifts off the real axis: a few roundings of a matrix of norm near 1.
_SHIFT = 8 * float(np.finfo(FLOAT64).eps)
_ITERATIONS = 3


class _Matrices:
    """A stack in float64, scaled so that its elements are below 1. One that is not finite is zeros."""

    def __init__(self, d: Array, e: Array) -> None:
        self.stack, self.n = np.broadcast_shapes(d.shape[:-1], e.shape[:-1]), d.shape[-1]
        d, e = as_array(d, FLOAT64), as_array(e, FLOAT64)
        peak = ufuncs.maximum(*(abs(x).max(-1, keepdims=True, initial=0) for x in (d, e)))
        is_finite = ufuncs.isfinite(peak)
        self.failed, self.exponent = ~is_finite[..., 0], where(is_finite, ufuncs.frexp(peak)[1], 0)
        self.d, self.e = (self._packed(where(is_finite, self._scaled(x), 0)) for x in (d, e))

    def _scaled(self, x: Array) -> Array:
        return ufuncs.ldexp(x, -self.exponent)

    def _packed(self, x: Array) -> Array:
        return converted(x, dense((*self.stack, x.shape[-1]), x.dtype))

    def _run(self, name: str, given: Array, each: int, dtype: DType) -> Array:
        result = new_empty(dense((*self.stack, each), dtype))
        if result.size:
            shape = Stack(FLOAT64, math.prod(self.stack), self.n, self.n)
            routine, reads = (
                getattr(backend().extra_lapack, name),
                [self.d, self.e, self._packed(given)],
            )
            submit(routine, shape, each, reads=reads, writes=[result], may_wait=True)
        return result

    def within(self, low: float, high: float) -> tuple[Array, int]:
        """Return where the values of ``low < w <= high`` start in each matrix, and their number."""
        counts = self._run("count_eigenvalues", self._scaled(as_array([low, high])), 2, INDEX)
        number = common_count(counts[..., 1] - counts[..., 0], "eigenvalues in select_range")
        return counts[..., :1], number

    def values(self, firsts: Array, count: int) -> Array:
        return self._run("stebz", firsts, count, FLOAT64)

    def dense_pairs(self, firsts: Array, count: int) -> tuple[Array, Array]:
        depth, below = below_diagonal(self.n, self.n), self._padded(0, 1)[..., None, :]
        lower_triangle = where(depth == 0, self.d[..., None], where(depth == 1, below, 0))
        values, vectors = numpy_linalg.eigh(lower_triangle)
        if count == self.n:
            return values, vectors
        chosen = firsts + positions(count)
        return take_rows(values[..., None], chosen)[..., 0], take_rows(vectors.mT, chosen).mT

    def _padded(self, before: int, after: int) -> Array:
        return pad(self.e, [*[(0, 0)] * len(self.stack), (before, after)])

    def vectors(self, values: Array) -> Array:
        """Find the vectors of some ascending values by inverse iteration, all at once.

        A complex shift never makes a matrix singular, and it amplifies alike all the vectors whose
        values differ by rounding, so that those stay independent. For the shift w + is, the solution's
        imaginary part has each eigenvector's share divided by its (value - w)² + s², over s.
        """
        from ...numpy.random import default_rng  # it loads numpy.random, which is slow

        shape = (*values.shape, self.n)
        shifted = self.d[..., None, :] - (values[..., None] + 1j * _SHIFT)
        above, below = (broadcast_to(self._padded(k, 1 - k)[..., None, :], shape) for k in (1, 0))
        x = broadcast_to(default_rng(0).uniform(-1, 1, shape[-2:]), shape).mT
        for _ in range(_ITERATIONS):
            ab = stack([above, shifted, below], -2)
            solved, _ = eliminate(ab, x.mT[..., None], 1, 1, "general", shifted.dtype)
            x = numpy_linalg.qr(solved[..., 0].imag.mT * _SHIFT).Q
        return x


def _diagonals(d: ArrayLike, e: ArrayLike) -> tuple[Array, Array]:
    d, e = as_array(d), as_array(e)
    if not (d.ndim and e.ndim):
        raise ValueError("d and e must have at least one dimension")
    if "c" in (d.dtype.kind, e.dtype.kind):
        raise TypeError(f"d and e must be real, not {d.dtype} and {e.dtype}")
    if d.shape[-1] != e.shape[-1] + 1:
        raise ValueError(f"d ({d.shape[-1]}) must have one more element than e ({e.shape[-1]})")
    return d, e


def _selection(
    select: str | int, select_range: ArrayLike | None, n: int
) -> tuple[str, float, float]:
    """Return "i" and the first and last index, or "v" and the bounds on the values."""
    key = select.lower() if isinstance(select, str) else select
    if key not in _SELECTIONS:
        raise ValueError(f"select must be 'a', 'v' or 'i', not {select!r}")
    if _SELECTIONS[key] == "a":
        return "a", 0, n - 1
    ends = np.asarray(select_range)
    if ends.shape != (2,) or not ends[0] <= ends[1]:
        raise ValueError(f"select_range must be an ascending pair, not {ends}")
    if _SELECTIONS[key] == "i" and (ends.dtype.kind not in "iu" or ends[0] < 0 or ends[1] >= n):
        raise ValueError(f"select_range must hold integers from 0 to {n - 1}, not {ends}")
    return _SELECTIONS[key], float(ends[0]), float(ends[1])


def _check_driver(driver: str, selection: str, values_only: bool) -> None:
    check_choice("lapack_driver", driver, _DRIVERS)
    if driver in ("sterf", "stev", "stevd") and selection != "a":
        raise ValueError(f"lapack_driver={driver!r} needs select='a'")
    if driver == "sterf" and not values_only:
        raise ValueError("lapack_driver='sterf' gives no eigenvectors")


def eigh_tridiagonal(
    d: ArrayLike,
    e: ArrayLike,
    eigvals_only: bool = False,
    select: str | int = "a",
    select_range: ArrayLike | None = None,
    check_finite: bool = True,
    tol: float = 0.0,
    lapack_driver: str = "auto",
) -> Array | tuple[Array, Array]:
    """Return the ascending eigenvalues, and vectors as columns, for diagonal `d` and off-diagonal `e`.

    `select` is "a" for all, "i" for the indices from ``select_range[0]`` to ``select_range[1]``,
    or "v" for the values above the first and up to the second. `tol` is ignored: values are always
    found to full precision.

    >>> gl.scipy.linalg.eigh_tridiagonal([2.0, 2, 2], [-1.0, -1], select="i", select_range=(1, 1))[0]
    array([2.])
    """
    d, e = _diagonals(d, e)
    dtype, n = lapack_dtype(d, e), d.shape[-1]
    selection, low, high = _selection(select, select_range, n)
    _check_driver(lapack_driver, selection, eigvals_only)
    require_finite(check_finite, d, e)
    matrices = _Matrices(d, e)
    if selection == "v":
        firsts, count = matrices.within(low, high)
    else:
        firsts, count = full(1, int(low), INDEX), int(high - low) + 1

    def finished(x: Array) -> Array:
        return as_array(blanked(x, matrices.failed), dtype)

    if eigvals_only:
        return finished(ufuncs.ldexp(matrices.values(firsts, count), matrices.exponent))
    if not (count and matrices.d.size):
        return empty((*matrices.stack, count), dtype), empty((*matrices.stack, n, count), dtype)
    if n <= _DENSE_SIDE or count * _ITERATED_SHARE > n:
        values, vectors = matrices.dense_pairs(firsts, count)
    else:
        values = matrices.values(firsts, count)
        vectors = matrices.vectors(values)
    return finished(ufuncs.ldexp(values, matrices.exponent)), finished(vectors)


def eigvalsh_tridiagonal(
    d: ArrayLike,
    e: ArrayLike,
    select: str | int = "a",
    select_range: ArrayLike | None = None,
    check_finite: bool = True,
    tol: float = 0.0,
    lapack_driver: str = "auto",
) -> Array:
    """Return the eigenvalues that `eigh_tridiagonal` would, without the vectors.

    >>> gl.scipy.linalg.eigvalsh_tridiagonal([2.0, 2.0], [1.0])
    array([1., 3.])
    """
    values = eigh_tridiagonal(d, e, True, select, select_range, check_finite, tol, lapack_driver)
    assert isinstance(values, Array)
    return values
