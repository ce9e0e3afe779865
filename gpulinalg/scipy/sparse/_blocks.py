"""Building sparse arrays and matrices from others, and taking parts of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TypeAlias, cast

import numpy as np

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.types import DTypeLike
from ..._ir.dtypes import FLOAT64, INDEX
from ...numpy._creation.filling import empty, ones
from ...numpy._creation.ranges import arange
from ...numpy._shapes.joining import concatenate
from ...numpy._shapes.moving import atleast_2d
from ._base import Operations, isspmatrix, spmatrix
from ._container import is_host_matrix, issparse
from ._csr import sparse_dtype
from ._formats import coo_array
from ._types import Format, MatrixLike

Blocks: TypeAlias = "Sequence[Sequence[MatrixLike | None]]"


def _entries(block: MatrixLike) -> coo_array:
    return coo_array(block if issparse(block) else atleast_2d(block))


def _has_array(sources: Iterable[object]) -> bool:
    return any(issparse(x) and not isspmatrix(x) for x in sources)


def _finished(
    result: coo_array, sources: Sequence[object], is_matrix: bool, format: str | None
) -> Operations:
    result = result._as_kind(is_matrix)
    # In SciPy the result would be a matrix if every sparse source were one.
    were = [is_host_matrix(x) or getattr(x, "_was_matrix", False) for x in sources if issparse(x)]
    result._was_matrix = not is_matrix and bool(were) and all(were)
    return cast(Operations, result.asformat(format))


def _joined(
    placed: Sequence[tuple[coo_array, int, int]], shape: tuple[int, int], dtype: DTypeLike | None
) -> coo_array:
    """Put blocks together, each given with its first row and column."""
    if dtype is None:
        dtype = np.result_type(*{x.dtype for x, _, _ in placed} or {FLOAT64})
    nothing = empty(0, INDEX)
    data = concatenate(
        [empty(0, sparse_dtype(dtype)), *(x.data.astype(dtype) for x, _, _ in placed)]
    )
    rows = concatenate([nothing, *(x.row.astype(INDEX) + top for x, top, _ in placed)])
    columns = concatenate([nothing, *(x.col.astype(INDEX) + left for x, _, left in placed)])
    return coo_array._of_coordinates(data, (rows, columns), shape)


def _grid(
    blocks: Blocks, format: str | None, dtype: DTypeLike | None, may_be_matrix: bool
) -> Operations:
    is_nested = all(isinstance(row, list | tuple | np.ndarray) for row in blocks)
    if not (is_nested and len({len(row) for row in blocks}) == 1):
        raise ValueError("blocks must be 2-D")
    given = {(i, j): x for i, row in enumerate(blocks) for j, x in enumerate(row) if x is not None}
    parts = {at: _entries(x) for at, x in given.items()}
    sizes: tuple[dict[int, int], ...] = {}, {}
    for at, part in parts.items():
        for axis, name in enumerate(("row", "column")):
            wanted = sizes[axis].setdefault(at[axis], part._plane[axis])
            if wanted != part._plane[axis]:
                raise ValueError(
                    f"blocks have incompatible {name} dimensions: "
                    f"that of blocks[{at[0]},{at[1]}] is {part._plane[axis]}, expected {wanted}"
                )
    tops, lefts = (
        [0, *accumulate(lengths.get(at, 0) for at in range(count))]
        for lengths, count in zip(sizes, (len(blocks), len(blocks[0])), strict=True)
    )
    placed = [(part, tops[i], lefts[j]) for (i, j), part in parts.items()]
    sources = list(given.values())
    formats = {getattr(x, "format", None) for row in blocks for x in row}
    if format is None and formats in ({"csr"}, {"csc"}):
        format = formats.pop()
    is_matrix = may_be_matrix and not _has_array(sources)
    return _finished(_joined(placed, (tops[-1], lefts[-1]), dtype), sources, is_matrix, format)


def bmat(
    blocks: Blocks, format: Format | None = None, dtype: DTypeLike | None = None
) -> Operations:
    """Join a grid of blocks, where None is a gap. It is a matrix unless a block is a sparse array.

    >>> e = gl.scipy.sparse.identity(1)
    >>> gl.scipy.sparse.bmat([[e, None], [2 * e, -e]]).toarray()
    array([[ 1.,  0.],
           [ 2., -1.]])
    """
    return _grid(blocks, format, dtype, True)


def block_array(
    blocks: Blocks, *, format: Format | None = None, dtype: DTypeLike | None = None
) -> Operations:
    """As `bmat`, but always an array."""
    result = _grid(blocks, format, dtype, False)
    result._was_matrix = False
    return result


def hstack(
    blocks: Iterable[MatrixLike], format: Format | None = None, dtype: DTypeLike | None = None
) -> Operations:
    """Join blocks side by side."""
    return _grid([list(blocks)], format, dtype, True)


def vstack(
    blocks: Iterable[MatrixLike], format: Format | None = None, dtype: DTypeLike | None = None
) -> Operations:
    """Join blocks one below another."""
    return _grid([[block] for block in blocks], format, dtype, True)


def _all_entries(block: MatrixLike) -> coo_array:
    """Keep a dense block's zeros, as SciPy does here."""
    if issparse(block):
        return coo_array(block)
    array = atleast_2d(as_array(block))
    if array.ndim > 2:
        raise ValueError(f"a block has at most two dimensions, not shape {array.shape}")
    flat, width = arange(array.size), max(array.shape[1], 1)
    places = flat // width, flat % width
    return coo_array._of_coordinates(array.ravel(), places, array.shape)


