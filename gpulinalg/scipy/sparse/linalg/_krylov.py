"""Solvers with short recurrences.

Their scalars stay on the device. Once a solver has ended there, its coefficients are zero, so the
iterations that are queued before the host next looks change nothing.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ...._core.array.array import Array
from ...._core.array.templates import template
from ...._core.types import ArrayLike
from ....numpy._creation.filling import full, ones
from ....numpy._elementwise.selecting import where
from .._types import OperatorLike
from ._system import as_system, inner, next_wait, progress_bar, squared_norm, stored

# A solver's state on the device. All but the first are SciPy's values of `info`.
_RUNNING, _CONVERGED, _RHO_BREAKDOWN, _OMEGA_BREAKDOWN = 1, 0, -10, -11


@template
def _stepped(
    base: Array,
    direction: Array,
    over: Array,
    under: Array,
    residual: Array,
    goal: Array,
    sign: int,
) -> Array:
    step = where(residual <= goal, 0, over / under) * direction
    return base + step if sign > 0 else base - step


def cg(
    A: OperatorLike,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: OperatorLike | None = None,
    callback: Callable[[Array], object] | None = None,
    progress: bool = False,
) -> tuple[Array, int]:
    """Solve a Hermitian, positive definite system by conjugate gradients.

    Returns `x`, and 0 if the residual's norm fell to ``max(rtol * norm(b), atol)``, or else `maxiter`.

    >>> gl.scipy.sparse.linalg.cg([[2, 0], [0, 4]], [1, 1])
    (array([0.5 , 0.25]), 0)
    """
    multiply, precondition, x, b, b_norm, tolerance, maxiter = as_system(
        A, b, x0, M, rtol, atol, maxiter
    )
    if b_norm == 0:
        return x, 0
    r = b - multiply(x)
    residual = squared_norm(r)
    goal = full((), tolerance * tolerance, residual.dtype)
    p = rho = b
    wait = 0
    with progress_bar("cg", maxiter, progress) as report:
        for iteration in range(maxiter):
            if iteration in (wait, maxiter - 1) or callback:
                wait, left = next_wait(iteration), float(residual)
                report(iteration, math.sqrt(left))
                if not math.isfinite(left):
                    break
                if left <= float(residual.dtype.type(tolerance * tolerance)):
                    return x, 0
            z, earlier = precondition(r) if precondition else r, rho
            rho = inner(r, z) if precondition else residual
            p = _stepped(z, p, rho, earlier, residual, goal, 1) if iteration else z.copy()
            q = multiply(p)
            curvature = inner(p, q)
            x = stored(_stepped(x, p, rho, curvature, residual, goal, 1))
            r = _stepped(r, q, rho, curvature, residual, goal, -1)
            del q, z
            residual = squared_norm(r)
            if callback:
                callback(x)
    return x, maxiter


@template
def _ended(state: Array, value: Array, bound: float, code: int) -> Array:
    return where((state == _RUNNING) & (abs(value) <= bound), code, state)


@template
def _ratio(state: Array, over: Array, under: Array) -> Array:
    return where(state == _RUNNING, over / under, 0)


def bicgstab(
    A: OperatorLike,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: OperatorLike | None = None,
    callback: Callable[[Array], object] | None = None,
    progress: bool = False,
) -> tuple[Array, int]:
    """Solve a general square system by stabilised biconjugate gradients.

    Returns what `cg` does, or -10 or -11 in place of 0 if the method broke down.

    >>> x, info = gl.scipy.sparse.linalg.bicgstab([[2, 1], [0, 4]], [3, 4])
    >>> x.round(6), info
    (array([1., 1.]), 0)
    """
    multiply, precondition, x, b, b_norm, tolerance, maxiter = as_system(
        A, b, x0, M, rtol, atol, maxiter
    )
    if b_norm == 0:
        return x, 0
    precondition = precondition or (lambda v: v)
    goal, tiny = tolerance * tolerance, float(np.finfo(b.dtype).eps) ** 2
    shadow = r = p = v = b - multiply(x)
    rho = alpha = omega = ones((), b.dtype)
    state, wait = full((), _RUNNING), 0
    with progress_bar("bicgstab", maxiter, progress) as report:
        for iteration in range(maxiter):
            residual, earlier, rho = squared_norm(r), rho, inner(shadow, r)
            state = _ended(_ended(state, residual, goal, _CONVERGED), rho, tiny, _RHO_BREAKDOWN)
            state = stored(_ended(state, omega, tiny, _OMEGA_BREAKDOWN))
            if iteration == wait or callback:
                wait = next_wait(iteration)
                report(iteration, left := math.sqrt(residual))
                if state != _RUNNING or not math.isfinite(left):
                    break
            if iteration:
                p = r + _ratio(state, rho, earlier) * _ratio(state, alpha, omega) * (p - omega * v)
            p_hat = precondition(p).copy()
            v = multiply(p_hat).copy()
            slope = inner(shadow, v)
            state = _ended(state, slope, 0.0, _OMEGA_BREAKDOWN)
            alpha = stored(_ratio(state, rho, slope), state)
            s = r - alpha * v
            state = _ended(state, squared_norm(s), goal, _CONVERGED)
            s_hat = precondition(s)
            t = multiply(s_hat)
            omega = stored(_ratio(state, inner(t, s), squared_norm(t)), state)
            x, r = stored(x + alpha * p_hat + omega * s_hat), s - omega * t
            del p_hat, s_hat, s, t
            if callback and state == _RUNNING:
                callback(x)
    return x, maxiter if (code := int(state)) == _RUNNING else code
