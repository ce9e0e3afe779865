"""What the sparse formats share: arithmetic, products, sums and conversions."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, cast, overload

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.calls.outputs import deliver, single_out
from ..._core.calls.ufunc import Ufunc
from ..._core.exchange.inputs import as_array, as_operand
from ..._core.indexing.scatter import scatter
from ..._core.types import ArrayLike, Casting, DTypeLike, Order
from ..._ir.dtypes import BOOL, FLOAT16, INDEX, DType, device_dtype
from ...numpy._arguments import deliver_exactly
from ...numpy._creation.filling import ones, zeros
from ...numpy._reductions import folding
from ...numpy._shapes.reshaping import broadcast_to
from ._indexing import select
from ._types import Index, MatrixLike, SparseLike

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from ._formats import coo_array, csr_array


def sparse_dtype(spec: DTypeLike) -> DType:
    dtype = device_dtype(spec)
    if dtype == FLOAT16 or dtype.names:
        raise ValueError(f"sparse arrays cannot hold {dtype}")
    return dtype


def product_dtype(a: DType, b: DType) -> DType:
    dtype = np.promote_types(a, b)
    return np.dtype(np.float32) if dtype == FLOAT16 else dtype


def issparse(x: object) -> TypeIs[SparseLike]:
    """Return whether `x` is a sparse array, on the device or SciPy's."""
    theirs = sys.modules.get("scipy.sparse")
    return isinstance(x, sparray) or (theirs is not None and theirs.issparse(x))


def as_csr(other: MatrixLike) -> csr_array:
    return other.tocsr() if isinstance(other, sparray) else sparray._csr_type(other)


