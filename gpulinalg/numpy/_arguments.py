"""What the chapters share in reading their arguments, and in filling an ``out``."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._backends import backend
from .._core.array.array import Array
from .._core.calls.outputs import deliver
from .._core.exchange.inputs import as_array, holds_arrays, ours
from .._ir.dtypes import FLOAT64
from .._ir.layout import Shape

#: Stands for an argument that was not given, where None has a meaning. It is NumPy's own, which
#: its functions pass on.
MISSING: Any = np._NoValue


def check_device(device: Any) -> None:
    if device not in (None, "cpu") and device != backend().device:
        raise ValueError(f"device must be None or gpulinalg.device_cuda(), not {device!r}")


def is_array(value: Any) -> bool:
    """Whether NumPy would see an array, which it casts only safely, and not a scalar or a list."""
    if isinstance(value, Array):
        return not value._value.layout.scalar
    return isinstance(value, np.ndarray)


def host_number(value: Any) -> Any:
    """Fetch a number that may be on the device, because it decides a shape or a branch."""
    return np.asarray(value)[()] if isinstance(value, Array) else value


def on_either_side(a: Any, dtype: Any = None) -> Any:
    """Return an array on whichever side `a` is, so that checking host values needs no wait."""
    return as_array(a, dtype) if isinstance(a := ours(a), Array) else np.asarray(a, dtype)


def left_in_place(item: Any) -> Any:
    """Like `on_either_side`, for data: a list of device arrays is stacked there, not fetched."""
    if isinstance(item := ours(item), Array):
        return item
    if isinstance(item, np.ma.MaskedArray) or (type(item) in (list, tuple) and holds_arrays(item)):
        return as_array(item)
    return np.asarray(item)


def inexact(a: Any) -> Array:
    """Return `a` on the device, with integers and bools as float64."""
    array = as_array(a)
    return array if array.dtype.kind in "fc" else array.astype(FLOAT64)


def check_out_shape(out: Any, shape: Shape) -> None:
    if out is not None and out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has {shape}")


def deliver_exactly(result: Array, out: Any) -> Any:
    """Do `deliver` for a function that, unlike a ufunc, does not broadcast into its `out`."""
    check_out_shape(out, result.shape)
    return deliver(result, out)


def never_scalar(result: Array) -> Array:
    """Return a scalar result as a 0-d array, which is what ``out=...`` asks for."""
    return result if result.ndim else result[...]
