"""NumPy's text for an array, fetching only the elements that it shows."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..._backends.base import lock
from ..._lazy.gate import flush
from ..._lazy.state import engine
from ..array.array import Array
from ..array.results import new_view
from ..types import HostArray
from .transfer import download


@contextmanager
def peeking() -> Iterator[None]:
    """Let kernels read pending arrays without that being a use, which could get them stored."""
    with lock:
        if engine.writes:
            flush()
        was_peeking = engine.is_peeking
        try:
            engine.is_peeking = True
            yield
        finally:
            engine.is_peeking = was_peeking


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
    with peeking():
        ends = download(new_view(array, array._layout.view(shape, strides)))
    return ends.reshape([min(n, 2 * edge) for n in array.shape])[np.ix_(*picks)]


def text_of(array: Array, as_repr: bool) -> str:
    convert = repr if as_repr else str
    options = np.get_printoptions()
    if array.size <= options["threshold"] or not array.ndim or options["edgeitems"] < 1:
        host = download(array)
        return convert(host[()] if array._layout.scalar else host)
    corners = corners_of(array, options["edgeitems"])
    with np.printoptions(threshold=0):
        return convert(corners).replace(f"shape={corners.shape}", f"shape={array.shape}")
