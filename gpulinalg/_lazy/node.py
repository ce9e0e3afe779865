"""What an array refers to: memory, an expression that will fill it, or a view of either."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias
from weakref import ref

from .._backends.base import Block
from .._ir.layout import Layout
from .._ir.step import Step
from . import policy

# A list of weak references is first cleared of dead ones at this length.
FIRST_PRUNE = 32


class Node:
    """The contents of one allocation. It is pending while `address` is None.

    A pending node is `step` applied to `operands`, which are nodes, views and scalars.
    """

    __slots__ = (
        "__weakref__",
        "address",
        "block",
        "depth",
        "facts",
        "handle",
        "layout",
        "loops",
        "operands",
        "origin",
        "prune_at",
        "readers",
        "shared",
        "step",
        "uses",
        "why",
    )
    layout: Layout
    address: int | None
    block: Block
    step: Step
    operands: tuple[Any, ...]
    #: The nodes that had this one as an operand when they were recorded.
    readers: list[ref[Node]]
    prune_at: int
    #: Returns the array that owns this node, or None if there is none now.
    handle: Callable[[], object]
    #: The length of the longest pending chain that ends here, and that chain's first step.
    depth: int
    origin: Step
    #: Whether that chain starts at a cut, and so is most likely a loop's.
    loops: bool
    #: How many kernels have computed it without storing it.
    uses: int
    #: Whether its address is known outside the library.
    shared: bool
    #: What made it be stored.
    why: str
    #: What has been found out about the values of its views since it was last written.
    facts: dict[tuple[str, Layout, int], Any] | None

    offset = 0

    @property
    def base(self) -> Node:
        return self


class View:
    __slots__ = ("base", "layout", "offset")

    def __init__(self, base: Node, layout: Layout, offset: int) -> None:
        self.base = base
        self.layout = layout
        self.offset = offset


Value: TypeAlias = Node | View


def no_handle() -> None:
    return None


class _Watch(ref[object]):
    """A reference to the array that owns a large node, which lists itself when the array dies."""

    __slots__ = ("node",)
    node: ref[Node]


#: Large stored nodes that have lost their array. Those still alive are held by pending work.
orphans: list[_Watch] = []


def store(node: Node, block: Block, why: str) -> None:
    """Give a node its memory, and let go of what it was made from."""
    node.block = block
    node.why = why
    node.facts = None
    node.depth = 0
    node.address = block.address
    node.operands = ()
    if block.nbytes >= policy.LARGE_BYTES and type(node.handle) is not _Watch:
        # With no array, the stand-in dies here and the node is an orphan from the start.
        owner = node.handle()
        node.handle = watch = _Watch(owner := Node() if owner is None else owner, orphans.append)
        watch.node = ref(node)


def stored_node(layout: Layout, block: Block, handle: Callable[[], object], why: str) -> Node:
    node = Node()
    node.layout = layout
    node.readers = []
    node.prune_at = FIRST_PRUNE
    node.handle = handle
    node.shared = False
    store(node, block, why)
    return node


def still_pending(references: Iterable[ref[Node]]) -> list[ref[Node]]:
    return [r for r in references if (node := r()) is not None and node.address is None]


def arrays_above(references: Iterable[ref[Node]]) -> list[Node]:
    """Return the nearest pending nodes at or above these that an array still owns."""
    found: list[Node] = []
    seen: set[Node] = set()
    queue = list(references)
    for reference in queue:
        node = reference()
        if node is not None and node.address is None and node not in seen:
            seen.add(node)
            if node.handle() is None:
                queue += node.readers
            else:
                found.append(node)
    return found


def stored_bytes_below(root: Node) -> int:
    """Return the size of the allocations that a node is made from."""
    queue, seen, total = [root], {root}, 0
    for node in queue:
        if node.address is not None:
            total += node.layout.nbytes
        for operand in node.operands:
            if (type(operand) is Node or type(operand) is View) and operand.base not in seen:
                seen.add(operand.base)
                queue.append(operand.base)
    return total
