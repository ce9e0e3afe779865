"""Matrices that are known only by their products."""

from __future__ import annotations

import functools
import operator
from typing import Self, TypeVar, cast, overload

import numpy as np

from ...._core.array.array import Array
from ...._core.exchange.inputs import as_array
from ...._core.types import ArrayLike, DTypeLike
from ...._ir.dtypes import DType
from ....numpy._creation.filling import zeros
from ....numpy._shapes.joining import stack
from ....numpy._shapes.moving import atleast_2d
from .._base import as_csr, issparse
from .._formats import csr_array
from .._types import MatrixShape, OperatorLike, Product

_T = TypeVar("_T")


def _not_scalar(operand: _T) -> _T:
    if np.isscalar(operand):
        raise ValueError("Scalar operands are not allowed, use '*' instead")
    return operand


class LinearOperator:
    """A matrix given by functions of device arrays, as SciPy's class of this name is.

    Call it as ``LinearOperator(shape, matvec, rmatvec=None, matmat=None, dtype=None,
    rmatmat=None)``. Or subclass it with ``_matvec`` or ``_matmat``, and for the adjoint one of
    ``_rmatvec``, ``_rmatmat`` and ``_adjoint``.

    Examples
    --------
    >>> flip = gl.scipy.sparse.linalg.LinearOperator((2, 2), lambda x: x[::-1], dtype=float)
    >>> (2 * flip) @ [1, 2]
    array([4, 2])
    """

    ndim = 2
    __array_ufunc__ = None

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        return cast(Self, super().__new__(_FromFunctions if cls is LinearOperator else cls))

    def __init__(self, dtype: DTypeLike | None, shape: MatrixShape) -> None:
        self.shape = tuple(operator.index(n) for n in shape)
        if len(self.shape) != 2 or min(self.shape) < 0:
            raise ValueError(f"invalid shape {shape!r} (must be 2-d)")
        self.dtype: DType | None = None if dtype is None else np.dtype(dtype)

    def __repr__(self) -> str:
        return f"<{self.shape[0]}x{self.shape[1]} gpulinalg LinearOperator with dtype={self.dtype}>"

    def _defines(self, name: str) -> bool:
        return getattr(type(self), name) is not getattr(LinearOperator, name)

    def _matvec(self, x: Array) -> ArrayLike:
        if not self._defines("_matmat"):
            raise NotImplementedError("a LinearOperator must define _matvec or _matmat")
        return self._matmat(x.reshape(-1, 1))

    def _rmatvec(self, x: Array) -> ArrayLike:
        if self._defines("_adjoint"):
            return self.H.matvec(x)
        if not self._defines("_rmatmat"):
            raise NotImplementedError("rmatvec is not defined")
        return self._rmatmat(x.reshape(-1, 1))

    def _matmat(self, x: Array) -> ArrayLike:
        return stack([self.matvec(column) for column in x.T], 1)

    def _rmatmat(self, x: Array) -> ArrayLike:
        return stack([self.rmatvec(column) for column in x.T], 1)

    def _adjoint(self) -> LinearOperator:
        products = self.rmatvec, self.matvec, self.rmatmat
        return _FromFunctions(self.shape[::-1], *products, self.dtype, self.matmat)

    @staticmethod
    def _apply(function: Product, x: ArrayLike, m: int, n: int, is_vector: bool) -> Array:
        x = as_array(x)
        if x.shape[:1] != (n,) or (x.shape[1:] not in ((), (1,)) if is_vector else x.ndim != 2):
            raise ValueError(f"dimension mismatch between an operator of {(m, n)} and {x.shape}")
        result, shape = as_array(function(x)), (m, *x.shape[1:])
        return result if result.shape == shape else result.reshape(shape)

    def matvec(self, x: ArrayLike) -> Array:
        """Multiply a vector, or a matrix of one column."""
        return self._apply(self._matvec, x, self.shape[0], self.shape[1], True)

    def rmatvec(self, x: ArrayLike) -> Array:
        """Multiply a vector by the conjugate transpose."""
        return self._apply(self._rmatvec, x, self.shape[1], self.shape[0], True)

    def matmat(self, X: ArrayLike) -> Array:
        return self._apply(self._matmat, X, self.shape[0], self.shape[1], False)

    def rmatmat(self, X: ArrayLike) -> Array:
        return self._apply(self._rmatmat, X, self.shape[1], self.shape[0], False)

    def adjoint(self) -> LinearOperator:
        return self._adjoint()

    def transpose(self) -> LinearOperator:
        return _composed(
            self.shape[::-1],
            lambda x: cast(Array, self.H.dot(x.conj())).conj(),
            lambda x: cast(Array, self.dot(x.conj())).conj(),
            self.dtype,
        )

    @property
    def H(self) -> LinearOperator:
        return self._adjoint()

    @property
    def T(self) -> LinearOperator:
        return LinearOperator.transpose(self)

    @overload
    def dot(self, x: LinearOperator | complex) -> LinearOperator: ...
    @overload
    def dot(self, x: ArrayLike) -> LinearOperator | Array: ...
    def dot(self, x: LinearOperator | ArrayLike) -> LinearOperator | Array:
        """Multiply by an operator, a scalar, a vector or a matrix."""
        if isinstance(x, LinearOperator):
            if self.shape[1] != x.shape[0]:
                raise ValueError(f"cannot multiply operators of {self.shape} and {x.shape}")
            shape = self.shape[0], x.shape[1]
            return _composed(
                shape, lambda v: self @ (x @ v), lambda v: x.H @ (self.H @ v), self.dtype, x.dtype
            )
        array = as_array(x)
        if not array.ndim:
            kind = x if isinstance(x, int | float | complex) else array.dtype
            factor = cast("complex | Array", x)
            return _composed(
                self.shape,
                lambda v: factor * (self @ v),
                lambda v: factor.conjugate() * (self.H @ v),
                self.dtype,
                kind,
            )
        return self.matvec(array) if array.shape[1:] in ((), (1,)) else self.matmat(array)

    __mul__ = __call__ = dot

    @overload
    def __matmul__(self, other: LinearOperator) -> LinearOperator: ...
    @overload
    def __matmul__(self, other: ArrayLike) -> Array: ...
    def __matmul__(self, other: LinearOperator | ArrayLike) -> LinearOperator | Array:
        return self.dot(_not_scalar(other))

    def rdot(self, x: LinearOperator | ArrayLike) -> LinearOperator | Array:
        """Multiply with an operator, a scalar, a vector or a matrix on the left."""
        if isinstance(x, LinearOperator):
            return x.dot(self)
        return self.__rmatmul__(x) if np.ndim(x) else self.dot(x)

    __rmul__ = rdot

    def __rmatmul__(self, other: ArrayLike) -> Array:
        return (self.T @ as_array(_not_scalar(other)).T).T

    def __truediv__(self, other: complex) -> LinearOperator:
        if np.ndim(other):
            raise ValueError("Can only divide a linear operator by a scalar.")
        return self.dot(1 / other)

    def __add__(self, other: LinearOperator) -> LinearOperator:
        if not isinstance(other, LinearOperator):
            return NotImplemented
        if other.shape != self.shape:
            raise ValueError(f"cannot add operators of {self.shape} and {other.shape}")
        forward, back = lambda x: self @ x + other @ x, lambda x: self.H @ x + other.H @ x
        return _composed(self.shape, forward, back, self.dtype, other.dtype)

    def __neg__(self) -> LinearOperator:
        return self.dot(-1)

    def __sub__(self, other: LinearOperator) -> LinearOperator:
        return self + -other

    def __pow__(self, p: int) -> LinearOperator:
        if self.shape[0] != self.shape[1] or not isinstance(p, int | np.integer) or p < 0:
            raise ValueError(f"an operator of {self.shape} cannot be raised to {p!r}")

        def repeated(factor: LinearOperator, x: Array) -> Array:
            return functools.reduce(lambda v, _: factor @ v, range(p), x.copy())

        forward, back = lambda x: repeated(self, x), lambda x: repeated(self.H, x)
        return _composed(self.shape, forward, back, self.dtype)


