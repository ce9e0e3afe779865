"""LSQR, after Paige and Saunders (1982), and LSMR, after Fong and Saunders (2011).

Vectors are on the device, and the rotations on the host.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...._core.array.array import Array
from ...._core.calls import ufuncs
from ...._core.exchange.inputs import as_array
from ...._core.types import ArrayLike
from ....numpy._creation.filling import zeros
from ....numpy._elementwise.selecting import where
from ....numpy._shapes.moving import atleast_1d
from .._types import OperatorLike
from ._operator import LinearOperator, aslinearoperator
from ._system import as_vector, norm, progress_bar, read_ahead, rotation, stored, work_dtype

# Steps that are queued between waits. Each holds one vector until then.
_STRETCH = 4
_EPS = float(np.finfo(float).eps)


def _unit(vector: Array) -> tuple[Array, Array]:
    length = norm(vector)
    # Dividing by a length that overflowed would give zeros, which pass for an exact solution.
    length = where(ufuncs.isinf(length), np.nan, length)
    return where(length == 0, vector, vector / length), length


def _bidiagonal(a: LinearOperator, u: Array) -> Iterator[tuple[list[Array], Array]]:
    """Yield beta and alpha, and v, for each step of Golub and Kahan's process from the residual `u`."""
    u, beta = _unit(u)
    v, alpha = _unit(a.rmatvec(u))
    while True:
        yield [beta, alpha], v
        u, beta = _unit(a.matvec(v) - alpha * u)
        v, alpha = _unit(a.rmatvec(u) - beta * v)


def _as_problem(
    A: OperatorLike, b: ArrayLike, x0: ArrayLike | None
) -> tuple[LinearOperator, Array, Array]:
    a = aslinearoperator(A)
    b = as_vector(atleast_1d(as_array(b).squeeze()), "b", a, 0)
    x = zeros(a.shape[1], b.dtype) if x0 is None else as_vector(x0, "x0", a, 1)
    dtype = work_dtype(a.dtype, b.dtype, x.dtype)
    return a, b.astype(dtype, copy=False), x.astype(dtype)


class _Limits(NamedTuple):
    atol: float
    btol: float
    conlim: float
    iterations: int
    b_norm: float

    def reached(
        self, count: int, r_norm: float, gradient: float, ax_norm: float, condition: float
    ) -> int:
        """Return SciPy's `istop`, or 0 to go on. `ax_norm` is ``norm(A) * norm(x)``."""
        inverse = 1 / (condition + _EPS)
        reasons = [
            r_norm <= self.btol * self.b_norm + self.atol * ax_norm,
            gradient <= self.atol,
            self.conlim > 0 and inverse <= 1 / self.conlim,
            1 + r_norm / (self.b_norm + ax_norm) <= 1,
            1 + gradient <= 1,
            1 + inverse <= 1,
            count >= self.iterations or math.isnan(r_norm),
        ]
        return reasons.index(True) + 1 if any(reasons) else 0


def lsqr(
    A: OperatorLike,
    b: ArrayLike,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: ArrayLike | None = None,
    *,
    progress: bool = False,
) -> tuple[Array, int, int, float, float, float, float, float, float, Array]:
    """Minimise ``norm(A @ x - b) ** 2 + (damp * norm(x - x0)) ** 2``.

    Returns SciPy's ``x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm, var``. An `istop`
    of 7 means that `iter_lim` was reached.

    >>> gl.scipy.sparse.linalg.lsqr([[1], [1]], [1, 2])[0].round(6)
    array([1.5])
    """
    a, b, x = _as_problem(A, b, x0)
    variances = zeros(len(x), b.real.dtype)
    limit = 2 * len(x) if iter_lim is None else iter_lim
    limits = _Limits(atol, btol, conlim, limit, float(norm(b)))
    steps = read_ahead(_bidiagonal(a, b if x0 is None else b - a.matvec(x)), _STRETCH)
    (phi_bar, alpha), w = next(steps)
    rho_bar, r_norm, ar_norm = alpha, phi_bar, alpha * phi_bar
    stop = count = 0
    a_norm = condition = x_norm = z_norm = d_norm = damped = z = sine2 = 0.0
    w_norm, cosine2 = 1.0, -1.0
    with progress_bar("lsqr", limit, progress) as report:
        while not stop and count < limit and (count or ar_norm != 0):
            count, earlier = count + 1, alpha
            (beta, alpha), v = next(steps)
            a_norm = math.hypot(a_norm, earlier, beta, damp)
            # One rotation removes the damping, and another the subdiagonal.
            if damp > 0:
                rho_hat = math.hypot(rho_bar, damp)
                damped = math.hypot(damped, damp / rho_hat * phi_bar)
                phi_bar, rho_bar = rho_bar / rho_hat * phi_bar, rho_hat
            rho = math.hypot(rho_bar, beta)
            cosine, sine = rho_bar / rho, beta / rho
            theta, rho_bar = sine * alpha, -cosine * alpha
            phi, phi_bar = cosine * phi_bar, sine * phi_bar
            if calc_var:
                variances += abs(w / rho) ** 2
            x, w = stored(x + phi / rho * w), stored(v - theta / rho * w)
            # Each v is orthogonal to the last w, so w's length needs no pass over it.
            d_norm, w_norm = math.hypot(d_norm, w_norm / rho), math.hypot(1, theta / rho * w_norm)
            # A third rotation, from the right, gives the length of x.
            gamma_bar, rest = -cosine2 * rho, phi - sine2 * rho * z
            x_norm, gamma = math.hypot(z_norm, rest / gamma_bar), math.hypot(gamma_bar, theta)
            cosine2, sine2, z = gamma_bar / gamma, theta / gamma, rest / gamma
            z_norm = math.hypot(z_norm, z)

            condition, r_norm = a_norm * d_norm, math.hypot(phi_bar, damped)
            ar_norm = alpha * abs(sine * phi)
            gradient = ar_norm / (a_norm * r_norm + _EPS)
            stop = limits.reached(count, r_norm, gradient, a_norm * x_norm, condition)
            report(count, r_norm)
            if show:
                print(f"{count:6d}  residual {r_norm:.3e}  condition {condition:.1e}  istop {stop}")
    squared = (r_norm - damp * z_norm) * (r_norm + damp * z_norm)
    plain = math.copysign(math.sqrt(abs(squared)), squared) if damp > 0 else r_norm
    return x, stop, count, plain, r_norm, a_norm, condition, ar_norm, x_norm, variances


