"""``x[m]``, whose length is found only when something needs it.

Until then it is all of `x` and the mask. Elementwise work is done on all of `x`, where the elements
that were not chosen raise nothing, and ``y[m] = ...`` with the same mask is a select.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any
from weakref import ref

import numpy as np

from ..._backends.base import lock
from ..._ir.layout import Shape
from ..._lazy import policy
from ..._lazy.gate import flush
from ..._lazy.node import Handle, View, new_handle, take_over
from ..._lazy.record import operand_of, source_of
from ..._lazy.state import engine
from ..array.array import Array
from ..array.results import array_type, converted, relayout
from ..types import HostArray

_NUMBERS = (int, float, complex, np.generic)


class Masked:
    """The `values` at which `mask` holds, along as many of their axes from `axis` on as it has."""

    def __init__(
        self, values: Array, mask: Array, axis: int, compact: Callable[[Array, Array, int], Array]
    ) -> None:
        #: No other array refers to these two, so no write can change them.
        self.values, self.mask = values, mask
        self.axis, self.dtype, self.ndim = axis, values.dtype, values.ndim - mask.ndim + 1
        #: Picks them out, which takes a wait.
        self.compact = compact
        self.is_ufunc_result = False
        #: Holds how many the mask chooses, once that is known.
        self.count: list[int] = []

    @property
    def spread_mask(self) -> Array:
        return spread(self.mask, self.values.ndim - self.axis - self.mask.ndim)

    def reduced_axes(self, axis: object) -> Shape | None:
        """Return the axes of `values` to reduce under the mask, if that will do for this `axis`."""
        if axis is None:
            return tuple(range(self.values.ndim))
        layout = self.values._layout
        is_cheap = self.ndim == 1 or (
            layout.c_ordered and layout.nbytes <= policy.MASKED_PASS_BYTES
        )
        is_first = type(axis) is int and axis == self.axis == 0
        return tuple(range(self.mask.ndim)) if is_first and is_cheap else None

    def resolve(self, array: Handle) -> None:
        with lock:
            if array._unsized is self:
                flush()  # a write that ran later could change the sources
                result = self.compact(source_of(self.values), source_of(self.mask), self.axis)
                if self.is_ufunc_result:  # only the strides of axes of length 1 can differ
                    relayout(result, result._layout.like(result.dtype))
                take_over(array, result)


def spread(mask: Array, trailing: int) -> Array:
    """Return a view of a mask that broadcasts over so many more axes."""
    return mask[(..., *[None] * trailing)] if trailing else mask


def _copy(array: Array) -> Array:
    return converted(array, array._layout.like(array.dtype))


def frozen(mask: Array) -> Array:
    """Return a pending copy of a mask, which is the same array for as long as the mask is the same."""
    with lock:
        operand = operand_of(mask)
        node, offset = (operand.node, operand.offset) if isinstance(operand, View) else (operand, 0)
        key = "copy", mask._layout, offset
        reference = (node.facts or {}).get(key)
        copy: Array | None = reference and reference()
        if copy is None:
            copy = _copy(mask)
            if not node.shared:
                node.learn(key, ref(copy))
        return copy


def _unsized(masked: Masked) -> Array:
    array = new_handle(array_type(), None, None, 0)
    array._unsized = masked
    _track(array)
    return array


def choose(values: Array, mask: Array, axis: int, compact: Callable[..., Array]) -> Array:
    return _unsized(Masked(_copy(values), frozen(mask), axis, compact))


def _track(array: Array) -> None:
    """Each keeps a whole array alive, so the oldest of too many is given its length."""
    with lock:
        waiting = [x for reference in engine.unsized if (x := reference()) is not None]
        waiting = [x for x in waiting if x._known is None]
        if len(waiting) >= policy.MAX_UNSIZED:
            _ = waiting.pop(0).shape
        engine.unsized = [ref(x) for x in (*waiting, array)]


def masked_part(array: object) -> Masked | None:
    if not isinstance(array, Handle):
        return None
    handle: Handle = array
    return handle._unsized if type(handle._unsized) is Masked else None


def common_mask(args: Sequence[Any]) -> Masked | None:
    """Return one of the arguments' masked parts, if elementwise work on them needs no length."""
    first: Masked | None = None
    for x in args:
        first = first or masked_part(x)
    if first is None:
        return None
    trailing = first.ndim - first.axis - 1
    for x in args:
        if (part := masked_part(x)) is not None:
            if part.mask is not first.mask or (part.axis, part.ndim) != (first.axis, first.ndim):
                return None
        elif not isinstance(x, _NUMBERS) and not (
            isinstance(x, (Handle, np.ndarray)) and x.ndim <= trailing
        ):
            return None
    # Operands in different orders would give the result an order that depends on the mask's axis.
    arrays = [x for x in all_values(args) if getattr(x, "ndim", 0) > 1]
    return first if len(arrays) < 2 or all([_is_c_ordered(x) for x in arrays]) else None


def _is_c_ordered(array: Array | HostArray) -> bool:
    return array._layout.c_ordered if isinstance(array, Handle) else array.flags.c_contiguous


def on_all_values(masked: Masked, function: Callable[..., Array], args: Sequence[Any]) -> Array:
    """Apply an elementwise function to arguments that have this `common_mask`."""
    result = Masked(function(*all_values(args)), masked.mask, masked.axis, masked.compact)
    result.is_ufunc_result, result.count = True, masked.count
    return _unsized(result)


def all_values(args: Sequence[Any]) -> list[Any]:
    return [x if (part := masked_part(x)) is None else part.values for x in args]
