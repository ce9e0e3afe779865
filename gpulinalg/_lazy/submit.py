"""The one way to the device for work that does not fuse, and the reading of results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from .._backends import backend
from .._backends.base import lock
from .._counters import counters
from .evaluate import Output, prepare
from .gate import compute, flush, uninterrupted
from .loops import cut_before_reading
from .native import referent
from .node import Handle, Node, layout_of_array, new_handle, owner_of
from .orphans import relieve
from .policy import LOOP_WINDOW
from .siblings import group_with, with_recent_siblings
from .state import engine
from .write import open_for_writing

T = TypeVar("T")
NEEDED = "its values were needed"


def _up_to_date(owner: Handle) -> Node:
    """Return an array's node, once no write is waiting that it depends on."""
    if owner._writes or owner._node.batch == engine.batch:
        flush()
    node: Node = owner._node
    cut_before_reading(node)
    return node


def store(array: Handle, why: str = NEEDED) -> Node:
    """Bring an array into memory, and return its node."""
    owner: Handle = owner_of(array)
    with lock:
        node: Node = _up_to_date(owner)
        if engine.is_tracing:
            engine.to_store[node] = why
        elif node.address is None:
            group = with_recent_siblings([node])
            try:
                compute(group, why)
            except MemoryError:
                if len(group) == 1:
                    raise
                compute([node], why)
            relieve(node.layout.nbytes)
        return owner._node


def store_all(arrays: Sequence[Handle] | None, why: str) -> None:
    """Bring these arrays into memory, or all there are. Those that share an input share a kernel."""
    with lock:
        if engine.writes:
            flush()
        if arrays is None:
            # The newest go first, as they absorb older ones.
            recorded = [referent(reference) for reference in engine.recorded[::-1]]
            nodes = [x for x in recorded if x is not None and x.holder() is not None]
            del recorded
        else:
            nodes = [_up_to_date(owner_of(array)) for array in arrays]
        node: Node
        for at, node in enumerate(nodes):
            if node.address is None:
                compute(group_with([node], nodes[at + 1 : at + LOOP_WINDOW], False), why)
                relieve(node.layout.nbytes)


def submit(
    primitive: Callable[..., T],
    *settings: object,
    reads: Sequence[Handle] = (),
    writes: Sequence[Handle | None] = (),
    why: str = NEEDED,
    may_wait: bool = False,
) -> T:
    """Call ``primitive(*settings, *addresses of reads, *addresses of writes)``.

    The arrays are computed first, and so is whatever pending work reads those that are written.
    None stands for an array that is not wanted, and has the address 0. Earlier work is launched
    first, unless the primitive is one that `may_wait` in line with it.
    """
    with lock, backend().context:
        engine.refuse_if_tracing()
        arrays = [*reads, *writes]
        for array in reads:
            store(array, why)
        for written in writes:
            if written is not None:
                open_for_writing(written)
        if not may_wait:
            backend().flush()
        # Only now are the addresses final: an array moves if pending work keeps its old memory.
        result = primitive(*settings, *[_address_of(x) for x in arrays])
        if may_wait and any([x is not None and owner_of(x)._node.shared for x in arrays]):
            uninterrupted(backend().flush, ())
        return result


def _address_of(array: Handle | None) -> int:
    return 0 if array is None else owner_of(array)._node.address + array._offset  # type: ignore[operator]


def export(array: Handle) -> int:
    """Return an address that other code may read and write from now on."""
    owner: Handle = owner_of(array)
    with lock:
        if not owner._node.shared:
            open_for_writing(new_handle(Handle, owner._node.layout, owner, 0))
            backend().flush()
            owner._node.shared = True
        return _address_of(array)


def read_element(array: Handle) -> bytes:
    """Wait for an array of one number, and return its bytes.

    The kernel that computes it writes it straight to the host, which spares a copy.
    """
    owner: Handle = owner_of(array)
    nbytes = layout_of_array(array).nbytes
    with lock:
        node: Node = _up_to_date(owner)
        device = backend()
        counters.bytes_to_host += nbytes
        if node.address is None and node.layout.nbytes == nbytes:
            outputs = [Output(node, node.layout, None), Output(node, node.layout, device.mailbox)]
            launch = prepare(outputs, NEEDED, True)
            assert launch is not None
            launch.run()
            return device.read_mailbox(nbytes, None)
        return submit(device.read_mailbox, nbytes, reads=[array])
