"""Makes Python's operators from ufuncs. A call like an earlier one goes straight to `record`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._lazy.gate import write
from ..._lazy.record import record
from ..array.array import Array
from ..exchange.foreign import is_foreign
from ..types import ArrayLike
from .ufunc import UFUNCS

Operator = Callable[[Array, ArrayLike], Array]

_new = object.__new__


def _repeats(twin: np.ufunc, array: Any, other: Any) -> bool:
    """A list times a scalar is Python's repetition, as it is with NumPy's scalars."""
    return twin is np.multiply and array._value.layout.scalar and type(other) in (list, tuple, str)


def defers_to(other: Any) -> bool:
    """Whether `other` is a foreign container, such as a Dask or sparse array, that should decide."""
    if isinstance(other, (Array, np.ndarray, np.generic)) or is_foreign(other):
        return False
    return hasattr(other, "__array_ufunc__") or getattr(other, "__array_priority__", 0) > 0


def unary(twin: np.ufunc) -> Callable[[Array], Array]:
    ufunc = UFUNCS[twin]
    shortcuts = ufunc._shortcuts

    def operator(self: Any) -> Any:
        a = self._value
        shortcut = shortcuts.get((a.layout,))
        if shortcut is None:
            return ufunc._call(self)
        result = _new(type(self))
        result._base = None
        result._value = record(shortcut[0], (a,), result)
        return result

    return operator


def forward(twin: np.ufunc) -> Operator:
    ufunc = UFUNCS[twin]
    shortcuts = ufunc._shortcuts

    def operator(self: Any, other: Any) -> Any:
        a, kind = self._value, type(self)
        if type(other) is kind:
            b = other._value
            shortcut = shortcuts.get((a.layout, b.layout))
        else:
            b = other
            shortcut = shortcuts.get((a.layout, type(b)))
            if shortcut is not None and not shortcut[1] <= b <= shortcut[2]:
                shortcut = None
        if shortcut is None:
            if defers_to(other) or _repeats(twin, self, other):
                return NotImplemented
            return ufunc._call(self, other)
        result = _new(kind)
        result._base = None
        result._value = record(shortcut[0], (a, b), result)
        return result

    return operator


def reflected(twin: np.ufunc) -> Operator:
    ufunc = UFUNCS[twin]
    shortcuts = ufunc._shortcuts

    def operator(self: Any, other: Any) -> Any:
        b = self._value
        shortcut = shortcuts.get((type(other), b.layout))
        if shortcut is None or not shortcut[1] <= other <= shortcut[2]:
            return NotImplemented if _repeats(twin, self, other) else ufunc._call(other, self)
        result = _new(type(self))
        result._base = None
        result._value = record(shortcut[0], (other, b), result)
        return result

    return operator


def in_place(twin: np.ufunc) -> Operator:
    ufunc = UFUNCS[twin]
    shortcuts = ufunc._shortcuts

    def operator(self: Any, other: Any) -> Any:
        a = self._value
        if type(other) is type(self):
            b = other._value
            shortcut = shortcuts.get((a.layout, b.layout, "in place"))
        else:
            b = other
            shortcut = shortcuts.get((a.layout, type(b), "in place"))
            if shortcut is not None and not shortcut[1] <= b <= shortcut[2]:
                shortcut = None
        if shortcut is None:
            # A scalar is immutable: Python then tries the plain operator and rebinds the name.
            return NotImplemented if a.layout.scalar else ufunc._call(self, other, out=self)
        write(a, shortcut[0], (a, b))
        return self

    return operator


def family(twin: np.ufunc) -> tuple[Operator, Operator, Operator]:
    return forward(twin), reflected(twin), in_place(twin)


def equality(twin: np.ufunc) -> Operator:
    """No number equals None or a string, and NumPy says so element by element."""
    compare = forward(twin)

    def operator(self: Any, other: Any) -> Any:
        return compare(self, np.nan if other is None or type(other) in (str, object) else other)

    return operator


def power(operator: Operator, is_in_place: bool) -> Operator:
    """NumPy's ``**`` calls another ufunc for three exponents, which can show in the result."""
    simple = {(int, 2): np.square, (int, -1): np.reciprocal, (float, 0.5): np.sqrt}
    calls = {key: (UFUNCS[twin], unary(twin)) for key, twin in simple.items()}

    def special(self: Any, other: Any) -> Any:
        call = calls.get((type(other), other)) if type(other) in (int, float) else None
        layout = self._value.layout
        if call is None or layout.scalar or (other != 2 and layout.dtype.kind not in "fc"):
            return operator(self, other)
        return call[0](self, out=self) if is_in_place else call[1](self)

    return special
