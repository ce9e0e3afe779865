"""Running on the host a function that has no device version."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from .._counters import counters
from .._ir.dtypes import NUMBERS, DType
from .._options import HostFallbackWarning
from .._settings import settings
from .array.array import Array, Container
from .exchange.inputs import ours
from .exchange.transfer import download, upload
from .indexing.basic import assign

Leaf = Callable[[Any], Any]


def convert(item: Any, leaf: Leaf) -> Any:
    """Apply `leaf` to an item, or to each inside its lists, tuples and dicts."""
    if type(item) in (dict, list, tuple):
        before = item.values() if type(item) is dict else item
        parts = [convert(part, leaf) for part in before]
        if all(map(operator.is_, parts, before)):
            return item  # a callback may change it, as it does with a list given in `args`
        return dict(zip(item, parts, strict=True)) if type(item) is dict else type(item)(parts)
    if isinstance(item, tuple) and hasattr(item, "_make"):
        return item._make(convert(part, leaf) for part in item)
    return leaf(item)


def _fetched(item: Any) -> Any:
    if not isinstance(item := ours(item), Array):
        return item.get() if isinstance(item, Container) else item
    host = download(item)
    return host[()] if item._layout.scalar else host


def to_host(items: Any) -> Any:
    """Download a device array, or those inside lists, tuples and dicts."""
    return convert(items, _fetched)


def to_device(items: Any) -> Any:
    """Upload what NumPy gave, where it is an array or scalar that the device can hold."""
    return convert(items, _uploaded)


def _uploaded(item: Any) -> Any:
    # A subclass, such as a masked array or a memory map, would lose its meaning.
    if type(item) is np.ndarray or isinstance(item, (np.number, np.bool_)):
        dtype: DType = item.dtype
        parts = [dtype[name].base for name in dtype.names or ()] or [dtype]
        if all(part.kind in "biufc" and part.newbyteorder("=") in NUMBERS for part in parts):
            array = upload(np.asarray(item))
            return array[()] if isinstance(item, np.generic) else array
    return item


def on_host(
    name: str,
    function: Callable[..., Any],
    args: Any,
    kwargs: Any,
    argument: Leaf = lambda item: item,
    result: Leaf = _uploaded,
) -> Any:
    """Run a function that has no device version, if the ``host_fallback`` option allows.

    `argument` converts each argument that is not an array, and `result` each new result.
    """
    message = f"{name} has no device version"
    if settings.host_fallback == "raise":
        raise NotImplementedError(f"{message}, and host_fallback is 'raise'")
    if settings.host_fallback == "warn":
        warnings.warn(f"{message}, so it runs on the host", HostFallbackWarning, stacklevel=3)
    counters.host_fallbacks += 1
    return _call_with_host_copies(function, args, kwargs, argument, result)


def _call_with_host_copies(
    function: Callable[..., Any], args: Any, kwargs: Any, argument: Leaf, new: Leaf
) -> Any:
    """Run a NumPy function on host copies, write back those it changed, and upload its result."""
    fetched: dict[int, tuple[Any, Any, bytes]] = {}

    def fetch(item: Any) -> Any:
        if not isinstance(item := ours(item), Array):
            return argument(_fetched(item))
        if id(item) not in fetched:
            host = download(item)
            layout = item._layout
            host.flags.writeable = layout.writeable
            fetched[id(item)] = (item, host[()] if layout.scalar else host, host.tobytes())
        return fetched[id(item)][1]

    def give(item: Any) -> Any:
        for array, host, _ in fetched.values():
            if item is host:
                return array
        return new(item)

    result = function(*convert(args, fetch), **convert(kwargs, fetch))
    for array, host, before in fetched.values():
        if host.tobytes() != before:
            assign(array, host)
    return convert(result, give)
