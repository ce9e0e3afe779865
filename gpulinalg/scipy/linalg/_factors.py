"""LU and Cholesky factors, and the determinant."""

from __future__ import annotations

import warnings

import numpy as np

from ..._core.array.array import Array
from ..._core.array.results import computed
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import gather, offsets_in, positions
from ..._core.types import ArrayLike
from ..._ir.dtypes import FLOAT64, real_dtype
from ..._ir.layout import dense
from ...numpy import linalg as numpy_linalg
from ...numpy._creation.filling import empty, eye
from ...numpy._creation.grids import tril, triu
from ...numpy._elementwise.selecting import where
from ...numpy._shapes.joining import concatenate
from ...numpy._shapes.moving import atleast_2d
from ...numpy._shapes.reshaping import broadcast_to
from ...numpy._sorting.ordering import argsort
from ...numpy.linalg._routines.columns import diagonal
from ...numpy.linalg._routines.elimination import LU
from ...numpy.linalg._routines.runner import run
from ._inputs import first_singular, lapack_dtype, require_finite, stack_of_matrices


def take_rows(a: Array, rows: Array) -> Array:
    """Reorder each matrix's rows. Unlike indexing, this does not wait to check their range."""
    stack = np.broadcast_shapes(a.shape[:-2], rows.shape[:-1])
    shape = (*stack, rows.shape[-1], a.shape[-1])
    if 0 in shape:
        return empty(shape, a.dtype)
    table = broadcast_to(computed(a, "it is indexed"), stack + a.shape[-2:])
    picks: list[Array | int] = [*range(len(stack)), rows[..., None], len(shape) - 1]
    return gather(table, offsets_in(table, picks, shape), dense(shape, a.dtype))


def _take(vectors: Array, places: Array) -> Array:
    return take_rows(vectors[..., None], places)[..., 0]


def row_order(pivots: Array, m: int) -> Array:
    """Return the order of `m` rows after step i has swapped rows i and ``pivots[i] >= i``.

    Step i settles place i with the row that is then at ``pivots[i]``. That is its first row,
    unless an earlier step j put there the row then at j, about which the same holds. Those chains
    of steps are followed by pointer doubling, in log2(m) launches and no memory beyond vectors.
    """
    steps = positions(m)
    stack, k = pivots.shape[:-1], pivots.shape[-1]
    if not pivots.size:
        return broadcast_to(steps, (*stack, m))
    targets = pivots.astype(steps.dtype)
    if k < m:
        targets = concatenate([targets, broadcast_to(steps[k:], (*stack, m - k))], -1)

    def last_step_into(places: Array) -> Array:
        is_earlier = steps < steps[:, None]
        hits = is_earlier & (targets[..., None, :] == places[..., None])
        return where(hits, steps, -1).max(-1)

    previous = last_step_into(steps)
    origin = where(previous < 0, steps, previous)
    for _ in range(max(m - 2, 0).bit_length()):
        origin = _take(origin, origin)
    previous = last_step_into(targets)
    return where(previous < 0, targets, _take(origin, ufuncs.maximum(previous, 0)))


def _packed_lu(a: ArrayLike, check_finite: bool) -> tuple[Array, Array]:
    a = stack_of_matrices(a)
    a = as_array(a, lapack_dtype(a))
    require_finite(check_finite, a)
    if not a.size:
        return empty(a.shape, a.dtype), empty((*a.shape[:-2], min(a.shape[-2:])), np.int32)
    factors, pivots = run(LU, a)
    return factors, pivots


def lu_factor(
    a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Array]:
    """Return L and U in one matrix, and the row swapped with each row, for `lu_solve`.

    A singular matrix gives SciPy's ``LinAlgWarning``.

    >>> gl.scipy.linalg.lu_factor([[1, 3], [2, 2]])
    (array([[2. , 2. ],
           [0.5, 2. ]]), array([1, 1], dtype=int32))
    """
    factors, pivots = _packed_lu(a, check_finite)
    if message := first_singular(diagonal(factors)):
        from scipy.linalg import LinAlgWarning

        warnings.warn(message, LinAlgWarning, stacklevel=2)
    return factors, pivots


def lu(
    a: ArrayLike,
    permute_l: bool = False,
    overwrite_a: bool = False,
    check_finite: bool = True,
    p_indices: bool = False,
) -> tuple[Array, ...]:
    """Factorise each matrix as ``P @ L @ U``, or with `permute_l` return ``P @ L`` and U.

    With `p_indices`, P is a vector of rows, such that the matrix is ``L[P] @ U``.

    >>> gl.scipy.linalg.lu([[1, 3], [2, 2]], permute_l=True)[0]
    array([[0.5, 1. ],
           [1. , 0. ]])
    """
    factors, pivots = _packed_lu(a, check_finite)
    m, k = factors.shape[-2], pivots.shape[-1]
    lower = where(eye(m, k, dtype=bool), 1, tril(factors[..., :k]))
    upper = triu(factors[..., :k, :])
    if permute_l:
        return take_rows(lower, argsort(row_order(pivots, m))), upper
    order = row_order(pivots, m if k else 0)  # SciPy's P is empty when there are no columns
    if p_indices:
        return argsort(order).astype(np.int32), lower, upper
    matrix = positions(order.shape[-1])[:, None] == order[..., None, :]
    return matrix.astype(real_dtype(factors.dtype)), lower, upper


def cholesky(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> Array:
    """Return the upper, or `lower`, factor of each positive definite matrix, from that triangle.

    >>> gl.scipy.linalg.cholesky([[4, 2], [2, 10]])
    array([[2., 1.],
           [0., 3.]])
    """
    a = stack_of_matrices(atleast_2d(a), square=True)
    a = as_array(a, lapack_dtype(a))
    require_finite(check_finite, a)
    return numpy_linalg.cholesky(a, upper=not lower)


def cho_factor(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """Return the Cholesky factor and `lower`, as `cho_solve` takes them.

    >>> gl.scipy.linalg.cho_factor([[4, 2], [2, 10]], lower=True)
    (array([[2., 0.],
           [1., 3.]]), True)
    """
    return cholesky(a, lower, overwrite_a, check_finite), lower


def det(a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """Return the determinant of each matrix, always in double precision.

    >>> print(gl.scipy.linalg.det([[0, 1], [1, 0]]))
    -1.0
    """
    a = stack_of_matrices(a, square=True)
    dtype = np.promote_types(lapack_dtype(a), FLOAT64)
    require_finite(check_finite, a)
    return numpy_linalg.det(as_array(a, dtype))
