"""Flattens pending nodes into what a plan is found by, and the arguments of its kernel.

This runs at every launch. `terms.decode` reads the result when there is no plan for it yet.
"""

from __future__ import annotations

from typing import Any

from .._ir.layout import Layout
from .graph import pending_readers
from .node import Node, View, Write
from .policy import LARGE_BYTES, USES_BEFORE_STORING
from .state import engine

ROOT, STORED, VIEW = "root", "stored", "view"


class Trace:
    """A node that has been computed more than `spared` times is stored this time, if it is held.

    At a `cut` every node that is held is: in a loop, the state that the next round starts from.
    """

    def __init__(self, spared: int, cut: bool) -> None:
        #: Depth first: ROOT before each result, a Step for a pending node, STORED for memory, VIEW
        #: before a pending node that is viewed, None for a scalar, and a number for a repeat.
        self.structure: list[Any] = []
        #: In the same order, the layout of each target, node and view, and each VIEW's offset.
        self.sources: list[Any] = []
        #: The scalars and addresses.
        self.slots: list[Any] = []
        #: The nodes and views, by number.
        self.items: list[Any] = []
        #: The numbers of the nodes to store as well, inverted for those that are worth no launch.
        self.wanted: list[int] = []
        self.has_reduction = False
        self._visit = engine.new_visit()
        self._views: list[int] = []
        self._roots: list[Node] = []
        self._shared: list[tuple[int, Node]] = []
        self._spared = spared
        self._cut = cut

    def add(self, root: Node, target: Layout) -> None:
        self.structure.append(ROOT)
        self.sources.append(target)
        self._visit_node(root)
        self._roots.append(root)

    def holds(self, node: Node) -> bool:
        return node.visit == self._visit

    def _visit_view(self, view: View) -> bool:
        node: Node = view.node
        other: View
        for number in self._views:
            other = self.items[number]
            if other.node is node and other.layout is view.layout and other.offset == view.offset:
                self.structure.append(number)
                return False
        self._views.append(len(self.items))
        self.items.append(view)
        self.sources.append(view.layout)
        if node.address is not None:
            self.structure.append(STORED)
            self.slots.append(node.address + view.offset)
            return False
        self.structure.append(VIEW)
        self.sources.append(view.offset)
        return self._visit_node(node)

    def _visit_node(self, node: Node) -> bool:
        """Return whether work is being repeated here that no stored node will put an end to."""
        if node.visit == self._visit:
            self.structure.append(node.number)
            return False
        node.visit, node.number = self._visit, (number := len(self.items))
        self.items.append(node)
        self.sources.append(node.layout)
        if node.address is not None:
            self.structure.append(STORED)
            self.slots.append(node.address)
            return False
        self.structure.append(node.step)
        repeats = False
        for operand in node.operands:
            if type(operand) is Node:
                repeats |= self._visit_node(operand)
            elif type(operand) is View:
                repeats |= self._visit_view(operand)
            else:
                self.structure.append(None)
                self.slots.append(operand)
        is_again = node.uses > self._spared
        if node.step.long:
            self.has_reduction = True
            # A pass over a large array is not to be made twice.
            is_kept = node.holder() is not None or node.operands[0].layout.nbytes >= LARGE_BYTES
            is_again = is_again or (is_kept and not self._spared)
        if not (is_again or repeats or self._cut):
            return False
        holder = node.holder()
        if type(holder) is Write:
            return False
        if holder is not None:
            self.wanted.append(number if is_again or self._cut else ~number)
            return False
        if is_again and node.uses >= USES_BEFORE_STORING - 1:
            self.wanted.append(number)
            return False
        if len(node.readers) > 1:
            self._shared.append((number if node.step.long else ~number, node))
        return is_again or repeats

    def finish(self) -> tuple[Any, ...]:
        """Decide which nodes are wanted, and return what names the kernel and launch shape."""
        node: Node
        for number, node in self._shared:
            # With no array, it is still used again if something outside this kernel reads it.
            if any([not self.holds(reader) for reader in pending_readers(node)]):
                self.wanted.append(number)
        if self.wanted:
            self.wanted = [n for n in self.wanted if self.items[max(n, ~n)] not in self._roots]
        return (*self.structure, *self.sources, *self.wanted)
