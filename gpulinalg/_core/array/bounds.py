"""What is known of an integer array with no wait, which spares an index its checks."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..._backends.base import lock
from ..._ir.dtypes import DType
from ..._ir.lookups import GATHER
from ..._ir.ops import COPY, WHERE
from ..._ir.step import Count, Join, Shift
from ..._lazy.node import Node, View, layout_of_operand, node_of
from ..._lazy.record import operand_of
from .array import Array

#: No element is below the first or above the second.
Bounds = tuple[int, int]

#: The fact that holds the bytes of a small upload or a much read array, whose numbers need no wait.
HOST_COPY = "host copy"
_BOUNDS, _DISTINCT = "bounds", "distinct"
# With either operand fixed these only rise or only fall, so their extremes are at the corners.
_MONOTONIC: dict[str, Callable[..., int]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negative": operator.neg,
    "positive": operator.pos,
    "minimum": min,
    "maximum": max,
    "clip": lambda x, low, high: min(max(x, low), high),
}


def bounded(array: Array, low: int, high: int, distinct: bool = False) -> Array:
    """Note that all of an array's memory holds integers in a range, until it is next written.

    With `distinct`, no two of them are equal.
    """
    with lock:
        node = array._contents
        if not node.shared and node.layout.dtype == array.dtype:
            node.learn(_BOUNDS, (low, high))
            node.learn(_DISTINCT, distinct)
    return array


def is_distinct(array: Array) -> bool:
    """Whether a vector is known to hold no value twice."""
    with lock:
        operand = operand_of(array)
        node = operand.node if isinstance(operand, View) else operand
        is_plain = array.ndim == 1 and array.strides != (0,) and array.dtype == node.layout.dtype
        return is_plain and bool(node.facts and node.facts.get(_DISTINCT))


def known_bounds(array: Array) -> Bounds | None:
    with lock:
        return _of_operand(operand_of(array))


@cache
def _limits(dtype: DType) -> Bounds:
    return (0, 1) if dtype.kind == "b" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def _of_operand(operand: Any) -> Bounds | None:
    node: Node | None = node_of(operand)
    if node is None:
        return (operand, operand) if isinstance(operand, int) else None
    dtype = layout_of_operand(operand).dtype
    if dtype.kind not in "biu":
        return None
    if dtype.kind == "b" or dtype != node.layout.dtype or node.shared or not node.layout.size:
        return _limits(dtype)
    facts = node.facts or {}
    if _BOUNDS in facts:
        return facts[_BOUNDS]  # type: ignore[no-any-return]
    if HOST_COPY in facts:
        values = np.frombuffer(facts[HOST_COPY], dtype)
        found = int(values.min()), int(values.max())
    elif node.address is None:
        found = _fitting(_of_step(node), dtype)
    else:
        return _limits(dtype)
    node.learn(_BOUNDS, found)
    return found


def _fitting(bounds: Bounds | None, dtype: DType) -> Bounds:
    """Return the bounds after a cast, in which values that do not fit wrap round."""
    low, high = _limits(dtype)
    return bounds if bounds and low <= bounds[0] and bounds[1] <= high else (low, high)


def _of_step(node: Node) -> Bounds | None:
    op = node.step.op
    if isinstance(op, Count):
        return 0, node.layout.size - 1
    if op is COPY and node.step.dtypes[0].kind in "biu":  # every element that is read is a copy
        return _fitting(_of_operand(node.operands[0]), node.step.dtypes[0])
    pairs = list(zip(node.operands, node.step.dtypes, strict=True))
    if op is GATHER or isinstance(op, Shift):
        pairs = pairs[:1]
    if any(dtype.kind not in "biu" for _, dtype in pairs):
        return None
    inputs = [_fitting(_of_operand(operand), dtype) for operand, dtype in pairs]
    if op in (GATHER, WHERE) or isinstance(op, Shift | Join):
        chosen = inputs[1:] if op is WHERE else inputs
        return min(low for low, _ in chosen), max(high for _, high in chosen)
    if not isinstance(getattr(op, "host", None), np.ufunc) or not node.step.is_pointwise:
        return None
    if op.name == "remainder" and inputs[1][0] > 0:
        return 0, inputs[1][1] - 1
    is_quotient = op.name == "floor_divide" and inputs[1][0] > 0
    function = operator.floordiv if is_quotient else _MONOTONIC.get(op.name)
    if function is None or op.declaration:  # type: ignore[union-attr]
        return None
    corners = [function(*corner) for corner in itertools.product(*inputs)]
    return min(corners), max(corners)
