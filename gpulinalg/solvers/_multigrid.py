"""Algebraic multigrid by smoothed aggregation, as a preconditioner."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from .._core.array.array import Array
from .._core.array.results import computed
from .._core.calls import ufuncs
from .._core.exchange.inputs import as_array
from .._core.types import ArrayLike
from .._ir.dtypes import DType
from ..numpy import linalg as numpy_linalg
from ..numpy._creation.filling import ones
from ..numpy._elementwise.selecting import where
from ..numpy._shapes.joining import stack
from ..numpy.random._generators import default_rng
from ..scipy.sparse import csr_array
from ..scipy.sparse._base import as_csr
from ..scipy.sparse._pattern import picked
from ..scipy.sparse._types import MatrixLike
from ..scipy.sparse.linalg._minres import tridiagonal
from ..scipy.sparse.linalg._operator import LinearOperator
from ..scipy.sparse.linalg._system import work_dtype
from ._aggregation import Nodes, aggregates, entry_rows, nodes_of
from ._coarsening import Tentative, smoothed, tentative, with_data

# A matrix of up to this side is inverted: the time of its `eigh` against the launches of a level.
_COARSEST = 400
# The smoother is Chebyshev's polynomial of this degree: products against iterations.
_DEGREE = 2
# It damps the eigenvalues from this share of the spectral radius up. Coarse levels take the rest.
_LOWEST = 0.15
# Lanczos steps that estimate the spectral radius from below, and a margin that makes it a bound.
_STEPS, _MARGIN = 12, 1.1
# A row whose scaled couplings add up to less is left to the smoother, as a fixed unknown's is.
_DECOUPLED = 0.02
# What is within this many roundings of zero belongs to the null space of a singular matrix.
_ROUNDINGS = 100
_WHY = "a multigrid cycle needs it"


class _Smoother(NamedTuple):
    """Jacobi steps whose weights are the inverses of Chebyshev's roots."""

    a: csr_array
    #: Of the diagonal.
    inverse: Array
    weights: list[float]

    def __call__(self, b: Array, x: Array | None = None) -> Array:
        inverse = self.inverse if b.ndim == 1 else self.inverse[:, None]
        for weight in self.weights:
            x = weight * inverse * b if x is None else x + weight * inverse * (b - self.a @ x)
        assert x is not None
        return x


class _Level(NamedTuple):
    smooth: _Smoother
    prolongator: csr_array
    restrictor: csr_array


def _rounding(dtype: DType) -> float:
    return _ROUNDINGS * float(np.finfo(dtype).eps)


def _spectral_radius(a: csr_array, inverse: Array) -> float:
    """Estimate that of ``inverse * a``, with one wait."""
    start = (default_rng(0).random(len(inverse)) - 0.5) * ufuncs.sqrt(abs(a.diagonal()))
    steps = tridiagonal(lambda v: a @ v, lambda v: inverse * v, start.astype(a.dtype))
    scalars = stack([x for pair, _ in islice(steps, _STEPS) for x in pair]).get()
    lower = np.diag(scalars[::2]) + np.diag(np.sqrt(scalars[1:-1:2]), -1)
    return max(float(np.linalg.eigvalsh(lower)[-1]), 1)


def _smoother(a: csr_array, inverse: Array, radius: float) -> _Smoother:
    roots = np.polynomial.chebyshev.chebpts1(_DEGREE)
    roots = np.interp(roots, [-1, 1], [_LOWEST * radius, _MARGIN * radius])
    return _Smoother(a, inverse, (1 / roots).tolist())


def _inverted(a: csr_array, inverse: Array) -> Array:
    """Return the dense inverse, or where there is none a positive definite stand-in for it."""
    scales = ufuncs.sqrt(inverse)[:, None]
    values, vectors = numpy_linalg.eigh(scales * a.toarray() * scales.T)
    half = scales * vectors / ufuncs.sqrt(where(values <= _rounding(a.dtype), 1, values))
    return computed(half @ half.conj().T, _WHY)


def _tentative(a: csr_array, inverse: Array, modes: Array, nodes: Nodes) -> Tentative | None:
    """Return the first form of the prolongator, unless no coarser level would help."""
    rows, scales = entry_rows(a), ufuncs.sqrt(inverse)
    strengths = abs(a.data) * picked(scales, rows) * picked(scales, a.indices)
    is_coupled = with_data(a, strengths) @ ones(len(scales), scales.dtype) > 1 + _DECOUPLED
    is_edge = picked(is_coupled, rows) & picked(is_coupled, a.indices)
    groups = aggregates(rows, a.indices, where(is_edge, strengths, 0), nodes)
    if not 0 < groups.total < nodes.total:
        return None
    found = tentative(groups, where(is_coupled[:, None], modes, 0))
    return found if len(found.modes) else None


