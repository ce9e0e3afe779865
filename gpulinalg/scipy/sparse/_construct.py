"""Building sparse arrays from diagonals and from other arrays."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from types import EllipsisType
from typing import Any

import numpy as np

from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike, DTypeLike
from ..._ir.dtypes import INDEX
from ...numpy._creation.ranges import arange
from ...numpy._shapes.joining import concatenate
from ...numpy._shapes.moving import atleast_1d
from ...numpy._shapes.reshaping import broadcast_to
from ._formats import coo_array, csr_array
from ._types import Format, MatrixLike


def diags_array(
    diagonals: ArrayLike | Sequence[ArrayLike],
    /,
    *,
    offsets: int | Sequence[int] = 0,
    shape: tuple[int, int] | None = None,
    format: Format | None = None,
    dtype: DTypeLike | EllipsisType | None = ...,
) -> csr_array | coo_array:
    """Return a CSR array, unless `format` is "coo", with the given diagonals. A scalar fills one.

    As in SciPy, integers become floats unless `dtype` is given, and None keeps their own.

    >>> gl.scipy.sparse.diags_array([-1.0, 2.0], offsets=[1, 0], shape=(2, 3)).toarray()
    array([[ 2., -1.,  0.],
           [ 0.,  2., -1.]])
    """
    given: Any = (diagonals, offsets) if np.ndim(offsets) else ([diagonals], [offsets])
    vectors = [atleast_1d(as_array(diagonal)) for diagonal in given[0]]
    offsets = [operator.index(k) for k in given[1]]
    if len(vectors) != len(offsets) or any(vector.ndim > 1 for vector in vectors):
        raise ValueError("Different number of diagonals and offsets.")
    if len(set(offsets)) < len(offsets):
        raise ValueError(f"offsets contain duplicates: {offsets}")
    m, n = (len(vectors[0]) + abs(offsets[0]),) * 2 if shape is None else shape
    if dtype is None:
        dtype = np.result_type(*(vector.dtype for vector in vectors))
    elif dtype is ...:
        dtype = np.common_type(*(np.empty(0, vector.dtype) for vector in vectors))
    parts = []
    for vector, k in zip(vectors, offsets, strict=True):
        length = min(m + k, n - k, m, n)
        if length < 0:
            raise ValueError(f"Offset {k} is out of bounds for shape {(m, n)}")
        if len(vector) < length and len(vector) != 1:
            raise ValueError(f"diagonal {k} has {len(vector)} values, and {(m, n)} needs {length}")
        values = broadcast_to(vector if len(vector) == 1 else vector[:length], length)
        rows = arange(length) + max(-k, 0)
        parts.append((values.astype(dtype), rows, rows + k))
    data, rows, columns = map(concatenate, zip(*parts, strict=True))
    result = coo_array((data, (rows, columns)), (m, n))
    result.eliminate_zeros()
    return result.asformat(format or "csr")


def eye_array(
    m: int,
    n: int | None = None,
    *,
    k: int = 0,
    dtype: DTypeLike = float,
    format: Format | None = None,
) -> csr_array | coo_array:
    """Return a CSR array, unless `format` is "coo", with ones on diagonal `k`.

    >>> gl.scipy.sparse.eye_array(2, dtype=int).toarray()
    array([[1, 0],
           [0, 1]])
    """
    shape = (m, m if n is None else n)
    return diags_array(1, offsets=k, shape=shape, format=format, dtype=np.dtype(dtype))


def kron(A: MatrixLike, B: MatrixLike, format: Format | None = None) -> csr_array | coo_array:
    """Return the Kronecker product, as a CSR array unless `format` is "coo".

    >>> gl.scipy.sparse.kron([[1, 0, 2]], [[1, 10]]).toarray()
    array([[ 1, 10,  0,  0,  2, 20]])
    """
    a, b = coo_array(A), coo_array(B)
    coords = [
        (outer.astype(INDEX)[:, None] * n + inner).ravel()
        for outer, inner, n in zip(a.coords, b.coords, b.shape, strict=True)
    ]
    shape = a.shape[0] * b.shape[0], a.shape[1] * b.shape[1]
    return coo_array(((a.data[:, None] * b.data).ravel(), coords), shape).asformat(format or "csr")
