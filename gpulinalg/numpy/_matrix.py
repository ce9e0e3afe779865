"""Dense matrices, which the sparse matrices give where SciPy's give a ``numpy.matrix``."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .._core.array.array import Array, Container
from .._core.array.casts import requested_element
from .._core.calls.operators import defers_to
from .._core.exchange.inputs import as_array
from .._core.types import ArrayLike, DTypeLike, HostArray
from .linalg import inv, matrix_power, pinv

_REDUCTIONS = "all any argmax argmin max mean min prod std sum var".split()
_BINARY = "add sub truediv floordiv mod and or xor lshift rshift".split()


def unwrapped(item: Any) -> Any:
    return item.A if isinstance(item, Matrix) else item


def wrapped(item: Any) -> Any:
    """Return a result, or each of a tuple of them, as a matrix where it can be one."""
    if type(item) is tuple:
        return tuple(map(wrapped, item))
    if isinstance(item, Array) and item.ndim in (1, 2):
        return Matrix(item if item.ndim == 2 else item[None])
    return item


def _is_integer(index: object) -> bool:
    return hasattr(index, "__index__") and not getattr(index, "ndim", 0)


class Matrix(Container):
    """A two-dimensional device array that behaves as a ``numpy.matrix`` does.

    ``*`` and ``**`` are matrix products, and indexing and reductions keep two dimensions. `A` is
    the array itself, and `A1` its elements as a vector.
    """

    A: Array
    __hash__ = None  # type: ignore[assignment]
    # Arrays then leave their operators to it. With __array_ufunc__, NumPy's * would be elementwise.
    __array_priority__ = 10.0

    def __init__(self, array: Array) -> None:
        vars(self)["A"] = array

    def __setattr__(self, name: str, value: object) -> None:
        array = self.A[...]
        setattr(array, name, unwrapped(value))
        vars(self).update(vars(asmatrix(array)))

    def __copy__(self) -> Matrix:
        return Matrix(self.A.copy("K"))

    def _as_array(self) -> Array:
        return self.A

    def _apply(self, ufunc: Any, inputs: Sequence[object], keywords: Mapping[str, object]) -> Any:
        named = {key: unwrapped(x) for key, x in keywords.items()}
        return wrapped(ufunc(*map(unwrapped, inputs), **named))

    def __array_wrap__(
        self, result: HostArray, context: object = None, scalar: bool = False
    ) -> Any:
        return wrapped(as_array(result))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        return self.A.__array__(dtype, copy)

    def __getattr__(self, name: str) -> Any:
        """Give the array's other attributes and methods, with matrices for their results."""
        if name.startswith("_") or name == "A":
            raise AttributeError(name)
        item = getattr(self.A, name)
        if not callable(item):
            return item if name == "base" else wrapped(item)
        return lambda *args, **kwargs: self._apply(item, args, kwargs)

    def get(self) -> HostArray:
        """Return a copy as a ``numpy.matrix``."""
        return self.A.get().view(np.matrix)

    def __reduce__(self) -> tuple[object, ...]:
        return asmatrix, (self.A,)

    def __repr__(self) -> str:
        return repr(self.get())

    def __str__(self) -> str:
        return str(self.A)

    @property
    def A1(self) -> Array:
        return self.A.ravel()

    @property
    def H(self) -> Matrix:
        return Matrix(self.A.T.conj())

    @property
    def I(self) -> Matrix:  # noqa: E743
        return Matrix(inv(self.A) if len(self.A) == len(self.A.T) else pinv(self.A))

    def getA(self) -> Array:
        return self.A

    def getA1(self) -> Array:
        return self.A1

    def __len__(self) -> int:
        return len(self.A)

    def __iter__(self) -> Iterator[Matrix]:
        return (self[at] for at in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        key = tuple(map(unwrapped, key)) if type(key) is tuple else unwrapped(key)
        part = self.A[key]
        is_column = type(key) is tuple and len(key) > 1 and _is_integer(key[1])
        return Matrix(part[:, None]) if is_column and part.ndim == 1 else wrapped(part)

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        self.A[tuple(map(unwrapped, key)) if type(key) is tuple else unwrapped(key)] = unwrapped(
            value
        )

    def __mul__(self, other: Any) -> Any:
        if defers_to(unwrapped(other)) and not isinstance(other, np.matrix):
            return NotImplemented
        return Matrix(self.A @ asmatrix(other).A if np.ndim(other) else self.A * other)

    def __rmul__(self, other: ArrayLike) -> Matrix:
        return Matrix(asmatrix(other).A @ self.A if np.ndim(other) else self.A * other)

    def __imul__(self, other: Any) -> Any:
        self.A[...] = (self * other).A
        return self

    def __pow__(self, n: int) -> Matrix:
        return Matrix(matrix_power(self.A, n))


def _parsed(text: str) -> list[list[complex]]:
    rows = text.replace("[", "").replace("]", "").replace(",", " ").split(";")
    return [[ast.literal_eval(word) for word in row.split()] for row in rows]


def asmatrix(data: ArrayLike | str, dtype: DTypeLike | None = None) -> Matrix:
    """Return a matrix on the same values, for which ``*`` is a product.

    >>> gl.asmatrix_cuda([1, 2]) * [[3], [4]]
    matrix([[11]])
    """
    dtype = None if dtype is None else requested_element(dtype)
    array = as_array(_parsed(data) if isinstance(data, str) else data, dtype)
    if array.ndim > 2:
        raise ValueError(f"a matrix has two dimensions, not shape {array.shape}")
    return Matrix(array if array.ndim == 2 else array.reshape(1, -1))


def _forwarded(name: str) -> Callable[..., Any]:
    def method(self: Matrix, *others: Any) -> Any:
        if any(hasattr(x, "tocsr") for x in others):
            return NotImplemented
        operands = [as_array(x) if isinstance(x, np.matrix) else unwrapped(x) for x in others]
        return wrapped(getattr(self.A, name)(*operands))

    return method


def _reduction(name: str) -> Callable[..., Any]:
    def method(self: Matrix, axis: int | None = None, *args: Any, **kwargs: Any) -> Any:
        result = self._apply(getattr(self.A, name), (axis, *args), kwargs)
        is_column = isinstance(result, Matrix) and axis is not None and operator.index(axis) % 2
        return result.reshape(-1, 1) if is_column else result

    return method


for _name in [
    *(side + name for name in _BINARY for side in ("", "r", "i")),
    *"matmul rmatmul eq ne lt le gt ge neg pos abs invert bool int float complex".split(),
]:
    setattr(Matrix, f"__{_name}__", _forwarded(f"__{_name}__"))
for _name in _REDUCTIONS:
    setattr(Matrix, _name, _reduction(_name))
