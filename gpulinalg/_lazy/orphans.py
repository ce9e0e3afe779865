"""Bounds the memory that only pending work keeps alive. Callers hold the lock."""

from __future__ import annotations

import sys
from weakref import ref

from .._counters import counters
from . import policy, state
from .gate import compute, flush
from .graph import pending_readers, results_above
from .node import Node
from .siblings import group_with
from .state import Engine

_engine: Engine = state.engine


def _release(orphan: Node | None, most_bytes: int, with_writes: bool) -> None:
    """Compute what reads an orphan, unless that would take more than `most_bytes`."""
    if orphan is None:
        return
    results = results_above(pending_readers(orphan), most_bytes, with_writes) or []
    del orphan
    result: Node
    for at, result in enumerate(results):
        if result.batch == _engine.batch:
            flush()
        if result.address is None and (result.holder() is not None or result.step.long):
            others = results[at + 1 : at + policy.MAX_RESULTS]
            compute(group_with([result], others, False), "it kept a larger array alive")


def _take_in(node: Node | None) -> None:
    if node is not None and node.holder() is None:
        _engine.orphans.append(ref(node))
        if node.layout.nbytes < policy.LARGE_BYTES:
            _engine.unsummed_bytes += node.layout.nbytes
        else:
            _release(node, node.layout.nbytes // policy.PIN_RATIO, False)


def _bytes_of(node: Node | None) -> int:
    return 0 if node is None else node.layout.nbytes


def _bound(request: int, largest: int) -> None:
    """Keep the orphans of up to `largest` bytes within their allowance."""
    _engine.unsummed_bytes = 0
    _engine.orphans = [x for x in _engine.orphans if x() is not None]
    orphans = [x for x in _engine.orphans if _bytes_of(x()) <= largest]
    pinned = sum([_bytes_of(x()) for x in orphans])
    if pinned > policy.orphan_allowance(counters.bytes_in_use - pinned, request):
        for reference in orphans[::-1]:
            _release(reference(), pinned, True)


def relieve(request: int) -> None:
    """Compute pending work that keeps too much alive, given an allocation of `request` bytes."""
    if _engine.is_tracing or _engine.is_peeking:
        return
    try:
        while _engine.lost:
            _take_in(_engine.lost.pop().node())
        if request >= policy.LARGE_BYTES:
            _bound(request, sys.maxsize)
        elif _engine.unsummed_bytes >= policy.SPARE_BYTES:
            _bound(policy.SPARE_BYTES, policy.LARGE_BYTES)
    except MemoryError:
        pass  # the call that this follows has succeeded, and must not seem to have failed
