"""The SVD, and the bases and rotations that it gives."""

from __future__ import annotations

import numpy as np

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike
from ..._ir.dtypes import real_dtype
from ..._options import options
from ...numpy import linalg as numpy_linalg
from ...numpy.linalg._inputs import work_dtype
from ...numpy.linalg._routines.columns import adjoint
from ._inputs import (
    check_choice,
    checked_matrices,
    common_count,
    lapack_dtype,
    require_finite,
    stack_of_matrices,
)

_DRIVERS = ("gesdd", "gesvd")


def svd(
    a: ArrayLike,
    full_matrices: bool = True,
    compute_uv: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> Array | tuple[Array, Array, Array]:
    """Factorise each matrix as ``(U * s) @ Vh``, with the singular values `s` descending.

    U and Vh are square with `full_matrices`. Without `compute_uv`, the result is `s` alone.

    >>> gl.scipy.linalg.svd([[0, 2], [-3, 0]])[1]
    array([3., 2.])
    """
    check_choice("lapack_driver", lapack_driver, _DRIVERS)
    if not compute_uv:
        return svdvals(a, overwrite_a, check_finite)
    u, s, vh = numpy_linalg.svd(checked_matrices(a, check_finite), full_matrices)
    return u, s, vh


def svdvals(a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """Return the descending singular values of each matrix.

    >>> gl.scipy.linalg.svdvals([[0, 2], [-3, 0]])
    array([3., 2.])
    """
    return numpy_linalg.svdvals(checked_matrices(a, check_finite))


def _rank(a: Array, s: Array, rcond: float | None) -> int:
    rcond = float(np.finfo(a.dtype).eps) * max(a.shape[-2:]) if rcond is None else rcond
    return common_count((s > s[..., :1] * rcond).sum(-1), "independent columns")


def orth(A: ArrayLike, rcond: float | None = None) -> Array:
    """Return orthonormal columns that span each range. The ranks in a stack must be equal.

    Singular values up to `rcond` times the largest count as zero.

    >>> abs(gl.scipy.linalg.orth([[3, 6], [4, 8]]))
    array([[0.6],
           [0.8]])
    """
    a = checked_matrices(A, True)
    u, s, _ = numpy_linalg.svd(a, full_matrices=False)
    return u[..., : _rank(a, s, rcond)].copy()


def null_space(
    A: ArrayLike,
    rcond: float | None = None,
    *,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> Array:
    """Return orthonormal columns that span each null space. The ranks in a stack must be equal.

    Singular values up to `rcond` times the largest count as zero.

    >>> abs(gl.scipy.linalg.null_space([[3, 4]]))
    array([[0.8],
           [0.6]])
    """
    check_choice("lapack_driver", lapack_driver, _DRIVERS)
    a = checked_matrices(A, check_finite)
    _, s, vh = numpy_linalg.svd(a, full_matrices=a.shape[-2] < a.shape[-1])
    return adjoint(vh[..., _rank(a, s, rcond) :, :]).copy()


def polar(a: ArrayLike, side: str = "right") -> tuple[Array, Array]:
    """Return an orthonormal `u` and a semidefinite `p`: ``a = u @ p``, or ``p @ u`` on the "left".

    >>> gl.scipy.linalg.polar([[0, -3], [2, 0]])[1].diagonal()
    array([2., 3.])
    """
    if side not in ("right", "left"):
        raise ValueError(f"side must be 'right' or 'left', not {side!r}")
    a = checked_matrices(a, True)
    left, s, vh = numpy_linalg.svd(as_array(a, work_dtype(a.dtype)), full_matrices=False)
    axes = adjoint(vh) if side == "right" else left
    with options(matmul_precision="full"):
        u, p = left @ vh, (axes * s[..., None, :]) @ adjoint(axes)
    return as_array(u, a.dtype), as_array(p, a.dtype)


def orthogonal_procrustes(
    A: ArrayLike, B: ArrayLike, check_finite: bool = True
) -> tuple[Array, Array]:
    """Return the unitary R that brings ``A @ R`` nearest `B`, and the nuclear norm of ``A^H @ B``.

    R may reflect. `gpulinalg.geometry.rigid_fit` never does.

    >>> gl.scipy.linalg.orthogonal_procrustes([[1, 0], [0, 2]], [[0, 1], [2, 0]])[0].round(9) + 0
    array([[0., 1.],
           [1., 0.]])
    """
    a, b = stack_of_matrices(A, "A"), stack_of_matrices(B, "B")
    if a.shape[-2:] != b.shape[-2:]:
        raise ValueError(f"the shapes of A and B differ: {a.shape} and {b.shape}")
    dtype = lapack_dtype(a, b)
    require_finite(check_finite, a, b)
    a, b = (as_array(x, work_dtype(dtype)) for x in (a, b))
    with options(matmul_precision="full"):
        u, s, vh = numpy_linalg.svd(adjoint(a) @ b)
        return as_array(u @ vh, dtype), as_array(s.sum(-1), real_dtype(dtype))
