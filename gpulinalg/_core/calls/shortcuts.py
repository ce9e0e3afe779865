"""A ufunc's call on dtypes that it has seen, which needs none of the checks that cannot differ."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._ir.dtypes import DType, to_argument
from ..._ir.layout import Layout, broadcasts_to, result_layout
from ..._ir.step import Step
from ..._lazy.node import Handle
from ..._lazy.record import record
from ..._lazy.write import write
from ..array.array import Array

_FLOAT64, _GENERIC = np.float64, np.generic


class Shortcut:
    """A step, its result's dtype, and the range in which a real scalar needs no conversion."""

    __slots__ = ("dtype", "high", "low", "step")

    def __init__(self, step: Step, dtype: DType, low: Any, high: Any) -> None:
        self.step = step
        self.dtype = dtype
        self.low = low
        self.high = high


def _arguments(shortcut: Shortcut, args: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """Return the arrays, and the scalars as a kernel takes them; or None if one is out of range."""
    found = []
    for number, x in enumerate(args):
        if not isinstance(x, Handle):
            dtype = shortcut.step.dtypes[number]
            kind = type(x)
            if dtype.kind == "c":
                x = to_argument(x, dtype)
            else:
                if kind is not float and kind is not int and isinstance(x, _GENERIC):
                    x = float(x) if kind is _FLOAT64 else x.item()
                if not shortcut.low <= x <= shortcut.high:
                    return None
        found.append(x)
    return tuple(found)


def take_shortcut(
    shortcuts: dict[Any, Shortcut], args: tuple[Any, ...], out: Handle | None
) -> Array | None:
    """Do the call, or return None. `shortcuts` has each array's dtype and each scalar's type as key."""
    key: list[Any] = []
    layouts = []
    kind: Any = None
    array: Handle
    for x in args:
        if isinstance(x, Handle):
            array, kind = x, type(x)
            if array._known is None:
                return None
            key.append(array._known.dtype)
            layouts.append(array._known)
        else:
            key.append(type(x))
    shortcut: Shortcut | None = shortcuts.get(tuple(key))
    if shortcut is None:
        return None
    inputs = args if len(layouts) == len(args) else _arguments(shortcut, args)
    if inputs is None:
        return None
    if out is None:
        return record(kind, shortcut.step, result_layout(layouts, shortcut.dtype), inputs)  # type: ignore[no-any-return]
    target: Layout | None = out._known
    if target is None or target.scalar or not target.writeable or target.dtype != shortcut.dtype:
        return None
    layout: Layout
    for layout in layouts:
        if layout is not target and not broadcasts_to(layout.shape, target.shape):
            return None
    write(out, shortcut.step, shortcut.dtype, inputs)
    return out  # type: ignore[return-value]


def call_ufunc(ufunc: Any, /, *args: Any, **kwargs: Any) -> Array:
    result = None
    if not kwargs:
        result = take_shortcut(ufunc._shortcuts, args, None)
    elif len(kwargs) == 1 and isinstance(out := kwargs.get("out"), Handle):
        result = take_shortcut(ufunc._shortcuts, args, out)
    return ufunc._call(*args, **kwargs) if result is None else result
