"""Runs rows of the reduction table over an array's axes."""

from __future__ import annotations

import math
from typing import Any

from numpy.lib.array_utils import normalize_axis_tuple

from ..._backends import backend
from ..._ir.dtypes import DType
from ..._ir.layout import Shape, dense, result_axes
from ..._ir.reductions import Reduction
from ..._ir.step import reducing
from ..._lazy.submit import submit
from ..array.array import Array
from ..array.bounds import bounded
from ..array.results import converted, new_empty, new_result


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
    """Return the reduction, pending. Over no elements it is the identity of the reduction's ufunc."""
    step, layout = reducing(reduction, array._layout, dtype, axes, bool(keepdims))
    if not array.size:
        return converted(getattr(reduction.host, "identity", None) or 0, layout)
    result = new_result(step, layout, (array,))
    return bounded(result, 0, count_of(array, axes) - 1) if reduction.indexed else result


def scan(reduction: Reduction, array: Array, dtype: DType, axis: int) -> Array:
    """Return the running totals along an axis, laid out as `array` is."""
    shape = array.shape
    order = result_axes(shape, [array._layout])
    packed = dense(shape, array.dtype, order)
    if not packed.same_elements(array._layout):
        array = converted(array, packed)
    place = order.index(axis)
    outer, inner = (
        math.prod(shape[a] for a in part) for part in (order[:place], order[place + 1 :])
    )
    result = new_empty(dense(shape, dtype, order))
    if result.size:
        how = reduction, (outer, shape[axis], inner), (array.dtype, dtype)
        submit(backend().scan, *how, reads=[array], writes=[result], may_wait=True)
    return result
