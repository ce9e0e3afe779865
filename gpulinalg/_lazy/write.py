"""Elementwise writes. One waits for the next, if that has the same shape, to share a kernel with it.

The writes of a batch happen at once, so a thread may load only what no other thread stores. Reading
exactly the elements of a waiting write gives its value; reading some of them runs the batch.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._backends.base import lock
from .._ir.layout import Layout, may_overlap
from .._ir.step import SHORT, Step, copying
from .._settings import is_lazy
from .evaluate import Output, prepare
from .gate import WRITTEN, clear_way, compute, flush, is_whole, uninterrupted
from .graph import results_above
from .loops import cut_before_reading
from .native import referent, weak
from .node import (
    Handle,
    Load,
    Node,
    View,
    Write,
    has_elements,
    is_waiting_write,
    layout_of_array,
    owner_of,
    replace_contents,
)
from .orphans import relieve
from .policy import HARD_WRITES, SCATTERED_USES, SOFT_WRITES, batch_terms
from .record import leave_pending, new_node, reads_shared
from .state import engine


class _Reads:
    """What a write's value loads."""

    __slots__ = ("_mark", "_size", "loads", "may_wait", "needs_flush", "terms")

    def __init__(self, value: Node) -> None:
        self.loads: list[Load] = []
        self.terms = 0
        #: Whether it uses the value of a waiting write at other indices than that is stored at.
        self.needs_flush = False
        #: If it may need more memory than its target has, failing must be this line's error.
        self.may_wait = True
        self._size = value.layout.size
        self._mark = engine.new_visit()
        if value.address is None:
            self._follow(value, True)

    def _follow(self, node: Node, is_pointwise: bool) -> None:
        if node.step.long or node.layout.size / SHORT > self._size:
            self.may_wait = False
        is_pointwise = is_pointwise and node.step.is_pointwise
        self.terms += 1 + len(node.operands)
        below: Node
        view: View
        for operand in node.operands:
            if type(operand) is Node:
                below = operand
                layout, offset = below.layout, 0
            elif type(operand) is View:
                view = operand
                below, layout, offset = view.node, view.layout, view.offset
            else:
                continue
            if below.address is not None:
                self.loads.append(Load(below, node, layout, offset, is_pointwise))
                self.may_wait &= not below.shared
                continue
            # An array's pending node may be stored, and then written, before the batch runs.
            if isinstance(below.holder(), Handle):
                self.loads.append(Load(below, node, layout, offset, is_pointwise))
            keeps_index = is_pointwise and (
                operand is below or (not offset and below.layout.same_elements(layout))
            )
            if below.batch == engine.batch and is_waiting_write(below.holder()):
                self.needs_flush |= not keeps_index
            elif below.visit != self._mark or (below.number and not keeps_index):
                below.visit, below.number = self._mark, keeps_index
                self._follow(below, keeps_index)


def _races(load: Load, write: Write, distance: int) -> bool:
    """Whether a thread may load what another stores. The load's node is `distance` bytes on."""
    distance += load.offset - write.offset
    if not distance and load.is_pointwise and load.layout.same_elements(write.layout):
        return False
    return may_overlap(write.layout, load.layout, distance)


def _racing_readers(reads: _Reads, write: Write, target: Node) -> list[Node]:
    found = []
    load: Load
    for load in reads.loads:
        source: Node = load.source
        # Memory that has left or come from outside may be here twice.
        if source is target or (source.shared and target.shared):
            distance = 0 if source is target else source.address - target.address  # type: ignore[operator]
            if _races(load, write, distance):
                found.append(load.reader)
    return found


def _has_room(write: Write, owner: Handle) -> bool:
    """Whether the batch has a write's shape and is not full, and its targets are apart from it."""
    first: Write | None = None
    for reference in engine.writes:
        first = referent(reference)
        if first is not None:
            break
    if first is None or first.layout.shape != write.layout.shape:
        return False
    count = len(engine.writes)
    repeats = write.value.step is engine.batch_origin and referent(first.owner) is owner
    if count >= (SOFT_WRITES if repeats else HARD_WRITES):
        return False
    other: Write
    for other in owner._writes:
        overlaps = may_overlap(write.layout, other.layout, other.offset - write.offset)
        if overlaps and not _has_same_target(write, other):
            return False
    target: Node = owner._node
    if target.loads is not None and target.loads_batch == engine.batch:
        for earlier in target.loads:
            if _races(earlier, write, 0):
                return False
    return True


def _fits_the_batch(write: Write, reads: _Reads) -> bool:
    if reads.needs_flush or engine.batch_terms + reads.terms > batch_terms(len(write.layout.shape)):
        return False
    load: Load
    other: Write
    for load in reads.loads:
        holder = load.source.holder()
        if isinstance(holder, Handle):
            array: Handle = holder
            for other in array._writes:
                if _races(load, other, 0):
                    return False
    return True


def _has_same_target(write: Write, other: Write) -> bool:
    return write.offset == other.offset and has_elements(write, other.layout)


