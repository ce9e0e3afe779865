"""The ways to make an array, and to write one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from ..._backends import backend
from ..._backends.base import lock
from ..._ir import step as steps
from ..._ir.dtypes import DType, to_argument
from ..._ir.layout import Layout
from ..._ir.lookups import Scattering
from ..._ir.ops import COPY, Op
from ..._ir.step import Step
from ..._lazy import gate
from ..._lazy.node import View
from ..._lazy.record import address_of, allocate, record
from .array import Array


@cache
def _concrete_type(bases: tuple[type, ...]) -> type[Array]:
    members = {"__module__": "gpulinalg", "__doc__": Array.__doc__}
    return type("Array", (Array, *bases), members) if bases else Array


def blank(base: Array | None = None) -> Array:
    array = object.__new__(_concrete_type(backend().array_bases))
    array._base = base
    return array


def new_empty(layout: Layout) -> Array:
    array = blank()
    array._value = allocate(layout, array)
    return array


def new_result(step: Step, operands: tuple[Any, ...]) -> Array:
    array = blank()
    array._value = record(step, operands, array)
    return array


def new_view(array: Array, layout: Layout, offset: int = 0) -> Array:
    """Return a view, `offset` bytes on from `array`. A scalar has no views, so it is copied."""
    if array._value.layout.scalar:
        array = converted(array, array._value.layout.view((), ()))
    value = array._value
    view = object.__new__(type(array))
    view._base = array if array._base is None else array._base
    view._value = View(value.base, layout, value.offset + offset if layout.size else 0)
    return view


def relayout(array: Array, layout: Layout) -> None:
    """Give an array another shape or flags in place, leaving what was made from it as it is."""
    array._value = View(array._value.base, layout, array._value.offset)


def bind(
    op: Op | Scattering,
    inputs: Sequence[Any],
    dtypes: tuple[DType, ...],
    result: DType | Layout,
    order: str = "K",
) -> tuple[Step, tuple[Any, ...]]:
    """Return the step and operands for `op` on arrays and host scalars, each cast to its dtype."""
    layouts = tuple([x._value.layout if isinstance(x, Array) else None for x in inputs])
    operands = [
        x._value if isinstance(x, Array) else to_argument(x, dtype)
        for x, dtype in zip(inputs, dtypes, strict=True)
    ]
    return steps.elementwise(op, layouts, dtypes, result, order), tuple(operands)


def converted(source: Any, layout: Layout) -> Array:
    """Return a new array of `layout` that holds `source`, broadcast and cast."""
    if isinstance(source, Array):
        value = source._value
        return new_result(
            steps.elementwise(COPY, (value.layout,), (layout.dtype,), layout), (value,)
        )
    return new_result(*bind(COPY, [source], (layout.dtype,), layout))


def check_writeable(target: Array) -> None:
    layout = target._value.layout
    if layout.scalar:
        raise TypeError("a scalar result cannot be written to")
    if not layout.writeable:
        raise ValueError("assignment destination is read-only")


def copy_into(target: Array, source: Any) -> None:
    """Write an array or host scalar, which the caller has checked, over all of `target`."""
    gate.write(target._value, *bind(COPY, [source], (target.dtype,), target.dtype))


def store_when_computed(array: Array) -> None:
    """Have whichever kernel first computes a pending array store it too."""
    array._value.base.uses = 1


def computed(array: Array, why: str = "its values were needed") -> Array:
    with lock:
        address_of(array._value, why)
    return array
