"""Makes Python's operators from ufuncs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._lazy.node import Handle
from ..array.array import Array, Container
from ..array.unaligned import Unaligned
from ..exchange.foreign import is_foreign
from ..types import ArrayLike
from .shortcuts import NO_INPUT, take_shortcut
from .ufunc import UFUNCS

Operator = Callable[[Array, ArrayLike], Array]

_DECLINED: Array = NotImplemented


def _is_scalar(array: Handle) -> bool:
    return array._known is not None and array._known.scalar


def _has_fields(array: Handle) -> bool:
    return array.dtype.names is not None if array._known is None else array._known.has_fields


def _repeats(twin: np.ufunc, array: Any, other: Any) -> bool:
    """A list times a scalar is Python's repetition, as it is with NumPy's scalars."""
    return twin is np.multiply and type(other) in (list, tuple, str) and _is_scalar(array)


def _is_sparse(other: object) -> bool:
    return not isinstance(other, Array) and hasattr(type(other), "tocsr")


def is_host_matrix(other: object) -> bool:
    """Whether it is a ``numpy.matrix`` or one of SciPy's sparse classes, which do not know ours."""
    if isinstance(other, (Array, Container)):
        return False
    return isinstance(other, np.matrix) or _is_sparse(other)


def defers_to(other: Any) -> bool:
    """Whether `other` is a foreign container, such as a Dask or sparse array, that should decide."""
    if isinstance(other, (Array, np.ndarray, np.generic, Unaligned)) or is_foreign(other):
        return False
    return hasattr(other, "__array_ufunc__") or getattr(other, "__array_priority__", 0) > 0


def unary(twin: np.ufunc) -> Callable[[Array], Array]:
    ufunc = UFUNCS[twin]
    shortcuts = ufunc._shortcuts

    def operator(self: Array) -> Array:
        result = take_shortcut(shortcuts, self, NO_INPUT, None)
        return ufunc._call(self) if result is None else result

    return operator


def forward(twin: np.ufunc) -> Operator:
    ufunc = UFUNCS[twin]
    shortcuts = ufunc._shortcuts

    def operator(self: Array, other: Any) -> Array:
        result = take_shortcut(shortcuts, self, other, None)
        if result is not None:
            return result
        if is_host_matrix(other):
            return self._with_host_matrix(twin, other, False)
        if defers_to(other) or _repeats(twin, self, other):
            return _DECLINED
        return ufunc._call(self, other)  # type: ignore[no-any-return]

    return operator


def reflected(twin: np.ufunc) -> Operator:
    ufunc = UFUNCS[twin]
    shortcuts = ufunc._shortcuts

    def operator(self: Array, other: Any) -> Array:
        result = take_shortcut(shortcuts, other, self, None)
        if result is not None:
            return result
        if is_host_matrix(other):
            return self._with_host_matrix(twin, other, True)
        return _DECLINED if _repeats(twin, self, other) else ufunc._call(other, self)

    return operator


def in_place(twin: np.ufunc) -> Operator:
    ufunc = UFUNCS[twin]
    shortcuts = ufunc._shortcuts

    def operator(self: Array, other: Any) -> Array:
        if _is_scalar(self):
            return (
                _DECLINED  # it is immutable: Python tries the plain operator and rebinds the name
            )
        result = take_shortcut(shortcuts, self, other, self)
        if result is not None:
            return result
        if _is_sparse(other):
            return _DECLINED
        ufunc._call(self, other, out=self)
        return self

    return operator


def family(twin: np.ufunc) -> tuple[Operator, Operator, Operator]:
    return forward(twin), reflected(twin), in_place(twin)


def _compare_records(twin: np.ufunc, a: Array, b: Any) -> Array:
    names = a.dtype.names or ()
    if names != getattr(getattr(b, "dtype", None), "names", None):
        raise TypeError(
            f"records of {a.dtype} can be compared only with records of the same fields"
        )
    same: Any = True
    for name in names:
        own = a[name] == b[name]
        inner = a.dtype[name].ndim
        same = same & (own.all(tuple(range(-inner, 0))) if inner else own)
    return same if twin is np.equal else ~same  # type: ignore[no-any-return]


def equality(twin: np.ufunc) -> Operator:
    """No number equals None or a string, and NumPy says so element by element."""
    compare = forward(twin)

    def operator(self: Array, other: Any) -> Array:
        if _has_fields(self):
            return _compare_records(twin, self, other)
        return compare(self, np.nan if other is None or type(other) in (str, object) else other)

    return operator


def power(operator: Operator, is_in_place: bool) -> Operator:
    """NumPy's ``**`` calls another ufunc for three exponents, which can show in the result."""
    simple = {(int, 2): np.square, (int, -1): np.reciprocal, (float, 0.5): np.sqrt}
    calls = {key: (UFUNCS[twin], unary(twin)) for key, twin in simple.items()}

    def special(self: Array, other: Any) -> Array:
        call = calls.get((type(other), other)) if type(other) in (int, float) else None
        if call is None or (other != 2 and self.dtype.kind not in "fc"):
            return operator(self, other)
        # A scalar has no such exponents, but for these dtypes `power` itself takes the same ops.
        if _is_scalar(self) and (is_in_place or self.dtype.char not in "fd"):
            return operator(self, other)
        return call[0](self, out=self) if is_in_place else call[1](self)

    return special
