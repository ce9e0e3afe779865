"""``scipy.sparse`` on the device: two-dimensional CSR and COO arrays, and iterative solvers."""

from ... import _pickles
from . import linalg
from ._base import issparse, sparray
from ._construct import diags_array, eye_array, kron
from ._formats import coo_array, csr_array

__all__ = [
    "coo_array",
    "csr_array",
    "diags_array",
    "eye_array",
    "issparse",
    "kron",
    "linalg",
    "sparray",
]

_pickles.claim_names({name: globals()[name] for name in ("__name__", *__all__)})
