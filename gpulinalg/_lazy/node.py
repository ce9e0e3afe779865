"""What an array refers to: memory, or an expression that will fill it.

References run one way: from an array to its node, and from a node to its operands. Those back are
weak, so work that no array needs any more is dropped at once.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar
from weakref import ref

from .._backends.block import Block
from .._ir.dtypes import DType
from .._ir.layout import Layout, Shape
from .._ir.step import Step
from .native import new_instance, referent, weak
from .policy import MAX_FACTS, WATCHED_BYTES
from .state import engine

# A list of weak references is first cleared of dead ones at this length.
FIRST_PRUNE = 32
# It is never added to.
_NO_READERS: list[ref[Node]] = []
H = TypeVar("H", bound="Handle")


class Node:
    """The contents of one allocation. It is pending while `address` is None.

    A pending node is `step` applied to `operands`, which are nodes, views and scalars.
    """

    __slots__ = (
        "__weakref__",
        "address",
        "batch",
        "block",
        "depth",
        "facts",
        "group",
        "layout",
        "loads",
        "loads_batch",
        "loops",
        "number",
        "operands",
        "origin",
        "owner",
        "prune_at",
        "readers",
        "reference",
        "shared",
        "shifted",
        "step",
        "uses",
        "viewed", "visit",
        "why",
    )  # fmt: skip

    def __init__(
        self, layout: Layout, step: Step, operands: tuple[Any, ...], owner: object
    ) -> None:
        self.layout = layout
        self.step = step
        self.operands = operands
        #: The array or the `Write` that holds it, if one does.
        self.owner: ref[Any] | None = None if owner is None else weak(owner)
        self.reference = weak(self)
        self.address: int | None = None
        self.block: Block | None = None
        #: What made it be stored.
        self.why = ""
        #: Whether its address is known outside the library.
        self.shared = False
        #: What has been found out about its values since they last changed.
        self.facts: dict[Any, Any] | None = None
        #: The nodes that have it as an operand.
        self.readers: list[ref[Node]] = _NO_READERS
        self.prune_at = FIRST_PRUNE
        #: How many kernels have computed it without storing it.
        self.uses = 0
        #: How many of its elements have been read through slices and shifts.
        self.shifted = 0
        #: The last walk that saw it, what that walk noted, and the last that saw a view of it.
        self.visit = self.number = self.viewed = 0
        #: The engine's `group` if a waiting reduction reads it.
        self.group = 0
        #: What the writes of `loads_batch` read of it.
        self.loads: list[Load] | None = None
        self.loads_batch = 0
        #: The engine's `batch` if it is made from the value of a waiting write.
        self.batch = 0
        #: The length of the longest pending chain that ends here, that chain's first step, and
        #: whether the chain starts at a cut, and so is most likely a loop's.
        self.depth, self.origin, self.loops = 1, step, False
        for operand in operands:
            below: Node | None = node_of(operand)
            if below is not None:
                below.add_reader(self)
                self.continue_chain(below)
                if below.batch > self.batch:
                    self.batch = below.batch

    def continue_chain(self, below: Node) -> None:
        if below.depth >= self.depth:
            self.depth, self.origin, self.loops = below.depth + 1, below.origin, below.loops

    def add_reader(self, reader: Node) -> None:
        if not self.readers:
            self.readers = [reader.reference]
            if self.address is not None:
                self._watch()
            return
        self.readers.append(reader.reference)
        if len(self.readers) > self.prune_at:
            self.readers = still_pending(self.readers)
            self.prune_at = FIRST_PRUNE + 2 * len(self.readers)

    def holder(self) -> object:
        return None if self.owner is None else referent(self.owner)

    def learn(self, key: object, fact: object) -> None:
        if self.facts is None or len(self.facts) >= MAX_FACTS:
            self.facts = {}
        self.facts[key] = fact

    def store(self, block: Block, why: str) -> None:
        """Give it its memory, and let go of what it was made from."""
        self.block, self.why, self.address = block, why, block.address
        self.operands, self.depth, self.batch = (), 0, 0
        if self.readers:
            self._watch()

    def _watch(self) -> None:
        """Have the engine told when the array dies, since readers will then keep the memory alive."""
        if engine.is_tracing:  # a template's stand-ins have no memory
            return
        if type(self.owner) is not Watch and self.layout.nbytes >= WATCHED_BYTES:
            # With no array, the stand-in dies here and the node is an orphan from the start.
            holder = self.holder()
            holder = Handle() if holder is None else holder
            watch = Watch(holder, engine.lost.append)
            watch.node = self.reference
            self.owner = watch


class View:
    """An operand that is part of a node, or all of it in another layout."""

    __slots__ = ("layout", "node", "offset")

    def __init__(self, node: Node, layout: Layout, offset: int) -> None:
        self.node = node
        self.layout = layout
        self.offset = offset


class Watch(ref[Any]):
    """A reference to the array that holds a stored node, which lists itself when the array dies."""

    __slots__ = ("node",)
    node: ref[Node]


class Load:
    """Elements of a stored node that a write reads."""

    __slots__ = ("is_pointwise", "layout", "offset", "reader", "source")

    def __init__(
        self, source: Node, reader: Node, layout: Layout, offset: int, is_pointwise: bool
    ) -> None:
        #: That node, and the one that has it as an operand. Both go when the write joins a batch.
        self.source = source
        self.reader = reader
        self.layout = layout
        self.offset = offset
        #: Whether each is read only by the thread that writes the same index of the target.
        self.is_pointwise = is_pointwise


class Write:
    """A `value` that is to be put into part of an array, or all of it."""

    __slots__ = ("__weakref__", "layout", "offset", "owner", "value")

    def __init__(self, owner: Handle, layout: Layout, offset: int) -> None:
        self.value: Node
        self.owner = weak(owner)
        self.layout = layout
        self.offset = offset


class Unsized(Protocol):
    """The contents of an array whose first length is not known yet."""

    @property
    def dtype(self) -> DType: ...

    @property
    def ndim(self) -> int: ...

    def resolve(self, array: Handle) -> None:
        """Wait for the length, and give the array its layout and node."""


class Handle:
    """An array's state: a layout and an offset in the node of its owner."""

    __slots__ = ("__weakref__", "_base", "_known", "_node", "_offset", "_unsized", "_writes")

    if TYPE_CHECKING:
        #: None only while `_unsized` stands for it.
        _known: Layout | None
        _unsized: Unsized | None
        _offset: int
        #: The array that owns the memory, or None if this one does. Only an owner has the last two.
        _base: Any
        _node: Node
        _writes: tuple[Write, ...]

    @property
    def _layout(self) -> Layout:
        if self._known is None:
            assert self._unsized is not None
            self._unsized.resolve(self)
        return self._known  # type: ignore[return-value]

    @property
    def _contents(self) -> Node:
        """The owner's node, which lacks any writes that wait."""
        return owner_of(self)._node

    @property
    def base(self) -> Self | None:
        return self._base  # type: ignore[no-any-return]

    @property
    def shape(self) -> Shape:
        return layout_of_array(self).shape

    @property
    def dtype(self) -> DType:
        return self._unsized.dtype if self._known is None else self._known.dtype  # type: ignore[union-attr]

    @property
    def strides(self) -> Shape:
        return layout_of_array(self).strides

    @property
    def ndim(self) -> int:
        return self._unsized.ndim if self._known is None else len(self._known.shape)  # type: ignore[union-attr]

    @property
    def size(self) -> int:
        return layout_of_array(self).size

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return layout_of_array(self).nbytes


