"""Questions about the pending nodes around one node."""

from __future__ import annotations

from weakref import ref

from .._ir.layout import Layout, may_overlap
from .native import referent
from .node import Node, View, is_waiting_write, node_of
from .policy import COSTLY, LOAD_COST, RECOMPUTED
from .state import engine


def nodes_below(root: Node) -> list[Node]:
    """Return a node and all that it is made from, down to stored nodes, nearest first."""
    found, visit = [root], engine.new_visit()
    node: Node
    for node in found:
        for operand in node.operands:
            below: Node | None = node_of(operand)
            if below is not None and below.visit != visit:
                below.visit = visit
                found.append(below)
    return found


def stored_bytes(nodes: list[Node]) -> int:
    total = 0
    node: Node
    for node in nodes:
        if node.address is not None:
            total += node.layout.nbytes
    return total


def expands(root: Node, nodes: list[Node]) -> bool:
    """Whether a node is much larger than its inputs, as an outer product is. `nodes` are below it."""
    inputs = 0
    node: Node
    for node in nodes:
        if node.address is not None or False not in node.step.scalars:
            inputs += node.layout.size
    return root.layout.size > RECOMPUTED * inputs


def is_worth_storing(root: Node, nodes: list[Node]) -> bool:
    """Whether a node is costly, and does not expand. `nodes` are those below it."""
    cost = 0
    node: Node
    for node in nodes:
        if node.address is None:
            cost += node.step.cost
            for operand in node.operands:
                below: Node | None = node_of(operand)
                if below is not None and below.address is not None:
                    cost += LOAD_COST
    return cost >= COSTLY and not expands(root, nodes)


def is_cheap(root: Node) -> bool:
    """Whether a node is pending, and computing it twice takes no longer than storing it."""
    if root.address is not None:
        return False
    nodes = nodes_below(root)
    node: Node
    for node in nodes:
        if node.address is None and node.step.long:
            return False
    return not is_worth_storing(root, nodes)


def _reference_to(node: Node) -> ref[Node]:
    return node.reference


def pending_readers(node: Node) -> list[Node]:
    found: list[Node] = []
    last: Node | None = None
    for reference in node.readers:
        reader: Node | None = referent(reference)
        if reader is not None and reader.address is None and reader is not last:
            found.append(reader)
            last = reader
    if len(found) < len(node.readers):
        node.readers = [_reference_to(x) for x in found]
    return found


def reads_bytes(reader: Node, node: Node, layout: Layout, offset: int) -> bool:
    """Whether an operand of `reader` may overlap this view of `node`."""
    for operand in reader.operands:
        if operand is node:
            return True
        if type(operand) is View:
            view: View = operand
            if view.node is node and may_overlap(layout, view.layout, view.offset - offset):
                return True
    return False


def results_above(readers: list[Node], most_bytes: int, with_writes: bool) -> list[Node] | None:
    """Return what must be stored to be rid of `readers`, or None if that is over `most_bytes`.

    These are the nearest nodes at or above them that are held, or are long reductions. The values
    of waiting writes count only `with_writes`.
    """
    found: list[Node] = []
    queue, visit = readers[:], engine.new_visit()
    node: Node
    reader: Node
    for node in queue:
        node.visit = visit
    for node in queue:
        holder = node.holder()
        if is_waiting_write(holder):
            if with_writes:
                found.append(node)
        elif holder is not None or node.step.long:
            most_bytes -= node.layout.nbytes
            if most_bytes < 0:
                return None
            found.append(node)
        else:
            for reader in pending_readers(node):
                if reader.visit != visit:
                    reader.visit = visit
                    queue.append(reader)
    return found
