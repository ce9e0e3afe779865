"""The CSR and COO formats."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, Self, cast, overload

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import value_range
from ..._core.types import ArrayLike, DTypeLike
from ..._ir.dtypes import INDEX
from ...numpy._creation.filling import empty
from ...numpy._rearranging.padding import pad
from ...numpy._reductions import folding
from ...numpy._shapes.joining import concatenate
from ._base import issparse, product_dtype, sparray, sparse_dtype
from ._pattern import Assembly, Pattern, frozen, index_dtype, picked, starts_of
from ._types import MatrixShape, Source

# Terms of a product of two sparse matrices that are held at once: memory against launches.
_MOST_TERMS = 1 << 26


def _as_shape(shape: MatrixShape) -> tuple[int, int]:
    sizes = [operator.index(n) for n in shape]
    if len(sizes) != 2 or min(sizes) < 0:
        raise ValueError(f"a sparse array's shape must be two sizes from 0 up, not {shape}")
    return sizes[0], sizes[1]


def _vector(values: ArrayLike, name: str, length: int | None = None) -> Array:
    array = as_array(values)
    if array.ndim != 1:
        raise ValueError(f"{name} must be 1-D, not of shape {array.shape}")
    if length not in (None, len(array)):
        raise ValueError(f"{name} has length {len(array)}, where {length} is needed")
    return array


def _indices(
    values: ArrayLike, name: str, length: int | None, bound: int | None
) -> tuple[Array, int]:
    """Return checked indices, and their axis's length, which is inferred if `bound` is None."""
    array = _vector(values, name, length)
    if not array.size:
        if bound is None:
            raise ValueError("cannot infer dimensions from zero sized index arrays")
        return array.astype(INDEX), bound
    if array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers, not {array.dtype}")
    low, high = value_range(array)
    if low < 0 or (bound is not None and high >= bound):
        worst = low if low < 0 else high
        raise ValueError(f"{name} include {worst}, which is out of range for a size of {bound}")
    return array, high + 1 if bound is None else bound


def _values(values: ArrayLike, dtype: DTypeLike | None, copy: bool) -> Array:
    array = _vector(values, "data")
    return array.astype(sparse_dtype(array.dtype if dtype is None else dtype), copy=copy)


def _from_any(
    source: Any, shape: MatrixShape | None, dtype: DTypeLike | None, copy: bool
) -> sparray:
    """Return an array of whichever format is nearest to a constructor's argument."""
    shape = None if shape is None else _as_shape(shape)
    m, n = shape or (None, None)
    result: sparray
    if isinstance(source, sparray):
        result = source.astype(dtype or source.dtype, copy=copy)
    elif issparse(source):
        host: Any = source  # SciPy has no type annotations
        host = host if host.format == "coo" else host.tocsr()
        parts = (host.coords,) if host.format == "coo" else (host.indices, host.indptr)
        result = _from_any((host.data, *parts), host.shape, None, False)
        result = result.astype(dtype or result.dtype, copy=False)
    elif not isinstance(source, tuple):
        array = as_array(source)
        if array.ndim != 2:
            raise ValueError(f"a sparse array has two dimensions, not shape {array.shape}")
        result = _from_any((array[array != 0], array.nonzero()), array.shape, dtype, False)
    elif not any(map(np.iterable, source)):
        result = _from_any((empty(0, dtype or float), ([], [])), source, None, False)
    elif len(source) == 2 and hasattr(source[1], "__len__") and len(source[1]) == 2:
        data = _values(source[0], dtype, copy)
        rows, m = _indices(source[1][0], "row indices", len(data), m)
        columns, n = _indices(source[1][1], "column indices", len(data), n)
        result = coo_array._make(data, rows, columns, (m, n))
    elif len(source) == 3:
        data = _values(source[0], dtype, copy)
        columns, n = _indices(source[1], "column indices", len(data), n)
        starts, _ = _indices(source[2], "indptr", None if m is None else m + 1, len(data) + 1)
        if not starts.size or (starts[0] != 0) | folding.any(starts[1:] < starts[:-1]):
            raise ValueError("indptr must start with 0 and never decrease")
        count = int(starts[-1])
        result = csr_array._make(
            data[:count], Pattern((len(starts) - 1, n), starts, columns[:count])
        )
    else:
        raise ValueError(
            "a tuple must be a shape, (data, (rows, columns)) or (data, indices, indptr)"
        )
    if shape not in (None, result.shape):
        raise ValueError(
            f"inconsistent shapes: {shape} was asked for, but the data has {result.shape}"
        )
    return result