def _hierarchy(a: csr_array, modes: Array) -> tuple[list[_Level], Callable[[Array], Array]]:
    """Return the levels from the finest down, and what solves below the last."""
    levels: list[_Level] = []
    nodes, diagonal = nodes_of(modes), a.diagonal().real
    inverse = computed(where(diagonal > 0, 1 / diagonal, 0), _WHY)
    while a.shape[0] > _COARSEST:
        radius = _spectral_radius(a, inverse)
        smooth = _smoother(a, inverse, radius)
        if (found := _tentative(a, inverse, modes, nodes)) is None:
            return levels, smooth.__call__
        p = smoothed(a, inverse, radius, modes, found.prolongator)
        modes, nodes = found.modes, found.nodes
        r = as_csr(p.T.conj(copy=False))
        levels.append(_Level(smooth, p, r))
        # An aggregate that is the whole of a floating part has no stiffness, but for rounding.
        noise = _rounding(a.dtype) * (with_data(r, abs(r.data) ** 2) @ diagonal)
        a = r @ (a @ p)
        diagonal = a.diagonal().real
        inverse = computed(where(diagonal > noise, 1 / diagonal, 0), _WHY)
    dense = _inverted(a, inverse)
    return levels, lambda b: dense @ b


class _Multigrid(LinearOperator):
    """One V-cycle, which is Hermitian."""

    def __init__(self, a: csr_array, modes: Array, is_negated: bool) -> None:
        super().__init__(a.dtype, a.shape)
        self._levels, self._solve = _hierarchy(a, modes)
        self._is_negated = is_negated

    def _cycle(self, b: Array, depth: int) -> Array:
        if depth == len(self._levels):
            return self._solve(b)
        smooth, p, r = self._levels[depth]
        x = smooth(computed(b, _WHY))
        return smooth(b, x + p @ self._cycle(r @ (b - smooth.a @ x), depth + 1))

    def _matvec(self, x: Array) -> Array:
        return self._cycle(-x if self._is_negated else x, 0)

    _matmat = _rmatvec = _rmatmat = _matvec


def _as_definite(matrix: MatrixLike) -> tuple[csr_array, bool]:
    """Return a checked copy with a positive diagonal, and whether that took a change of sign."""
    if hasattr(matrix, "matvec"):
        raise TypeError("multigrid needs the entries of a matrix, not an operator")
    a = as_csr(matrix).copy()
    if a.ndim != 2 or a.shape[0] != a.shape[1] or not a.shape[0]:
        raise ValueError(f"expected a square matrix that is not empty, but got shape={a.shape}")
    a = a.astype(work_dtype(a.dtype), copy=False)
    a.sum_duplicates()
    if not ufuncs.isfinite(a.data).all():
        raise ValueError("the matrix must not contain infs or NaNs")
    rows, diagonal = entry_rows(a), a.diagonal().real
    is_off = rows != a.indices
    couplings = with_data(a, where(is_off, abs(a.data), 0))
    is_free = couplings @ ones(len(diagonal), diagonal.dtype) > 0
    is_negated = bool((is_free & (diagonal < 0)).any())
    if (is_free & ((-diagonal if is_negated else diagonal) <= 0)).any():
        raise ValueError("the matrix is not definite: its diagonal has zeros, or both signs")
    # Fixing an unknown by its row alone leaves its column, and may give it either sign.
    own = where(picked(is_free, a.indices), -a.data if is_negated else a.data, 0)
    a.data = where(is_off | picked(is_free, rows), own, abs(a.data))
    a.eliminate_zeros()
    return a, is_negated


def multigrid(a: MatrixLike, near_null_space: ArrayLike | None = None) -> LinearOperator:
    """Return a preconditioner under which the iterations of `cg` barely grow with the mesh.

    Parameters
    ----------
    a : sparse matrix
        Hermitian, and definite or semidefinite. Fixed unknowns may be removed, or be rows of the
        identity. It is copied.
    near_null_space : array_like of shape (n,) or (n, k), optional
        What costs no energy when nothing is fixed. By default a constant, which suits Laplacians.
        Elasticity needs its rigid-body modes, one to a column.

    Examples
    --------
    >>> a = gl.scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(900, 900))
    >>> gl.scipy.sparse.linalg.cg(a, np.ones(900), M=gl.solvers.multigrid(a), maxiter=20)[1]
    0
    """
    matrix, is_negated = _as_definite(a)
    n = matrix.shape[0]
    modes = ones(n) if near_null_space is None else as_array(near_null_space)
    if modes.ndim not in (1, 2) or len(modes) != n or not modes.size:
        raise ValueError(f"near_null_space must have shape ({n},) or ({n}, k), not {modes.shape}")
    # Far from the origin, a rotation differs from a translation only in its last digits.
    modes = modes.astype(np.promote_types(matrix.dtype, float), casting="same_kind").reshape(n, -1)
    if not (ufuncs.isfinite(modes).all() & modes.any()):
        raise ValueError("near_null_space must be finite, and not all zero")
    return _Multigrid(matrix, modes, is_negated)
