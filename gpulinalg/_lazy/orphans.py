"""Bounds the memory that only pending work keeps alive. Callers hold the lock."""

from __future__ import annotations

from weakref import ref

from .._counters import counters
from . import policy, state
from .gate import compute
from .graph import pending_readers, results_above
from .node import Node
from .state import Engine

_engine: Engine = state.engine


def _release(orphan: Node | None, most_bytes: int, with_writes: bool) -> None:
    """Compute what reads an orphan, unless that would take more than `most_bytes`."""
    if orphan is not None:
        for result in results_above(pending_readers(orphan), most_bytes, with_writes) or ():
            try:
                compute([result], "it kept a larger array alive")
            except MemoryError:
                return  # the call that this follows has succeeded, and must not seem to have failed


def _take_in(node: Node | None) -> None:
    if node is not None and node.holder() is None:
        _engine.orphans.append(ref(node))
        _engine.unsummed_bytes += node.layout.nbytes
        if node.layout.nbytes >= policy.LARGE_BYTES:
            _release(node, node.layout.nbytes // policy.PIN_RATIO, False)


def relieve(request: int) -> None:
    """Compute pending work that keeps too much alive, given an allocation of `request` bytes."""
    if _engine.is_tracing or _engine.is_peeking:
        return
    while _engine.lost:
        _take_in(_engine.lost.pop().node())
    if request < policy.LARGE_BYTES:
        if _engine.unsummed_bytes < policy.SPARE_BYTES:
            return
        request = policy.SPARE_BYTES
    _engine.unsummed_bytes = 0
    _engine.orphans = orphans = [x for x in _engine.orphans if x() is not None]
    pinned = sum([_bytes_of(x()) for x in orphans])
    if pinned > policy.orphan_allowance(counters.bytes_in_use - pinned, request):
        for reference in orphans[::-1]:
            _release(reference(), pinned, True)


def _bytes_of(node: Node | None) -> int:
    return 0 if node is None else node.layout.nbytes
