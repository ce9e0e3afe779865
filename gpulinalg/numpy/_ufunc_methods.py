"""The methods of ufuncs.

A ufunc listed in `reductions.TABLE` has a reduction kernel. Other associative ones take a logarithmic
number of elementwise steps, and the rest take one step for each element along the axis.
"""

from __future__ import annotations

from types import EllipsisType
from typing import Any, SupportsIndex

import numpy as np

from .._core.array.array import Array
from .._core.array.results import converted
from .._core.calls import ufuncs
from .._core.calls.outputs import as_mask, single_out
from .._core.calls.reduce import count_of, reduced_axes
from .._core.calls.ufunc import Ufunc, loop_dtypes
from .._core.exchange.inputs import as_array, as_operand
from .._core.indexing import advanced
from .._core.indexing.gather import gather, positions, take_valid, value_range
from .._core.indexing.scatter import scatter
from .._core.types import ArrayLike, AxisLike, DTypeLike, HostArray, Out
from .._ir import reductions
from .._ir.dtypes import INDEX, DType, device_dtype
from .._ir.layout import broadcasts_to, dense
from .._lazy.write import overlap
from .._settings import fusing
from ._arguments import MISSING, deliver_exactly, never_scalar
from ._creation.filling import empty
from ._elementwise import selecting
from ._indexing.taking import as_integers, writable, write_back
from ._reductions.folding import dtype_for, fold, running_fold, ufunc_axes
from ._shapes.joining import append
from ._shapes.moving import expand_dims, moveaxis
from ._shapes.reshaping import broadcast_to
from ._sorting.ordering import argsort, searchsorted

_REDUCTIONS = {reduction.host: reduction for reduction in reductions.TABLE}
# The order in which these take their operands changes nothing but the rounding.
_ATOMIC = frozenset(
    getattr(np, name)
    for name in """add multiply maximum minimum fmax fmin bitwise_and bitwise_or bitwise_xor
    logical_and logical_or logical_xor""".split()
)
# These pick an operand, so wrapping it to a narrower dtype first would change the answer.
_COMPARING = frozenset([np.maximum, np.minimum, np.fmax, np.fmin])
_ASSOCIATIVE = _ATOMIC | {np.gcd, np.hypot, np.logaddexp, np.logaddexp2}


def _binary(ufunc: Ufunc, method: str) -> np.ufunc:
    if (ufunc.nin, ufunc.nout) != (2, 1):
        raise ValueError(f"{method} is only supported for binary functions with one result")
    return ufunc._twin


def _halve(ufunc: Ufunc, rows: Array) -> Array:
    while len(rows) > 1:
        half = len(rows) // 2
        merged = ufunc(rows[:half], rows[half : 2 * half])
        if len(rows) % 2:
            ufunc(merged[:1], rows[-1:], out=merged[:1])
        rows = merged
    return rows[0].copy("K")


def reduce(
    ufunc: Ufunc,
    array: ArrayLike,
    axis: AxisLike = 0,
    dtype: DTypeLike | None = None,
    out: Out | EllipsisType = None,
    keepdims: bool = False,
    initial: ArrayLike | None = MISSING,
    where: ArrayLike = True,
) -> Array:
    """Fold an array along some axes with a binary ufunc."""
    if out is ...:
        return never_scalar(reduce(ufunc, array, axis, dtype, None, keepdims, initial, where))
    twin = _binary(ufunc, "reduce")
    if twin in _REDUCTIONS:
        return fold(_REDUCTIONS[twin], array, axis, dtype, out, keepdims, initial, where)
    array, out = as_array(array), single_out(out)
    axes, dtype = ufunc_axes(axis, array), dtype_for(twin, array, dtype, out)
    if len(axes) > 1 and twin not in _ASSOCIATIVE:
        raise ValueError(f"{twin.__name__} is not reorderable, so at most one axis may be given")
    if initial is MISSING and twin.identity is not None:
        initial = np.array(twin.identity).astype(dtype)
    start = None if initial is MISSING or initial is None else as_array(initial, dtype)
    count = count_of(array, axes)
    if start is None and (where is not True or not count):
        raise ValueError(f"{twin.__name__} has no identity, so this reduction needs 'initial'")
    kept = tuple(n for at, n in enumerate(array.shape) if at not in axes)

    def as_rows(x: Array) -> Array:
        return moveaxis(x, axes, range(len(axes))).reshape(count, *kept)

    rows = as_rows(as_array(array, dtype))
    mask = None if where is True else as_rows(broadcast_to(as_mask(where), array.shape))
    if twin in _ASSOCIATIVE and count:
        if mask is not None:
            neutral = start if twin.identity is None else np.array(twin.identity).astype(dtype)
            rows = selecting.where(mask, rows, neutral)
        result = _halve(ufunc, rows)
        result = result if start is None else ufunc(start, result)
    else:
        result = (rows[0] if start is None else broadcast_to(start, kept)).copy("K")
        for at in range(start is None, count):
            step = ufunc(result, rows[at])
            result = step if mask is None else selecting.where(mask[at], step, result)
    result = expand_dims(result, axes) if keepdims else result
    return deliver_exactly(result if result.ndim else result[()], out)


