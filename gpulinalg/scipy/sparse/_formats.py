"""The CSR, CSC and COO formats."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, Self, cast

import numpy as np

from ..._backends import backend
from ..._core.array.array import Array
from ..._core.array.results import computed
from ..._core.array.routines import several_by_routine
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import remembered
from ..._core.types import ArrayLike, DTypeLike
from ..._ir.dtypes import INDEX
from ...numpy._creation.filling import empty, zeros
from ._base import Operations, sparray, spmatrix
from ._container import CLASSES, Sparse, as_shape, issparse
from ._csr import Csr, sparse_dtype
from ._inputs import checked_csr, checked_indices, checked_values, is_shape
from ._pattern import Assembly, Pattern, frozen, index_dtype, picked, row_major_order
from ._types import MatrixShape, Source


def kept(assembly: Assembly, values: Array) -> Csr:
    """Return assembled values, which are kept until the given ones change."""
    return Csr(assembly.pattern, remembered(values, lambda: computed(assembly(values)), assembly))


def _from_host(host: Any) -> Sparse:
    if host.format == "coo":
        return coo_array((host.data, host.coords), host.shape)
    if host.format == "dia":
        return cast(Sparse, CLASSES["dia", False]((host.data, host.offsets), host.shape))
    host = host if host.format == "csc" else host.tocsr()
    kind = csc_array if host.format == "csc" else csr_array
    return kind((host.data, host.indices, host.indptr), host.shape)


class Format(Operations):
    """A format whose entries are on the device."""

    def __init__(
        self,
        arg1: Source,
        shape: MatrixShape | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
        *,
        maxprint: int | None = None,
    ) -> None:
        sizes = None if shape is None else as_shape(shape, self._dimensions())
        source: Sparse
        if issparse(arg1):
            is_ours = isinstance(arg1, Sparse)
            source = arg1 if isinstance(arg1, Sparse) else _from_host(arg1)
            source = source.astype(dtype or source.dtype, copy=copy and is_ours)
        elif is_shape(arg1):
            lengths = as_shape(cast(MatrixShape, arg1), self._dimensions())
            values = empty(0, sparse_dtype(dtype or float))
            source = coo_array._of_coordinates(values, [empty(0, INDEX)] * len(lengths), lengths)
        elif isinstance(arg1, tuple):
            source = self._from_parts(arg1, sizes, dtype, copy)
        else:
            source = self._from_dense(as_array(arg1), dtype)
        if source.ndim == 1 and 1 not in self._dimensions() and not self._is_matrix:
            raise ValueError(
                f"a {type(self).__name__} has two dimensions, not shape {source.shape}"
            )
        source = source._as_kind(self._is_matrix).asformat(self.format)
        if sizes not in (None, source.shape):
            raise ValueError(
                f"inconsistent shapes: {sizes} was asked for, but the data has {source.shape}"
            )
        self._become(source)
        if maxprint is not None:
            self.maxprint = maxprint

    @classmethod
    def _from_dense(cls, array: Array, dtype: DTypeLike | None) -> Sparse:
        if not (0 if cls._is_matrix else 1) <= array.ndim <= 2:
            raise ValueError(f"a sparse array has one or two dimensions, not shape {array.shape}")
        wanted, plane = sparse_dtype(dtype or array.dtype), array.reshape((1, 1, *array.shape)[-2:])
        transposed = cls._by_columns and array.ndim == 2
        pattern, data = Csr.of_dense(plane.T if transposed else plane)
        kind = csc_array if transposed else csr_array
        result = kind._from_csr(Csr(pattern, data.astype(wanted, copy=False)), transposed)
        result._shape = array.shape or (1,)
        return result

    @classmethod
    def _from_parts(
        cls, parts: Any, shape: tuple[int, ...] | None, dtype: DTypeLike | None, copy: bool
    ) -> Sparse:
        if len(parts) == 3:
            data, step = checked_values(parts[0], dtype, copy), -1 if cls._by_columns else 1
            plane = cast("tuple[int, int] | None", shape and (1, *shape)[-2:][::step])
            csr = checked_csr(
                data, parts[1], parts[2], plane, ("column", "row")[step < 0] + " indices"
            )
            result = (csc_array if cls._by_columns else csr_array)._from_csr(csr, cls._by_columns)
            result._shape = shape or result._shape
            return result
        if len(parts) != 2 or not hasattr(parts[1], "__len__"):
            raise ValueError(
                "a tuple must be a shape, (data, (rows, columns)) or (data, indices, indptr)"
            )
        data, coords = checked_values(parts[0], dtype, copy), parts[1]
        if len(coords) not in cls._dimensions() or len(coords) != len(shape or coords):
            raise ValueError(f"{len(coords)} arrays of indices do not fit a shape of {shape}")
        names = ("row indices", "column indices")[-len(coords) :]
        checked = [
            checked_indices(axis, name, len(data), n)
            for axis, name, n in zip(coords, names, shape or (None, None), strict=False)
        ]
        return coo_array._of_coordinates(data, *zip(*checked, strict=True))

    def _parts(self) -> Source:
        """Return host arrays that the constructor takes."""
        raise NotImplementedError

    def get(self) -> Any:
        """Return a copy as SciPy's class of the same name."""
        import scipy.sparse

        name = CLASSES[self.format, self._is_matrix].__name__
        return getattr(scipy.sparse, name)(self._parts(), self._shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._pickled(self._parts(), self._shape)

    def __copy__(self) -> Self:
        return self._with(self._data)

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def sum_duplicates(self) -> None:
        """Sort the entries and add up those that coincide, in place."""
        self._become(self._summed())


class Compressed(Format):
    """CSR, or CSC, which is the CSR form of the transpose."""

    _pattern: Pattern

    @classmethod
    def _from_csr(cls, csr: Csr, transposed: bool) -> Self:
        self = object.__new__(cls)
        self._pattern, self._data = csr if transposed == cls._by_columns else csr.T
        self._shape = self._pattern.shape[:: -1 if cls._by_columns else 1]
        return self

    def _csr(self, transposed: bool = False) -> Csr:
        own = Csr(self._pattern, self._data)
        return own if transposed == self._by_columns else own.T

    def _csr_for_products(self, transposed: bool = False) -> Csr:
        if transposed == self._by_columns:
            return Csr(self._pattern, self._data)
        return kept(self._pattern.transposition, self._data)

    def _summed(self) -> Self:
        if self._pattern.is_canonical:
            return self
        result = self._with(self._data)
        result._pattern, result._data = self._csr(self._by_columns).canonical()
        return result

    def _transposed(self) -> Sparse:
        format = "csr" if self._by_columns else "csc"
        return cast(
            Sparse, self._derived(self._csr(self._by_columns), format, not self._by_columns)
        )

    def _parts(self) -> Source:
        return self._data.get(), self.indices.get(), self.indptr.get()

    @property
    def indices(self) -> Array:
        return self._pattern.columns[...]

    @indices.setter
    def indices(self, values: ArrayLike) -> None:
        self._pattern, self._data = checked_csr(
            self._data, values, self.indptr, self._pattern.shape, "indices"
        )

    @property
    def indptr(self) -> Array:
        return self._pattern.starts[...]

    @indptr.setter
    def indptr(self, values: ArrayLike) -> None:
        self._pattern, self._data = checked_csr(
            self._data, self.indices, values, self._pattern.shape, "indices"
        )

    @property
    def has_canonical_format(self) -> bool:
        return self._pattern.is_canonical

    @has_canonical_format.setter
    def has_canonical_format(self, claim: bool) -> None:
        """It is found from the indices, so a claim about them adds nothing."""

    @property
    def has_sorted_indices(self) -> bool:
        return self._pattern.is_canonical or self._pattern.increases(False)

    @has_sorted_indices.setter
    def has_sorted_indices(self, claim: bool) -> None:
        """As for `has_canonical_format`."""

    def sort_indices(self) -> None:
        """Sort the entries of each row, or of each column for CSC, in place."""
        if not self.has_sorted_indices:
            old = self._pattern
            order = row_major_order(old.shape, old.rows(), old.columns)
            pattern = Pattern(old.shape, old.starts, picked(old.columns, order))
            self._pattern, self._data = pattern, picked(self._data, order)

    def sorted_indices(self) -> Self:
        """Return a copy with sorted indices."""
        result = self.copy()
        result.sort_indices()
        return result

    def eliminate_zeros(self) -> None:
        """Drop the stored zeros, in place."""
        self._pattern, self._data = self._csr(self._by_columns).without_zeros()

    def prune(self) -> None:
        """Do nothing, as there is never room after the last entry."""

    def check_format(self, full_check: bool = True) -> None:
        """Do nothing, as the indices were checked when they were set."""


class Coordinate(Format):
    format = "coo"
    _coords: tuple[Array, Array]
    #: For this array and for its transpose, each made on first use and shared by their copies.
    _assemblies: tuple[Callable[[], Assembly], Callable[[], Assembly]]
    has_canonical_format = False

    @classmethod
    def _of_coordinates(cls, data: Array, coords: Sequence[Array], shape: tuple[int, ...]) -> Self:
        self = object.__new__(cls)
        self._data, self._shape = data, tuple(shape)
        plane, coords = self._plane, [zeros(len(data), np.int32), *coords][-2:]
        rows, columns = (frozen(x, index_dtype(*shape)) for x in coords)
        self._coords, self.has_canonical_format = (rows, columns), False
        self._assemblies = (
            cache(lambda: Assembly(plane, rows, columns)),
            cache(lambda: Assembly(plane[::-1], columns, rows)),
        )
        return self

    @classmethod
    def _from_csr(cls, csr: Csr, transposed: bool) -> Self:
        step, pattern = -1 if transposed else 1, csr.pattern
        coords = (pattern.rows(), pattern.columns)[::step]
        self = cls._of_coordinates(csr.data, coords, csr.shape[::step])
        self.has_canonical_format = pattern.is_known_canonical and not transposed
        return self

    def _csr(self, transposed: bool = False) -> Csr:
        if (routines := backend().routines) and len(self._data):
            step = -1 if transposed else 1
            shape = cast("tuple[int, int]", self._plane[::step])
            starts, columns, data = several_by_routine(
                partial(routines.assemble, shape), *self._coords[::step], self._data
            )
            return Csr(Pattern(shape, starts, columns, True), data)
        return Csr.assembled(self._assemblies[transposed](), self._data)

    def _csr_for_products(self, transposed: bool = False) -> Csr:
        return kept(self._assemblies[transposed](), self._data)

    def _summed(self) -> Self:
        if self.has_canonical_format:
            return self
        assembly = self._assemblies[0]()
        result = self._moved(
            assembly(self._data), assembly.coordinates()[-self.ndim :], self._shape
        )
        result.has_canonical_format = True
        return cast(Self, result)

    def _transposed(self) -> Self:
        result = self._with(self._data)
        result._shape, result._coords = self._shape[::-1], self._coords[::-1]
        result._assemblies, result.has_canonical_format = self._assemblies[::-1], False
        return result

    def _parts(self) -> Source:
        return self._data.get(), tuple(axis.get() for axis in self.coords)

    @property
    def coords(self) -> tuple[Array, ...]:
        return (self.row, self.col)[-self.ndim :]

    @coords.setter
    def coords(self, values: Sequence[ArrayLike]) -> None:
        checked = self._from_parts((self._data, values), self._shape, None, False)
        self._become(checked)

    @property
    def row(self) -> Array:
        return self._coords[0][...]

    @row.setter
    def row(self, values: ArrayLike) -> None:
        self.coords = (values, self.col)

    @property
    def col(self) -> Array:
        return self._coords[1][...]

    @col.setter
    def col(self, values: ArrayLike) -> None:
        self.coords = (self.row, values)[-self.ndim :]

    def eliminate_zeros(self) -> None:
        """Drop the stored zeros, in place."""
        data, *coords = (x[self._data != 0] for x in (self._data, *self.coords))
        self._become(self._moved(data, coords, self._shape))


class csr_array(Compressed, sparray):
    """A sparse array stored row by row.

    It is made from ``(data, (rows, columns))``, whose duplicates add up; ``(data, indices,
    indptr)``; a shape; a dense array; or a sparse array, ours or SciPy's.

    Examples
    --------
    >>> a = gl.scipy.sparse.csr_array(([1, 2, 3], ([0, 0, 1], [1, 1, 0])))
    >>> a @ [10, 1]
    array([ 3, 30])
    """

    format = "csr"

    def _transposed(self) -> Sparse:
        return cast(Sparse, self._derived(self._csr(True)))


class csr_matrix(Compressed, spmatrix):
    """As `csr_array`, but ``*`` and ``**`` are matrix products.

    >>> gl.scipy.sparse.csr_matrix([[1, 2], [0, 3]]) * [10, 1]
    array([12,  3])
    """

    format = "csr"


class csc_array(Compressed, sparray):
    """A sparse array stored column by column. It is made as `csr_array` is."""

    format = "csc"
    _by_columns = True


class csc_matrix(Compressed, spmatrix):
    """As `csc_array`, but ``*`` and ``**`` are matrix products."""

    format = "csc"
    _by_columns = True


class coo_array(Coordinate, sparray):
    """A sparse array stored as triplets, whose duplicates add up. It is made as `csr_array` is.

    Examples
    --------
    >>> gl.scipy.sparse.coo_array(([1, 2], ([0, 0], [1, 1])), shape=(1, 3)).toarray()
    array([[0, 3, 0]])
    """


class coo_matrix(Coordinate, spmatrix):
    """As `coo_array`, but ``*`` and ``**`` are matrix products."""
