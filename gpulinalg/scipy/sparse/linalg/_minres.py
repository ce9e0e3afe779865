"""MINRES, after Paige and Saunders (1975). Vectors are on the device, and the rotations on the host."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...._core.array.array import Array
from ...._core.array.templates import template
from ...._core.calls import ufuncs
from ...._core.types import ArrayLike
from ....numpy._creation.filling import zeros
from ....numpy._elementwise.selecting import where
from .._types import OperatorLike
from ._system import as_system, inner, norm, progress_bar, read_ahead, rotation, stored

# The most steps that are queued between waits. Each holds a vector until then.
_STRETCH = 8


@template
def _normalised(vector: Array, squared_length: Array) -> Array:
    return where(squared_length > 0, vector / ufuncs.sqrt(squared_length), 0)


def tridiagonal(
    multiply: Callable[[Array], Array], precondition: Callable[[Array], Array] | None, r: Array
) -> Iterator[tuple[list[Array], Array]]:
    """Yield alpha and the next beta squared, and v, for each step of Lanczos's process from `r`."""
    last: Array | None = None
    z = precondition(r) if precondition else r
    squared = inner(r, z).real
    while True:
        u = _normalised(r, squared)
        v = stored(_normalised(z, squared) if precondition else u)
        r = multiply(v) if last is None else multiply(v) - ufuncs.sqrt(squared) * last
        alpha = inner(v, r).real
        r, last = r - alpha * u, u
        z = precondition(r) if precondition else r
        squared = inner(r, z).real
        yield [alpha, squared], v


class _Iterate(NamedTuple):
    x: Array
    r_norm: float
    #: The length of ``A @ r`` over that of `r`, one step earlier.
    gradient: float
    a_norm: float
    condition: float
    is_last: bool


def _iterates(
    steps: Iterator[tuple[list[float], Array]], x: Array, beta: float
) -> Iterator[tuple[list[Array], _Iterate]]:
    """Yield each iterate with its length, given the residual's."""
    eps = float(np.finfo(x.dtype).eps)
    r_norm, cosine, sine = beta, -1.0, 0.0
    below = above = a_norm = largest = 0.0
    smallest = math.inf
    w = last_w = zeros(len(x), x.dtype)
    for count, ((alpha, squared), v) in enumerate(steps, 1):
        if squared < 0:
            return  # This may be queued past the end, so it is for the caller to raise.
        earlier, beta = beta, math.sqrt(squared)
        a_norm = math.hypot(a_norm, earlier, alpha, beta)
        delta, pivot = cosine * below + sine * alpha, sine * below - cosine * alpha
        epsilon, above, below = above, sine * beta, -cosine * beta
        cosine, sine, gamma = rotation(pivot, beta)
        largest, smallest = max(largest, gamma), min(smallest, gamma)
        # Where the matrix is singular but for rounding, x is a least-squares solution already.
        is_singular = gamma <= 10 * count * eps * largest
        if not is_singular:
            last_w, w = w, (v - epsilon * last_w - delta * w) / gamma
            x, r_norm = stored(x + cosine * r_norm * w, w), sine * r_norm
        is_last = is_singular or not 0 < beta < math.inf
        condition = math.inf if is_singular else largest / smallest
        yield [norm(x)], _Iterate(x, r_norm, math.hypot(pivot, below), a_norm, condition, is_last)
        if is_last:
            return


def _check_hermitian(name: str, multiply: Callable[[Array], Array], v: Array) -> None:
    once = multiply(v).copy()
    direct, through = inner(once, once), inner(v, multiply(once))
    if abs(direct - through) > direct.real * float(np.finfo(v.dtype).eps) ** (1 / 3):
        raise ValueError(f"non-symmetric {name}")


def minres(
    A: OperatorLike,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: OperatorLike | None = None,
    callback: Callable[[Array], object] | None = None,
    show: bool = False,
    check: bool = False,
    progress: bool = False,
) -> tuple[Array, int]:
    """Solve ``A @ x - shift * x = b`` for a Hermitian `A`, which may be indefinite or singular.

    Returns `x`, and `maxiter` if that was reached, or else 0. As in SciPy, `rtol` is relative to
    an estimate of ``norm(A) * norm(x)``. `M` must be positive definite.

    >>> x, info = gl.scipy.sparse.linalg.minres([[0, 2], [2, 0]], [4, 6])
    >>> x.round(6), info
    (array([3., 2.]), 0)
    """
    product, precondition, x, b, b_norm, _, limit = as_system(A, b, x0, M, rtol, 0.0, maxiter)
    limit, shift = 5 * len(b) if maxiter is None else limit, float(shift)
    multiply = (lambda v: product(v) - shift * v) if shift else product
    r = b if x0 is None else b - multiply(x)
    squared = float(inner(r, precondition(r) if precondition else r).real)
    if squared < 0:
        raise ValueError("indefinite preconditioner")
    if squared == 0 or b_norm == 0:
        return x, 0
    if check:
        _check_hermitian("matrix", product, r)
        if precondition:
            _check_hermitian("preconditioner", precondition, r)
    eps, start = float(np.finfo(b.dtype).eps), math.sqrt(squared)
    rtol = max(rtol, eps / 2)
    steps = read_ahead(tridiagonal(multiply, precondition, r), _STRETCH)
    iterates = read_ahead(_iterates(steps, x, start), _STRETCH)
    with progress_bar("minres", limit, progress) as report:
        for count in range(1, limit + 1):
            if (found := next(iterates, None)) is None:
                raise ValueError("non-symmetric matrix, or indefinite preconditioner")
            (x_norm,), (x, r_norm, gradient, a_norm, condition, is_last) = found
            report(count, r_norm)
            if show:
                print(f"{count:6d}  residual {r_norm:.3e}  condition {condition:.1e}")
            if callback is not None:
                callback(x)
            if not math.isfinite(a_norm + r_norm):
                break
            is_solved = r_norm <= rtol * a_norm * x_norm or gradient <= rtol * a_norm
            if is_solved or is_last or eps * a_norm * x_norm >= start or eps * condition >= 0.1:
                return x, 0
    return x, limit
