"""How an array turns into Python's numbers, and how a 0-d result acts as a scalar."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..array.array import Array
from .transfer import fetch_element


def fetched_scalar(array: Array) -> Any:
    if array.ndim:
        raise TypeError("only 0-dimensional arrays can be converted to Python scalars")
    element = fetch_element(array)
    return element if array._layout.scalar else np.asarray(element)


def to_bool(array: Array) -> bool:
    if array.size != 1:
        raise ValueError(
            f"The truth value of an array with {array.size} elements is ambiguous. "
            "Use a.any() or a.all()"
        )
    return bool(fetch_element(array))


def to_int(array: Array) -> int:
    return int(fetched_scalar(array))


def to_float(array: Array) -> float:
    return float(fetched_scalar(array))


def to_complex(array: Array) -> complex:
    return complex(fetched_scalar(array))


def to_index(array: Array) -> int:
    if array.ndim or array.dtype.kind not in "iu":
        raise TypeError("only integer scalar arrays can be converted to a scalar index")
    return int(array)


def truncated(array: Array) -> int:
    return math.trunc(fetched_scalar(array).item())  # type: ignore[no-any-return]


def is_integer(array: Array) -> bool:
    """Return whether a scalar is a whole number."""
    return bool(fetched_scalar(array)[()].is_integer())


def formatted(array: Array, spec: str) -> str:
    return object.__format__(array, spec) if array.ndim else format(fetched_scalar(array), spec)


def hashed(array: Array) -> int:
    if not array._layout.scalar:
        raise TypeError("unhashable type: 'Array'")
    return hash(fetched_scalar(array))
