"""The write gate: before memory changes, the pending work that reads it keeps its old values.

Callers hold the lock.
"""

from __future__ import annotations

from collections.abc import Callable

from .._backends import backend
from .._backends.block import Block
from .._ir.step import copying
from .evaluate import Launch, Output, evaluate, prepare
from .graph import pending_readers, reads_bytes, results_above
from .native import referent
from .node import Handle, Node, View, Write, is_waiting_write, replace_contents
from .policy import PIN_RATIO
from .state import engine

WRITTEN = "an array that it reads was written"


def is_whole(node: Node, write: Write) -> bool:
    """Whether a write's value can take the place of the node that it goes to."""
    return (
        not write.offset
        and not node.shared
        and write.layout.dtype == node.layout.dtype
        and write.layout.same_elements(node.layout)
    )


def clear_way(owner: Handle, writes: tuple[Write, ...], may_move: bool) -> bool:
    """Deal with the pending readers of the bytes that `writes` go to. Return whether that is done.

    They are computed if they are small. Otherwise they keep the old memory: the array gets a copy,
    or if it `may_move`, is left for the caller to write somewhere new.
    """
    node: Node = owner._node
    readers = []
    reader: Node
    write: Write
    for reader in pending_readers(node):
        if not is_waiting_write(reader.holder()):
            for write in writes:
                if reads_bytes(reader, node, write.layout, write.offset):
                    readers.append(reader)
                    break
    if not readers:
        return True
    most_bytes = node.layout.nbytes // (PIN_RATIO if may_move else 1)
    results = results_above(readers, most_bytes, False)
    del readers
    if results is not None:
        for result in results:
            evaluate([result], WRITTEN)
        return True
    engine.moved_bytes = max(engine.moved_bytes, node.layout.nbytes)
    if may_move:
        return False
    copy = Node(node.layout, copying(node.layout.dtype), (node,), None)
    evaluate([copy], WRITTEN)
    replace_contents(owner, copy)
    return True


def uninterrupted(action: Callable[..., None], arguments: tuple[object, ...]) -> None:
    """Finish an action that changes memory, even if Ctrl-C comes first. It must be safe to repeat."""
    try:
        action(*arguments)
    except BaseException:
        # A signal handler can raise anything. A failure of the action itself comes again here.
        while True:
            try:
                action(*arguments)
                break
            except KeyboardInterrupt:
                pass
        raise


def flush() -> None:
    """Run the writes that wait, in one kernel."""
    engine.refuse_if_tracing()
    outputs: list[Output] = []
    #: Each write with its array, and with the memory that its value becomes if it is a whole one.
    done: list[tuple[Write, Handle, Block | None]] = []
    write: Write | None
    owner: Handle
    for reference in engine.writes:
        write = referent(reference)
        if write is None or not is_waiting_write(write):
            continue
        owner = referent(write.owner)  # type: ignore[assignment]
        if write is not owner._writes[0]:
            continue
        whole = is_whole(owner._node, write)
        block = None
        if whole and write.value.block is not None:
            done.append((write, owner, write.value.block))
            continue
        if not clear_way(owner, owner._writes, whole):
            block = backend().allocate(write.layout.nbytes)
        elif whole:
            block = owner._node.block
        start = owner._node.address if block is None else block.address
        for write in owner._writes:
            outputs.append(Output(write.value, write.layout, start + write.offset))  # type: ignore[operator]
            done.append((write, owner, block))
    uninterrupted(_commit, (prepare(outputs, WRITTEN, False), done))


def _commit(launch: Launch | None, done: list[tuple[Write, Handle, Block | None]]) -> None:
    write: Write
    owner: Handle
    if launch is not None:
        for _, owner, _ in done:
            launch.is_shared |= owner._node.shared
        launch.run()
    for write, owner, block in done:
        value: Node = write.value
        if block is not None:
            value.store(block, "it was written")
            replace_contents(owner, value)
        else:
            owner._node.facts = None
            if value.address is None and value.readers:
                # Its inputs may have changed, but its result is in the array now.
                place = View(owner._node, write.layout, write.offset)
                value.step, value.operands = copying(write.layout.dtype), (place,)
                value.depth = 1
                owner._node.add_reader(value)
        owner._writes = ()
    engine.writes, engine.batch_terms, engine.batch = [], 0, engine.batch + 1


def compute(nodes: list[Node], why: str, cut: bool = False) -> None:
    """Store nodes of one shape. If they use what a write will store, that goes first."""
    node: Node
    for node in nodes:
        if node.batch == engine.batch:
            flush()
    evaluate(nodes, why, True, cut)
