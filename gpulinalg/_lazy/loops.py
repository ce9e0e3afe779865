"""Cuts the ever-growing chains of a loop, so that every round needs the same few kernels.

A cut stores the loop's state in one kernel. The next round then starts from memory alone, and is cut
at the same place. Callers hold the lock.
"""

from __future__ import annotations

from .._ir.step import Step
from .gate import compute
from .graph import expands, is_worth_storing, nodes_below
from .native import referent
from .node import Node, node_of
from .orphans import relieve
from .policy import (
    HARD_DEPTH,
    LOAD_COST,
    LOOP_WINDOW,
    MAX_STATE,
    READ_DEPTH,
    SOFT_DEPTH,
    STATE_DEPTH,
)
from .siblings import with_recent_siblings
from .state import engine


def _measured(root: Node) -> int:
    """Bring a node's chain up to date, as parts of it may have been stored. Return its depth."""
    _measure(root, set())
    return root.depth


def _measure(node: Node, done: set[Node]) -> None:
    done.add(node)
    if node.address is None and node.depth > 1:
        node.depth = 1
        for operand in node.operands:
            below = node_of(operand)
            if below is not None:
                if below not in done:
                    _measure(below, done)
                node.continue_chain(below)


def _is_too_long(node: Node) -> bool:
    is_round = node.origin is node.step
    return node.depth > (SOFT_DEPTH if is_round else HARD_DEPTH)


def cut_if_too_long(node: Node) -> None:
    if _is_too_long(node) and _measured(node) and _is_too_long(node):
        _cut_below(node, set())


def _recent_state() -> list[Node]:
    """Return the pending arrays that may be a loop's variables, newest first."""
    found = []
    for reference in engine.recorded[:-LOOP_WINDOW:-1]:
        node: Node | None = referent(reference)
        if node is not None and node.depth >= STATE_DEPTH and node.holder() is not None:
            found.append(node)
    return found


def _store_state(first: Node, variables: list[Node], origin: Step) -> None:
    shape = first.layout.shape
    group = [first, *[x for x in variables if x is not first and x.layout.shape == shape]]
    group = [x for x in group if x.address is None][:MAX_STATE]
    compute(group, "its chain of calls grew too long", True)
    node: Node
    for node in group:
        node.depth, node.origin, node.loops = 1, origin, True
    relieve(first.layout.nbytes)


def _cut_below(node: Node, done: set[Node]) -> None:
    """Store what `node` is made from, so that a new chain starts with it.

    What expands is stored only if its chain stays too long without its smaller parts.
    """
    done.add(node)
    below = [x for x in map(node_of, node.operands) if x is not None]
    variables = [x for x in _recent_state() if x is not node]
    for operand in sorted(below, key=lambda operand: -operand.depth):
        if operand.depth < SOFT_DEPTH // 2 or operand in done:
            continue
        if expands(operand, nodes_below(operand)):
            _cut_below(operand, done)
            if operand.depth < HARD_DEPTH:
                continue
        _store_state(operand, variables, node.step)
    if node.address is None:
        node.depth = max([operand.depth for operand in below], default=0) + 1
        node.origin, node.loops = node.step, True


def cut_before_reading(node: Node) -> None:
    """Store the state of the loop that `node` reads, so that each read finds the same chain."""
    if not node.loops or node.depth < READ_DEPTH or _measured(node) < READ_DEPTH:
        return
    variables = [
        x for x in _recent_state() if x.loops and x is not node and x.origin is node.origin
    ]
    for first in variables:
        if first.address is None and first.depth >= READ_DEPTH - STATE_DEPTH:
            _store_state(first, variables, node.origin)


def _costly_variables(node: Node, known: dict[Node, list[Node]]) -> list[Node]:
    """Return what to store to make a node cheap: itself, unless it is a cheap use of other arrays."""
    if node in known:
        return known[node]
    if node.address is not None or not is_worth_storing(node, nodes_below(node)):
        return []
    below = [x for x in map(node_of, node.operands) if x is not None]
    is_cheap_use = node.step.cost < LOAD_COST and all([x.holder() is not None for x in below])
    found = []
    if is_cheap_use or node.step.moves:
        found = [variable for operand in below for variable in _costly_variables(operand, known)]
    known[node] = list(dict.fromkeys(found)) or [node]
    return known[node]


def cut_before_stencil(node: Node, is_certain: bool) -> None:
    """Store a costly node that is to be read at several offsets, as a field is in each time step.

    If that is not `is_certain`, do so only for one that is made from shifted arrays itself.
    """
    if not is_certain and not any([x.step.moves and x.address is None for x in nodes_below(node)]):
        return
    variables = _costly_variables(node, {})
    first: Node
    for first in variables:
        if first.address is None:
            alike = [x for x in variables if x.layout.shape == first.layout.shape]
            compute(with_recent_siblings(alike), "it is costly and is read at several offsets")
            relieve(first.layout.nbytes)