class _Iterate(NamedTuple):
    x: Array
    r_norm: float
    ar_norm: float
    a_norm: float
    condition: float


def _lsmr_iterates(
    a: LinearOperator, x: Array, residual: Array, damp: float
) -> Iterator[tuple[list[Array], _Iterate]]:
    """Yield the start and each later iterate, with its length. The names are the paper's."""
    steps = read_ahead(_bidiagonal(a, residual), 2 * _STRETCH)
    (beta, alpha), h = next(steps)
    alpha_bar, zeta_bar, h_bar = alpha, alpha * beta, zeros(len(x), x.dtype)
    yield [norm(x)], _Iterate(x, beta, zeta_bar, alpha, 1.0)
    rho = rho_bar = cosine_bar = rho_dot = 1.0
    sine_bar = zeta = beta_dot = theta_tilde = tau = damped = a_norm = 0.0
    beta_ddot, diagonal = beta, list[float]()
    while abs(zeta_bar) > 0:
        a_norm = math.hypot(a_norm, alpha)
        (beta, alpha), v = next(steps)
        a_norm, last_rho, last_rho_bar, last_zeta = math.hypot(a_norm, beta), rho, rho_bar, zeta
        # Rotations remove the damping, the subdiagonal, and then the transpose's subdiagonal.
        cosine_hat, sine_hat, alpha_hat = rotation(alpha_bar, damp)
        cosine, sine, rho = rotation(alpha_hat, beta)
        theta, alpha_bar = sine * alpha, cosine * alpha
        theta_bar, pivot = sine_bar * rho, cosine_bar * rho
        cosine_bar, sine_bar, rho_bar = rotation(pivot, theta)
        zeta, zeta_bar = cosine_bar * zeta_bar, -sine_bar * zeta_bar
        h_bar = h - theta_bar / last_rho_bar * (rho / last_rho) * h_bar
        x, h = x + zeta / rho / rho_bar * h_bar, v - theta / rho * h

        # The same rotations of the right-hand side, and a fourth, give the residual's length.
        damped = math.hypot(damped, sine_hat * beta_ddot)
        beta_hat, beta_ddot = cosine * cosine_hat * beta_ddot, -sine * cosine_hat * beta_ddot
        cosine_tilde, sine_tilde, rho_tilde = rotation(rho_dot, theta_bar)
        tau = (last_zeta - theta_tilde * tau) / rho_tilde
        theta_tilde, rho_dot = sine_tilde * rho_bar, cosine_tilde * rho_bar
        beta_dot = cosine_tilde * beta_hat - sine_tilde * beta_dot
        r_norm = math.hypot(damped, beta_dot - (zeta - theta_tilde * tau) / rho_dot, beta_ddot)
        # SciPy counts the 1 that rho_bar starts from among the largest, but not the smallest.
        condition = max(1, pivot, *diagonal) / min([pivot, *diagonal])
        diagonal = [min([rho_bar, *diagonal]), max([rho_bar, *diagonal])]
        length = norm(stored(x, h_bar))
        stored(h)
        yield [length], _Iterate(x, r_norm, abs(zeta_bar), a_norm, condition)


def lsmr(
    A: OperatorLike,
    b: ArrayLike,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    maxiter: int | None = None,
    show: bool = False,
    x0: ArrayLike | None = None,
    *,
    progress: bool = False,
) -> tuple[Array, int, int, float, float, float, float, float]:
    """Minimise what `lsqr` does, with a gradient that falls at every step.

    Returns SciPy's ``x, istop, itn, normr, normar, norma, conda, normx``.

    >>> gl.scipy.sparse.linalg.lsmr([[1], [1]], [1, 2])[0].round(6)
    array([1.5])
    """
    a, b, x = _as_problem(A, b, x0)
    limit = min(a.shape) if maxiter is None else maxiter
    limits = _Limits(atol, btol, conlim, limit, float(norm(b)))
    residual = b if x0 is None else b - a.matvec(x)
    x = x.astype(np.promote_types(x.dtype, float), copy=False)
    iterates = read_ahead(_lsmr_iterates(a, x, residual, float(damp)), 2 * _STRETCH)
    x, r_norm, ar_norm, a_norm, condition = next(iterates)[1]
    stop, count, x_norm = 7 if math.isnan(ar_norm) else 0, 0, 0.0
    if ar_norm and not limits.b_norm:
        x, limit = zeros(len(x), x.dtype), 0
    with progress_bar("lsmr", limit, progress) as report:
        while not stop and count < limit and ar_norm:
            (x_norm,), (x, r_norm, ar_norm, a_norm, condition) = next(iterates)
            count += 1
            gradient = ar_norm / a_norm / r_norm if r_norm else math.inf
            stop = limits.reached(count, r_norm, gradient, a_norm * x_norm, condition)
            report(count, r_norm)
            if show:
                print(f"{count:6d}  residual {r_norm:.3e}  condition {condition:.1e}  istop {stop}")
    return x, stop, count, r_norm, ar_norm, a_norm, condition, x_norm
