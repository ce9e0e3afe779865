"""Shared helpers for reading arguments and for filling an ``out``."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeGuard, cast

import numpy as np

from .._backends import backend
from .._core.array.array import Array, Container
from .._core.array.unaligned import Unaligned
from .._core.calls.outputs import deliver
from .._core.exchange.hidden import host_array
from .._core.exchange.inputs import as_array, holds_arrays, is_masked_array, ours
from .._core.types import DTypeLike, HostArray, Out
from .._ir.dtypes import FLOAT64
from .._ir.layout import Shape

if TYPE_CHECKING:
    # NumPy's stubs ask for `int`, but the functions take anything with ``__index__``.
    def normalize_axis_index(axis: SupportsIndex, ndim: int, name: str = ..., /) -> int: ...
    def normalize_axis_tuple(
        axis: SupportsIndex | Iterable[SupportsIndex],
        ndim: int,
        argname: str = ...,
        allow_duplicate: bool = ...,
    ) -> Shape: ...
else:
    normalize_axis_index = np.lib.array_utils.normalize_axis_index
    normalize_axis_tuple = np.lib.array_utils.normalize_axis_tuple

#: The default of an argument for which None has a meaning. It is NumPy's own marker, because NumPy's
#: functions pass that on to ours. It is typed `Any` so that it can be the default of any parameter.
MISSING: Any = np._NoValue


def by_method(a: Container, name: str, **arguments: object) -> Array:
    """Leave a call to a matrix or a sparse array, as NumPy does. It gets the arguments that are set."""
    given = {
        key: x
        for key, x in arguments.items()
        if not (x is None or x is MISSING or x is (key == "where"))
    }
    return cast(Array, getattr(a, name)(**given))


def check_device(device: object) -> None:
    if device not in (None, "cpu") and device != backend().device:
        raise ValueError(f"device must be None or gpulinalg.device_cuda(), not {device!r}")


def is_array(value: object) -> TypeGuard[Array | HostArray]:
    """Whether NumPy would see an array, which it casts only safely, and not a scalar or a list."""
    if isinstance(value, Array):
        return not value._layout.scalar
    return isinstance(value, (np.ndarray, Unaligned))


def host_number(value: Any) -> Any:
    """Fetch a number that may be on the device, because it decides a shape or a branch."""
    return np.asarray(value)[()] if isinstance(value, Array) else value


def on_either_side(a: object, dtype: DTypeLike | None = None) -> Array | HostArray:
    """Return device data as an `Array` and host data as a NumPy array, with no transfer."""
    return as_array(a, dtype) if isinstance(a := ours(a), Array) else host_array(a, dtype)


def left_in_place(item: object) -> Array | HostArray:
    """Like `on_either_side`, but a list of device arrays is stacked on the device."""
    if isinstance(item := ours(item), Array):
        return item
    if is_masked_array(item) or (type(item) in (list, tuple) and holds_arrays(item)):
        return as_array(item)
    return host_array(item)


def inexact(a: object) -> Array:
    """Return `a` on the device, with integers and bools as float64."""
    array = as_array(a)
    return array if array.dtype.kind in "fc" else array.astype(FLOAT64)


def check_out_shape(out: Out, shape: Shape) -> None:
    if out is not None and out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has {shape}")


def deliver_exactly(result: Array, out: Out) -> Array:
    """Do `deliver` for a function that, unlike a ufunc, does not broadcast into its `out`."""
    check_out_shape(out, result.shape)
    return deliver(result, out)


def never_scalar(result: Array) -> Array:
    """Return a scalar result as a 0-d array, which is what ``out=...`` asks for."""
    return result if result.ndim else result[...]
