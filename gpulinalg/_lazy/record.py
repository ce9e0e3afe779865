"""Records calls as pending nodes, and brings values into memory when they are needed."""

from __future__ import annotations

from typing import Any
from weakref import ref

from .._backends import backend
from .._backends.base import lock
from .._ir import step as steps
from .._ir.layout import Layout
from .._ir.ops import COPY
from .._ir.step import Step
from .._options import settings
from .evaluate import evaluate, relieve
from .loops import cut_before_reading, cut_below, recorded
from .node import FIRST_PRUNE, Node, Value, View, no_handle, still_pending, stored_node
from .policy import HARD_DEPTH, LARGE_BYTES, PIN_RATIO, READ_DEPTH, SOFT_DEPTH

_SHARED = "it reads memory that other code can write"
_prune_recorded_at = FIRST_PRUNE
#: Set, under the lock, while the operands are placeholders.
is_sketching = False


def record(step: Step, operands: tuple[Any, ...], owner: object) -> Node:
    """Return the node for `step`, as the contents of the array `owner`.

    With no owner it is left pending, for the gate. This runs for every call, hence its flat style.
    """
    global _prune_recorded_at
    node = Node()
    node.step = origin = step
    node.layout = step.layout
    node.operands = operands
    node.address = None
    node.readers = []
    node.prune_at = FIRST_PRUNE
    node.uses = depth = 0
    node.shared = loops = reads_shared = False
    reader = ref(node)
    why = None if settings.lazy else "lazy is off"
    with lock:
        for operand in operands:
            if type(operand) is not Node:
                if type(operand) is not View:
                    continue
                operand = operand.base
                pinned = operand.layout.nbytes
                if (
                    pinned >= LARGE_BYTES
                    and pinned > PIN_RATIO * step.layout.nbytes
                    and not step.long
                ):
                    why = "it is much smaller than the array that it reads"
            readers = operand.readers
            readers.append(reader)
            if len(readers) > operand.prune_at:
                readers[:] = still_pending(readers)
                operand.prune_at = FIRST_PRUNE + 2 * len(readers)
            if operand.depth > depth:
                depth = operand.depth
                origin = operand.origin
                loops = operand.loops
            if operand.shared:
                reads_shared = True
        node.depth = depth + 1
        node.origin = origin
        node.loops = loops
        node.handle = no_handle if owner is None else ref(owner)
        if depth >= SOFT_DEPTH and (origin is step or depth >= HARD_DEPTH):
            cut_below(node)
        if owner is not None:
            if reads_shared and not why and not _keep_shared_values(node):
                why = _SHARED
            if why is None:
                recorded.append(reader)
                if len(recorded) > _prune_recorded_at:
                    recorded[:] = still_pending(recorded)
                    _prune_recorded_at = 8 * FIRST_PRUNE + 2 * len(recorded)
            elif not is_sketching:
                evaluate(node, why)
    return node


def _keep_shared_values(node: Node) -> bool:
    """Give `node` copies of the shared memory it reads, if they are smaller than it would be."""
    operands = list(node.operands)
    shared = [x for x in operands if (type(x) is Node or type(x) is View) and x.base.shared]
    if 2 * sum(x.base.layout.nbytes for x in shared) > node.layout.nbytes:
        return False
    for value in shared:
        copy = copy_of(value.base)
        evaluate(copy, _SHARED)
        copy.readers.append(ref(node))
        moved = copy if value is value.base else View(copy, value.layout, value.offset)
        operands = [moved if x is value else x for x in operands]
    node.operands = tuple(operands)
    return True


def copy_of(node: Node) -> Node:
    layout = node.layout
    return record(steps.elementwise(COPY, (layout,), (layout.dtype,), layout), (node,), None)


def allocate(layout: Layout, owner: object) -> Node:
    """Return a node of uninitialised memory."""
    with lock:
        relieve(layout.nbytes)
        return stored_node(layout, backend().allocate(layout.nbytes), ref(owner), "")


def address_of(value: Value, why: str = "its values were needed") -> int:
    """Compute a value and lend its address, which holds while the caller keeps the lock."""
    base = value.base
    if base.address is None:
        with lock:
            if base.loops and base.depth >= READ_DEPTH:
                cut_before_reading(base)
            evaluate(base, why)
            relieve(base.layout.nbytes)
    assert base.address is not None
    return base.address + value.offset


def compute_everything() -> None:
    """Store each pending node that has an array. The newest go first, as they absorb older ones."""
    with lock:
        for reference in reversed(list(recorded)):
            node = reference()
            if node is not None and node.handle() is not None:
                evaluate(node, "synchronize was called")