def _one_axis(array: Array, axis: AxisLike, method: str) -> int:
    if not array.ndim:
        raise TypeError(f"cannot {method} on a scalar")
    axes = reduced_axes(axis, array.ndim)
    if len(axes) != 1:
        raise ValueError(f"{method} does not allow multiple axes")
    return axes[0]


def accumulate(
    ufunc: Ufunc,
    array: ArrayLike,
    axis: SupportsIndex = 0,
    dtype: DTypeLike | None = None,
    out: Out | EllipsisType = None,
) -> Array:
    """Return the running fold along one axis."""
    twin, array = _binary(ufunc, "accumulate"), as_array(array)
    out = None if out is ... else single_out(out)
    axis = _one_axis(array, axis, "accumulate")
    if twin in _REDUCTIONS:
        return running_fold(_REDUCTIONS[twin], array, axis, dtype, out)
    result = array.astype(dtype_for(twin, array, dtype, out))
    rows = moveaxis(result, axis, 0)
    if twin in _ASSOCIATIVE:
        for power in range(max(len(rows) - 1, 0).bit_length()):
            reach = 1 << power
            ufunc(rows[:-reach], rows[reach:], out=rows[reach:])
    else:
        for at in range(1, len(rows)):
            ufunc(rows[at - 1, ...], rows[at, ...], out=rows[at, ...])
    return deliver_exactly(result, out)


def reduceat(
    ufunc: Ufunc,
    array: ArrayLike,
    indices: ArrayLike,
    axis: SupportsIndex = 0,
    dtype: DTypeLike | None = None,
    out: Out | EllipsisType = None,
) -> Array:
    """Fold each slice that starts at one of `indices` and ends at the next."""
    twin, array = _binary(ufunc, "reduceat"), as_array(array)
    out = None if out is ... else single_out(out)
    axis, starts = _one_axis(array, axis, "reduceat"), as_array(as_integers(indices), INDEX)
    dtype, length = dtype_for(twin, array, dtype, out), array.shape[axis]
    if starts.ndim != 1:
        raise ValueError(f"indices must have one dimension, not {starts.ndim}")
    if starts.size and not 0 <= value_range(starts)[0] <= value_range(starts)[1] < length:
        raise IndexError(f"an index is out of bounds in {twin.__name__}.reduceat [0, {length})")
    work = _REDUCTIONS[twin].accumulator(dtype, True) if twin in _REDUCTIONS else dtype
    array = as_array(as_array(array, dtype), work)
    result = take_valid(array, starts, axis)
    if starts.size:
        # Each segment starts as its first element, and takes in the others in order.
        others = ufuncs.maximum(append(starts[1:], length) - starts - 1, 0)
        ends = others.cumsum()
        items = positions(int(ends[-1]))
        segments = searchsorted(ends, items, "right")
        sources = items + take_valid(starts + 1 - (ends - others), segments, 0)
        key = (slice(None),) * axis + (advanced.KnownIndex(segments),)
        at(ufunc, result, key, take_valid(array, sources, axis))
    return deliver_exactly(as_array(result, dtype), out)