class sparray:
    """The base of `csr_array` and `coo_array`. As in SciPy's arrays, ``*`` is elementwise."""

    #: The format that other arrays are converted to. Its module sets this.
    _csr_type: ClassVar[type[csr_array]]
    format: ClassVar[str]
    ndim = 2
    _data: Array
    _shape: tuple[int, int]
    # NumPy's and our dense arrays then leave their operators to ours.
    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]

    # --- What a format provides

    def _with(self, data: Array) -> Self:
        """Return the same entries' places with other values."""
        raise NotImplementedError

    def _coordinates(self) -> tuple[Array, Array]:
        raise NotImplementedError

    def _canonical(self) -> csr_array:
        """Return it with sorted columns and no duplicates, as itself if it is that already."""
        raise NotImplementedError

    def tocsr(self, copy: bool = False) -> csr_array:
        raise NotImplementedError

    def tocoo(self, copy: bool = False) -> coo_array:
        raise NotImplementedError

    def _transposed(self) -> Self:
        raise NotImplementedError

    # --- Attributes and conversions

    @property
    def shape(self) -> tuple[int, int]:
        return self._shape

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

    size = nnz

    def __repr__(self) -> str:
        return (
            f"<gpulinalg {self.format}_array of dtype '{self.dtype}' "
            f"with {self.nnz} stored elements and shape {self.shape}>"
        )

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("a sparse array does not become dense by itself: use toarray()")

    def __len__(self) -> int:
        raise TypeError("sparse array length is ambiguous; use nnz or shape[0]")

    def __bool__(self) -> bool:
        if self.shape != (1, 1):
            raise ValueError("The truth value of an array with more than one element is ambiguous")
        return bool(self.toarray())

    def asformat(self, format: str | None, copy: bool = False) -> csr_array | coo_array:
        if format not in (None, "csr", "coo"):
            raise ValueError(f"format must be 'csr' or 'coo' on the device, not {format!r}")
        return self.tocsr(copy) if (format or self.format) == "csr" else self.tocoo(copy)

    def _like(self, result: csr_array) -> Self:
        return cast(Self, result.asformat(self.format))

    def copy(self) -> Self:
        return self._with(self._data.copy())

    def astype(self, dtype: DTypeLike, casting: Casting = "unsafe", copy: bool = True) -> Self:
        if sparse_dtype(dtype) == self.dtype:
            return self.copy() if copy else self
        return self._map(lambda data: data.astype(dtype, casting=casting))

    def toarray(self, order: Order = None, out: Array | None = None) -> Array:
        """Return the dense array, on the device."""
        if out is not None and order is not None:
            raise ValueError("order cannot be specified if out is not None")
        if out is not None and (single_out(out).shape, out.dtype) != (self.shape, self.dtype):
            raise ValueError("out array must be same dtype and shape as sparse array")
        matrix, result = self._canonical(), zeros(self.shape, self.dtype, order or "C")
        if matrix.nnz:
            rows, columns = matrix._coordinates()
            down, across = (stride // result.itemsize for stride in result.strides)
            scatter(result, rows * down + columns.astype(INDEX) * across, matrix._data)
        return deliver(result, single_out(out))

    todense = toarray

    def transpose(self, axes: Sequence[int] | None = None, copy: bool = False) -> Self:
        if axes is not None and tuple(axes) != (1, 0):
            raise ValueError(f"the axes of a sparse transpose can only be (1, 0), not {axes}")
        return self._transposed().copy() if copy else self._transposed()

    @property
    def T(self) -> Self:
        return self._transposed()

    def nonzero(self) -> tuple[Array, Array]:
        rows, columns = self._coordinates()
        return rows.astype(columns.dtype, copy=False)[self._data != 0], columns[self._data != 0]

    def count_nonzero(self, axis: int | tuple[int, ...] | None = None) -> Array:
        matrix = self._canonical()
        return matrix._with(matrix._data != 0).sum(axis)

    def diagonal(self, k: int = 0) -> Array:
        (m, n), k = self.shape, operator.index(k)
        result = zeros(max(min(m + min(k, 0), n - max(k, 0)), 0), self.dtype)
        matrix = self._canonical()
        if matrix.nnz and result.size:
            rows, columns = matrix._coordinates()
            scatter(result, ufuncs.minimum(rows, columns), matrix._data, columns - rows == k)
        return result

    def trace(self, offset: int = 0) -> Array:
        return self.diagonal(offset).sum()

    def sum(
        self,
        axis: int | tuple[int, ...] | None = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> Array:
        """Return a dense vector of sums, or with no axis a scalar."""
        axes = np.lib.array_utils.normalize_axis_tuple((0, 1) if axis is None else axis, 2)
        if not axes:
            raise ValueError("a sparse array is summed over one axis or both")
        work = np.empty(0, self.dtype).sum(dtype=dtype).dtype
        # Duplicates must add up before they wrap or are truncated.
        matrix = self if {self.dtype.kind, work.kind} <= {"f", "c"} else self._canonical()
        if len(axes) == 2:
            return folding.sum(matrix._data, dtype=work, out=out)
        matrix = matrix._with(matrix._data.astype(work, copy=False))
        matrix = matrix if axes == (1,) else matrix.T
        return deliver_exactly(matrix @ ones(matrix.shape[1], work), single_out(out))

    def mean(
        self,
        axis: int | tuple[int, ...] | None = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> Array:
        wanted = np.ones(1, self.dtype).mean(dtype=dtype).dtype
        # As in SciPy, only the result is cast to an integer dtype: the sum could wrap in it.
        work = wanted if wanted.kind in "fc" else np.ones(1, self.dtype).mean().dtype
        total = self.sum(axis, work)
        count = self.shape[0] * self.shape[1] // max(total.size, 1)
        return deliver_exactly((total / count).astype(wanted), single_out(out))

    # --- Elementwise

    def _map(self, function: Callable[[Array], Array]) -> Self:
        """Apply a function that keeps zero, after duplicates have been added up."""
        matrix = self._canonical()
        return self._like(matrix._with(function(matrix._data)))

    def __neg__(self) -> Self:
        if self.dtype == BOOL:
            raise NotImplementedError("a sparse array of bool cannot be negated")
        return self._with(-self._data)

    def __abs__(self) -> Self:
        return self._map(abs)

    def conjugate(self, copy: bool = True) -> Self:
        if self.dtype.kind == "c":
            return self._with(ufuncs.conjugate(self._data))
        return self.copy() if copy else self

    conj = conjugate

    @property
    def real(self) -> Self:
        return self._with(self._data.real)

    @property
    def imag(self) -> Self:
        return self._with(self._data.imag.copy())

    def power(self, n: complex, dtype: DTypeLike | None = None) -> Self:
        if np.ndim(n) or n == 0:
            raise NotImplementedError("a sparse array takes only a scalar power other than 0")
        return self._map(lambda data: data.astype(dtype or self.dtype, copy=False) ** n)

    __pow__ = power

    def _combine(
        self, function: Ufunc, other: MatrixLike, reflected: bool = False
    ) -> sparray | Array:
        """Add or subtract a sparse array, a dense one or zero."""
        if issparse(other):
            pair = self._canonical(), as_csr(other)._canonical()
            if function is ufuncs.subtract and pair[0].dtype == pair[1].dtype == BOOL:
                function = ufuncs.not_equal  # SciPy's answer, where NumPy has none
            return pair[reflected]._merge(function, pair[not reflected])
        if not isinstance(other, Array | np.ndarray | np.generic | int | float | complex | list):
            return NotImplemented  # type: ignore[no-any-return]
        if not np.ndim(other):
            if other != 0:
                raise NotImplementedError("a sparse array plus or minus a nonzero scalar is dense")
            return -self if reflected and function is ufuncs.subtract else self.copy()
        terms = self.toarray(), broadcast_to(other, self.shape)
        return function(*terms[:: -1 if reflected else 1])

    def __add__(self, other: MatrixLike) -> sparray | Array:
        return self._combine(ufuncs.add, other)

    __radd__ = __add__

    def __sub__(self, other: MatrixLike) -> sparray | Array:
        return self._combine(ufuncs.subtract, other)

    def __rsub__(self, other: MatrixLike) -> sparray | Array:
        return self._combine(ufuncs.subtract, other, True)

    def __ne__(self, other: Any) -> Any:
        if issparse(other):
            return self._combine(ufuncs.not_equal, other)
        return self.toarray() != other if np.ndim(other) else self._refuse_comparison()

    def __eq__(self, other: Any) -> Any:
        is_dense = not issparse(other) and np.ndim(other)
        return self.toarray() == other if is_dense else self._refuse_comparison()

    def _refuse_comparison(self) -> NoReturn:
        raise NotImplementedError("compare a sparse array by != with another, or compare its data")

    def _scale(self, function: Ufunc, other: ArrayLike) -> sparray:
        factor = as_operand(other)
        if not np.ndim(factor):
            # Adding up integers that have become floats would not wrap as they do.
            matrix = self if self.dtype.kind in "fc" else self._like(self._canonical())
            data = function(matrix._data, factor)
            return matrix._with(data.astype(product_dtype(data.dtype, data.dtype), copy=False))
        if np.broadcast_shapes(factor.shape, self.shape) != self.shape:
            raise ValueError(f"inconsistent shapes {self.shape} and {factor.shape}")
        entries = self._canonical().tocoo()
        data = function(entries._data, broadcast_to(factor, self.shape)[entries.coords])
        return entries._with(data.astype(product_dtype(data.dtype, data.dtype), copy=False))

    def multiply(self, other: MatrixLike) -> sparray:
        """Multiply elementwise by a scalar, a sparse array, or a dense one that broadcasts."""
        if issparse(other):
            return cast(sparray, self._combine(ufuncs.multiply, other))
        return self._scale(ufuncs.multiply, other)

    def __mul__(self, other: MatrixLike) -> sparray:
        return self.multiply(other)

    __rmul__ = __mul__

    def __truediv__(self, other: MatrixLike) -> sparray | Array:
        if issparse(other):
            return self.toarray() / as_csr(other).toarray()
        return self._scale(ufuncs.divide, other)

    def _in_place(self, function: Ufunc, other: MatrixLike) -> Self:
        if issparse(other) or np.ndim(other):
            return NotImplemented  # type: ignore[no-any-return]
        function(self._data, other, out=self._data)
        return self

    def __imul__(self, other: MatrixLike) -> Self:
        return self._in_place(ufuncs.multiply, other)

    def __itruediv__(self, other: MatrixLike) -> Self:
        return self._in_place(ufuncs.divide, other)

    # --- Products

    # The overloads overlap only since `__array__`, which raises, makes this class an ArrayLike.
    @overload
    def __matmul__(self, other: SparseLike) -> csr_array: ...  # type: ignore[overload-overlap]
    @overload
    def __matmul__(self, other: ArrayLike) -> Array: ...
    def __matmul__(self, other: MatrixLike) -> sparray | Array:
        if not isinstance(other, Array):
            if hasattr(other, "matvec"):
                return NotImplemented
            other = as_csr(other) if issparse(other) else as_array(other)
        if not 1 <= other.ndim <= 2 or other.shape[0] != self._shape[1]:
            raise ValueError(f"matmul: dimension mismatch between {self.shape} and {other.shape}")
        return self.tocsr()._multiply(other)

    @overload
    def __rmatmul__(self, other: SparseLike) -> csr_array: ...  # type: ignore[overload-overlap]
    @overload
    def __rmatmul__(self, other: ArrayLike) -> Array: ...
    def __rmatmul__(self, other: MatrixLike) -> sparray | Array:
        return as_csr(other) @ self if issparse(other) else (self.T @ as_array(other).T).T

    def dot(self, other: MatrixLike) -> sparray | Array:
        return self @ other if issparse(other) or np.ndim(other) else self * other

    def __getitem__(self, key: Index | tuple[Index, ...]) -> sparray | Array:
        result = select(self.tocsr(), key)
        return self._like(result) if issparse(result) else result
