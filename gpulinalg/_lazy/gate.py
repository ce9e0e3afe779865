"""The write gate: before memory changes, the pending work that reads it keeps its old values."""

from __future__ import annotations

from typing import Any
from weakref import ref

from .._backends.base import Block, lock
from .._ir.layout import may_overlap
from .._ir.step import Step
from . import policy
from .evaluate import evaluate, launch, relieve
from .loops import cut_before_reading
from .node import Node, Value, View, arrays_above, no_handle, store, stored_node
from .record import address_of, copy_of, record

_WRITTEN = "an array that it reads was written"


def write(target: Value, step: Step, operands: tuple[Any, ...]) -> None:
    """Compute `step` into `target`, broadcasting and casting, as if all inputs were read first."""
    layout = target.layout
    if not layout.size:
        return
    with lock:
        base = target.base
        node = record(step, operands, None)
        if base.shared and any(_clashes(operand, target) for operand in operands):
            evaluate(node, _WRITTEN)
            node = copy_of(node)
        if node.loops and node.depth >= policy.READ_DEPTH:
            cut_before_reading(node)
        readers = _readers_of(target, node)
        if readers or base.address is None:
            if layout.dense and layout.nbytes == base.layout.nbytes and not base.shared:
                block = launch(node, layout, None)
                assert block is not None
                del node
                _replace_memory(base, block)
                relieve(layout.nbytes)
                return
            evaluate(base, "part of it was written")
            _settle(base, readers)
            if node.address is not None:
                node = copy_of(node)
        launch(node, layout, base.address + target.offset)  # type: ignore[operator]


def scatter(target: Value, step: Step, operands: tuple[Any, ...]) -> None:
    """Run a scattering step into `target`, which none of the operands is a view of."""
    if step.layout.size:
        with lock:
            address = address_to_write(target)
            launch(record(step, operands, None), step.layout, address)


def address_to_write(target: Value) -> int:
    """Lend an address for a routine to write `target` at, while the caller keeps the lock."""
    address = address_of(target)
    _settle(target.base, _readers_of(target, None))
    return address


def export(value: Value) -> int:
    """Return an address that other code may read and write from now on."""
    with lock:
        address_to_write(value.base)
        value.base.shared = True
        return address_of(value)


def overlap(a: Value, b: Value) -> bool:
    if a.base is b.base:
        return a is a.base or b is b.base or may_overlap(a.layout, b.layout, b.offset - a.offset)
    # Memory that has left or come from outside may be here twice.
    return (
        a.base.shared
        and b.base.shared
        and may_overlap(a.layout, b.layout, address_of(b) - address_of(a))
    )


def _clashes(source: Any, target: Value) -> bool:
    """Whether `source` is other elements of the target's memory, under another allocation."""
    if type(source) not in (Node, View) or source.base is target.base:
        return False
    return overlap(source, target) and not (
        address_of(source) == address_of(target) and source.layout.same_elements(target.layout)
    )


def _readers_of(target: Value, writer: Node | None) -> list[ref[Node]]:
    """Return the pending nodes that read bytes of `target`.

    `writer` may read the very elements that it writes, since each thread loads before it stores.
    """
    base = target.base
    base.facts = None
    pending, found = [], []
    for reference in base.readers:
        reader = reference()
        if reader is None or reader.address is not None:
            continue
        pending.append(reference)
        if reader is not writer and (target is base or len(pending) > policy.MAX_TESTED_READERS):
            found.append(reference)
            continue
        for operand in reader.operands:
            if operand is base or (type(operand) is View and operand.base is base):
                in_place = reader is writer and (
                    operand is target
                    or (
                        operand.offset == target.offset
                        and operand.layout.same_elements(target.layout)
                    )
                )
                if not in_place and overlap(operand, target):
                    found.append(reference)
                    break
    base.readers = pending
    return found


def _settle(base: Node, readers: list[ref[Node]]) -> None:
    """Compute `readers`, or copy the old values for them if that takes less memory."""
    arrays = arrays_above(readers)
    if sum(array.layout.nbytes for array in arrays) > base.layout.nbytes:
        old = copy_of(base)
        evaluate(old, _WRITTEN)
        _hand_over_readers(base, old)
        return
    for array in arrays:
        evaluate(array, _WRITTEN)
    for reference in readers:
        if (reader := reference()) is not None:
            evaluate(reader, _WRITTEN)


def _replace_memory(base: Node, block: Block) -> None:
    """Give `base` new contents, and leave the old ones, memory or expression, to its readers."""
    if base.address is None:
        old = record(base.step, base.operands, None)
    else:
        old = stored_node(base.layout, base.block, no_handle, base.why)
    try:
        _hand_over_readers(base, old)
    except KeyboardInterrupt:
        # Two nodes must not be left sharing one block.
        _hand_over_readers(base, old)
        raise
    finally:
        store(base, block, "it was written")


def _hand_over_readers(base: Node, old: Node) -> None:
    views: dict[View, View] = {}
    for reference in base.readers:
        reader = reference()
        if reader is not None:
            operands = list(reader.operands)
            for place, operand in enumerate(operands):
                if operand is base:
                    operands[place] = old
                elif type(operand) is View and operand.base is base:
                    moved = View(old, operand.layout, operand.offset)
                    operands[place] = views.setdefault(operand, moved)
            reader.operands = tuple(operands)
    old.readers += base.readers
    base.readers = []
