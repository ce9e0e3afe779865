"""Moving data between the host and the device."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from ..._backends import backend
from ..._backends.base import lock
from ..._counters import counters
from ..._ir.dtypes import device_dtype
from ..._ir.layout import CACHE_SIZE, Layout, copy_axes, dense, layout_of
from ..._ir.step import copying
from ..._lazy.node import Handle, Node, View, layout_of_operand, new_handle, node_of
from ..._lazy.record import operand_of
from ..._lazy.submit import read_element, submit
from ..array.array import Array
from ..array.bounds import HOST_COPY, bounded
from ..array.results import computed, converted, new_empty
from ..types import HostArray

# Uploads up to this size keep a copy on the host.
_REMEMBERED_BYTES = 1 << 10
# The range of up to this many integers is found on the host, in less time than a wait would take.
_BOUNDED_SIZE = 1 << 15
# Downloading this much takes no longer than the wait for one element.
_BYTES_PER_WAIT = 1 << 15
# A larger array is never kept on the host for the sake of its elements.
_MOST_READ_AHEAD = 1 << 25
_READS = "elements read"


def _bytes_of(host: HostArray) -> HostArray:
    """Return a dense array's memory, in order."""
    return host.ravel("K").view(np.uint8)


def _layout_of(host: HostArray) -> Layout:
    return layout_of(host.shape, host.strides, host.dtype, False, True)


def upload(host: HostArray) -> Array:
    """Return a copy on the device, in the host array's memory order."""
    dtype = device_dtype(host.dtype)
    layout = _layout_of(host)
    array = new_empty(dense(host.shape, dtype, copy_axes(layout)))
    if host.size:
        if dtype != host.dtype or not layout.dense:
            host = host.astype(dtype, "K")
        data = _bytes_of(host)
        submit(backend().upload, data, writes=[array], may_wait=True)
        if host.nbytes <= _REMEMBERED_BYTES:
            array._contents.learn(HOST_COPY, data.tobytes())
        elif dtype.kind in "iu" and host.size <= _BOUNDED_SIZE:
            bounded(array, int(host.min()), int(host.max()))
        counters.bytes_to_device += host.nbytes
    return array


@lru_cache(CACHE_SIZE)
def packed_layout(layout: Layout) -> Layout:
    return dense(layout.shape, layout.dtype, copy_axes(layout))


def download(array: Array, out: HostArray | None = None) -> HostArray:
    """Return the values in a new host array of the same memory order, or in `out`."""
    given, base = array._layout, array._contents
    layout = packed_layout(given)
    if not given.dense or (base.address is None and 2 * layout.nbytes < base.layout.nbytes):
        array = converted(array, layout)
    direct = (
        isinstance(out, np.ndarray)
        and out.dtype == layout.dtype
        and layout.same_elements(_layout_of(out))
    )
    computed(array)  # if it is too large, the device is what says so
    host = (
        np.asarray(out)
        if direct
        else np.ndarray(layout.shape, layout.dtype, strides=layout.strides)
    )
    if layout.size:
        submit(backend().download, _bytes_of(host), reads=[array])
        counters.bytes_to_host += layout.nbytes
    if out is not None and not direct:
        out[...] = host
    return host if out is None else out


def _place_of(array: Array) -> View | None:
    """Return where an array of one element is in memory, or the element that it is a copy of."""
    operand, dtype = operand_of(array), array.dtype
    while True:
        node: Node = node_of(operand)  # type: ignore[assignment]
        offset = operand.offset if type(operand) is View else 0
        if node.address is not None:
            return None if node.shared else View(node, array._layout, offset)
        if node.step is not copying(dtype) or node.layout.size != 1:
            return None
        operand = node.operands[0]
        if node.layout.dtype != dtype or layout_of_operand(operand).dtype != dtype:
            return None


def _known_bytes(place: View | None) -> bytes | None:
    if place is None or not place.node.facts or HOST_COPY not in place.node.facts:
        return None
    known: bytes = place.node.facts[HOST_COPY]
    return known[place.offset : place.offset + place.layout.itemsize]


def is_on_host(array: Array) -> bool:
    """Whether reading an array of one element needs no wait."""
    with lock:
        return _known_bytes(_place_of(array)) is not None


def _count_read(node: Node) -> None:
    """Copy an unchanged array to the host, once reading its elements has taken as long as that will."""
    reads, nbytes = (node.facts or {}).get(_READS, 0), node.layout.nbytes
    node.learn(_READS, reads + 1)
    if nbytes <= min((reads - 1) * _BYTES_PER_WAIT, _MOST_READ_AHEAD):
        whole, host = new_handle(Handle, node.layout, None, 0), np.empty(nbytes, np.uint8)
        whole._node = node
        submit(backend().download, host, reads=[whole])
        counters.bytes_to_host += nbytes
        node.learn(HOST_COPY, host.tobytes())


def fetch_element(array: Array) -> np.generic:
    """Return the one element of an array."""
    dtype = array.dtype
    if dtype.names:
        return download(array).flat[0]  # type: ignore[no-any-return]
    with lock:
        place = _place_of(array)
        data = _known_bytes(place)
        if data is None and place is not None:
            _count_read(place.node)
            data = _known_bytes(place)
        if data is None:
            node = array._contents
            is_part = node.address is None and node.layout.size > 1
            data = read_element(
                converted(array, packed_layout(array._layout)) if is_part else array
            )
    return np.frombuffer(data, dtype)[0]  # type: ignore[no-any-return]