def block_diag(
    mats: Iterable[MatrixLike], format: Format | None = None, dtype: DTypeLike | None = None
) -> Operations:
    """Put blocks along the diagonal."""
    sources = list(mats)
    if not sources:
        raise ValueError("need at least one block")
    parts = [_all_entries(x) for x in sources]
    tops, lefts = ([0, *accumulate(x._plane[axis] for x in parts)] for axis in (0, 1))
    result = _joined(list(zip(parts, tops, lefts, strict=False)), (tops[-1], lefts[-1]), dtype)
    return _finished(result, sources, not _has_array(sources), format)


def _kronecker(a: coo_array, b: coo_array) -> coo_array:
    coords = [
        (outer.astype(INDEX)[:, None] * n + inner).ravel()
        for outer, inner, n in zip(a._coords, b._coords, b._plane, strict=True)
    ]
    shape, ndim = [m * n for m, n in zip(a._plane, b._plane, strict=True)], max(a.ndim, b.ndim)
    data = (a.data[:, None] * b.data).ravel()
    return coo_array._of_coordinates(data, coords[-ndim:], tuple(shape[-ndim:]))


def kron(A: MatrixLike, B: MatrixLike, format: Format | None = None) -> Operations:
    """Return the Kronecker product, by default as a CSR array.

    With one of our sparse matrices and no sparse array, it is by default a COO matrix.

    >>> gl.scipy.sparse.kron([[1, 0, 2]], [[1, 10]]).toarray()
    array([[ 1, 10,  0,  0,  2, 20]])
    """
    is_matrix = any(isinstance(x, spmatrix) for x in (A, B)) and not _has_array((A, B))
    result = _kronecker(_entries(A), _entries(B))
    return _finished(result, (A, B), is_matrix, format or ("coo" if is_matrix else "csr"))


def kronsum(A: MatrixLike, B: MatrixLike, format: Format | None = None) -> Operations:
    """Return ``kron(I, A) + kron(B, I)`` for square `A` and `B`, by default in CSR format."""
    a, b = _entries(A), _entries(B)
    if any(x.ndim != 2 or x.shape[0] != x.shape[1] for x in (a, b)):
        raise ValueError(f"kronsum needs square matrices, not {a.shape} and {b.shape}")
    dtype = np.promote_types(a.dtype, b.dtype)
    like_a, like_b = (
        coo_array._of_coordinates(ones(n, dtype), [arange(n)] * 2, (n, n))
        for n, _ in (a.shape, b.shape)
    )
    total = _kronecker(like_b, a) + _kronecker(b, like_a)
    return _finished(total, (A, B), not _has_array((A, B)), format)


def _triangle(A: MatrixLike, k: int, format: Format | None, sign: int) -> Operations:
    entries = _entries(A)
    rows, columns = entries.coords
    is_kept = sign * (columns.astype(INDEX) - rows) >= sign * k
    result = entries._moved(entries.data[is_kept], (rows[is_kept], columns[is_kept]), entries.shape)
    return _finished(result, [A], not _has_array([A]), format)


def tril(A: MatrixLike, k: int = 0, format: Format | None = None) -> Operations:
    """Return the entries on and below diagonal `k`, by default in COO format."""
    return _triangle(A, k, format, -1)


def triu(A: MatrixLike, k: int = 0, format: Format | None = None) -> Operations:
    """Return the entries on and above diagonal `k`, by default in COO format."""
    return _triangle(A, k, format, 1)


def find(A: MatrixLike) -> tuple[Array, Array, Array]:
    """Return the rows, columns and values of the elements that are not zero."""
    entries = _entries(A)._summed()
    is_kept = entries.data != 0
    return entries.row[is_kept], entries.col[is_kept], entries.data[is_kept]
