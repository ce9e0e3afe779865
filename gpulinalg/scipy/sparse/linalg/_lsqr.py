"""LSQR, after Paige and Saunders (1982). Vectors are on the device, and the rotations on the host."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ...._core.array.array import Array
from ...._core.calls import ufuncs
from ...._core.exchange.inputs import as_array
from ...._core.types import ArrayLike
from ....numpy._creation.filling import zeros
from ....numpy._elementwise.selecting import where
from ....numpy._shapes.joining import stack
from ....numpy._shapes.moving import atleast_1d
from .._types import OperatorLike
from ._operator import LinearOperator, aslinearoperator
from ._system import as_vector, norm, progress_bar, stored, work_dtype

# Steps that are queued between waits. Each holds one vector until then.
_STRETCH = 4
_EPS = float(np.finfo(float).eps)


def _unit(vector: Array) -> tuple[Array, Array]:
    length = norm(vector)
    # Dividing by a length that overflowed would give zeros, which pass for an exact solution.
    length = where(ufuncs.isinf(length), np.nan, length)
    return where(length == 0, vector, vector / length), length


def _bidiagonal(a: LinearOperator, u: Array) -> Iterator[tuple[float, float, Array]]:
    """Yield beta, alpha and v for each step of Golub and Kahan's process, from the residual `u`."""
    v: Array | None = None
    alpha: Array | float = 0.0
    while True:
        lengths, vectors = [], []
        for _ in range(_STRETCH):
            u, beta = _unit(u if v is None else a.matvec(v) - alpha * u)
            v, alpha = _unit(a.rmatvec(u) if v is None else a.rmatvec(u) - beta * v)
            lengths += [beta, alpha]
            vectors.append(v)
        found = stack(lengths).tolist()
        while vectors:
            yield found.pop(0), found.pop(0), vectors.pop(0)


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
    a = aslinearoperator(A)
    n, b = a.shape[1], as_vector(atleast_1d(as_array(b).squeeze()), "b", a, 0)
    x = zeros(n, b.dtype) if x0 is None else as_vector(x0, "x0", a, 1)
    dtype = work_dtype(a.dtype, b.dtype, x.dtype)
    b, x = b.astype(dtype, copy=False), x.astype(dtype)
    variances = zeros(n, b.real.dtype)
    limit = 2 * n if iter_lim is None else iter_lim
    b_norm = float(norm(b))
    steps = _bidiagonal(a, b if x0 is None else b - a.matvec(x))
    phi_bar, alpha, w = next(steps)
    rho_bar, r_norm, ar_norm = alpha, phi_bar, alpha * phi_bar
    stop = count = 0
    a_norm = condition = x_norm = z_norm = d_norm = damped = z = sine2 = 0.0
    w_norm, cosine2 = 1.0, -1.0
    with progress_bar("lsqr", limit, progress) as report:
        while not stop and count < limit and (count or ar_norm != 0):
            count, earlier = count + 1, alpha
            beta, alpha, v = next(steps)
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
            ar_norm, reach = alpha * abs(sine * phi), b_norm + a_norm * x_norm
            gradient, inverse = ar_norm / (a_norm * r_norm + _EPS), 1 / (condition + _EPS)
            reasons = [
                r_norm <= btol * b_norm + atol * a_norm * x_norm,
                gradient <= atol,
                conlim > 0 and inverse <= 1 / conlim,
                1 + r_norm / reach <= 1,
                1 + gradient <= 1,
                1 + inverse <= 1,
                count >= limit or math.isnan(r_norm),
            ]
            stop = reasons.index(True) + 1 if any(reasons) else 0
            report(count, r_norm)
            if show:
                print(f"{count:6d}  residual {r_norm:.3e}  condition {condition:.1e}  istop {stop}")
    squared = (r_norm - damp * z_norm) * (r_norm + damp * z_norm)
    plain = math.copysign(math.sqrt(abs(squared)), squared) if damp > 0 else r_norm
    return x, stop, count, plain, r_norm, a_norm, condition, ar_norm, x_norm, variances