def layout_of_array(array: Handle) -> Layout:
    return array._layout if array._known is None else array._known


def owner_of(array: Handle) -> Handle:
    if array._known is None:
        layout_of_array(array)
    return array if array._base is None else array._base


def new_handle(kind: type[H], layout: Layout | None, base: Handle | None, offset: int) -> H:
    """Return an array of this class. If it has no `base`, the caller gives it a node."""
    array: Handle = new_instance(Handle, kind)
    array._known, array._base, array._offset = layout, base, offset
    array._unsized, array._writes = None, ()
    return array  # type: ignore[return-value]


def node_of(operand: object) -> Node | None:
    """Return the node that an operand reads, or None for a scalar."""
    if type(operand) is Node:
        return operand
    if type(operand) is View:
        view: View = operand
        return view.node
    return None


def layout_of_operand(operand: Node | View) -> Layout:
    if type(operand) is Node:
        node: Node = operand
        return node.layout
    view: View = operand  # type: ignore[assignment]
    return view.layout


def has_elements(write: Write, layout: Layout) -> bool:
    """Whether a layout, from the write's offset, is just the elements that are written."""
    return layout is write.layout or (
        layout.dtype == write.layout.dtype and layout.same_elements(write.layout)
    )


def is_waiting_write(holder: object) -> bool:
    if type(holder) is not Write:
        return False
    write: Write = holder
    owner: Handle | None = referent(write.owner)
    if owner is not None:
        for other in owner._writes:
            if other is write:
                return True
    return False


def still_pending(references: list[ref[Node]]) -> list[ref[Node]]:
    kept = []
    for reference in references:
        node: Node | None = referent(reference)
        if node is not None and node.address is None:
            kept.append(reference)
    return kept


def take_over(array: Handle, other: Handle) -> None:
    """Make `array` the owner of the node of `other`, which has no waiting writes and is dropped."""
    array._node = other._node
    _hold(array, array._node)
    array._known, array._unsized = other._layout, None


def _hold(owner: Handle, node: Node) -> None:
    node.owner = weak(owner)
    if node.block is not None:
        node.store(node.block, node.why)  # so that it watches its new array


def replace_contents(owner: Handle, node: Node) -> None:
    """Give an array a new node. The old one stays as it is, for the pending work that reads it."""
    old: Node = owner._node
    if old is not node:
        watch = old.owner
        _hold(owner, node)
        owner._node, old.owner = node, None
        if type(watch) is Watch:
            engine.lost.append(watch)
