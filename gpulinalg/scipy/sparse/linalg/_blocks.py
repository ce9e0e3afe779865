"""Blocks of vectors, one to a column, under the inner product of a positive definite matrix."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ...._core.array.array import Array
from ...._core.types import HostArray
from ...._ir.dtypes import DType
from ....numpy._elementwise.selecting import where
from ....numpy._shapes.joining import concatenate

Multiply: TypeAlias = Callable[[Array], Array]

# Each pass gains half the digits, so more than these mean that the inner product is none.
_MOST_PASSES = 8
# A pass is the last if its Gram matrix has no eigenvalue below this: rounding against passes.
_WELL_CONDITIONED = 1 / 16


def unchanged(block: Array) -> Array:
    return block


def overlaps(left: Array, right: Array) -> Array:
    """Return each left column's inner product with each right one, conjugating only the right."""
    return (left.T @ right.conj()).conj()


def combined(block: Array, weights: HostArray) -> Array:
    return block @ weights.astype(block.dtype)


def host_dtype(dtype: DType) -> DType:
    return np.promote_types(dtype, float)


class Factors(NamedTuple):
    """A block as ``basis @ along + q @ r``."""

    q: Array
    along: HostArray
    r: HostArray


def orthonormalise(block: Array, basis: Array, metric: Multiply, recent: int = 0) -> Factors:
    """Extend an orthonormal `basis` to span `block`, leaving out what is only rounding.

    Each pass projects and takes a Cholesky QR step, with one wait. Before those it projects
    against the columns from `recent` on, which hold most of the block in a Krylov method.
    """
    eps, size = float(np.finfo(block.dtype).eps), basis.shape[1]
    # Squares of a physical problem's numbers can leave the range of single precision.
    scales = abs(block).max(0, keepdims=True)
    block = block / where(scales == 0, 1, scales)
    first = overlaps(basis[:, recent:], metric(block))
    block = block - basis[:, recent:] @ first
    waiting = [scales, first]
    for _ in range(_MOST_PASSES):
        parts = overlaps(basis, metric(block))
        block = block - basis @ parts
        width = block.shape[1]
        found = concatenate([*waiting, parts, overlaps(block, metric(block))]).get()
        found = found.astype(host_dtype(block.dtype))
        if not np.isfinite(found).all():
            raise np.linalg.LinAlgError("a product with the matrices gave NaN or infinity")
        removed, gram = found[len(found) - width - size : -width], found[-width:]
        lengths = np.sqrt(abs(gram.diagonal()))
        if waiting:
            r, along = np.diag(found[0]), np.zeros((size, width), found.dtype)
            along[recent:] = found[1 : 1 + size - recent] @ r
            whole = np.hypot.reduce(abs(np.vstack([along, removed @ r, lengths * r])))
            waiting = []
        along += removed @ r
        kept = (lengths[:, None] * abs(r) > eps * whole).any(1)
        if not kept.any():
            return Factors(block[:, :0], along, r[:0])
        lengths = lengths[kept]
        values, vectors = np.linalg.eigh(gram[np.ix_(kept, kept)] / lengths / lengths[:, None])
        # This is the Cholesky factor, made to exist where the columns are dependent.
        root = np.sqrt(np.maximum(abs(values), eps))[:, None] * vectors.conj().T
        factor = np.linalg.qr(root, "r")
        block = combined(block, np.eye(width)[:, kept] / lengths @ np.linalg.inv(factor))
        r = factor * lengths @ r[kept]
        if (
            values[0] > _WELL_CONDITIONED
            and (np.linalg.norm(removed[:, kept], 2, 0) <= lengths).all()
        ):
            return Factors(block, along, r)
    raise np.linalg.LinAlgError("the matrix of the inner product is not positive definite")
