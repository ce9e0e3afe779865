"""Arrays with given strides, and changing an array's size in place."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np

from ..._backends.base import lock
from ..._ir.layout import Layout, Shape, copy_axes, dense, layout_of
from ..._lazy.node import replace_contents
from .array import Array, as_shape
from .results import computed, converted, copy_into, new_view, relayout
from .unaligned import retyped


def laid_over(memory: Array, layout: Layout, offset: int, strides: Any) -> Any:
    """Return the view of a contiguous array that ``numpy.ndarray`` makes of a buffer."""
    if not memory.flags.forc:
        raise ValueError("the buffer is not contiguous")
    if strides is not None:
        steps = tuple(map(operator.index, strides if np.iterable(strides) else [strides]))
        if len(steps) != len(layout.shape):
            raise ValueError("strides, if given, must be the same length as shape")
        layout = layout_of(layout.shape, steps, layout.dtype, False, True)
    if layout.size and (offset + layout.low < 0 or offset + layout.high > memory.nbytes):
        error = TypeError if strides is None and offset >= 0 else ValueError
        raise error(
            f"shape {layout.shape} with strides {layout.strides} at byte {offset} "
            f"does not fit a buffer of {memory.nbytes} bytes"
        )
    return retyped(memory, layout.shape, layout.strides, layout.dtype, offset)


def strided_layout(
    array: Array,
    shape: Iterable[SupportsIndex] | None,
    strides: Iterable[SupportsIndex] | None,
) -> Layout:
    """Return the layout that ``as_strided`` asks for, if it stays inside the allocation."""
    shape = array.shape if shape is None else as_shape(tuple(shape))
    packed = dense(shape, array.dtype)  # refuses a size that cannot be indexed
    if strides is None:
        steps = packed.strides if array._layout.c_contiguous else array.strides
    else:
        steps = tuple(map(operator.index, strides))
    if len(steps) != len(shape):
        raise ValueError(f"strides {steps} do not match the shape {shape}")
    reaches = [stride * (n - 1) for stride, n in zip(steps, shape, strict=True)]
    low = array._offset + sum(min(reach, 0) for reach in reaches)
    high = array._offset + sum(max(reach, 0) for reach in reaches) + array.itemsize
    # An empty view does not remember where in its allocation it began.
    available = array._contents.layout.nbytes if array.size else 0
    if packed.size and (low < 0 or high > available):
        raise ValueError(
            f"shape {shape} with strides {steps} is out of bounds: "
            f"it spans bytes {low} to {high} of an allocation of {available}"
        )
    return array._layout.view(shape, steps)


def resize(array: Array, shape: Shape) -> None:
    """Keep the elements in memory order, and add zeros.

    The allocation never shrinks, so that views stay inside it.
    """
    old = array._layout
    if old.scalar or not array.flags.forc:
        raise ValueError("resize only works on single-segment arrays")
    is_fortran = copy_axes(old, "A") != copy_axes(old, "C")
    new = dense(shape, old.dtype, tuple(range(len(shape)))[:: -1 if is_fortran else 1])
    with lock:
        if new.size != old.size:
            if array._base is not None:
                raise ValueError("cannot resize this array: it does not own its data")
            if array._contents.shared:
                raise ValueError("cannot resize an array whose memory other code can address")
        if new.size > old.size:
            length = max(new.size, array._contents.layout.nbytes // old.itemsize)
            grown = computed(converted(np.zeros((), old.dtype), dense((length,), old.dtype)))
            kept = dense((old.size,), old.dtype)
            copy_into(new_view(grown, kept), new_view(computed(array), kept))
            replace_contents(array, computed(grown)._contents)
        relayout(array, new if old.writeable else new.readonly())
