"""``scipy.sparse.linalg`` on the device: linear operators and iterative solvers.

The solvers take SciPy's arguments, and ``progress=True`` for a bar. They wait for the device only
every few iterations, unless a callback must see each one.
"""

from .... import _pickles
from ._gmres import gmres
from ._krylov import bicgstab, cg
from ._lsqr import lsqr
from ._operator import LinearOperator, aslinearoperator

__all__ = ["LinearOperator", "aslinearoperator", "bicgstab", "cg", "gmres", "lsqr"]

_pickles.claim_names({name: globals()[name] for name in ("__name__", *__all__)})
