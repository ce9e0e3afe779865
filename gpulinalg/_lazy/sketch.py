"""Turns an expression over placeholders into one step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from .._backends.base import lock
from .._ir.dtypes import BOOL
from .._ir.layout import Layout, dense
from .._ir.step import Formula, Step
from .._options import fusing
from . import record
from .node import Node, Value, View, no_handle
from .planner import Split, plan
from .terms import decode, trace


@dataclass(frozen=True)
class _Address:
    """Bytes from the start of an argument. No kernel can be given one by mistake."""

    argument: int
    offset: int = 0

    def __add__(self, offset: int) -> _Address:
        return _Address(self.argument, self.offset + offset)


def placeholder(argument: int, layout: Layout) -> View:
    node = Node()
    node.layout, node.address = dense((), BOOL), _Address(argument)  # type: ignore[assignment]
    node.readers, node.operands, node.handle = [], (), no_handle
    node.prune_at = node.depth = 0
    node.shared = False
    return View(node, layout, 0)


@contextmanager
def sketching() -> Iterator[None]:
    """Within this, recording computes nothing."""
    with lock, fusing():
        before, record.is_sketching = record.is_sketching, True
        try:
            yield
        finally:
            record.is_sketching = before


def step_for(
    name: str, root: Value, arguments: Sequence[Layout]
) -> tuple[Step, tuple[Any, ...]] | None:
    """Return the step and its scalar operands, or None if the expression is not one kernel."""
    if type(root) is not Node or not root.layout.size:
        return None
    key, slots, _ = trace(root, root.layout, False)
    expression = decode(key)
    if isinstance(plan(expression), Split):
        return None
    sources, scalars = [], []
    dtypes = [layout.dtype for layout in arguments]
    for slot, dtype in zip(slots, expression.slots, strict=True):
        if dtype is None:
            sources.append((slot.argument, slot.offset))
        else:
            sources.append((len(dtypes), 0))
            scalars.append(slot)
            dtypes.append(dtype)
    operands = (*arguments, *[None] * len(scalars))
    return Step(Formula(name, key, tuple(sources)), root.layout, operands, tuple(dtypes)), tuple(
        scalars
    )