class csr_array(sparray):
    """A sparse matrix stored row by row.

    It is made from ``(data, (rows, columns))``, whose duplicates add up; ``(data, indices,
    indptr)``; a shape; a dense array; or a sparse array, ours or SciPy's.

    Examples
    --------
    >>> a = gl.scipy.sparse.csr_array(([1, 2, 3], ([0, 0, 1], [1, 1, 0])))
    >>> a @ [10, 1]
    array([ 3, 30])
    """

    format = "csr"
    _pattern: Pattern

    def __init__(
        self,
        arg1: Source,
        shape: MatrixShape | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
    ) -> None:
        vars(self).update(vars(_from_any(arg1, shape, dtype, copy).tocsr()))

    @classmethod
    def _make(cls, data: Array, pattern: Pattern) -> Self:
        self = object.__new__(cls)
        self._data, self._pattern, self._shape = data, pattern, pattern.shape
        return self

    @classmethod
    def _assembled(cls, assembly: Assembly, values: Array) -> Self:
        return cls._make(assembly(values), assembly.pattern)

    @property
    def indices(self) -> Array:
        return self._pattern.columns[...]

    @property
    def indptr(self) -> Array:
        return self._pattern.starts[...]

    @property
    def has_canonical_format(self) -> bool:
        return self._pattern.is_canonical

    def _with(self, data: Array) -> Self:
        return self._make(data, self._pattern)

    def _coordinates(self) -> tuple[Array, Array]:
        return self._pattern.rows(), self._pattern.columns

    def _canonical(self) -> csr_array:
        return self if self._pattern.is_canonical else self.tocoo().tocsr()

    def _transposed(self) -> Self:
        return self._assembled(self._pattern.transposition, self._data)

    def tocsr(self, copy: bool = False) -> csr_array:
        return self.copy() if copy else self

    def tocoo(self, copy: bool = False) -> coo_array:
        data = self._data.copy() if copy else self._data
        return coo_array._make(data, *self._coordinates(), self._shape)

    def sum_duplicates(self) -> None:
        """Sort each row and add up entries that coincide, in place."""
        vars(self).update(vars(self._canonical()))

    def eliminate_zeros(self) -> None:
        """Drop the stored zeros, in place."""
        kept, old = self._data != 0, self._pattern
        data = self._data[kept]
        if len(data) < self.nnz:
            starts = picked(starts_of(kept), old.starts)
            self._data, self._pattern = data, Pattern(self._shape, starts, old.columns[kept])

    def _parts(self) -> Source:
        return self._data.get(), self.indices.get(), self.indptr.get()

    def get(self) -> Any:
        """Return a copy as a ``scipy.sparse.csr_array``."""
        import scipy.sparse

        return scipy.sparse.csr_array(self._parts(), self._shape)

    def __reduce__(self) -> tuple[type[sparray], tuple[Source, tuple[int, int]]]:
        return csr_array, (self._parts(), self._shape)

    def _merge(self, function: Callable[..., Array], other: csr_array) -> csr_array:
        """Apply a ufunc wherever either of two canonical arrays has an entry."""
        if other.shape != self.shape:
            raise ValueError(f"inconsistent shapes {self.shape} and {other.shape}")
        if other._pattern is self._pattern:
            result = self._with(function(self._data, other._data))
        else:
            pairs = zip(self._coordinates(), other._coordinates(), strict=True)
            union = Assembly(self._shape, *map(concatenate, pairs))
            left = union(pad(self._data, (0, other.nnz)))
            right = union(pad(other._data, (self.nnz, 0)))
            result = self._make(function(left, right), union.pattern)
        result.eliminate_zeros()
        return result

    @overload
    def _multiply(self, other: Array) -> Array: ...
    @overload
    def _multiply(self, other: csr_array) -> csr_array: ...
    def _multiply(self, other: Array | csr_array) -> Array | csr_array:
        dtype = product_dtype(self._data.dtype, other.dtype)
        if isinstance(other, Array):
            return self._pattern.multiply(self._data, other, dtype)
        (m, _), n = self._shape, other.shape[1]
        rows, columns = self._coordinates()
        lengths = other._pattern.starts[1:] - other._pattern.starts[:-1]
        if m > 1 and picked(lengths, columns).sum() > _MOST_TERMS:
            halves = (cast(csr_array, self[half]) for half in np.s_[: m // 2, m // 2 :])
            top, bottom = (half._multiply(other) for half in halves)
            starts = concatenate([top.indptr[:-1], bottom.indptr.astype(INDEX) + top.nnz])
            pattern = Pattern((m, n), starts, concatenate([top.indices, bottom.indices]), True)
            return self._make(concatenate([top.data, bottom.data]), pattern)
        # Each entry meets one row of the other matrix, and the terms are then assembled.
        _, owner, places = other._pattern.select_rows(columns)
        terms = ufuncs.multiply(picked(self._data, owner), picked(other._data, places), dtype=dtype)
        assembly = Assembly((m, n), picked(rows, owner), picked(other._pattern.columns, places))
        result = self._assembled(assembly, terms)
        result.eliminate_zeros()
        return result


class coo_array(sparray):
    """A sparse matrix stored as triplets, whose duplicates add up. It is made as `csr_array` is.

    Examples
    --------
    >>> gl.scipy.sparse.coo_array(([1, 2], ([0, 0], [1, 1])), shape=(1, 3)).toarray()
    array([[0, 3, 0]])
    """

    format = "coo"
    _coords: tuple[Array, Array]
    #: For this array and for its transpose, each made on first use and shared by their copies.
    _assemblies: tuple[Callable[[], Assembly], Callable[[], Assembly]]

    def __init__(
        self,
        arg1: Source,
        shape: MatrixShape | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
    ) -> None:
        vars(self).update(vars(_from_any(arg1, shape, dtype, copy).tocoo()))

    @classmethod
    def _make(cls, data: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> Self:
        self = object.__new__(cls)
        rows, columns = (frozen(x, index_dtype(*shape)) for x in (rows, columns))
        self._data, self._coords, self._shape = data, (rows, columns), shape
        self._assemblies = (
            cache(lambda: Assembly(shape, rows, columns)),
            cache(lambda: Assembly(shape[::-1], columns, rows)),
        )
        return self

    @property
    def coords(self) -> tuple[Array, Array]:
        return self.row, self.col

    @property
    def row(self) -> Array:
        return self._coords[0][...]

    @property
    def col(self) -> Array:
        return self._coords[1][...]

    def _with(self, data: Array) -> Self:
        result = object.__new__(type(self))
        vars(result).update(vars(self), _data=data)
        return result

    def _coordinates(self) -> tuple[Array, Array]:
        return self._coords

    def _canonical(self) -> csr_array:
        return self.tocsr()

    def _transposed(self) -> Self:
        result = self._with(self._data)
        result._shape, result._coords = self._shape[::-1], self._coords[::-1]
        result._assemblies = self._assemblies[::-1]
        return result

    def tocsr(self, copy: bool = False) -> csr_array:
        return csr_array._assembled(self._assemblies[0](), self._data)

    def tocoo(self, copy: bool = False) -> coo_array:
        return self.copy() if copy else self

    def sum_duplicates(self) -> None:
        """Sort the entries and add up those that coincide, in place."""
        vars(self).update(vars(self.tocsr().tocoo()))

    def eliminate_zeros(self) -> None:
        """Drop the stored zeros, in place."""
        data, rows, columns = (x[self._data != 0] for x in (self._data, *self._coords))
        vars(self).update(vars(self._make(data, rows, columns, self._shape)))

    def _parts(self) -> Source:
        return self._data.get(), (self.row.get(), self.col.get())

    def get(self) -> Any:
        """Return a copy as a ``scipy.sparse.coo_array``."""
        import scipy.sparse

        return scipy.sparse.coo_array(self._parts(), self._shape)

    def __reduce__(self) -> tuple[type[sparray], tuple[Source, tuple[int, int]]]:
        return coo_array, (self._parts(), self._shape)


sparray._csr_type = csr_array
