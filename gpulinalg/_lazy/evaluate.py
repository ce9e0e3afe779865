"""Runs pending nodes. Callers hold the lock.

A node changes only after its kernel has been launched, so an error or Ctrl-C loses nothing.
"""

from __future__ import annotations

import sys
from typing import Any

from .._backends import backend
from .._backends.block import Block
from .._ir.layout import CACHE_SIZE, Layout
from .graph import pending_readers
from .native import referent
from .node import Node, Write, node_of
from .plans import find
from .state import engine
from .trace import Trace


class Output:
    """A node to be computed into `layout` at `address`, or with no address, into memory of its own."""

    __slots__ = ("address", "layout", "node")

    def __init__(self, node: Node, layout: Layout, address: int | None) -> None:
        self.node = node
        self.layout = layout
        self.address = address


class Launch:
    """A kernel with its arguments and memory. Running it again does only what Ctrl-C prevented."""

    __slots__ = (
        "_arguments",
        "_items",
        "_passing",
        "_progress",
        "_results",
        "_runner",
        "is_shared",
    )

    def __init__(self, trace: Trace, ready: Any, outputs: list[Output], why: str) -> None:
        self._runner, also_stored, passing = ready
        self._arguments = trace.slots
        #: Whether other code can address its memory, so that it must not be held back.
        self.is_shared = trace.reads_shared
        self._progress: list[Any] = []
        self._results: list[tuple[Node, Block, str]] = []
        self._items, self._passing = trace.items, () if engine.is_peeking else passing
        output: Output
        for output in outputs:
            if output.address is None:
                self._allocate(output.node, why)
            else:
                self._arguments.append(output.address)
        for number in also_stored:
            self._allocate(trace.items[number], "it is used again")

    def _allocate(self, node: Node, why: str) -> None:
        block: Block = backend().allocate(node.layout.nbytes)
        self._arguments.append(block.address)
        self._results.append((node, block, why))

    def run(self) -> None:
        self._runner.run(self._arguments, self._progress, self.is_shared)
        node: Node
        for node, block, why in self._results:
            node.store(block, why)
        for number in self._passing:
            node = self._items[number]
            node.uses += 1


def waiting_reductions() -> list[Node]:
    """Return the waiting reductions, each as the array made from it alone, as a mean is of a sum."""
    found = []
    for reference in engine.reductions:
        node: Node | None = referent(reference)
        if node is not None and node.address is None:
            result = _result_of(node)
            found.append(result if result.holder() is not None else node)
    return found


def _result_of(node: Node) -> Node:
    while node.holder() is None:
        readers = pending_readers(node)
        if len(readers) != 1:
            break
        reader: Node = readers[0]
        if not reader.step.is_pointwise or reader.layout.shape != node.layout.shape:
            break
        if type(reader.holder()) is Write:
            break
        if any([x is not node and node_of(x) is not None for x in reader.operands]):
            break
        node = reader
    return node


def _add_siblings(trace: Trace, outputs: list[Output]) -> None:
    """If the trace holds one of the waiting reductions, have the same pass compute the others."""
    waiting = [referent(reference) for reference in engine.reductions]
    if len(waiting) > 1 and any([x is not None and trace.holds(x) for x in waiting]):
        shape = outputs[0].layout.shape
        node: Node
        for node in waiting_reductions():
            if node.layout.shape == shape and not trace.holds(node):
                trace.add(node, node.layout)
                outputs.append(Output(node, node.layout, None))


def prepare(
    outputs: list[Output], why: str, with_siblings: bool, cut: bool = False, spared: int = 0
) -> Launch | None:
    """Return the launch for outputs of one shape, having run whatever must come first.

    If that has stored them all, return None.
    """
    engine.refuse_if_tracing()
    output: Output
    while outputs:
        trace = Trace(sys.maxsize if engine.is_peeking else spared, cut)
        for output in outputs:
            trace.add(output.node, output.layout)
        roots = outputs
        if with_siblings and trace.has_reduction:
            _add_siblings(trace, roots := outputs[:])
        key = trace.finish()
        found: Any = engine.launchers.get(key)
        if found is None:
            found = find(trace)
            if len(engine.launchers) >= CACHE_SIZE:
                engine.launchers.clear()
            engine.launchers[key] = found
        if type(found) is tuple:
            return Launch(trace, found, roots, why)
        first = trace.items[found.number]
        del trace  # so that the parts below `first` are freed as they are used
        evaluate([first], found.reason, all([x.node is not first for x in roots]))
        del first, roots
        outputs = [x for x in outputs if x.address is not None or x.node.address is None]
    return None


def evaluate(nodes: list[Node], why: str, with_siblings: bool = True, cut: bool = False) -> None:
    """Store those of some nodes of one shape that are pending."""
    engine.refuse_if_tracing()
    outputs = []
    node: Node
    for node in nodes:
        if node.address is not None:
            continue
        if node.layout.size:
            outputs.append(Output(node, node.layout, None))
        else:
            node.store(backend().allocate(0), why)
    launch: Launch | None = prepare(outputs, why, with_siblings, cut)
    if launch is not None:
        launch.run()
