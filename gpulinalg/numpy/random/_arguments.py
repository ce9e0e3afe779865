"""Checks the arguments of random draws. What the caller has on the host is checked there."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from ..._core.array.array import Array, as_shape
from ..._core.array.casts import check_cast
from ..._core.array.results import check_writeable, converted
from ..._core.array.unaligned import memory_of
from ..._core.exchange.hidden import report_copy
from ..._core.exchange.inputs import as_array, ours
from ..._core.types import ArrayLike, DTypeLike, HostArray, Out, ShapeLike
from ..._ir.dtypes import FLOAT32, FLOAT64, DType
from ..._ir.layout import Shape, broadcast_shapes, broadcasts_to, dense
from .._arguments import is_array

#: The ``size`` of a draw. None means the shape of the parameters.
Size: TypeAlias = ShapeLike | None
#: A checked parameter of a distribution: a Python number or a device array.
Parameter: TypeAlias = Array | float
_AnyArray = TypeVar("_AnyArray", bound=Array | HostArray)

# Leaves ten standard deviations of room below the largest int64.
MAX_POISSON_MEAN = 2.0**63 - 10 * 2.0**31.5


class Rule(NamedTuple):
    """A limit on a parameter of a distribution."""

    #: Takes a host or a device array, and marks the elements that break the limit.
    is_broken: Callable[[Any], Any]
    #: Follows the parameter's name in the error message.
    demand: str


NON_NEGATIVE = Rule(lambda x: np.signbit(x) & (x == x), "must not be negative")
POSITIVE = Rule(lambda x: x <= 0, "must be positive")
PROBABILITY = Rule(lambda x: ~((x >= 0) & (x <= 1)), "must be in [0, 1]")
SOME_CHANCE = Rule(lambda x: ~((x > 0) & (x <= 1)), "must be in (0, 1]")
POISSON_MEAN = Rule(
    lambda x: ~((x >= 0) & (x <= MAX_POISSON_MEAN)), f"must be in [0, {MAX_POISSON_MEAN:.4g}]"
)


def where_it_is(value: ArrayLike, dtype: DType = FLOAT64) -> Array | HostArray:
    """Return `value` as an array of `dtype`, on the device only if it is there already."""
    if isinstance(value := ours(value), Array | np.ndarray):
        if is_array(value) or value.dtype.kind == "c":
            check_cast(value.dtype, dtype, "safe")
        return value.astype(dtype, copy=False)
    return np.asarray(value, dtype)


def operand(array: Array | HostArray) -> Parameter:
    """Return a Python number or a device array."""
    return array.item() if not isinstance(array, Array) and not array.ndim else as_array(array)


def parameter(
    value: ArrayLike, name: str = "", rule: Rule | None = None, dtype: DType = FLOAT64
) -> Parameter:
    """Check a parameter of a distribution, and return it as an operand."""
    is_plain = type(value) in (int, float) and dtype is FLOAT64
    if is_plain and (rule is None or not rule.is_broken(np.float64(value))):  # type: ignore[arg-type]
        return float(value)  # type: ignore[arg-type]
    array = where_it_is(value, dtype)
    if rule is not None and rule.is_broken(array).any():
        raise ValueError(f"{name} {rule.demand}")
    return operand(array)


def shape_for(size: Size, *parameters: Parameter | HostArray) -> Shape:
    """Return the shape of a draw: `size`, or else that of the parameters."""
    own = broadcast_shapes(*[getattr(x, "shape", ()) for x in parameters])
    shape = own if size is None else as_shape(size)
    if not broadcasts_to(own, shape):
        raise ValueError(f"parameters of shape {own} do not broadcast to size {shape}")
    return shape


def finished(values: Array, size: Size) -> Array:
    """Make a result with no axes a scalar if no size was given, and otherwise an array."""
    if values.ndim:
        return values
    return converted(values, dense((), values.dtype, None, size is None))


def float_dtype(dtype: DTypeLike) -> DType:
    if np.dtype(dtype) not in (FLOAT32, FLOAT64):
        raise TypeError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
    return FLOAT32 if np.dtype(dtype) == FLOAT32 else FLOAT64


def check_target(target: object, name: str) -> None:
    """Check that `target` is a host or device array that can be written."""
    if isinstance(target := memory_of(target), Array):
        check_writeable(target)
    elif not isinstance(target, np.ndarray):
        raise TypeError(f"{name} must be an array, not {type(target).__name__}")
    elif not target.flags.writeable:
        raise ValueError(f"{name} is read-only")


def check_out(out: object) -> None:
    """Check an ``out``, and report a copy to the host before the stream moves on."""
    check_target(out, "out")
    if isinstance(out, np.ndarray):
        report_copy(out)


def size_with_out(size: Size, dtype: DType, out: Out) -> Size:
    """Check `out`, if there is one, and return the size to draw."""
    if out is None:
        return size
    check_out(out)
    if not out.flags.forc:
        raise ValueError("out must be contiguous")
    if out.dtype != dtype:
        raise TypeError(f"out has dtype {out.dtype}, but dtype is {dtype}")
    if size is not None and as_shape(size) != out.shape:
        raise ValueError(f"size is {size}, but out has shape {out.shape}")
    return out.shape


def delivered(values: _AnyArray, out: Out) -> _AnyArray:
    """Copy `values` into `out` and return that, if there is one."""
    if out is None:
        return values
    out[...] = values
    return cast(_AnyArray, out)
