"""Restarted GMRES. The basis is on the device, and the small least-squares problem on the host."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any, cast

import numpy as np

from ...._core.array.array import Array
from ...._core.types import ArrayLike, HostArray
from ...._errstate import float_errors
from ...._ir.dtypes import DType
from ....numpy._creation.filling import empty, zeros
from ....numpy._elementwise.selecting import where
from .._types import OperatorLike
from ._system import as_system, norm, progress_bar

# Columns of the basis that are queued between waits.
_STRETCH = 5
# SciPy's default. A longer cycle converges in fewer steps, and keeps a vector for each.
_RESTART = 20


def _arnoldi(apply: Callable[[Array], Array], basis: Array) -> Iterator[HostArray]:
    """Extend an orthonormal first row, and yield each column of the Hessenberg matrix."""
    steps, eps = len(basis) - 1, float(np.finfo(basis.dtype).eps)
    columns = zeros((steps, steps + 1), basis.dtype)
    for first in range(0, steps, _STRETCH):
        end = min(first + _STRETCH, steps)
        for j in range(first, end):
            w, known = apply(basis[j]), basis[: j + 1]
            before = norm(w)
            for _ in range(2):  # classical Gram-Schmidt done twice is stable, and is four products
                parts = (known @ w.conj()).conj()
                w = w - parts @ known
                columns[j, : j + 1] += parts
            after = norm(w)
            columns[j, j + 1] = where(after <= eps * before, 0, after)
            basis[j + 1] = where(after <= eps * before, 0, w / after)
        for j, column in enumerate(columns[first:end].get(), first):
            yield column[: j + 2]


class _LeastSquares:
    """The QR factors of the Hessenberg matrix so far, by Givens rotations."""

    def __init__(self, length: float, steps: int, dtype: DType) -> None:
        self._r = np.zeros((steps, steps), np.promote_types(dtype, float))
        self._q = np.eye(steps + 1, dtype=self._r.dtype)
        self._length, self.size = length, 0
        self._rounding = 10 * float(np.finfo(dtype).eps)

    def add(self, column: HostArray) -> float:
        """Take in a column, and return the norm of the residual."""
        j, q = self.size, self._q
        column = q[: j + 2, : j + 2] @ column
        a, b = column[j:]
        column[j] = length = math.hypot(abs(a), abs(b))
        turn = (
            np.array([[a.conjugate(), b.conjugate()], [-b, a]]) / length
            if length
            else [[0, 1], [1, 0]]
        )
        q[j : j + 2] = turn @ q[j : j + 2]
        self._r[: j + 1, j] = column[:-1]
        self.size += 1
        return cast(float, self._length * abs(q[j + 1, 0]))

    def solutions(self) -> list[HostArray]:
        """Return the solution, after the shortest one if the matrix is singular but for rounding."""
        r, right = self._r[: self.size, : self.size], self._length * self._q[: self.size, 0]
        y = right.copy()
        for j in reversed(range(self.size)):
            y[j] = y[j] / r[j, j] if r[j, j] else 0
            y[:j] -= y[j] * r[:j, j]
        if not np.isfinite(r).all():
            return [y]
        shortest, _, rank, _ = np.linalg.lstsq(r, right, self._rounding * self.size)
        return [y] if rank == self.size else [shortest, y]


def _trials(x: Array, small: _LeastSquares, basis: Array) -> list[Array]:
    return [x + y.astype(basis.dtype) @ basis[: small.size] for y in small.solutions()]


def _best(
    trials: list[Array], multiply: Callable[[Array], Array], b: Array
) -> tuple[Array, Array, float]:
    """Return the first trial, unless a later one is clearly better, with its residual and its norm."""
    found = [(x, r := b - multiply(x), float(norm(r))) for x in trials]
    return found[-1] if found[-1][2] < found[0][2] / 2 else found[0]


def gmres(
    A: OperatorLike,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: OperatorLike | None = None,
    callback: Callable[[Any], object] | None = None,
    callback_type: str | None = None,
    progress: bool = False,
) -> tuple[Array, int]:
    """Solve a general square system by GMRES, restarted every 20 steps unless `restart` is given.

    Returns what `cg` does, and `maxiter` counts restarts. `callback_type` is "x" for the solution at
    each restart, or "pr_norm" for the relative preconditioned residual at each step. "legacy" is
    the latter with `maxiter` counting steps.

    >>> x, info = gl.scipy.sparse.linalg.gmres([[2, 1], [0, 4]], [3, 4])
    >>> x.round(6), info
    (array([1., 1.]), 0)
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f"Unknown callback_type: {callback_type!r}")
    if restart is not None and restart < 1:
        raise ValueError(f"restart must be at least 1, not {restart}")
    if callback is not None and callback_type is None:
        warnings.warn(
            "gmres was called without specifying `callback_type`", DeprecationWarning, stacklevel=2
        )
    kind = None if callback is None else callback_type or "legacy"
    multiply, precondition, x, b, b_norm, tolerance, maxiter = as_system(
        A, b, x0, M, rtol, atol, maxiter
    )
    if b_norm == 0:
        return x, 0
    apply = precondition or (lambda v: v)
    basis = empty((min(restart or _RESTART, len(b)) + 1, len(b)), b.dtype)
    # A cycle sees the preconditioned residual, so its goal is adjusted by how the true one fares.
    caution, steps = 1.0, 0
    goal = float(norm(apply(b))) * min(1, tolerance / b_norm)
    r = b - multiply(x)
    left = float(norm(r))
    with progress_bar("gmres", maxiter, progress) as report:
        for cycle in range(maxiter):
            if left <= tolerance or not math.isfinite(left):
                break
            length = norm(z := apply(r))
            basis[0] = z / length
            small = _LeastSquares(float(length), len(basis) - 1, b.dtype)
            for column in _arnoldi(lambda v: apply(multiply(v)), basis):
                estimate, steps = float_errors("ignore").run(small.add, column), steps + 1
                if callback is not None and kind != "x":
                    callback(estimate / b_norm)
                is_last = column[-1] == 0 or (kind == "legacy" and steps == maxiter)
                if is_last or not estimate > goal:
                    break
            trials = float_errors("ignore").run(_trials, x, small, basis)
            x, r, left = _best(trials, multiply, b)
            report(cycle + 1, left)
            if callback is not None and kind == "x":
                callback(x)
            if is_last or left <= tolerance:
                break
            eps = float(np.finfo(b.dtype).eps)
            caution = max(eps, caution / 4) if estimate <= goal else min(1, 1.5 * caution)
            goal = estimate * min(caution, tolerance / left)
    return x, 0 if left <= tolerance else maxiter
