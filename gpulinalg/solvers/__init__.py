"""Sparse solvers that SciPy does not have."""

from .. import _pickles
from ._cholesky import cholesky
from ._multigrid import multigrid

__all__ = ["cholesky", "multigrid"]

_pickles.claim_names({name: globals()[name] for name in ("__name__", *__all__)})
