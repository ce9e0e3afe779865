"""Comparing whole arrays."""

from __future__ import annotations

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike
from ..._ir.layout import broadcast_shapes
from .._elementwise.special_values import isclose
from . import folding


def checked_cast(source: Array, result: Array) -> Array:
    """Return `result`, a cast of `source`, after checking that it kept every value."""
    if result.dtype != source.dtype:
        back = result if source.dtype.kind == "c" else result.real
        kept = (result == source) & (back.astype(source.dtype) == source)
        if not folding.all(kept | (ufuncs.isnan(result) & ufuncs.isnan(source))):
            raise ValueError(f"could not cast 'same_value' {source.dtype} to {result.dtype}")
    return result


def allclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-5,
    atol: ArrayLike = 1e-8,
    equal_nan: bool = False,
) -> bool:
    """Return whether `isclose` holds everywhere, as a Python bool, for which it waits.

    >>> gl.allclose_cuda([1, 2], [1, 2 + 1e-9])
    True
    """
    return bool(folding.all(isclose(a, b, rtol, atol, equal_nan)))


def _pair(a1: ArrayLike | None, a2: ArrayLike | None) -> tuple[Array, Array] | None:
    """Return both as arrays, or None if one is ragged or is None, and so equals no array."""
    if a1 is None or a2 is None:
        return None
    try:
        return as_array(a1), as_array(a2)
    except ValueError:
        return None


def array_equal(a1: ArrayLike | None, a2: ArrayLike | None, equal_nan: bool = False) -> bool:
    """Return whether the shapes and all the elements are equal, as a Python bool.

    >>> gl.array_equal_cuda([1, 2], [1.0, 2.0])
    True
    """
    pair = _pair(a1, a2)
    if pair is None:
        return a1 is None and a2 is None
    a, b = pair
    if a.shape != b.shape:
        return False
    return bool(
        folding.all((a == b) | (ufuncs.isnan(a) & ufuncs.isnan(b)) if equal_nan else a == b)
    )


def array_equiv(a1: ArrayLike | None, a2: ArrayLike | None) -> bool:
    """Return whether the arrays broadcast together and are then equal, as a Python bool.

    >>> gl.array_equiv_cuda([1, 2], [[1, 2], [1, 2]])
    True
    """
    pair = _pair(a1, a2)
    if pair is None:
        return a1 is None and a2 is None
    a, b = pair
    try:
        broadcast_shapes(a.shape, b.shape)
    except ValueError:
        return False
    return bool(folding.all(a == b))


def real_if_close(a: ArrayLike, tol: float = 100) -> Array:
    """Return the real part if every imaginary part is below `tol`, in epsilons if above 1.

    It waits for the device, since the dtype depends on the values.

    >>> gl.real_if_close_cuda([2 + 1e-15j])
    array([2.])
    """
    array = as_array(a)
    if array.dtype.kind != "c":
        return array
    bound = tol * np.finfo(array.dtype).eps if tol > 1 else tol
    return array.real if folding.all(abs(array.imag) < bound) else array
