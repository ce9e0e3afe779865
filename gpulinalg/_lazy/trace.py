"""Flattens pending nodes into what a plan is found by, and the arguments of its kernel.

This runs at every launch. `terms.decode` reads the result when there is no plan for it yet.
"""

from __future__ import annotations

from typing import Any

from .._ir.layout import Layout
from .graph import pending_readers
from .node import Node, View, Write, layout_of_operand
from .policy import LARGE_BYTES, USES_BEFORE_STORING
from .state import engine

ROOT, STORED, VIEW, REPEAT = "root", "stored", "view", "repeat"


def _is_same(a: View, b: View) -> bool:
    return a.node is b.node and a.layout is b.layout and a.offset == b.offset


class Trace:
    """A node that has been computed more than `spared` times is stored this time, if it is held.

    At a `cut` every node that is held is: in a loop, the state that the next round starts from.
    """

    def __init__(self, spared: int, cut: bool) -> None:
        #: Depth first: ROOT and the target before each result; a Step and a layout for a pending
        #: node; STORED and a layout for memory; VIEW, a layout and an offset before a pending node
        #: that is viewed; None for a scalar; and REPEAT and a number for what has come before.
        self.entries: list[Any] = []
        #: The scalars and addresses.
        self.slots: list[Any] = []
        #: The nodes and views, by number.
        self.items: list[Any] = []
        #: The numbers of the nodes to store as well, inverted for those that are worth no launch.
        self.wanted: tuple[int, ...] = ()
        self.has_reduction = False
        #: Whether other code can write what it reads.
        self.reads_shared = False
        self._visit = engine.new_visit()
        self._roots: tuple[Node, ...] = ()
        self._shared: tuple[tuple[int, Node], ...] = ()
        self._spared = spared
        self._cut = cut

    def add(self, root: Node, target: Layout) -> None:
        self._note(ROOT, target)
        self._visit_node(root)
        self._roots += (root,)

    def holds(self, node: Node) -> bool:
        return node.visit == self._visit

    def _note(self, kind: object, detail: object) -> None:
        self.entries.append(kind)
        self.entries.append(detail)

    def _visit_view(self, view: View) -> bool:
        node: Node = view.node
        if node.viewed == self._visit:
            for number in range(len(self.items)):
                item = self.items[number]
                if type(item) is View and _is_same(item, view):
                    self._note(REPEAT, number)
                    return False
        node.viewed = self._visit
        self.items.append(view)
        if node.address is not None:
            self._note(STORED, view.layout)
            self.slots.append(node.address + view.offset)
            self.reads_shared |= node.shared
            return False
        self._note(VIEW, view.layout)
        self.entries.append(view.offset)
        return self._visit_node(node)

    def _visit_node(self, node: Node) -> bool:
        """Return whether work is being repeated here that no stored node will put an end to."""
        if node.visit == self._visit:
            self._note(REPEAT, node.number)
            return False
        node.visit, node.number = self._visit, (number := len(self.items))
        self.items.append(node)
        if node.address is not None:
            self._note(STORED, node.layout)
            self.slots.append(node.address)
            self.reads_shared |= node.shared
            return False
        self._note(node.step, node.layout)
        repeats = False
        for operand in node.operands:
            if type(operand) is Node:
                repeats |= self._visit_node(operand)
            elif type(operand) is View:
                repeats |= self._visit_view(operand)
            else:
                self.entries.append(None)
                self.slots.append(operand)
        is_again = node.uses > self._spared
        if node.step.long:
            self.has_reduction = True
            # A pass over a large array is not to be made twice.
            is_kept = (
                node.holder() is not None
                or layout_of_operand(node.operands[0]).nbytes >= LARGE_BYTES
            )
            is_again = is_again or (is_kept and not self._spared)
        if not (is_again or repeats or self._cut):
            return False
        holder = node.holder()
        if type(holder) is Write:
            return False
        if holder is not None:
            self.wanted += (number if is_again or self._cut else ~number,)
            return False
        if is_again and node.uses >= USES_BEFORE_STORING - 1:
            self.wanted += (number,)
            return False
        if len(node.readers) > 1:
            self._shared += ((number if node.step.long else ~number, node),)
        return is_again or repeats

    def finish(self) -> tuple[Any, ...]:
        """Decide which nodes are wanted, and return what names the kernel and launch shape."""
        node: Node
        for number, node in self._shared:
            # With no array, it is still used again if something outside this kernel reads it.
            if any([not self.holds(reader) for reader in pending_readers(node)]):
                self.wanted += (number,)
        if self.wanted:
            self.wanted = tuple(
                [n for n in self.wanted if self.items[max(n, ~n)] not in self._roots]
            )
            return tuple(self.entries) + self.wanted
        return tuple(self.entries)

    def split(self) -> tuple[tuple[Any, ...], list[Layout | int]]:
        """Return the key of the plan, with each layout's form, and the layouts and offsets."""
        key: list[Any] = []
        sources: list[Layout | int] = []
        previous = None
        for entry in self.entries:
            if type(entry) is Layout:
                sources.append(entry)
                key.append(entry.form)
            elif isinstance(entry, int) and previous is not REPEAT:
                sources.append(entry)
            else:
                key.append(entry)
            previous = entry
        return tuple(key) + self.wanted, sources
