"""Chooses the results that share a kernel: those of one shape that read the same input.

Callers hold the lock.
"""

from __future__ import annotations

from .evaluate import waiting_reductions
from .gate import compute
from .graph import is_worth_storing, nodes_below, pending_readers, stored_bytes
from .native import referent
from .node import Handle, Node, node_of, still_pending
from .policy import LARGE_BYTES, LOOP_WINDOW, MAX_RESULTS, MAX_STATE, may_wait
from .state import engine


def group_with(nodes: list[Node], candidates: list[Node], only_costly: bool) -> list[Node]:
    """Return `nodes`, and those candidates of their shape that share an input with them."""
    first: Node = nodes[0]
    group = nodes[:]
    inputs: set[Node] = set()
    node: Node
    for node in candidates:
        if node.address is not None or node.layout.shape != first.layout.shape or node in group:
            continue
        if not inputs:
            for member in nodes:
                inputs.update(nodes_below(member))
        below = nodes_below(node)
        if not inputs.isdisjoint(below) and (not only_costly or is_worth_storing(node, below)):
            inputs.update(below)
            group.append(node)
            if len(group) >= MAX_RESULTS:
                break
    return group


def with_recent_siblings(nodes: list[Node]) -> list[Node]:
    """Add the costly arrays that nothing has used yet, such as the other fields of a time step."""
    first: Node = nodes[0]
    if first.layout.nbytes < LARGE_BYTES:  # looking for them would take longer than their launches
        return nodes
    shape = first.layout.shape
    recent = []
    for reference in engine.recorded[-LOOP_WINDOW:]:
        node: Node | None = referent(reference)
        if (
            node is not None
            and node.address is None
            and node.layout.shape == shape
            and node.holder() is not None
            and not pending_readers(node)
        ):
            recent.append(node)
    return group_with(nodes, recent[-MAX_STATE:], True)


def _joins_the_waiting(reduction: Node, first: Node) -> bool:
    """Whether a reduction shares an input with those that wait, and needs none of their results.

    If what it shares has lost its array, it is from a loop's next round, and is no sibling.
    """
    if (
        reduction.step.axes != first.step.axes
        or reduction.layout.shape != first.layout.shape
        or reduction.operands[0].layout.shape != first.operands[0].layout.shape
    ):
        return False
    queue, seen, shares = [reduction], set(), False
    node: Node
    for node in queue:
        for operand in node.operands:
            below: Node | None = node_of(operand)
            if below is None or below in seen:
                continue
            seen.add(below)
            if below.address is None and below.step.long:
                return False
            if below.group != engine.group:
                queue.append(below)
            elif below.address is None and not isinstance(below.holder(), Handle):
                return False
            else:
                shares = True
    return shares


def await_siblings(reduction: Node) -> None:
    """Keep a long reduction pending for others to share its pass, and run those that it cannot join."""
    operand = reduction.operands[0].layout
    below = nodes_below(reduction)
    if may_wait(reduction.step, operand, reduction.layout, stored_bytes(below)):
        return
    waiting = engine.reductions = still_pending(engine.reductions)
    first: Node | None = referent(waiting[0]) if waiting else None
    if first is not None and (
        len(waiting) >= MAX_RESULTS or not _joins_the_waiting(reduction, first)
    ):
        compute(waiting_reductions(), "a reduction came that could not share its kernel")
        first = None
    if first is None:
        engine.reductions, engine.group = [], engine.group + 1
    engine.reductions.append(reduction.reference)
    node: Node
    for node in below:
        node.group = engine.group
