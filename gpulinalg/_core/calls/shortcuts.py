"""A ufunc's call on dtypes that it has seen, which needs none of the checks that cannot differ."""

from __future__ import annotations

from math import isfinite
from typing import Any

import numpy as np

from ..._ir.dtypes import DType, to_argument
from ..._ir.layout import Layout, broadcasts_to, pair_layout, result_layout
from ..._ir.step import Step
from ..._lazy.node import Handle
from ..._lazy.record import record
from ..._lazy.write import write
from ..array.array import Array
from ..array.results import array_type


class _NoInput:
    """Stands for the second input of a ufunc that has one."""


NO_INPUT = _NoInput()
_FLOAT64, _GENERIC = np.float64, np.generic


class Shortcut:
    """A step, its result's dtype, and the range in which a real scalar needs no conversion."""

    __slots__ = ("dtype", "high", "is_complex", "low", "step")

    def __init__(self, step: Step, dtype: DType, low: Any, high: Any) -> None:
        self.step = step
        self.dtype = dtype
        self.is_complex = step.dtypes[0].kind == "c"
        self.low = low
        self.high = high


class Shortcuts:
    """A ufunc's shortcuts, by each array's dtype and each scalar's type."""

    __slots__ = ("_recent", "known")

    def __init__(self) -> None:
        self.known: dict[tuple[Any, ...], Shortcut] = {}
        #: Two kinds and then their shortcut, for a few. Comparing identities is quicker than hashing.
        self._recent: list[Any] = []

    def add(self, key: tuple[Any, ...], shortcut: Shortcut) -> None:
        self.known[key], self._recent = shortcut, []

    def find(self, first: object, second: object) -> Shortcut | None:
        recent = self._recent
        for at in range(0, len(recent), 3):
            if recent[at] is first and recent[at + 1] is second:
                return recent[at + 2]  # type: ignore[no-any-return]
        found = self.known.get((first, second))
        if found is not None:
            self._recent = [first, second, found, *recent[:21]]
        return found


def _argument(shortcut: Shortcut, item: Any, number: int) -> Any:
    """Return an array as it is, or a scalar as a kernel takes it, or None if that is out of range."""
    if isinstance(item, Handle):
        return item
    if shortcut.is_complex:
        return to_argument(item, shortcut.step.dtypes[number])
    if type(item) is not float and type(item) is not int:
        if isinstance(item, _GENERIC):
            item = float(item) if type(item) is _FLOAT64 else item.item()
        if isinstance(item, complex):  # a logical function takes one as a bool
            return None
    if shortcut.low <= item <= shortcut.high:
        return item
    return item if type(item) is float and not isfinite(item) else None


def _layout_of(item: object) -> Layout | None:
    if not isinstance(item, Handle):
        return None
    array: Handle = item
    return array._known


def _fits(layout: Layout | None, target: Layout) -> bool:
    return layout is None or layout is target or broadcasts_to(layout.shape, target.shape)


def take_shortcut(shortcuts: Shortcuts, x: Any, y: Any, out: Handle | None) -> Array | None:
    """Do the call on `x`, and on `y` unless that is NO_INPUT; or return None."""
    first: Layout | None = _layout_of(x)
    second: Layout | None = _layout_of(y)
    shortcut: Shortcut | None = shortcuts.find(
        type(x) if first is None else first.dtype, type(y) if second is None else second.dtype
    )
    if shortcut is None:
        return None
    if first is None and (x := _argument(shortcut, x, 0)) is None:
        return None
    if second is None and y is not NO_INPUT and (y := _argument(shortcut, y, 1)) is None:
        return None
    inputs = (x,) if y is NO_INPUT else (x, y)
    if out is None:
        layout: Layout = pair_layout(first, second, shortcut.dtype)
        return record(array_type(), shortcut.step, layout, inputs)
    target: Layout | None = out._known
    if (
        target is None
        or target.scalar
        or not target.writeable
        or target.dtype is not shortcut.dtype
    ):
        return None
    if not (_fits(first, target) and _fits(second, target)):
        return None
    write(out, shortcut.step, shortcut.dtype, inputs)
    return out  # type: ignore[return-value]


def _take_for_three(shortcuts: Shortcuts, args: tuple[Any, ...]) -> Array | None:
    layouts = [_layout_of(x) for x in args]
    key = tuple([type(args[n]) if x is None else x.dtype for n, x in enumerate(layouts)])
    shortcut: Shortcut | None = shortcuts.known.get(key)
    if shortcut is None:
        return None
    inputs = tuple([_argument(shortcut, x, n) for n, x in enumerate(args)])
    if any([x is None for x in inputs]):
        return None
    layout = result_layout([x for x in layouts if x is not None], shortcut.dtype)
    return record(array_type(), shortcut.step, layout, inputs)


def call_ufunc(ufunc: Any, /, *args: Any, **kwargs: Any) -> Array:
    out, result = kwargs.get("out"), None
    has_only_out = len(kwargs) == ("out" in kwargs) and (out is None or isinstance(out, Handle))
    if has_only_out and 0 < len(args) <= 2:
        y = args[1] if len(args) > 1 else NO_INPUT
        result = take_shortcut(ufunc._shortcuts, args[0], y, out)
    elif has_only_out and out is None and len(args) == 3:
        result = _take_for_three(ufunc._shortcuts, args)
    return ufunc._call(*args, **kwargs) if result is None else result
