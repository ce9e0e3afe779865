"""What every sparse format has: attributes, conversions and changes of shape."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Sequence
from types import GenericAlias
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, SupportsIndex, cast

import numpy as np

from ..._callers import warn_the_user
from ..._core.array.array import Array, Container
from ..._core.calls import ufuncs
from ..._core.calls.outputs import deliver, single_out
from ..._core.exchange.inputs import as_array
from ..._core.fallback import on_host
from ..._core.indexing.scatter import scatter
from ..._core.types import ArrayLike, Casting, DTypeLike, HostArray, Order
from ..._ir.dtypes import INDEX, DType
from ...numpy._creation.filling import zeros
from ...numpy._matrix import Matrix, unwrapped
from ._csr import Csr, sparse_dtype
from ._types import HostSparse, MatrixLike, MatrixShape, SparseLike

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from ._formats import coo_array, csc_array, csr_array
    from ._other_formats import dia_array, dok_array, lil_array

#: The public classes, by format and by whether they are matrices. Each adds itself.
CLASSES: dict[tuple[str, bool], Any] = {}


def issparse(x: object) -> TypeIs[SparseLike]:
    """Return whether `x` is a sparse array or matrix, on the device or SciPy's."""
    theirs = sys.modules.get("scipy.sparse")
    return isinstance(x, Sparse) or (theirs is not None and theirs.issparse(x))


def is_host_matrix(x: object) -> bool:
    theirs = sys.modules.get("scipy.sparse")
    return theirs is not None and isinstance(x, theirs.spmatrix)


def on_device(x: MatrixLike) -> Sparse:
    """Return any matrix as a sparse one of ours, in its own format and kind where we have those."""
    if isinstance(x, Sparse):
        return x
    format = getattr(x, "format", None) if issparse(x) else "coo"
    format = format if format in ("csc", "coo", "dia") else "csr"
    return cast(Sparse, CLASSES[format, is_host_matrix(x)](x))


def warn(message: str, category: type[Warning] | None = None) -> None:
    """Warn at the user's line. The usual category is SciPy's for a slow use of a format."""
    from scipy.sparse import SparseEfficiencyWarning

    warn_the_user(message, category or SparseEfficiencyWarning)


def as_shape(shape: MatrixShape, dimensions: Sequence[int]) -> tuple[int, ...]:
    sizes = tuple(operator.index(n) for n in shape)
    if len(sizes) not in dimensions or min(sizes) < 0:
        wanted = "one or two" if 1 in dimensions else "two"
        raise ValueError(f"this format's shape must be {wanted} sizes from 0 up, not {shape}")
    return sizes


