"""``scipy.linalg`` on the device. Every function takes stacks of matrices.

No input is ever overwritten: ``overwrite_a`` and ``overwrite_b`` only permit it.
``check_finite`` waits for the device, so ``options(check_linalg=False)`` turns it off too.
"""

from __future__ import annotations

from typing import cast

import numpy as np
from numpy.linalg import LinAlgError

from ... import _pickles
from ..._core.array.array import Array
from ..._core.types import ArrayLike
from ...numpy._creation.filling import zeros
from ...numpy._shapes.moving import atleast_2d
from ._exponential import expm
from ._factors import cho_factor, cholesky, det, lu, lu_factor
from ._solving import cho_solve, inv, lu_solve, solve, solve_triangular
from ._spectral import eigh, eigvalsh, null_space, polar

__all__ = [
    "LinAlgError",
    "block_diag",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "expm",
    "inv",
    "lu",
    "lu_factor",
    "lu_solve",
    "null_space",
    "polar",
    "solve",
    "solve_triangular",
]


def block_diag(*arrs: ArrayLike) -> Array:
    """Return a matrix with the given blocks along its diagonal. A vector is a block of one row.

    >>> gl.scipy.linalg.block_diag([1, 2], 3)
    array([[1, 2, 0],
           [0, 0, 3]])
    """
    blocks = [atleast_2d(block) for block in arrs] or [atleast_2d([])]
    stack = np.broadcast_shapes(*(block.shape[:-2] for block in blocks))
    shape = [sum(block.shape[axis] for block in blocks) for axis in (-2, -1)]
    result = zeros((*stack, *shape), np.result_type(*{block.dtype for block in blocks}))
    row = column = 0
    for block in blocks:
        m, n = block.shape[-2:]
        result[..., row : row + m, column : column + n] = block
        row, column = row + m, column + n
    return result


def __getattr__(name: str) -> type[Warning]:
    """Give SciPy's own warning class, so that one filter serves both, at the cost of its import."""
    if name == "LinAlgWarning":
        from scipy.linalg import LinAlgWarning

        return cast("type[Warning]", LinAlgWarning)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


_pickles.claim_names({name: globals()[name] for name in ("__name__", *__all__)})
