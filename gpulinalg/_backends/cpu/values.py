"""The steps of a program that are more than one call of NumPy, for a block of its index space."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._ir.dtypes import DType
from ..._ir.layout import Shape
from ..._ir.lookups import HostTable, Scattering
from ..._ir.program import Reduce
from ..._ir.reductions import ARGMAX, DEVIATION

#: A function and its arguments.
Call = tuple[Any, ...]
#: What a block contributes to a reduction: arrays that keep the reduced axes, with length 1.
State = tuple[Any, ...]


def cast(values: Any, dtype: DType) -> Any:
    """Cast with no ComplexWarning, which the line that asked for the cast has given."""
    if values.dtype.kind == "c" and dtype.kind not in "cb":
        values = values.real
    return values.astype(dtype, copy=False)


def spread(values: Any, shape: Shape) -> Any:
    return values if values.shape == shape else np.broadcast_to(values, shape)


def packed(values: Any, shape: Shape) -> Any:
    """Return a C-ordered array of this shape: NumPy's other loops may round differently."""
    if values.shape == shape and values.flags.c_contiguous:
        return values
    result = np.empty(shape, values.dtype)
    result[...] = values
    return result


def positions(offset: int, strides: Shape, starts: Shape, extents: Shape) -> Any:
    total = None
    for axis, stride in enumerate(strides):
        if stride:
            first = offset + starts[axis] * stride
            line = np.arange(first, first + extents[axis] * stride, stride)
            line = line.reshape([-1 if other == axis else 1 for other in range(len(strides))])
            total, offset = line if total is None else total + line, 0
    return np.array(offset) if total is None else total


def index(mode: str, i: Any, n: int) -> Any:
    if mode == "plain":
        return i
    if mode == "inside":
        return (i >= 0) & (i < n)
    if mode == "edge":
        return np.minimum(np.maximum(i, 0), n - 1)
    if mode in ("wrap", "roll"):
        return i % n
    doubled = mode == "symmetric"
    period = 2 * (n - 1 + doubled)
    return np.minimum(i % period, period - doubled - i % period)


def scatter(
    how: Scattering, address: int, shape: Shape, offsets: Any, items: Any, mask: Any
) -> Call:
    offsets = spread(offsets, shape).ravel()
    items = items.reshape(()) if items.size == 1 else spread(items, shape).ravel()
    if not mask.all():
        kept = np.flatnonzero(spread(mask, shape))
        offsets, items = offsets[kept], items[kept] if items.ndim else items
    if not offsets.size:
        return (tuple,)
    vector, places = HostTable(address, how.dtype).around(offsets)
    if how.combine is None:
        return operator.setitem, vector, places, items
    return how.combine.host.at, vector, places, items  # type: ignore[attr-defined]


# --- Reductions. The inputs have the whole extent of the reduced axes.


def _stacked(arrays: Sequence[Any], shape: Shape) -> Any:
    return np.stack([spread(x, shape) for x in arrays])


def _extreme(value: Reduce) -> np.ufunc:
    return np.maximum if value.reduction is ARGMAX else np.minimum


def _best(value: Reduce, axes: Shape, items: Any, places: Any) -> State:
    """Reduce over the first axis too."""
    axes = (0, *(axis + 1 for axis in axes))
    best = _extreme(value).reduce(items, axes, keepdims=True)
    return best[0], value.reduction.host(items, places, axes)[0]


def first_extreme(
    value: Reduce, axis: int, items: Any, first: int, step: int, wanted: bool
) -> State:
    """The same, where positions go up by `step` along one axis. The values are found if `wanted`."""
    found = (items.argmax if value.reduction is ARGMAX else items.argmin)(axis, keepdims=True)
    return np.take_along_axis(items, found, axis) if wanted else None, found * step + first


def begin(
    value: Reduce, axes: Shape, shape: Shape, inputs: Sequence[Any], places: Sequence[Any]
) -> State:
    host, dtype = value.reduction.host, value.accumulator
    if isinstance(host, np.ufunc):
        parts = [host.reduce(spread(x, shape), axes, dtype, keepdims=True) for x in inputs]
        return (functools.reduce(host, parts),)
    if value.reduction is not DEVIATION:
        return _best(value, axes, cast(_stacked(inputs, shape), dtype), _stacked(places, shape))
    items = spread(inputs[0], shape)[None] if len(inputs) == 1 else _stacked(inputs, shape)
    axes, count = (0, *(axis + 1 for axis in axes)), len(inputs) * math.prod(shape[a] for a in axes)
    items = items.astype(dtype)
    means = []
    for _ in range(2):  # the second round removes what rounding left of a large mean
        means.append(np.add.reduce(items, axes, keepdims=True) / count)
        items -= means[-1]
    squares = np.add.reduce(np.square(items, out=items), axes, keepdims=True)
    return np.full_like(squares[0], count), means[0][0], means[1][0], squares[0]


def finish(value: Reduce, states: Sequence[State]) -> Any:
    """Return the result, given the states of the blocks in order."""
    if len(states) == 1:
        return cast(states[0][-1], value.dtype)
    parts = [np.stack(np.broadcast_arrays(*part)) for part in zip(*states, strict=True)]
    if isinstance(value.reduction.host, np.ufunc):
        result = value.reduction.host.reduce(parts[0], 0, value.accumulator)
    elif value.reduction is DEVIATION:
        counts, rough, rest, squares = parts
        means = (rough - rough[0]) + rest
        means -= (counts * means).sum(0) / counts.sum(0)
        result = (squares + counts * means**2).sum(0)
    else:
        result = _best(value, (), *parts)[1]
    return cast(result, value.dtype)
