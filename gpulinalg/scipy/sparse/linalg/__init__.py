"""``scipy.sparse.linalg`` on the device: linear operators, solvers and eigenvalues.

The iterative solvers take SciPy's arguments, and ``progress=True`` for a bar. They wait for the
device only every few iterations, unless a callback must see each one.
"""

from ... import _namespace
from ._direct import SuperLU, factorized, inv, spilu, splu, spsolve, spsolve_triangular
from ._eigsh import eigsh, svds
from ._exponential import expm_multiply
from ._gmres import gmres
from ._krylov import bicgstab, cg
from ._lobpcg import lobpcg
from ._lsqr import lsmr, lsqr
from ._minres import minres
from ._norm import norm
from ._operator import LinearOperator, aslinearoperator

__all__ = [
    "LinearOperator",
    "SuperLU",
    "aslinearoperator",
    "bicgstab",
    "cg",
    "eigsh",
    "expm_multiply",
    "factorized",
    "gmres",
    "inv",
    "lobpcg",
    "lsmr",
    "lsqr",
    "minres",
    "norm",
    "spilu",
    "splu",
    "spsolve",
    "spsolve_triangular",
    "svds",
]

_namespace.publish(globals())
