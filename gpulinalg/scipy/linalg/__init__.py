"""``scipy.linalg`` on the device. Every function takes stacks of matrices.

No input is ever overwritten: ``overwrite_a`` and ``overwrite_b`` only permit it.
``check_finite`` waits for the device, so ``options(check_linalg=False)`` turns it off too.
"""

from __future__ import annotations

from numpy.linalg import LinAlgError

from .. import _namespace
from ._banded import solve_banded, solveh_banded
from ._binomial_matrices import invhilbert, invpascal, pascal
from ._eig import eig, eigvals
from ._exponential import expm
from ._factors import cho_factor, cholesky, det, lu, lu_factor
from ._least_squares import lstsq, pinv, pinvh
from ._norm import norm
from ._qr import qr
from ._solving import cho_solve, inv, lu_solve, solve, solve_triangular
from ._special_matrices import (
    block_diag,
    circulant,
    companion,
    convolution_matrix,
    dft,
    diagsvd,
    fiedler,
    fiedler_companion,
    hadamard,
    hankel,
    helmert,
    hilbert,
    leslie,
    toeplitz,
)
from ._spectral import eigh, eigvalsh
from ._svd import null_space, orth, orthogonal_procrustes, polar, svd, svdvals
from ._tridiagonal import eigh_tridiagonal, eigvalsh_tridiagonal

__all__ = [
    "LinAlgError",
    "block_diag",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "circulant",
    "companion",
    "convolution_matrix",
    "det",
    "dft",
    "diagsvd",
    "eig",
    "eigh",
    "eigh_tridiagonal",
    "eigvals",
    "eigvalsh",
    "eigvalsh_tridiagonal",
    "expm",
    "fiedler",
    "fiedler_companion",
    "hadamard",
    "hankel",
    "helmert",
    "hilbert",
    "inv",
    "invhilbert",
    "invpascal",
    "leslie",
    "lstsq",
    "lu",
    "lu_factor",
    "lu_solve",
    "norm",
    "null_space",
    "orth",
    "orthogonal_procrustes",
    "pascal",
    "pinv",
    "pinvh",
    "polar",
    "qr",
    "solve",
    "solve_banded",
    "solve_triangular",
    "solveh_banded",
    "svd",
    "svdvals",
    "toeplitz",
]


_namespace.publish(globals())
