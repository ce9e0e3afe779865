"""Bounds the memory that only pending work keeps alive. Callers hold the lock."""

from __future__ import annotations

import sys

from .._backends.block import usage
from .gate import compute, flush
from .graph import pending_readers, results_above
from .native import referent
from .node import Node
from .policy import (
    LARGE_BYTES,
    MAX_RESULTS,
    PIN_RATIO,
    SPARE_BYTES,
    TRIVIAL_BYTES,
    orphan_allowance,
)
from .siblings import group_with
from .state import engine


def _release(orphan: Node | None, most_bytes: int, with_writes: bool) -> None:
    """Compute what reads an orphan, unless that would take more than `most_bytes`."""
    if orphan is None:
        return
    results = results_above(pending_readers(orphan), most_bytes, with_writes) or []
    del orphan
    result: Node
    for at, result in enumerate(results):
        if result.batch == engine.batch:
            flush()
        if result.address is None and (result.holder() is not None or result.step.long):
            others = results[at + 1 : at + MAX_RESULTS]
            compute(group_with([result], others, False), "it kept a larger array alive")


def _take_in(node: Node | None) -> None:
    if node is not None and node.holder() is None:
        engine.orphans.append(node.reference)
        engine.orphan_bytes += node.layout.nbytes
        if node.layout.nbytes < LARGE_BYTES:
            engine.unsummed_bytes += node.layout.nbytes
        else:
            _release(node, node.layout.nbytes // PIN_RATIO, False)


def _bytes_of(node: Node | None) -> int:
    return 0 if node is None else node.layout.nbytes


def _are_too_many(nbytes: int, request: int, trivial: int) -> bool:
    return nbytes > orphan_allowance(usage.now - nbytes, request, trivial)


def _bound(request: int, largest: int, trivial: int) -> None:
    """Keep the orphans of up to `largest` bytes within their allowance."""
    engine.unsummed_bytes = 0
    engine.orphans = [x for x in engine.orphans if x() is not None]
    engine.orphan_bytes = sum([_bytes_of(x()) for x in engine.orphans])
    orphans = [x for x in engine.orphans if _bytes_of(x()) <= largest]
    pinned = sum([_bytes_of(x()) for x in orphans])
    if _are_too_many(pinned, request, trivial):
        for reference in orphans[::-1]:
            _release(referent(reference), pinned, True)


def relieve(request: int) -> None:
    """Compute pending work that keeps too much alive, given an allocation of `request` bytes."""
    if engine.is_tracing or engine.is_peeking:
        return
    request, engine.moved_bytes = max(request, engine.moved_bytes), 0
    try:
        while engine.lost:
            _take_in(engine.lost.pop().node())
        if request >= LARGE_BYTES and _are_too_many(engine.orphan_bytes, request, TRIVIAL_BYTES):
            _bound(request, sys.maxsize, TRIVIAL_BYTES)
        elif engine.unsummed_bytes >= SPARE_BYTES:
            _bound(SPARE_BYTES, LARGE_BYTES, 0)
    except MemoryError:
        pass  # the call that this follows has succeeded, and must not seem to have failed