class _FromFunctions(LinearOperator):
    def __init__(
        self,
        shape: MatrixShape,
        matvec: Product | None,
        rmatvec: Product | None = None,
        matmat: Product | None = None,
        dtype: DTypeLike | None = None,
        rmatmat: Product | None = None,
    ) -> None:
        super().__init__(dtype, shape)
        given = {"_matvec": matvec, "_rmatvec": rmatvec, "_matmat": matmat, "_rmatmat": rmatmat}
        vars(self).update({name: x for name, x in given.items() if x is not None})
        if dtype is None:
            self.dtype = self.matvec(zeros(self.shape[1], np.int8)).dtype

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle as a call of the public class, with any attributes that the user has added."""
        rest = dict(vars(self))
        names = "shape", "_matvec", "_rmatvec", "_matmat", "dtype", "_rmatmat"
        return LinearOperator, tuple(rest.pop(name, None) for name in names), rest


def _composed(
    shape: MatrixShape, forward: Product, back: Product, *kinds: DType | complex | None
) -> LinearOperator:
    dtype = np.result_type(*(float if kind is None else kind for kind in kinds))
    return _FromFunctions(shape, forward, back, forward, dtype, back)


def aslinearoperator(A: OperatorLike) -> LinearOperator:
    """Return a dense or sparse matrix, or an object with ``shape`` and ``matvec``, as an operator."""
    if isinstance(A, LinearOperator):
        return A
    if hasattr(A, "shape") and hasattr(A, "matvec"):
        extras = {name: getattr(A, name, None) for name in ("rmatvec", "rmatmat", "dtype")}
        return _FromFunctions(A.shape, A.matvec, **extras)
    if not (issparse(A) or hasattr(A, "shape") or isinstance(A, list)):
        raise TypeError(f"a {type(A).__name__} is not a matrix or an operator")
    matrix: csr_array | Array = as_csr(A) if issparse(A) else atleast_2d(A)
    if matrix.ndim > 2:
        raise ValueError(f"array must have ndim <= 2, not shape {matrix.shape}")
    adjoint = functools.cache(lambda: matrix.T.conj() if matrix.dtype.kind == "c" else matrix.T)
    return _composed(matrix.shape, matrix.__matmul__, lambda x: adjoint() @ x, matrix.dtype)
