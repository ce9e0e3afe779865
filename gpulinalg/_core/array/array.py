"""An array's state. `gpulinalg._methods` adds its behaviour."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._ir.dtypes import DType
from ..._ir.layout import Shape
from ..._lazy.node import Value


class Handle:
    __slots__ = ("__weakref__", "_base", "_value")
    _value: Value
    #: The array that owns the memory, which a view keeps alive.
    _base: Array | None

    @property
    def shape(self) -> Shape:
        return self._value.layout.shape

    @property
    def dtype(self) -> DType:
        return self._value.layout.dtype

    @property
    def strides(self) -> Shape:
        return self._value.layout.strides

    @property
    def ndim(self) -> int:
        return len(self._value.layout.shape)

    @property
    def size(self) -> int:
        return self._value.layout.size

    @property
    def itemsize(self) -> int:
        return self._value.layout.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self._value.layout.nbytes

    @property
    def base(self) -> Array | None:
        return self._base


if TYPE_CHECKING:
    from ..._methods import Array as Array
else:

    class Array(Handle):
        __slots__ = ()
        __module__ = "gpulinalg"


def as_shape(shape: Any) -> Shape:
    """Return a ``shape`` argument as a tuple of ints."""
    items = shape if np.iterable(shape) else (shape,)
    result = tuple([operator.index(n) for n in items])
    if any(n < 0 for n in result):
        raise ValueError(f"negative dimensions are not allowed: {result}")
    return result
