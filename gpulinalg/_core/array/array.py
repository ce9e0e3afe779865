"""An array's state. `gpulinalg._methods` adds its behaviour."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._ir.layout import Shape
from ..._lazy.node import Handle as Handle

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
