"""Taking any input as a device array."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np

from ..._ir.dtypes import DType, device_dtype
from ..._ir.layout import dense
from ..array.array import Array, Container
from ..array.results import converted
from ..array.templates import template
from ..array.unaligned import Unaligned
from ..types import DTypeLike
from .foreign import adopt, is_foreign
from .hidden import host_array
from .pieces import join_pieces
from .transfer import packed_layout, upload

PYTHON_NUMBERS = (int, float, complex)
_HOLDERS = (Container, Unaligned)


def is_masked_array(item: object) -> bool:
    """Plain arrays and other objects are answered without the slow import of ``numpy.ma``."""
    is_subclass = isinstance(item, np.ndarray) and type(item) is not np.ndarray
    return is_subclass and isinstance(item, np.ma.MaskedArray)


def holds_arrays(items: Any) -> bool:
    """Whether nested lists hold a device array. It looks at each level's types in one C loop."""
    while items:
        kinds = set(map(type, items))
        if any([issubclass(x, (Array, *_HOLDERS)) for x in kinds]) or is_foreign(items[0]):
            return True
        if kinds.isdisjoint((list, tuple)):
            break
        items = [part for item in items if type(item) in (list, tuple) for part in item]
    return False


@template
def _stacked(items: Sequence[Any], dtype: DType | None) -> Array:
    """Each item is cast on its own, since a common dtype on the way could change its value."""
    pieces = [
        as_array(item, dtype)
        if holds_arrays([item]) or is_masked_array(item)
        else host_array(item, dtype)
        for item in items
    ]
    shape = pieces[0].shape
    if odd := {piece.shape for piece in pieces} - {shape}:
        raise ValueError(f"the items of a list must have one shape, not {shape} and {odd.pop()}")
    dtype = device_dtype(np.result_type(*{piece.dtype for piece in pieces}))
    return join_pieces([piece[None] for piece in pieces], 0, dense((len(pieces), *shape), dtype))


def as_array(a: object, dtype: DTypeLike | None = None) -> Array:
    """Return `a` as a device array, which is `a` itself where that will do."""
    dtype = None if dtype is None else device_dtype(dtype)
    if not isinstance(a, Array):
        if isinstance(a, _HOLDERS):
            return as_array(a._as_array(), dtype)
        if is_foreign(a):
            return as_array(adopt(a), dtype)
        if is_masked_array(a) and np.ma.is_masked(a):
            raise TypeError("a device array has no mask: pass a.filled(value)")
        is_record = type(a) is tuple and dtype is not None and dtype.names
        if type(a) in (list, tuple) and not is_record and holds_arrays(a):
            return _stacked(cast("Sequence[object]", a), dtype)
        return upload(np.asarray(a, dtype) if type(a) is np.ndarray else host_array(a, dtype))
    array: Array = a
    return array if dtype is None or dtype == array.dtype else array.astype(dtype)


def ours(a: Any) -> Any:
    """Return any other device array as an Array, and anything else as it is."""
    if isinstance(a, Array):
        return a
    return a._as_array() if type(a) is Unaligned else adopt(a) if is_foreign(a) else a


def as_operand(a: Any) -> Any:
    """Return `a` as a device array, a Python number (weakly typed) or a NumPy scalar."""
    if type(a) in PYTHON_NUMBERS or isinstance(a, Array):
        return a
    if isinstance(a, (*PYTHON_NUMBERS, np.generic)) or (type(a) is np.ndarray and not a.shape):
        host = np.asarray(a)
        return host.astype(device_dtype(host.dtype))[()]
    return as_array(a)


def device_copy(a: Any, dtype: Any = None) -> Array:
    """Return a dense array that shares no memory with `a`."""
    array = as_array(a, dtype)
    layout = array._layout
    if array is a or isinstance(a, _HOLDERS) or layout.scalar or array._contents.shared:
        return converted(array, packed_layout(layout))
    return array


def promoted(operands: Iterable[Any]) -> DType:
    """Return the common dtype of arrays and Python numbers, which are weakly typed."""
    return np.result_type(*[x if type(x) in PYTHON_NUMBERS else x.dtype for x in operands])
