"""Runs rows of the reduction table over an array's axes."""

from __future__ import annotations

import math
from typing import Any

from numpy.lib.array_utils import normalize_axis_tuple

from ..._backends import backend
from ..._ir import step as steps
from ..._ir.dtypes import DType
from ..._ir.layout import Shape, dense, result_axes
from ..._ir.reductions import Reduction
from ..._lazy import policy
from ..._lazy.node import Node, stored_bytes_below
from ..._lazy.submit import submit
from ..array.array import Array
from ..array.results import computed, converted, new_empty, new_result, store_when_computed


def reduced_axes(axis: Any, ndim: int) -> Shape:
    """Return the sorted axes that an ``axis`` argument names."""
    if axis is None:
        return tuple(range(ndim))
    if type(axis) is int and -ndim <= axis < ndim:
        return (axis % ndim,)
    axes = axis if isinstance(axis, tuple) else (axis,)
    if any(isinstance(item, bool) for item in axes):
        raise TypeError("an integer is required for the axis, not a bool")
    return tuple(sorted(normalize_axis_tuple(axes, ndim)))


def count_of(array: Array, axes: Shape) -> int:
    shape = array.shape
    return math.prod([shape[axis] for axis in axes])


def reduce(reduction: Reduction, array: Array, dtype: DType, axes: Shape, keepdims: bool) -> Array:
    """Return the reduction, still pending: pass what is made from it to `computed_if_small`.

    Over no elements it is the identity of the reduction's ufunc.
    """
    step = steps.reducing(reduction, array._value.layout, dtype, axes, bool(keepdims))
    if not array.size:
        return converted(getattr(reduction.host, "identity", None) or 0, step.layout)
    return new_result(step, (array._value,))


def computed_if_small(
    result: Array, reduction: Reduction, array: Array, axes: Shape, keepdims: bool
) -> Array:
    """Compute the `result` of reducing `array` now, unless it is better left to fuse."""
    step = steps.reducing(reduction, array._value.layout, array.dtype, axes, bool(keepdims))
    if step.long:
        base = array._value.base
        may_expand = base.address is None and len(step.layout.shape) > 1
        if not policy.may_wait(step, stored_bytes_below(base) if may_expand else math.inf):
            return computed(result, "it is much smaller than the array that it reduces")
        if type(result._value) is Node:
            store_when_computed(result)  # as it costs a whole pass
    return result


def scan(reduction: Reduction, array: Array, dtype: DType, axis: int) -> Array:
    """Return the running totals along an axis, laid out as `array` is."""
    shape = array.shape
    order = result_axes(shape, [array._value.layout])
    packed = dense(shape, array.dtype, order)
    if not packed.same_elements(array._value.layout):
        array = converted(array, packed)
    place = order.index(axis)
    outer, inner = (
        math.prod(shape[a] for a in part) for part in (order[:place], order[place + 1 :])
    )
    result = new_empty(dense(shape, dtype, order))
    if result.size:
        how = reduction, (outer, shape[axis], inner), (array.dtype, dtype)
        submit(backend().scan, *how, reads=[array], writes=[result])
    return result
