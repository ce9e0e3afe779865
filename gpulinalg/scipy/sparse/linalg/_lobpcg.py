"""LOBPCG, after Knyazev (2001), with the orthonormal basis of Hetmaniuk and Lehoucq (2006)."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, cast

import numpy as np
import scipy.linalg

from ...._core.array.array import Array
from ...._core.exchange.inputs import as_array
from ...._core.types import ArrayLike, HostArray
from ...._ir.dtypes import DType, real_dtype
from ....numpy import linalg as numpy_linalg
from ....numpy._creation.filling import eye
from ....numpy._shapes.joining import concatenate, stack
from ...linalg import eigh
from .._types import OperatorLike, Product
from ._blocks import Multiply, combined, host_dtype, orthonormalise, overlaps, unchanged
from ._operator import aslinearoperator
from ._system import keeping, work_dtype

# Products with A are updated with the vectors, and are made afresh this often, as rounding adds up.
_REFRESH = 20


class _Problem(NamedTuple):
    a: Multiply
    b: Multiply
    precondition: Multiply
    #: Orthonormal columns, to which the answer is orthogonal.
    constraints: Array
    largest: bool
    tolerance: float


class _Iterate(NamedTuple):
    values: HostArray
    x: Array
    errors: HostArray


def _as_product(matrix: OperatorLike | Product | None, name: str) -> Multiply:
    if matrix is None:
        return unchanged
    if callable(matrix) and not hasattr(matrix, "matvec"):
        function: Product = matrix
    else:
        function = aslinearoperator(cast(OperatorLike, matrix)).matmat

    def multiply(block: Array) -> Array:
        result = as_array(function(block))
        if result.shape != block.shape:
            raise ValueError(f"{name} changed the shape {block.shape} to {result.shape}")
        return result

    return multiply


def _independent(block: Array, basis: Array, metric: Multiply, name: str) -> Array:
    try:
        q, _, r = orthonormalise(block, basis, metric)
    except np.linalg.LinAlgError as error:
        raise ValueError(f"the {name} cannot be orthonormalised: {error}") from None
    rounding = 10 * len(r) * np.finfo(block.dtype).eps * abs(r).max(0, initial=0)
    if len(r) < block.shape[1] or (abs(r.diagonal()) <= rounding).any():
        raise ValueError(f"Linearly dependent {name}")
    return q


def _iterates(problem: _Problem, x: Array) -> Iterator[_Iterate]:
    """Yield the Ritz pairs of an orthonormal `x`, and better ones until they have converged."""
    a, b, precondition, constraints, largest, tolerance = problem
    k, space, image, age = x.shape[1], x, a(x), 0
    while True:
        weighted = b(space)
        grams = stack([overlaps(space, image), overlaps(space, weighted)]).get()
        gram_a, gram_b = (grams + grams.conj().mT).astype(host_dtype(x.dtype)) / 2
        values, weights = scipy.linalg.eigh(gram_a, gram_b)
        if largest:
            values, weights = values[::-1], weights[:, ::-1]
        wanted, rest = weights[:, :k], weights[:, k:]
        x, ax = combined(space, wanted), combined(image, wanted)
        bx = x if weighted is space else combined(weighted, wanted)
        residuals = ax - bx * values[:k].astype(real_dtype(x.dtype))
        errors = numpy_linalg.norm(residuals, axis=0).get()
        yield _Iterate(values[:k], x, errors)
        active = np.flatnonzero(errors > tolerance)
        if not len(active):
            return
        # Each step just taken, less its part along the new x, in terms of the other Ritz vectors.
        steps = rest.conj().T @ gram_b[:, k:] @ wanted[k:, active]
        turn = rest @ np.linalg.qr(steps).Q
        known = concatenate([constraints, x, combined(space, turn)], 1)
        w = orthonormalise(precondition(residuals[:, active]), known, b).q
        if not w.shape[1]:
            return
        space, age = concatenate([known[:, constraints.shape[1] :], w], 1), age + 1
        image = concatenate([ax, combined(image, turn), a(w)], 1) if age % _REFRESH else a(space)


def _dense(a: Multiply, b: Multiply, n: int, k: int, largest: bool) -> tuple[Array, Array]:
    # Integers leave the dtype to the matrices.
    identity = eye(n, dtype=np.int8)
    matrices = [f(identity) for f in (a, b) if f is not unchanged]
    dtype = work_dtype(*(matrix.dtype for matrix in matrices))
    values, vectors = eigh(*(matrix.astype(dtype) for matrix in matrices))
    chosen = slice(None, -k - 1, -1) if largest else slice(k)
    return values[chosen], vectors[:, chosen]


def _in(dtype: DType, multiply: Multiply) -> Multiply:
    return multiply if multiply is unchanged else keeping(dtype, multiply)


def lobpcg(
    A: OperatorLike | Product,
    X: ArrayLike,
    B: OperatorLike | Product | None = None,
    M: OperatorLike | Product | None = None,
    Y: ArrayLike | None = None,
    tol: float | None = None,
    maxiter: int | None = None,
    largest: bool = True,
    verbosityLevel: int = 0,
    retLambdaHistory: bool = False,
    retResidualNormsHistory: bool = False,
    restartControl: int = 20,
) -> tuple[Array | list[Array], ...]:
    """Return the largest or smallest eigenvalues of ``A @ x = w * B @ x``, and their vectors.

    `X` has a guess at each vector, `M` is a preconditioner, and the vectors are kept orthogonal to
    `Y`. It warns if a residual's norm is above `tol` after `maxiter` iterations, 20 by default.
    `restartControl` has no effect, since the basis is kept orthonormal.

    >>> a = gl.scipy.sparse.diags_array(np.arange(1.0, 11))
    >>> gl.scipy.sparse.linalg.lobpcg(a, np.ones((10, 1)), maxiter=40)[0].round(6)
    array([10.])
    """
    if X is None or (x := as_array(X)).ndim != 2:
        raise ValueError("expected rank-2 array for argument X")
    if Y is not None and np.ndim(Y) != 2:
        warnings.warn(f"Y has {np.ndim(Y)} dimensions, not 2, so it is ignored", stacklevel=2)
        Y = None
    if x.dtype.kind not in "fc":
        warnings.warn(f"X has dtype {x.dtype}, so it is cast to float32", stacklevel=2)
        x = x.astype(np.float32)
    (n, k), y = x.shape, x[:, :0] if Y is None else as_array(Y)
    a, b, m = _as_product(A, "A"), _as_product(B, "B"), _as_product(M, "M")
    if not k or len(y) != n:
        raise ValueError(f"X of {x.shape} needs a column, and as many rows as Y of {y.shape}")
    if n - y.shape[1] < 5 * k:
        message = f"The problem size {n - y.shape[1]} is under 5 blocks of {k}, so eigh solves it"
        warnings.warn(message, stacklevel=2)
        if Y is not None:
            raise NotImplementedError("the dense eigensolver takes no constraints")
        return _dense(a, b, n, min(k, n), largest)
    tolerance = tol if tol is not None and tol > 0 else n * math.sqrt(np.finfo(x.dtype).eps)
    # Functions tell their dtypes only by a product.
    dtype = work_dtype(x.dtype, a(x[:, :1]).dtype, b(x[:, :1]).dtype)
    a, b, m = (_in(dtype, f) for f in (a, b, m))
    y = y.astype(dtype)
    if y.shape[1]:
        y = _independent(y, y[:, :0], b, "constraints")
    problem = _Problem(a, b, m, y, largest, tolerance)
    start = _independent(x.astype(dtype), y, b, "initial approximations")
    history: list[tuple[HostArray, HostArray]] = []
    best, least, length = start, math.inf, 0
    # SciPy takes one step more than `maxiter`.
    for count, (values, x, errors) in enumerate(
        islice(_iterates(problem, start), (20 if maxiter is None else max(maxiter, -1)) + 2)
    ):
        history.append((values, errors))
        if errors.mean() < least or errors.max() <= tolerance:
            best, least, length = x, errors.mean(), count + 1
        if verbosityLevel:
            print(f"{count:6d}  eigenvalues {values}  residuals {errors}")
    values, x, errors = next(_iterates(problem, best))
    if not errors.max() <= tolerance:
        message = (
            f"Exited at iteration {len(history) - 1} with accuracies {errors}, not {tolerance}"
        )
        warnings.warn(message, stacklevel=2)
    tables = np.array([*history[:length], (values, errors)], real_dtype(dtype)).swapaxes(0, 1)
    asked = [retLambdaHistory, retResidualNormsHistory]
    lists = [
        list(as_array(table[:, 0] if k == 1 else table)) for table in tables[np.array(asked, bool)]
    ]
    return as_array(values.astype(real_dtype(dtype))), x, *lists