def _enqueue(write: Write, owner: Handle, reads: _Reads) -> None:
    """The last line is the one at which the write happens."""
    load: Load
    for load in reads.loads:
        source: Node = load.source
        load.source = load.reader = None  # type: ignore[assignment]
        if source.loads is None or source.loads_batch != engine.batch:
            source.loads, source.loads_batch = [], engine.batch
        source.loads.append(load)
    if not engine.writes:
        engine.batch_origin = write.value.step
    engine.writes.append(weak(write))
    engine.batch_terms += reads.terms
    # A chain starts afresh here, as it would after a launch. `batch_terms` bounds the whole.
    value: Node = write.value
    value.batch, value.depth, value.origin, value.loops = engine.batch, 1, value.step, False
    kept: tuple[Write, ...] = (write,)
    if owner._writes:
        kept = tuple([x for x in owner._writes if not _has_same_target(write, x)]) + kept
    owner._writes = kept


def _new_write(target: Handle, step: Step, dtype: object, inputs: tuple[Any, ...]) -> Write:
    owner: Handle = owner_of(target)
    layout: Layout = layout_of_array(target)
    write = Write(owner, layout, target._offset)
    node: Node = owner._node
    result = node.layout if is_whole(node, write) else layout.like(layout.dtype)
    if dtype is layout.dtype or dtype == layout.dtype:
        write.value = new_node(step, result, inputs, write)
    else:
        inner = new_node(step, layout.like(dtype), inputs, write)  # type: ignore[arg-type]
        if reads_shared(inner):
            compute([inner], WRITTEN)
        write.value = Node(result, copying(layout.dtype), (inner,), write)
        inner.owner = None
    return write


def write(target: Handle, step: Step, dtype: object, inputs: tuple[Any, ...]) -> None:
    """Compute `step`, whose result has `dtype`, into `target`, as if all inputs were read first."""
    if not layout_of_array(target).size:
        return
    with lock:
        engine.refuse_if_tracing()
        _submit(_new_write(target, step, dtype, inputs), owner_of(target))
        if engine.lost:
            relieve(0)


def _submit(write: Write, owner: Handle) -> None:
    value: Node = write.value
    if owner._node.address is None:
        if is_whole(owner._node, write):
            leave_pending(value)
            replace_contents(owner, value)
            return
        compute([owner._node], "part of it was written")
    cut_before_reading(value)
    if engine.writes and not _has_room(write, owner):
        flush()
    reads = _Reads(value)
    if engine.writes and not _fits_the_batch(write, reads):
        flush()
        reads = _Reads(value)
    racing = _racing_readers(reads, write, owner._node)
    if racing:
        if engine.writes:
            flush()
        if is_whole(owner._node, write):
            compute([value], "it was written")
            replace_contents(owner, value)
            return
        # These must be computed before the write in any case.
        for result in results_above(racing, owner._node.layout.nbytes, False) or [value]:
            compute([result], WRITTEN)
        reads = _Reads(value)
    may_wait = reads.may_wait and is_lazy() and not owner._node.shared
    earlier = owner._writes
    try:
        _enqueue(write, owner, reads)
        del reads, racing
        if not may_wait:
            flush()
    except BaseException:
        if write in owner._writes:
            owner._writes = earlier
        raise


def write_together(targets: Sequence[Handle], values: Sequence[Handle]) -> None:
    """Copy each value, broadcast and cast, into its target. If memory runs out, none is written."""
    with lock:
        if targets and engine.writes:
            flush()
        for array in (*values, *targets):
            compute([array._contents], WRITTEN)
        for target in targets:
            open_for_writing(target)
        uninterrupted(_copy_each, (targets, values))


def _copy_each(targets: Sequence[Handle], values: Sequence[Handle]) -> None:
    for target, value in zip(targets, values, strict=True):
        write(target, copying(target.dtype), target.dtype, (value,))
        flush()


def open_for_writing(array: Handle) -> int:
    """Return the address at which other code may write an array, while the caller keeps the lock."""
    engine.refuse_if_tracing()
    owner: Handle = owner_of(array)
    if owner._node.address is None:
        compute([owner._node], "it was written")
    if owner._writes or owner._node.loads_batch == engine.batch:
        flush()
    if owner._node.readers:
        clear_way(owner, (Write(owner, layout_of_array(array), array._offset),), False)
    owner._node.facts = None
    return owner._node.address + array._offset  # type: ignore[operator]


def scatter(target: Handle, step: Step, layout: Layout, inputs: tuple[Any, ...]) -> None:
    """Run a scattering step over `layout` into `target`, which none of the inputs is a view of."""
    if layout.size:
        with lock:
            if engine.writes:
                flush()
            # Recording may compute things, and so comes first. The inputs' arrays hold all it reads.
            node = new_node(step, layout, inputs, None)
            outputs = [Output(node, layout, open_for_writing(target))]
            launch = prepare(outputs, WRITTEN, False, False, SCATTERED_USES)
            assert launch is not None
            launch.is_shared |= owner_of(target)._node.shared
            uninterrupted(launch.run, ())


def overlap(a: Handle, b: Handle) -> bool:
    """Whether two arrays may have a byte in common."""
    first, second = a._contents, b._contents
    if first is second:
        return may_overlap(layout_of_array(a), layout_of_array(b), b._offset - a._offset)
    if not (first.shared and second.shared):
        return False
    distance = second.address + b._offset - first.address - a._offset  # type: ignore[operator]
    return may_overlap(layout_of_array(a), layout_of_array(b), distance)
