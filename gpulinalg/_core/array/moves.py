"""Arrays that only move the elements of others: shifts and joins. Both stay pending."""

from __future__ import annotations

from collections.abc import Sequence

from ..._ir.dtypes import INDEX
from ..._ir.layout import Layout
from ..._ir.step import Join, Shift, step_of
from ..._lazy import policy
from .array import Array
from .results import converted, new_result

_JOIN = Join()
_SHIFTS = {mode: Shift(mode) for mode in ("roll", "edge", "wrap", "reflect", "symmetric")}


def shifted(array: Array, mode: str, amounts: dict[int, int], layout: Layout) -> Array:
    """Return the array of `layout` whose index i is `array`'s ``i - amount``, on each axis given.

    `mode` is that of a `Shift`, and the amounts of a "roll" are from 0 to the axis's length.
    """
    if not amounts or not layout.size:
        return converted(array if layout.size else 0, layout)
    dtypes, scalars = (layout.dtype, *[INDEX] * len(amounts)), (False, *[True] * len(amounts))
    step = step_of(_SHIFTS[mode], dtypes, scalars, tuple(amounts))
    return new_result(step, layout, (array, *amounts.values()))


def can_join(count: int, layout: Layout) -> bool:
    """Whether so many pieces make one node."""
    is_few = count <= policy.MAX_PIECES and len(layout.shape) <= policy.MAX_JOINED_AXES
    return is_few and layout.size > 0


def joined(pieces: Sequence[Array], axis: int, layout: Layout) -> Array:
    """Return the pieces end to end along an axis, cast to the dtype of `layout`."""
    inputs = tuple([piece for piece in pieces if piece.size])
    if len(inputs) == 1:
        return converted(inputs[0], layout)
    step = step_of(_JOIN, (layout.dtype,) * len(inputs), (False,) * len(inputs), (axis,))
    return new_result(step, layout, inputs)
