"""Operators of sparse arrays and matrices: elementwise work, comparisons and products."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, cast, overload

import numpy as np

from ..._core.array.array import Array
from ..._core.array.unaligned import Unaligned
from ..._core.calls import ufuncs
from ..._core.calls.ufunc import UFUNCS, Ufunc
from ..._core.exchange.foreign import is_foreign
from ..._core.exchange.inputs import as_array, as_operand
from ..._core.types import ArrayLike, DTypeLike
from ..._ir.dtypes import BOOL, FLOAT64, INDEX
from ...numpy._creation.filling import zeros
from ...numpy._matrix import Matrix
from ...numpy._shapes.reshaping import broadcast_to
from . import _products
from ._container import CLASSES, Sparse, issparse, on_device, warn
from ._csr import Csr, product_dtype
from ._types import MatrixLike, SparseLike

if TYPE_CHECKING:
    from ._formats import csr_array

#: The functions that keep zero, and that SciPy has as methods.
_ZERO_PRESERVING = """arcsin arcsinh arctan arctanh ceil deg2rad expm1 floor log1p rad2deg rint sign
    sin sinh sqrt tan tanh trunc""".split()
_OPERATORS: dict[str, Callable[..., Any]] = {
    "absolute": abs,
    "negative": operator.neg,
    "conjugate": operator.methodcaller("conjugate"),
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
    "dot": operator.matmul,
    **{name: operator.methodcaller(name) for name in _ZERO_PRESERVING},
}
_DENSE = Array, Matrix, Unaligned, np.ndarray, np.generic, int, float, complex, list, tuple, range
_ELEMENTWISE = (
    "{} is elementwise here, since give_cuda and kron turn SciPy's sparse matrices into arrays. "
    "Use @ for a product, or gpulinalg.scipy.sparse.csr_matrix(host_matrix) to keep a matrix."
)


def _is_dense(x: object) -> bool:
    return isinstance(x, _DENSE) or is_foreign(x) or hasattr(type(x), "__pandas_priority__")


def is_scalar(x: object) -> bool:
    return _is_dense(x) and not np.ndim(cast(ArrayLike, x))


def _storable(data: Array) -> Array:
    return data.astype(product_dtype(data.dtype, data.dtype), copy=False)


def _comparison(function: Ufunc, symbol: str) -> Callable[[Arithmetic, Any], Any]:
    def compare(self: Arithmetic, other: Any) -> Any:
        if symbol in ("==", "!=") and issparse(other) and other.shape != self.shape:
            return symbol == "!="
        return self._pairwise(function, other, f"Comparing a sparse matrix using {symbol} here")

    return compare


class Arithmetic(Sparse):
    def _operand(self, other: SparseLike) -> Arithmetic:
        """Return a sparse operand on the device. Beside an array, a host matrix becomes one."""
        result = cast(Arithmetic, on_device(other))
        if result is not other and result._is_matrix and not self._is_matrix:
            result = result._as_kind(False)
            result._was_matrix = True
        return result

    def _combined(self, other: Sparse, csr: Csr, is_vector: bool | None = None) -> Any:
        """Return the result of work on two operands, done in this one's orientation."""
        format = "dia" if self.format == other.format == "dia" else "csr"
        result = self._derived(
            csr, "csc" if self._by_columns else format, self._by_columns, is_vector
        )
        result._was_matrix |= other._was_matrix and not self._is_matrix
        return result

    def _merged(self, function: Callable[[Array, Array], Array], other: SparseLike) -> Any:
        b, transposed = self._operand(other), self._by_columns
        if b.shape != self.shape:
            raise ValueError(f"inconsistent shapes {self.shape} and {b.shape}")
        return self._combined(b, self._csr(transposed).merge(function, b._csr(transposed)))

    def _pairwise(self, function: Ufunc, other: Any, what: str) -> Any:
        """Apply a function that gives a sparse result even where it does not keep zeros."""
        if not issparse(other):
            if not _is_dense(other):
                return NotImplemented
            if not is_scalar(other):
                return self._dense(function(self.toarray(), as_array(other)))
        if not bool(function._twin(0, 0 if issparse(other) else np.asarray(other))):
            if issparse(other):
                return (self if self._by_columns else self.tocsr())._merged(function, other)
            pattern, data = self._csr(self._by_columns).canonical()
            result = Csr(pattern, _storable(function(data, other))).without_zeros()
        else:
            if issparse(other) and other.shape != self.shape:
                raise ValueError(f"inconsistent shapes {self.shape} and {other.shape}")
            warn(f"{what} stores nearly every element, which is inefficient")
            operand = on_device(other).toarray() if issparse(other) else other
            values = _storable(function(self.toarray(), operand)).reshape(self._plane)
            result = Csr.of_dense(values.T if self._by_columns else values)
            if function in (ufuncs.maximum, ufuncs.minimum):
                return self._derived(result, None, self._by_columns)
        return self._derived(result, "csc" if self._by_columns else "csr", self._by_columns)

    def _apply(self, ufunc: Ufunc, inputs: Sequence[object], keywords: Mapping[str, object]) -> Any:
        """NumPy's ufuncs see a sparse array as one object, and call its operators and methods."""
        name = ufunc.__name__
        if name not in _OPERATORS or keywords:
            raise TypeError(f"{name} does not take a sparse array here: use toarray() or data")
        return _OPERATORS[name](*inputs)

    # --- One operand

    def __neg__(self) -> Self:
        if self.dtype == BOOL:
            raise NotImplementedError("a sparse array of bool cannot be negated")
        return self._with(-self._data)

    def __abs__(self) -> Self:
        return self._map(abs)

    def __round__(self, ndigits: int = 0) -> Self:
        return self._map(lambda data: data.round(ndigits))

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
        if not is_scalar(n) or n == 0:
            raise NotImplementedError("a sparse array takes only a scalar power other than 0")
        return self._map(lambda data: data.astype(dtype or self.dtype, copy=False) ** n)

    def __pow__(self, n: complex, dtype: DTypeLike | None = None) -> Self:
        if self._was_matrix:
            warn(_ELEMENTWISE.format("**"), UserWarning)
        return self.power(n, dtype)

    # --- Sums and differences

    def _add(self, function: Ufunc, other: MatrixLike, reflected: bool = False) -> Any:
        if issparse(other):
            a, b = (self._operand(other), self) if reflected else (self, self._operand(other))
            if function is ufuncs.subtract and a.dtype == b.dtype == BOOL:
                function = ufuncs.not_equal  # SciPy's answer, where NumPy has none
            if function is ufuncs.add and a.format == "dia" and b._by_columns:
                return a.tocsc()._merged(function, b)
            return a._merged(function, b)
        if not _is_dense(other):
            return NotImplemented
        if is_scalar(other):
            if other != 0:
                raise NotImplementedError("a sparse array plus or minus a nonzero scalar is dense")
            return -self if reflected and function is ufuncs.subtract else self.copy()
        terms = self.toarray(), broadcast_to(other, self.shape)
        return self._dense(function(*terms[:: -1 if reflected else 1]))

    def __add__(self, other: MatrixLike) -> Any:
        return self._add(ufuncs.add, other)

    def __radd__(self, other: MatrixLike) -> Any:
        return self._add(ufuncs.add, other, True)

    def __sub__(self, other: MatrixLike) -> Any:
        return self._add(ufuncs.subtract, other)

    def __rsub__(self, other: MatrixLike) -> Any:
        return self._add(ufuncs.subtract, other, True)

    # --- Comparisons

    __eq__ = _comparison(ufuncs.equal, "==")
    __ne__ = _comparison(ufuncs.not_equal, "!=")
    __lt__ = _comparison(ufuncs.less, "<")
    __le__ = _comparison(ufuncs.less_equal, "<=")
    __gt__ = _comparison(ufuncs.greater, ">")
    __ge__ = _comparison(ufuncs.greater_equal, ">=")
    __hash__ = None

    def _extreme(self, function: Ufunc, other: MatrixLike) -> Any:
        result = self._pairwise(function, other, f"Taking the {function.__name__} with this number")
        if result is NotImplemented:
            raise NotImplementedError(f"{function.__name__} does not take a {type(other).__name__}")
        return result

    def maximum(self, other: MatrixLike) -> Any:
        return self._extreme(ufuncs.maximum, other)

    def minimum(self, other: MatrixLike) -> Any:
        return self._extreme(ufuncs.minimum, other)

    # --- Elementwise products and quotients

    def _broadcast(self, shape: tuple[int, ...]) -> Self:
        """Return it with its one row or column repeated as often as `shape` needs."""
        if shape == self.shape:
            return self
        csr, (m, n) = self._csr(), (1, *shape)[-2:]
        csr = csr if csr.shape[0] == m else csr.rows(zeros(m, INDEX))
        csr = csr if csr.shape[1] == n else csr.columns(zeros(n, INDEX))
        return cast(Self, self._derived(csr, "csr", is_vector=len(shape) == 1))

    def _common_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        pairs = list(zip(self._plane, (1, *shape)[-2:], strict=True))
        if len(shape) > 2 or any(a != b and 1 not in (a, b) for a, b in pairs):
            raise ValueError(f"inconsistent shapes {self.shape} and {shape}")
        return tuple(b if a == 1 else a for a, b in pairs)[-max(self.ndim, len(shape)) :]

    def _scale(self, function: Ufunc, other: ArrayLike) -> Any:
        if not _is_dense(other):
            return NotImplemented
        factor = as_operand(other)
        if not np.ndim(factor):
            # Adding up integers that have become floats would not wrap as they do.
            matrix = self if self.dtype.kind in "fc" else self._summed()
            return matrix._with(_storable(function(matrix._data, factor)))
        shape = self._common_shape(factor.shape)
        entries = self._broadcast(shape)._summed().tocoo()
        factors = broadcast_to(factor, shape)[entries.coords]
        result = entries._with(_storable(function(entries._data, factors)))
        return result.todia() if self.format == "dia" and shape == self.shape else result

    def multiply(self, other: MatrixLike) -> Any:
        """Multiply elementwise by a scalar, or by a sparse or dense array that broadcasts."""
        if not issparse(other):
            return self._scale(ufuncs.multiply, other)
        b = self._operand(other)
        if b.shape == self.shape:
            return self._merged(ufuncs.multiply, b)
        # A single row or column is no larger when dense than the result's index of rows.
        shape = self._common_shape(b.shape)
        full, line = (b, self) if b._plane == (1, *shape)[-2:] else (self, b)
        result = full._scale(ufuncs.multiply, line.toarray())._csr(self._by_columns)
        return self._combined(b, result.without_zeros(), len(shape) == 1)

    def __mul__(self, other: MatrixLike) -> Any:
        b = self._operand(other) if issparse(other) else None
        if (self._was_matrix or (b is not None and b._was_matrix)) and not is_scalar(other):
            warn(_ELEMENTWISE.format("*"), UserWarning)
        return self.multiply(other if b is None else b)

    def __rmul__(self, other: MatrixLike) -> Any:
        return cast(Arithmetic, on_device(other)) * self if issparse(other) else self * other

    def __truediv__(self, other: MatrixLike) -> Any:
        # SciPy divides in double precision. Arrays follow NumPy, as dense ones do.
        is_widened = self._is_matrix and self.format != "lil" and np.can_cast(self.dtype, FLOAT64)
        a = self.astype(FLOAT64, copy=False) if is_widened else self
        if not issparse(other):
            return (a if is_scalar(other) else self)._scale(ufuncs.divide, other)
        if other.shape != self.shape:
            raise ValueError(f"inconsistent shapes {self.shape} and {other.shape}")
        return self._dense(a.toarray() / on_device(other).toarray())

    def __rtruediv__(self, other: MatrixLike) -> Any:
        return cast(Arithmetic, on_device(other)) / self if issparse(other) else NotImplemented

    def _in_place(self, function: Ufunc, other: MatrixLike) -> Self:
        if not is_scalar(other):
            return NotImplemented  # type: ignore[no-any-return]
        function(self._data, other, out=self._data)
        return self

    def __imul__(self, other: MatrixLike) -> Self:
        return self._in_place(ufuncs.multiply, other)

    def __itruediv__(self, other: MatrixLike) -> Self:
        return self._in_place(ufuncs.divide, other)

    # --- Matrix products

    def _times_dense(self, other: ArrayLike, transposed: bool) -> Any:
        x = other if isinstance(other, Array) else as_array(other)
        x, is_turned = x.T if transposed else x, transposed and self.ndim == 2
        if not 1 <= x.ndim <= 2 or x.shape[0] != self._shape[0 if is_turned else -1]:
            shapes = (self.shape, x.shape) if not transposed else (x.T.shape, self.shape)
            raise ValueError("matmul: dimension mismatch between {} and {}".format(*shapes))
        pattern, data = self._csr_for_products(is_turned)
        result = pattern.multiply(data, x, product_dtype(data.dtype, x.dtype))
        result = result[0] if len(self._shape) == 1 else result
        result = result.T if transposed else result
        return self._dense(result) if isinstance(other, Matrix | np.matrix) else result

    def _times_sparse(self, b: Sparse) -> Any:
        if self.shape[-1] != b.shape[0]:
            raise ValueError(f"matmul: dimension mismatch between {self.shape} and {b.shape}")
        if self.ndim == b.ndim == 2:
            pair = self._csr(self._by_columns), b._csr(self._by_columns)
            return self._combined(b, _products.multiply(*pair[:: -1 if self._by_columns else 1]))
        pair = (b._csr(), self._csr(True)) if b.ndim == 1 else (self._csr(), b._csr())
        product = _products.multiply(*pair)
        if self.ndim == b.ndim:
            return product.data.sum(dtype=product.dtype)
        format = "coo" if b.ndim == 1 else self.format
        result = self._derived(product, format, False, not self._is_matrix)
        return result.T if self._is_matrix else result

    @overload
    def __matmul__(self, other: SparseLike) -> csr_array: ...
    @overload
    def __matmul__(self, other: ArrayLike) -> Array: ...
    def __matmul__(self, other: MatrixLike) -> Any:
        if not isinstance(other, Array):
            if issparse(other):
                return self._times_sparse(self._operand(other))
            if not _is_dense(other):
                return NotImplemented
        return self._times_dense(other, False)

    @overload
    def __rmatmul__(self, other: SparseLike) -> csr_array: ...
    @overload
    def __rmatmul__(self, other: ArrayLike) -> Array: ...
    def __rmatmul__(self, other: MatrixLike) -> Any:
        if issparse(other):
            return self._operand(other)._times_sparse(self)
        return self._times_dense(other, True) if _is_dense(other) else NotImplemented

    def dot(self, other: MatrixLike) -> Any:
        return self * other if is_scalar(other) else self @ other

    def _matrix_power(self, n: int) -> Self:
        if self.ndim != 2 or self.shape[0] != self.shape[1]:
            raise TypeError(f"sparse matrix of shape {self.shape} is not square")
        if not is_scalar(n) or n.imag or int(n) != n or n < 0:
            raise ValueError(f"exponent must be an integer from 0 up, not {n!r}")
        if n == 0:
            ones = zeros((1, self.shape[0]), self.dtype) + self.dtype.type(1)
            return cast(Self, CLASSES["dia", self._is_matrix]((ones, 0), self.shape))
        if n == 1:
            return self.copy()
        half = self._matrix_power(int(n) // 2)
        return cast(Self, self @ half @ half if n % 2 else half @ half)


def _method(function: Ufunc) -> Callable[[Arithmetic], Arithmetic]:
    def method(self: Arithmetic) -> Arithmetic:
        return self._map(lambda data: _storable(function(data)))

    method.__name__ = function.__name__
    method.__qualname__ = f"Arithmetic.{function.__name__}"
    method.__doc__ = f"Return the elementwise {function.__name__}."
    return method


for _name in _ZERO_PRESERVING:
    setattr(Arithmetic, _name, _method(UFUNCS[getattr(np, _name)]))
