"""An array's state. `gpulinalg._methods` adds its behaviour."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._ir.layout import Layout, Shape, dense, order_letter, plain_axes
from ..._lazy.node import Handle as Handle
from ..types import DTypeLike, Order, ShapeLike
from .casts import requested_dtype

if TYPE_CHECKING:
    from ..._methods import Array as Array
else:

    class Array(Handle):
        __slots__ = ()
        __module__ = "gpulinalg"


class Container:
    """One of our classes that holds arrays, and has its own meaning for operators and ufuncs."""

    def _as_array(self) -> Array:
        """Return its elements, or raise TypeError."""
        raise NotImplementedError

    def get(self) -> Any:
        """Return a copy on the host."""
        raise NotImplementedError

    def nonzero(self) -> tuple[Array, ...]:
        return self._as_array().nonzero()

    def _apply(self, ufunc: Any, inputs: Sequence[object], keywords: Mapping[str, object]) -> Any:
        """Do the call of a ufunc that has it among its inputs."""
        raise NotImplementedError


def as_shape(shape: Any) -> Shape:
    """Return a ``shape`` argument as a tuple of ints."""
    items = shape if type(shape) is not int and np.iterable(shape) else (shape,)
    result = tuple(map(operator.index, items))
    if result and min(result) < 0:
        raise ValueError(f"negative dimensions are not allowed: {result}")
    return result


def new_layout(shape: ShapeLike, dtype: DTypeLike | None, order: Order) -> Layout:
    """Return the layout that a new array's arguments ask for."""
    element, inner = requested_dtype(dtype)
    lengths = as_shape(shape) + inner
    is_fortran = order != "C" and order_letter(order, "C", "CF") == "F"
    return dense(lengths, element, plain_axes(len(lengths), True) if is_fortran else None)
