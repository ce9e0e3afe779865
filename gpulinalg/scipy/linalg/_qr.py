"""QR, with or without column pivoting."""

from __future__ import annotations

import numpy as np

from ..._backends import backend
from ..._core.array.array import Array
from ..._core.array.results import converted
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike
from ..._ir.layout import dense
from ..._ir.linalg import Job
from ..._lazy.submit import submit
from ..._options import options
from ...numpy import linalg as numpy_linalg
from ...numpy._creation.grids import triu
from ...numpy._rearranging.padding import pad
from ...numpy.linalg._inputs import work_dtype
from ...numpy.linalg._routines.columns import new_vectors, stack_of, working_copy
from ...numpy.linalg._routines.orthogonal import from_reflectors
from ._inputs import checked_matrices

_INT32 = np.dtype(np.int32)
#: The routine table's name for each of SciPy's modes.
_VARIANTS = {"full": "complete", "qr": "complete", "economic": "reduced", "r": "r", "raw": "raw"}


def _unpivoted(a: Array, variant: str) -> list[Array]:
    if variant == "raw":
        reflectors, tau = numpy_linalg.qr(a, "raw")
        return [reflectors.mT, tau]
    if variant == "r":
        return [numpy_linalg.qr(a, "r")]
    return list(numpy_linalg.qr(a, "complete" if variant == "complete" else "reduced"))


def _pivoted(a: Array, variant: str) -> tuple[list[Array], Array]:
    m, n = a.shape[-2:]
    if not a.size:
        return _unpivoted(a, variant), converted(positions(n), dense((*a.shape[:-2], n), _INT32))
    job = Job("qr", a.dtype, work_dtype(a.dtype), m, n, 0, variant)
    packed = working_copy(a, job.work)
    tau, order = new_vectors(a, min(m, n), job.work), new_vectors(a, n, _INT32)
    geqp3, why = backend().extra_lapack.geqp3, "it is factorised"
    submit(geqp3, stack_of(packed), writes=[packed, tau, order], why=why, may_wait=True)
    with options(matmul_precision="full"):
        return [as_array(x, a.dtype) for x in from_reflectors(job, packed, tau)], order


def qr(
    a: ArrayLike,
    overwrite_a: bool = False,
    lwork: int | None = None,
    mode: str = "full",
    pivoting: bool = False,
    check_finite: bool = True,
) -> tuple[Array | tuple[Array, Array], ...]:
    """Factorise each matrix into orthonormal columns Q and an upper triangle R.

    `mode` is "full" for a square Q, "economic", "r" for ``(R,)``, or "raw" for LAPACK's reflectors
    and their factors in place of Q. With `pivoting`, a last result P orders the columns so that
    ``a[:, P]`` is ``Q @ R``, and R's diagonal descends in size.

    >>> gl.scipy.linalg.qr([[1, 0], [0, 2]], mode="r", pivoting=True)[1]
    array([1, 0], dtype=int32)
    """
    if mode not in tuple(_VARIANTS):
        raise ValueError(f"mode must be 'full', 'economic', 'r' or 'raw', not {mode!r}")
    a, variant = checked_matrices(a, check_finite), _VARIANTS[mode]
    parts, order = _pivoted(a, variant) if pivoting else (_unpivoted(a, variant), None)
    tail, k = () if order is None else (order,), min(a.shape[-2:])
    if mode == "raw":
        return (parts[0], parts[1]), triu(parts[0][..., :k, :]), *tail
    if mode == "r" and k < a.shape[-2]:
        return pad(parts[0], [*[(0, 0)] * (a.ndim - 2), (0, a.shape[-2] - k), (0, 0)]), *tail
    return *parts, *tail
