"""Building sparse arrays and matrices from diagonals, from random numbers and from files."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from os import PathLike
from types import EllipsisType
from typing import IO, Any, cast

import numpy as np

from ..._core.exchange.inputs import as_array
from ..._core.fallback import to_host
from ..._core.types import ArrayLike, DTypeLike
from ...numpy._creation.filling import ones, zeros
from ...numpy._shapes.moving import atleast_1d, atleast_2d
from .._proxies import host_generator, is_our_generator
from ._base import sparray, spmatrix
from ._blocks import kron as kron
from ._container import Sparse, on_device
from ._formats import csr_array
from ._other_formats import dia_array, dia_matrix
from ._types import Format, MatrixShape, SparseLike

Seed = int | np.random.Generator | np.random.RandomState | object
File = str | PathLike[str] | IO[bytes]


def _diagonals(
    diagonals: ArrayLike | Sequence[ArrayLike],
    offsets: int | Sequence[int],
    shape: tuple[int, int] | None,
    dtype: DTypeLike | EllipsisType | None,
) -> dia_array:
    given: Any = (diagonals, to_host(offsets)) if np.ndim(offsets) else ([diagonals], [offsets])
    vectors = [atleast_1d(as_array(diagonal)) for diagonal in given[0]]
    offsets = [operator.index(k) for k in given[1]]
    if len(vectors) != len(offsets) or any(vector.ndim > 1 for vector in vectors):
        raise ValueError("Different number of diagonals and offsets.")
    m, n = (len(vectors[0]) + abs(offsets[0]),) * 2 if shape is None else shape
    if dtype is None:
        dtype = np.result_type(*(vector.dtype for vector in vectors))
    elif dtype is ...:
        dtype = np.common_type(*(np.empty(0, vector.dtype) for vector in vectors))
    lengths = [min(m + k, n - k, m, n) for k in offsets]
    ends = [length + max(k, 0) for length, k in zip(lengths, offsets, strict=True)]
    data = zeros((len(offsets), max([0, *ends])), dtype)
    for at, (vector, k, length) in enumerate(zip(vectors, offsets, lengths, strict=True)):
        if length < 0:
            raise ValueError(f"Offset {k} is out of bounds for shape {(m, n)}")
        if len(vector) < length and len(vector) != 1:
            raise ValueError(f"diagonal {k} has {len(vector)} values, and {(m, n)} needs {length}")
        data[at, max(k, 0) : ends[at]] = vector[:length]
    return dia_array((data, offsets), (m, n))


def diags_array(
    diagonals: ArrayLike | Sequence[ArrayLike],
    /,
    *,
    offsets: int | Sequence[int] = 0,
    shape: tuple[int, int] | None = None,
    format: Format | None = None,
    dtype: DTypeLike | EllipsisType | None = ...,
) -> csr_array:
    """Return an array with the given diagonals, by default in CSR format. A scalar fills one.

    As in SciPy, integers become floats unless `dtype` is given, and None keeps their own.

    >>> gl.scipy.sparse.diags_array([-1.0, 2.0], offsets=[1, 0], shape=(2, 3)).toarray()
    array([[ 2., -1.,  0.],
           [ 0.,  2., -1.]])
    """
    return cast(csr_array, _diagonals(diagonals, offsets, shape, dtype).asformat(format or "csr"))


def diags(
    diagonals: ArrayLike | Sequence[ArrayLike],
    offsets: int | Sequence[int] = 0,
    shape: tuple[int, int] | None = None,
    format: Format | None = None,
    dtype: DTypeLike | EllipsisType | None = ...,
) -> spmatrix:
    """As `diags_array`, but a matrix, by default in DIA format."""
    return cast(spmatrix, dia_matrix(_diagonals(diagonals, offsets, shape, dtype)).asformat(format))


def spdiags(
    data: ArrayLike,
    diags: ArrayLike,
    m: int | tuple[int, int] | None = None,
    n: int | None = None,
    format: Format | None = None,
) -> spmatrix:
    """Return a matrix whose diagonals are the rows of `data`, each value at its own column."""
    rows = atleast_2d(data)
    shape: Any = (rows.shape[1],) * 2 if m is None else m if n is None else (m, n)
    return cast(spmatrix, dia_matrix((rows, diags), shape).asformat(format))


def eye_array(
    m: int,
    n: int | None = None,
    *,
    k: int = 0,
    dtype: DTypeLike = float,
    format: Format | None = None,
) -> csr_array:
    """Return an array with ones on diagonal `k`, by default in CSR format.

    >>> gl.scipy.sparse.eye_array(2, dtype=int).toarray()
    array([[1, 0],
           [0, 1]])
    """
    shape = int(m), int(m if n is None else n)
    return diags_array(1, offsets=k, shape=shape, format=format, dtype=np.dtype(dtype))


def eye(
    m: int, n: int | None = None, k: int = 0, dtype: DTypeLike = float, format: Format | None = None
) -> spmatrix:
    """As `eye_array`, but a matrix, by default in DIA format."""
    shape = int(m), int(m if n is None else n)
    return diags(ones(1, dtype), k, shape, format, np.dtype(dtype))


def identity(n: int, dtype: DTypeLike = "d", format: Format | None = None) -> spmatrix:
    """Return the identity matrix, by default in DIA format."""
    return eye(n, n, dtype=dtype, format=format)


def _drawn(
    name: str,
    *size: object,
    format: Format | None,
    rng: Seed,
    random_state: Seed,
    **keywords: Any,
) -> Any:
    """Let SciPy draw, so that a seed gives its matrix. One of our generators gives it a seed."""
    import scipy.sparse

    seeds = {"rng": rng, "random_state": random_state}
    for key, seed in seeds.items():
        if seed is not None:
            keywords[key] = host_generator(seed) if is_our_generator(seed) else seed
    for key in ("data_sampler", "data_rvs"):
        if keywords.get(key):
            keywords[key] = lambda *args, draw=keywords[key], **named: to_host(draw(*args, **named))
    return on_device(getattr(scipy.sparse, name)(*size, **keywords)).asformat(format)


def random_array(
    shape: MatrixShape,
    *,
    density: float = 0.01,
    format: Format | None = "coo",
    dtype: DTypeLike | None = None,
    rng: Seed = None,
    data_sampler: Callable[..., ArrayLike] | None = None,
    random_state: Seed = None,
) -> sparray:
    """Return an array with random values at random places. It is drawn on the host."""
    how = {"density": density, "dtype": dtype, "data_sampler": data_sampler}
    made = _drawn("random_array", shape, format=format, rng=rng, random_state=random_state, **how)
    return cast(sparray, made)


def random(
    m: int,
    n: int,
    density: float = 0.01,
    format: Format | None = "coo",
    dtype: DTypeLike | None = None,
    rng: Seed = None,
    data_rvs: Callable[..., ArrayLike] | None = None,
    *,
    random_state: Seed = None,
) -> spmatrix:
    """As `random_array`, but a matrix."""
    how = {"density": density, "dtype": dtype, "data_rvs": data_rvs}
    made = _drawn("random", m, n, format=format, rng=rng, random_state=random_state, **how)
    return cast(spmatrix, made)


def rand(
    m: int,
    n: int,
    density: float = 0.01,
    format: Format | None = "coo",
    dtype: DTypeLike | None = None,
    rng: Seed = None,
    *,
    random_state: Seed = None,
) -> spmatrix:
    """As `random`, with uniform values."""
    return random(m, n, density, format, dtype, rng, random_state=random_state)


def save_npz(file: File, matrix: SparseLike, compressed: bool = True) -> None:
    """Write a sparse array or matrix in SciPy's file format."""
    import scipy.sparse

    scipy.sparse.save_npz(file, to_host(matrix), compressed)


def load_npz(file: File) -> Sparse:
    """Read a sparse array or matrix onto the device. BSR becomes CSR."""
    import scipy.sparse

    return on_device(scipy.sparse.load_npz(file))
