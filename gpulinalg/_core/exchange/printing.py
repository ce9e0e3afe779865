"""NumPy's text for an array, fetching only the elements that it shows."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..._backends.base import lock
from ..._lazy.node import Node, View
from ..array.array import Array
from ..array.results import new_view
from ..types import HostArray
from .transfer import download


@contextmanager
def peeking(array: Array) -> Iterator[None]:
    """Let one kernel read a pending array without that being a use, which could get it stored."""
    with lock:
        uses: dict[Node, int] = {}
        queue = [array._value.base]
        for node in queue:
            if node.address is None and node not in uses:
                uses[node] = node.uses
                queue += [x.base for x in node.operands if isinstance(x, Node | View)]
        try:
            for node in uses:
                node.uses = 0
            yield
        finally:
            for node, count in uses.items():
                node.uses = count


def corners_of(array: Array, edge: int) -> HostArray:
    """Return the first and last `edge` items of each axis, with a spare item between them."""
    shape: list[int] = []
    strides: list[int] = []
    picks = []
    for n, stride in zip(array.shape, array.strides, strict=True):
        is_cut = n > 2 * edge
        shape += [2, edge] if is_cut else [n]
        strides += [(n - edge) * stride, stride] if is_cut else [stride]
        picks.append([*range(edge), 0, *range(edge, 2 * edge)] if is_cut else list(range(n)))
    with peeking(array):
        ends = download(new_view(array, array._value.layout.view(shape, strides)))
    return ends.reshape([min(n, 2 * edge) for n in array.shape])[np.ix_(*picks)]


def text_of(array: Array, as_repr: bool) -> str:
    convert = repr if as_repr else str
    options = np.get_printoptions()
    if array.size <= options["threshold"] or not array.ndim or options["edgeitems"] < 1:
        host = download(array)
        return convert(host[()] if array._value.layout.scalar else host)
    corners = corners_of(array, options["edgeitems"])
    with np.printoptions(threshold=0):
        return convert(corners).replace(f"shape={corners.shape}", f"shape={array.shape}")
