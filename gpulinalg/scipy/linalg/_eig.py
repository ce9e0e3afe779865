"""Eigenproblems with no symmetry."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.fallback import on_host
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike
from ..._options import options
from ...numpy import linalg as numpy_linalg
from ...numpy._creation.filling import empty, ones_like
from ...numpy._elementwise.selecting import where
from ...numpy._rearranging.repeating import roll
from ...numpy._shapes.joining import stack
from ...numpy.linalg._inputs import work_dtype
from ...numpy.linalg._routines.columns import adjoint, identity, largest_parts
from ...numpy.linalg._routines.elimination import INV, LU
from ...numpy.linalg._routines.runner import run
from ...numpy.linalg._routines.spectral import EIG, EIGVALS
from ._inputs import checked_matrices
from ._solving import lu_solve

# A left vector is accepted if its residual is up to this many roundings, for each row, of the
# matrix's largest element. LAPACK's own are within a few.
_ROUNDINGS = 64
# Inverse iteration takes a shifted copy of the matrix for each vector, up to so many elements in all.
_ITERATED_ELEMENTS = 1 << 25


def _normalised(left: Array, values: Array, is_real: bool) -> Array:
    """As in LAPACK, give each column length 1 and a real largest element."""
    is_largest = positions(left.shape[-1])[:, None] == abs(left).argmax(-2, keepdims=True)
    left = where(is_largest, 1, left / where(is_largest, left, 0).sum(-2, keepdims=True))
    if is_real:
        side = values.imag[..., None, :]
        left = where(side == 0, left.real, where(side < 0, roll(left, 1, -1).conj(), left))
    return left / numpy_linalg.norm(left, axis=-2, keepdims=True)


def _candidates(a: Array, values: Array, right: Array, rounding: Array) -> Iterator[Array]:
    """Yield the left vectors by a cheap way, and then by one that nearly dependent `right` suit."""
    yield adjoint(run(INV, right, check=False)[0])
    n = a.shape[-1]
    if a.size * n <= _ITERATED_ELEMENTS:
        # One step of inverse iteration from each right vector. A zero pivot becomes a rounding.
        shifts = (values + 2 * rounding[..., 0]).conj()[..., None, None]
        factors, pivots = run(LU, adjoint(a)[..., None, :, :] - shifts * identity(n, n))
        factors = where(identity(n, n) & (factors == 0), rounding[..., None], factors)
        yield lu_solve((factors, pivots), right.mT[..., None], check_finite=False)[..., 0].mT


def _left_vectors(a: Array, values: Array, right: Array) -> Array | None:
    """Return them, or None if no way gives small residuals. cuSOLVER finds only the right ones."""
    rounding = a.shape[-1] * float(np.finfo(a.dtype).eps) * largest_parts(a)
    for candidate in _candidates(a, values, right, rounding):
        left = _normalised(candidate, values, a.dtype.kind == "f")
        with options(matmul_precision="full"):
            residual = abs(adjoint(a) @ left - left * values.conj()[..., None, :])
        if ((residual <= _ROUNDINGS * rounding) | ~ufuncs.isfinite(rounding)).all():
            return left
    return None


def _standard(a: Array, left: bool, right: bool) -> list[Array] | None:
    """Return the values and the vectors that are wanted, all complex."""
    if not a.size:
        dtype = np.promote_types(a.dtype, np.complex64)
        return [empty(shape, dtype) for shape in (a.shape[:-1], *[a.shape] * (left + right))]
    if not left:
        return run(EIG if right else EIGVALS, a)
    work = as_array(a, work_dtype(a.dtype))
    values, vectors = run(EIG, work)
    if (left_vectors := _left_vectors(work, values, vectors)) is None:
        return None
    dtype = np.promote_types(a.dtype, np.complex64)
    return [as_array(x, dtype) for x in (values, left_vectors, *[vectors] * right)]


def eig(
    a: ArrayLike,
    b: ArrayLike | None = None,
    left: bool = False,
    right: bool = True,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    homogeneous_eigvals: bool = False,
) -> Array | tuple[Array, ...]:
    """Return each matrix's complex eigenvalues, and its `left` and `right` unit vectors as columns.

    The vectors are real if the matrices and all their values are, so for real input it waits.
    The generalised problem ``a @ v = w * b @ v`` runs on the host. So do the left vectors of
    some large matrices that are nearly defective.

    >>> values, vectors = gl.scipy.linalg.eig([[2, 0], [0, 3]])
    >>> gl.sort_cuda(values), vectors.dtype
    (array([2.+0.j, 3.+0.j]), dtype('float64'))
    """
    a = checked_matrices(a, check_finite, square=True)
    parts = _standard(a, bool(left), bool(right)) if b is None else None
    if parts is None:
        import scipy.linalg

        name = "eig with left vectors of a defective matrix" if b is None else "generalised eig"
        arguments = a, b, left, right, False, False, check_finite, homogeneous_eigvals
        result: Array | list[Array] = on_host(name, scipy.linalg.eig, arguments, {})
        return result if isinstance(result, Array) else tuple(result)
    values, *vectors = parts
    if vectors and a.dtype.kind == "f" and not (abs(values.imag) > 0).any():
        vectors = [x.real.copy() for x in vectors]
    if homogeneous_eigvals:
        values = stack([values, ones_like(values)], -2)
    return (values, *vectors) if vectors else values


def eigvals(
    a: ArrayLike,
    b: ArrayLike | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    homogeneous_eigvals: bool = False,
) -> Array:
    """Return the eigenvalues that `eig` would, in no set order.

    >>> gl.sort_cuda(gl.scipy.linalg.eigvals([[1, 5], [0, 2]]))
    array([1.+0.j, 2.+0.j])
    """
    values = eig(a, b, False, False, overwrite_a, overwrite_b, check_finite, homogeneous_eigvals)
    assert isinstance(values, Array)
    return values
