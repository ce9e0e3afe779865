"""Linear algebra: ``numpy.linalg`` on the device."""

from numpy.linalg import LinAlgError as LinAlgError

from .. import _namespace
from ._factorisations import cholesky as cholesky
from ._factorisations import eig as eig
from ._factorisations import eigh as eigh
from ._factorisations import eigvals as eigvals
from ._factorisations import eigvalsh as eigvalsh
from ._factorisations import qr as qr
from ._factorisations import svd as svd
from ._factorisations import svdvals as svdvals
from ._least_squares import cond as cond
from ._least_squares import lstsq as lstsq
from ._least_squares import matrix_rank as matrix_rank
from ._least_squares import pinv as pinv
from ._norms import matrix_norm as matrix_norm
from ._norms import norm as norm
from ._norms import vector_norm as vector_norm
from ._products import cross as cross
from ._products import diagonal as diagonal
from ._products import matmul as matmul
from ._products import matrix_power as matrix_power
from ._products import matrix_transpose as matrix_transpose
from ._products import multi_dot as multi_dot
from ._products import outer as outer
from ._products import tensordot as tensordot
from ._products import trace as trace
from ._products import vecdot as vecdot
from ._solving import det as det
from ._solving import inv as inv
from ._solving import slogdet as slogdet
from ._solving import solve as solve
from ._solving import tensorinv as tensorinv
from ._solving import tensorsolve as tensorsolve

_namespace.publish(globals())
