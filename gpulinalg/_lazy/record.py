"""Records calls as pending nodes. This runs for every call, hence its flat style."""

from __future__ import annotations

from typing import Any

from .._backends import backend
from .._backends.base import lock
from .._backends.block import Block
from .._ir.layout import Layout, may_overlap
from .._ir.step import COUNTING, Step, copying
from .._settings import is_lazy
from .gate import compute, flush
from .loops import cut_before_stencil, cut_if_too_long
from .node import (
    FIRST_PRUNE,
    H,
    Handle,
    Node,
    View,
    Write,
    has_elements,
    layout_of_array,
    layout_of_operand,
    new_handle,
    node_of,
    owner_of,
    still_pending,
)
from .orphans import relieve
from .policy import LOOP_WINDOW, RECOMPUTED, SOFT_DEPTH
from .siblings import await_siblings
from .state import engine

SHARED = "it reads memory that other code can write"


def operand_at(owner: Handle, layout: Layout, offset: int) -> Node | View:
    """Return what stands for the present values of a view of `owner`.

    If a write to just those elements is waiting, that is its value. One to part of them is run.
    """
    write: Write
    for write in owner._writes:
        if write.offset == offset and has_elements(write, layout):
            return write.value
        if may_overlap(layout, write.layout, write.offset - offset):
            flush()
            break
    node: Node = owner._node
    return node if layout is node.layout and not offset else View(node, layout, offset)


def operand_of(array: Handle) -> Node | View:
    layout: Layout = layout_of_array(array)
    return operand_at(array if array._base is None else array._base, layout, array._offset)


def _operand(item: object) -> object:
    return operand_of(item) if isinstance(item, Handle) else item


def _operands(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(inputs) == 1:
        return (_operand(inputs[0]),)
    if len(inputs) == 2:
        return _operand(inputs[0]), _operand(inputs[1])
    return tuple([_operand(x) for x in inputs])


def new_node(step: Step, layout: Layout, inputs: tuple[Any, ...], holder: object) -> Node:
    """Return the node for `step` on arrays and scalars, cutting its chain if that is too long."""
    batch = engine.batch
    operands = _operands(inputs)
    if batch != engine.batch:  # writes have run, since the first operands were found
        operands = _operands(inputs)
    node = Node(layout, step, operands, holder)
    if not engine.is_tracing:
        admit(node, None)
    return node


def admit(node: Node, seen: list[tuple[Node, Layout, int]] | None) -> None:
    """Store what a new node is made from, where it would otherwise be computed too often.

    `seen` gathers the views that one expression reads, so that each counts once.
    """
    if node.depth > 1:
        for operand in node.operands:
            if type(operand) is View or (node.step.moves and type(operand) is Node):
                _note_shifted_read(operand, node.step, seen)
        if node.depth > SOFT_DEPTH:
            cut_if_too_long(node)


def _note_shifted_read(
    operand: Node | View, step: Step, seen: list[tuple[Node, Layout, int]] | None
) -> None:
    below: Node = node_of(operand)  # type: ignore[assignment]
    if below.address is not None:
        return
    if seen is not None and type(operand) is View and not step.moves:
        view = below, operand.layout, operand.offset
        if view in seen:
            return
        seen.append(view)
    size, read = below.layout.size, layout_of_operand(operand).size
    if size > 1 and (step.moves or read < size):
        was_repeated = below.shifted >= RECOMPUTED * size
        below.shifted += read
        is_repeated = below.shifted >= RECOMPUTED * size
        if not was_repeated and (is_repeated or step.moves):
            cut_before_stencil(below, is_repeated)


def reads_shared(node: Node) -> bool:
    for operand in node.operands:
        below: Node | None = node_of(operand)
        if below is not None and below.shared:
            return True
    return False


def _keep_shared_values(node: Node) -> bool:
    """Give `node` copies of the shared memory it reads, if they are smaller than it would be."""
    shared = {x: x for x in map(node_of, node.operands) if x is not None and x.shared}
    if 2 * sum([x.layout.nbytes for x in shared]) > node.layout.nbytes:
        return False
    for original in shared:
        shared[original] = copy = Node(
            original.layout, copying(original.layout.dtype), (original,), None
        )
        compute([copy], SHARED)
        copy.add_reader(node)
    node.operands = tuple(
        [
            View(shared.get(x.node, x.node), x.layout, x.offset)
            if type(x) is View
            else shared.get(x, x)
            if type(x) is Node
            else x
            for x in node.operands
        ]
    )
    return True


def leave_pending(node: Node) -> None:
    """Let a node that an array now holds wait, where it may."""
    if engine.is_tracing:
        return
    if not is_lazy():
        compute([node], "lazy is off")
    elif reads_shared(node) and not _keep_shared_values(node):
        compute([node], SHARED)
    else:
        engine.recorded.append(node.reference)
        if len(engine.recorded) > engine.prune_at:
            # The newest stay as they are, as `policy.LOOP_WINDOW` counts calls.
            recorded, newest = engine.recorded, -LOOP_WINDOW
            engine.recorded = still_pending(recorded[:newest]) + recorded[newest:]
            engine.prune_at = 8 * FIRST_PRUNE + 2 * len(engine.recorded)
        if node.step.long and node.address is None:
            await_siblings(node)
    if engine.lost:
        relieve(0)


def record(kind: type[H], step: Step, layout: Layout, inputs: tuple[Any, ...]) -> H:
    """Return a new array of class `kind`, which is `step` applied to arrays and scalars."""
    array: Handle = new_handle(kind, layout, None, 0)
    with lock:
        array._node = new_node(step, layout, inputs, array)
        leave_pending(array._node)
    return array  # type: ignore[return-value]


def record_element(kind: type[H], array: Handle, layout: Layout, offset: int) -> H:
    """Return a copy of the element that is `offset` bytes on from an array's first."""
    own: Layout = layout.like(layout.dtype)
    element: Handle = new_handle(kind, own, None, 0)
    with lock:
        source = operand_at(owner_of(array), layout, array._offset + offset)
        element._node = new_node(copying(layout.dtype), own, (source,), element)
        leave_pending(element._node)
    return element  # type: ignore[return-value]


def allocate(kind: type[H], layout: Layout) -> H:
    """Return a new array of uninitialised memory."""
    with lock:
        engine.refuse_if_tracing()
        relieve(layout.nbytes)
        return adopt(kind, layout, backend().allocate(layout.nbytes))


def adopt(kind: type[H], layout: Layout, block: Block) -> H:
    """Return a new array on a block of memory."""
    array: Handle = new_handle(kind, layout, None, 0)
    array._node = Node(layout, COUNTING, (), array)  # the step of a stored node means nothing
    array._node.store(block, "")
    return array  # type: ignore[return-value]


def source_of(copy: H) -> H:
    """Return an array for reading only, with the values of a pending copy, that needs no copying.

    It holds them only until the next write runs.
    """
    with lock:
        node: Node = copy._contents
        is_whole = copy._known is node.layout and not copy._offset
        if is_whole and node.address is None and node.step is copying(node.layout.dtype):
            (source,) = node.operands
            if (
                source.layout.shape == node.layout.shape
                and source.layout.dtype == node.layout.dtype
            ):
                offset = source.offset if type(source) is View else 0
                array = new_handle(type(copy), source.layout, None, offset)
                array._node = source.node if type(source) is View else source
                return array
        return copy
