"""``scipy.sparse`` on the device: sparse arrays and matrices, and their solvers."""

import typing as _typing

from .. import _namespace
from ._base import (
    issparse,
    isspmatrix,
    isspmatrix_coo,
    isspmatrix_csc,
    isspmatrix_csr,
    isspmatrix_dia,
    isspmatrix_dok,
    isspmatrix_lil,
    sparray,
    spmatrix,
)
from ._blocks import block_array, block_diag, bmat, find, hstack, kron, kronsum, tril, triu, vstack
from ._construct import (
    diags,
    diags_array,
    eye,
    eye_array,
    identity,
    load_npz,
    rand,
    random,
    random_array,
    save_npz,
    spdiags,
)
from ._formats import coo_array, coo_matrix, csc_array, csc_matrix, csr_array, csr_matrix
from ._other_formats import dia_array, dia_matrix, dok_array, dok_matrix, lil_array, lil_matrix

if _typing.TYPE_CHECKING:  # it is imported at first use
    from . import linalg

__all__ = [
    "block_array",
    "block_diag",
    "bmat",
    "coo_array",
    "coo_matrix",
    "csc_array",
    "csc_matrix",
    "csr_array",
    "csr_matrix",
    "dia_array",
    "dia_matrix",
    "diags",
    "diags_array",
    "dok_array",
    "dok_matrix",
    "eye",
    "eye_array",
    "find",
    "hstack",
    "identity",
    "issparse",
    "isspmatrix",
    "isspmatrix_coo",
    "isspmatrix_csc",
    "isspmatrix_csr",
    "isspmatrix_dia",
    "isspmatrix_dok",
    "isspmatrix_lil",
    "kron",
    "kronsum",
    "lil_array",
    "lil_matrix",
    "linalg",
    "load_npz",
    "rand",
    "random",
    "random_array",
    "save_npz",
    "sparray",
    "spdiags",
    "spmatrix",
    "tril",
    "triu",
    "vstack",
]

_namespace.publish(globals())