def outer(ufunc: Ufunc, a: ArrayLike, b: ArrayLike, /, **kwargs: Any) -> Array:
    """Apply a binary ufunc to every pair of an element of `a` and one of `b`."""
    if ufunc.nin != 2:
        raise ValueError("outer product only supported for binary functions")
    a, b = as_array(a), as_array(b)
    return ufunc(a[(..., *[None] * b.ndim)], b, **kwargs)


def _as_selection(array: Array, indices: object) -> advanced.Selection:
    items = advanced.as_items(indices)
    if not any(map(advanced.is_array, items)):
        array, items = (
            array[(*items, ...) if ... not in items else tuple(items)][None],
            [np.array(0)],
        )
    return advanced.locate(array, items)


def _atomically(twin: np.ufunc, target: Array, offsets: Array, values: Array, work: DType) -> bool:
    """Merge the values in with atomic updates if that is the same thing, and say whether it was."""
    if twin is np.subtract:
        twin, values = np.add, -values.astype(work)
    if twin in _ATOMIC and work != target.dtype and {work.kind, target.dtype.kind} <= set("iu"):
        # Wrapping the values first gives the same sums, products and bits, but not the same order.
        if twin in _COMPARING:
            (low, high), limits = value_range(values), np.iinfo(target.dtype)
            if low < limits.min or high > limits.max:
                return False
        work = target.dtype
    # A cast to another kind between updates would make their order matter.
    if twin not in _ATOMIC or work.kind != target.dtype.kind:
        return False
    values = as_array(values, work)
    if work.kind != "c":
        scatter(target, offsets, values, combine=twin)
    elif twin is np.add:
        doubled = offsets * 2
        scatter(target.real, doubled, values.real, combine=twin)
        scatter(target.imag, doubled, values.imag, combine=twin)
    return work.kind != "c" or twin is np.add


def _in_rounds(ufunc: Ufunc, selection: advanced.Selection, values: list[Array]) -> None:
    """Apply the ufunc to the first occurrence of each index, then to the second, and so on."""
    ids, _ = selection.ids()
    order = argsort(ids, None)
    in_order = take_valid(ids.ravel(), order, 0)
    earlier = empty(ids.size, INDEX)
    scatter(earlier, order, positions(ids.size) - searchsorted(in_order, in_order))
    view, offsets = selection.view, selection.offsets()
    for number in range(value_range(earlier)[1] + 1):
        updated = ufunc(gather(view, offsets, selection.layout), *values)
        scatter(view, offsets, updated.astype(view.dtype), earlier.reshape(ids.shape) == number)


def at(ufunc: Ufunc, a: Array | HostArray, indices: object, b: ArrayLike | None = None, /) -> None:
    """Apply a ufunc in place at `indices`, once for each time that an element is picked."""
    if ufunc.nin > 2 or ufunc.nout != 1:
        raise ValueError("at is only supported for unary and binary functions with one result")
    if (b is None) != (ufunc.nin == 1):
        raise ValueError(
            f"{ufunc.__name__}.at takes {'no' if ufunc.nin == 1 else 'a'} second operand"
        )
    array = writable(a, "at")
    selection = _as_selection(array, indices)
    values = [] if b is None else [as_operand(b)]
    if values and not isinstance(values[0], Array):  # as an argument, a scalar needs no upload
        values = [converted(values[0], dense((), device_dtype(np.asarray(values[0]).dtype)))]
    if values and not broadcasts_to(values[0].shape, selection.layout.shape):
        raise ValueError(f"values of shape {values[0].shape} do not fit {selection.layout.shape}")
    kinds = (array.dtype, *(x.dtype for x in values), array.dtype)
    work = loop_dtypes(ufunc._twin, kinds, None, "unsafe")[0]
    if selection.layout.size:
        with fusing():
            # They may be a view of the target, which later rounds would see changed.
            values = [x.copy("K") if overlap(x, array) else x for x in values]
            if not (
                values
                and _atomically(ufunc._twin, selection.view, selection.offsets(), values[0], work)
            ):
                _in_rounds(ufunc, selection, values)
    write_back(array, a)
