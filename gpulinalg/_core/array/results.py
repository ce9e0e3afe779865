"""The ways to make an array, and to write one."""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import Any, NamedTuple

import numpy as np

from ..._backends import backend
from ..._backends.block import Block
from ..._counters import counters
from ..._ir.dtypes import DType, to_argument
from ..._ir.layout import Layout, dense, result_layout
from ..._ir.lookups import Scattering
from ..._ir.ops import COPY, Op
from ..._ir.step import Step, copying, step_of
from ..._lazy.node import Handle, layout_of_array, new_handle
from ..._lazy.policy import MAX_SCALAR_BYTES
from ..._lazy.record import adopt, allocate, record
from ..._lazy.submit import NEEDED, store, submit
from ..._lazy.write import write
from .array import Array


class Call(NamedTuple):
    """A step, the layout of its result, and its arrays and scalars."""

    step: Step
    layout: Layout
    inputs: tuple[Any, ...]


_types: list[type[Array]] = []


def array_type() -> type[Array]:
    """Return the class of arrays, which on a GPU is also PyCUDA's."""
    if not _types:
        bases, members = (
            backend().array_bases,
            {"__module__": "gpulinalg", "__doc__": Array.__doc__},
        )
        _types.append(type("Array", (Array, *bases), members) if bases else Array)
    return _types[0]


def new_empty(layout: Layout) -> Array:
    return allocate(array_type(), layout)


def new_on_block(layout: Layout, block: Block) -> Array:
    return adopt(array_type(), layout, block)


def new_result(step: Step, layout: Layout, inputs: tuple[Any, ...]) -> Array:
    return record(array_type(), step, layout, inputs)


def new_view(array: Handle, layout: Layout, offset: int = 0) -> Array:
    """Return a view, `offset` bytes on from `array`. A scalar has no views, so it is copied."""
    own: Layout = layout_of_array(array)
    if own.scalar:
        array = converted(array, own.view((), ()))
    base: Handle = array if array._base is None else array._base
    start = array._offset + (offset if type(offset) is int else index(offset))
    return new_handle(array_type(), layout, base, start if layout.size else 0)


def relayout(array: Handle, layout: Layout) -> None:
    """Give an array another shape or flags in place, leaving what was made from it as it is."""
    array._known = layout


def _in_memory(record: object, dtype: DType) -> Array:
    """Return a host record as an array of no dimensions."""
    data, array = np.frombuffer(to_argument(record, dtype), np.uint8), new_empty(dense((), dtype))
    submit(backend().upload, data, writes=[array], may_wait=True)
    counters.bytes_to_device += data.nbytes
    return array


def bind(
    op: Op | Scattering,
    inputs: Sequence[Any],
    dtypes: tuple[DType, ...],
    result: DType | Layout,
    order: str = "K",
) -> Call:
    """Return the call of `op` on arrays and host scalars, each cast to its dtype.

    Given only a dtype for the result, it lays that out as a ufunc does.
    """
    layouts, operands, scalars = [], [], []
    for number, x in enumerate(inputs):
        is_array = isinstance(x, Handle)
        if not is_array and dtypes[number].itemsize > MAX_SCALAR_BYTES:
            x, is_array = _in_memory(x, dtypes[number]), True
        if is_array:
            layouts.append(layout_of_array(x))
        operands.append(x if is_array else to_argument(x, dtypes[number]))
        scalars.append(not is_array)
    layout = result if isinstance(result, Layout) else result_layout(layouts, result, order)
    return tuple.__new__(Call, (step_of(op, dtypes, tuple(scalars)), layout, tuple(operands)))


def converted(source: Any, layout: Layout) -> Array:
    """Return a new array of `layout` that holds `source`, broadcast and cast."""
    if isinstance(source, Handle):
        return record(array_type(), copying(layout.dtype), layout, (source,))
    return new_result(*bind(COPY, [source], (layout.dtype,), layout))


def check_writeable(target: Handle) -> None:
    layout: Layout = layout_of_array(target)
    if layout.scalar:
        raise TypeError("a scalar result cannot be written to")
    if not layout.writeable:
        raise ValueError("assignment destination is read-only")


def write_call(target: Handle, call: Call) -> None:
    """Write a call's result, broadcast and cast, over all of `target`."""
    write(target, call.step, call.layout.dtype, call.inputs)


def copy_into(target: Handle, source: Any) -> None:
    """Write an array or host scalar, which the caller has checked, over all of `target`."""
    layout: Layout = layout_of_array(target)
    dtype = layout.dtype
    if isinstance(source, Handle):
        write(target, copying(dtype), dtype, (source,))
    elif layout.itemsize > MAX_SCALAR_BYTES:
        write(target, copying(dtype), dtype, (_in_memory(source, dtype),))
    else:
        write(target, step_of(COPY, (dtype,), (True,)), dtype, (to_argument(source, dtype),))


def store_when_computed(array: Handle) -> None:
    """Have whichever kernel first computes a pending array store it too."""
    array._contents.uses = 1


def computed(array: Array, why: str = NEEDED) -> Array:
    store(array, why)
    return array
