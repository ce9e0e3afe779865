"""How the old interfaces take their arrays."""

from __future__ import annotations

from .. import numpy as np
from .._core.array.array import Array
from .._core.types import ArrayLike


def is_on_device(x: object) -> bool:
    # Asking our own array for its interface would compute it, and end fusion on its memory.
    return isinstance(x, Array) or hasattr(x, "__cuda_array_interface__")


def destination(x: ArrayLike, name: str) -> Array:
    """Return an array over the caller's own memory, since a write to a copy would be lost."""
    if isinstance(x, Array) and not x.flags.writeable:
        raise ValueError(f"{name} is written in place, but it is read-only")
    if not is_on_device(x):
        kind = type(x).__name__
        raise TypeError(f"{name} is written in place, so it must be a device array, not {kind}")
    return np.asarray(x)


def as_operand(x: ArrayLike) -> ArrayLike:
    """Leave a Python number as it is, so that it does not widen single precision."""
    return x if type(x) in (int, float, complex) else np.asarray(x)


def as_matrix(x: ArrayLike, name: str) -> Array:
    array = np.asarray(x)
    if array.ndim != 2:
        raise ValueError(f"{name} must be a matrix, not of shape {array.shape}")
    return array


def as_vector(x: ArrayLike, name: str) -> Array:
    """Return a vector, a single row or a single column with one axis."""
    array = np.asarray(x)
    if array.ndim != 1 and (array.ndim != 2 or 1 not in array.shape):
        raise ValueError(f"{name} must be a vector, not of shape {array.shape}")
    return array.reshape(-1)