class Sparse(Container):
    """A vector is stored as a matrix of one row."""

    format: ClassVar[str]
    _is_matrix: ClassVar[bool] = False
    #: Whether it stores its transpose row by row, so that work on the transpose costs less.
    _by_columns: ClassVar[bool] = False
    #: Whether it is an array that stands in for a matrix of SciPy's, whose ``*`` is a product.
    _was_matrix = False
    _shape: tuple[int, ...]
    _data: Array
    maxprint = 50
    # NumPy's and our dense arrays then leave their operators to ours.
    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]
    __class_getitem__: Any = classmethod(GenericAlias)

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "format") and cls.__name__.endswith(("_array", "_matrix")):
            CLASSES.setdefault((cls.format, cls._is_matrix), cls)

    # --- What a format provides

    @classmethod
    def _from_csr(cls, csr: Csr, transposed: bool) -> Self:
        """Return the matrix `csr`, or its transpose."""
        raise NotImplementedError

    def _csr(self, transposed: bool = False) -> Csr:
        """Return it, or its transpose, row by row. The values may be its own."""
        raise NotImplementedError

    def _csr_for_products(self, transposed: bool = False) -> Csr:
        """The same, but only to be read, so that a loop of products can convert once."""
        return self._csr(transposed)

    def _summed(self) -> Self:
        """Return it with no duplicates, as itself if it is known to have none."""
        return self

    def _transposed(self) -> Sparse:
        raise NotImplementedError

    # --- Making results

    @classmethod
    def _dimensions(cls) -> tuple[int, ...]:
        return (1, 2) if cls.format in ("csr", "coo") and not cls._is_matrix else (2,)

    @property
    def _plane(self) -> tuple[int, int]:
        return (1, *self._shape)[-2], self._shape[-1]

    def _with(self, data: Array) -> Self:
        """Return the same entries' places with other values."""
        result = object.__new__(type(self))
        vars(result).update(vars(self), _data=data)
        return result

    def _as_kind(self, is_matrix: bool) -> Self:
        """Return it as a matrix or as an array, on the same values."""
        result = object.__new__(CLASSES[self.format, is_matrix])
        vars(result).update(vars(self), _shape=self._plane if is_matrix else self._shape)
        result._was_matrix = False
        return cast(Self, result)

    def _derived(
        self,
        csr: Csr,
        format: str | None = None,
        transposed: bool = False,
        is_vector: bool | None = None,
    ) -> Any:
        """Return a result of this one's kind, and by default of its format and dimensions."""
        result = CLASSES[format or self.format, self._is_matrix]._from_csr(csr, transposed)
        result._was_matrix = self._was_matrix
        if self.ndim == 1 if is_vector is None else is_vector:
            result._shape = result._shape[1:]
        return result

    def _dense(self, array: Array) -> Any:
        return Matrix(array) if self._is_matrix else array

    def _become(self, other: Sparse) -> None:
        vars(self).update(vars(other))

    def _map(self, function: Callable[[Array], Array]) -> Self:
        """Apply a function that keeps zero, after duplicates have been added up."""
        summed = self._summed()
        return summed._with(function(summed._data))

    # --- Attributes

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def data(self) -> Array:
        """The stored values, which may be changed in place or replaced."""
        return self._data

    @data.setter
    def data(self, values: ArrayLike) -> None:
        array = as_array(values)
        if array.shape != self._data.shape:
            raise ValueError(f"data must have shape {self._data.shape}, not {array.shape}")
        sparse_dtype(array.dtype)
        self._data = array

    @property
    def dtype(self) -> DType:
        return self._data.dtype

    @property
    def nnz(self) -> int:
        """The number of stored values, explicit zeros and duplicates included."""
        return len(self._data)

    @property
    def size(self) -> int:
        return self.nnz

    def __repr__(self) -> str:
        return (
            f"<gpulinalg {type(self).__name__} of dtype '{self.dtype}' "
            f"with {self.nnz} stored elements and shape {self.shape}>"
        )

    def __str__(self) -> str:
        entries, most = self.tocoo(), self.maxprint
        is_cut = entries.nnz > most
        shown = np.r_[: most // 2, -(most - most // 2) : 0] if is_cut else slice(None)
        places = zip(*(x[shown].tolist() for x in entries.coords), strict=True)
        lines = [f"  {at}\t{x}" for at, x in zip(places, entries.data[shown].get(), strict=True)]
        lines[most // 2 : most // 2] = ["  :\t:"] * is_cut
        return "\n".join([repr(self), *["  Coords\tValues"] * bool(lines), *lines])

    def _as_array(self) -> NoReturn:
        raise TypeError("a sparse array does not become dense by itself: use toarray()")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        """NumPy sees one object, as with SciPy's arrays, which then leave their operators to ours."""
        if dtype is not None and np.dtype(dtype).kind != "O":
            self._as_array()
        holder = np.empty((), object)
        holder[()] = self
        return holder

    def __len__(self) -> int:
        raise TypeError("sparse array length is ambiguous; use nnz or shape[0]")

    def __bool__(self) -> bool:
        if self._plane != (1, 1):
            raise ValueError("The truth value of an array with more than one element is ambiguous")
        return bool(self.toarray())

    def __setstate__(self, state: dict[str, bool]) -> None:
        self._was_matrix = state["from_matrix"]

    def _pickled(self, *arguments: object) -> tuple[object, ...]:
        return type(self), arguments, {"from_matrix": True} if self._was_matrix else None

    # --- Conversions

    def asformat(self, format: str | None, copy: bool = False) -> Any:
        """Return it in the format of this name, as itself if it has that already."""
        if format in (None, self.format):
            return self.copy() if copy else self
        if format in ("array", "dense", "bsr"):
            return getattr(self, f"to{format}")()
        target = CLASSES.get((format, self._is_matrix))
        if target is None:
            raise ValueError(f"Format {format} is unknown.")
        if self.ndim not in target._dimensions():
            raise ValueError(f"Cannot convert a 1d sparse array to {format} format")
        transposed = (target if format in ("csr", "csc") else self)._by_columns
        result = self._derived(self._csr(transposed), format, transposed)
        copy = copy or self._by_columns  # as in SciPy, CSC shares its values with no other format
        return result.copy() if copy and result._data is vars(self).get("_data") else result

    def tocsr(self, copy: bool = False) -> csr_array:
        return cast("csr_array", self.asformat("csr", copy))

    def tocsc(self, copy: bool = False) -> csc_array:
        return cast("csc_array", self.asformat("csc", copy))

    def tocoo(self, copy: bool = False) -> coo_array:
        return cast("coo_array", self.asformat("coo", copy))

    def todia(self, copy: bool = False) -> dia_array:
        return cast("dia_array", self.asformat("dia", copy))

    def tolil(self, copy: bool = False) -> lil_array:
        return cast("lil_array", self.asformat("lil", copy and self.format == "lil"))

    def todok(self, copy: bool = False) -> dok_array:
        return cast("dok_array", self.asformat("dok", copy and self.format == "dok"))

    def tobsr(self, blocksize: tuple[int, int] | None = None, copy: bool = False) -> HostSparse:
        """Return SciPy's BSR array or matrix, which stays on the host."""
        made: list[HostSparse] = []
        on_host("tobsr", lambda: made.append(self.get().tobsr(blocksize)), (), {})
        return made[0]

    def copy(self) -> Self:
        return self._with(self._data.copy())

    def astype(self, dtype: DTypeLike, casting: Casting = "unsafe", copy: bool = True) -> Self:
        if sparse_dtype(dtype) == self.dtype:
            return self.copy() if copy else self
        return self._map(lambda data: data.astype(dtype, casting=casting))

    def toarray(self, order: Order = None, out: Array | None = None) -> Array:
        """Return the dense array, on the device."""
        target = single_out(unwrapped(out))
        if target is not None and order is not None:
            raise ValueError("order cannot be specified if out is not None")
        if target is not None and (target.shape, target.dtype) != (self.shape, self.dtype):
            raise ValueError("out array must be same dtype and shape as sparse array")
        is_fortran = (order or "CF"[self._by_columns]).upper() == "F"
        result = zeros(self.shape, self.dtype, "F" if is_fortran else order or "C")
        pattern, data = self._csr(self._by_columns).canonical()
        if pattern.count:
            steps = [stride // result.itemsize for stride in (0, *result.strides)[-2:]]
            down, across = steps[::-1] if self._by_columns else steps
            scatter(result, pattern.rows() * down + pattern.columns.astype(INDEX) * across, data)
        if target is None:
            return result
        deliver(result, target)
        return cast(Array, out)

    todense = toarray

    def nonzero(self) -> tuple[Array, ...]:
        entries = (self.tocsr() if self._by_columns else self).tocoo()
        return tuple(axis[entries._data != 0] for axis in entries.coords)

    def diagonal(self, k: int = 0) -> Array:
        if self.ndim == 1:
            raise ValueError("diagonal requires two dimensions")
        (m, n), k = self.shape, operator.index(k)
        result = zeros(max(min(m + min(k, 0), n - max(k, 0)), 0), self.dtype)
        if self.nnz and result.size:
            entries = self._summed().tocoo()
            rows, columns = entries.coords
            scatter(result, ufuncs.minimum(rows, columns), entries._data, columns - rows == k)
        return result

    def trace(self, offset: int = 0) -> Array:
        return self.diagonal(offset).sum()

    # --- Shapes

    def transpose(self, axes: Sequence[int] | None = None, copy: bool = False) -> Self:
        if axes is not None and np.ravel(axes).tolist() != [1, 0][-self.ndim :]:
            raise ValueError(f"the axes of a sparse transpose can only be (1, 0), not {axes}")
        result = cast(Self, self if self.ndim == 1 else self._transposed())
        return result.copy() if copy else result

    @property
    def T(self) -> Self:
        return self.transpose()

    @property
    def mT(self) -> Self:
        if self.ndim < 2:
            raise ValueError("a matrix transpose needs two dimensions, but the array has one")
        return self.transpose()

    def _new_shape(self, given: tuple[SupportsIndex | MatrixShape, ...]) -> list[int]:
        sizes = given[0] if len(given) == 1 and np.iterable(given[0]) else given
        return [operator.index(n) for n in cast(MatrixShape, sizes)]

    def _moved(self, data: Array, coords: Sequence[Array], shape: MatrixShape) -> coo_array:
        """Return values at places that are known to be in range, as a result of this one's kind."""
        kind = CLASSES["coo", self._is_matrix]
        result = kind._of_coordinates(data, coords, as_shape(shape, kind._dimensions()))
        result._was_matrix = self._was_matrix
        return cast("coo_array", result)

    def reshape(
        self, *shape: SupportsIndex | MatrixShape, order: Order = "C", copy: bool = False
    ) -> Sparse:
        """Return the same elements in a new shape, in COO format unless the shape is the same."""
        sizes, total = self._new_shape(shape), math.prod(self.shape)
        if not sizes or order not in ("C", "F"):
            raise (ValueError if sizes else TypeError)(
                "reshape takes a shape, and order 'C' or 'F'"
            )
        unknown = [axis for axis, n in enumerate(sizes) if n < 0]
        if len(unknown) == 1 and (rest := math.prod(n for n in sizes if n >= 0)):
            sizes[unknown[0]] = total // rest
        if math.prod(sizes) != total or min(sizes) < 0:
            raise ValueError(f"cannot reshape array of size {total} into shape {shape}")
        if tuple(sizes) == self.shape:
            return self.copy() if copy else self
        if total >= 2**63:
            raise ValueError(f"a shape of {self.shape} has too many places to number in 64 bits")
        entries, step = self.tocoo(copy), 1 if order == "C" else -1
        *slow, fast = (axis.astype(INDEX) for axis in entries.coords[::step])
        flat = fast + slow[0] * self.shape[::step][1] if slow else fast
        width = max(sizes[::step][-1], 1)
        coords = [flat // width, flat % width][::step] if len(sizes) == 2 else [flat]
        return self._moved(entries._data, coords, sizes)

    def resize(self, *shape: SupportsIndex | MatrixShape) -> None:
        """Change the shape in place, and drop the entries that fall outside it."""
        sizes = as_shape(self._new_shape(shape), (self.ndim,))
        entries = self.tocoo()
        first, *rest = (axis < n for axis, n in zip(entries.coords, sizes, strict=True))
        kept = first & rest[0] if rest else first
        moved = self._moved(entries._data[kept], [axis[kept] for axis in entries.coords], sizes)
        self._become(moved.asformat(self.format))
