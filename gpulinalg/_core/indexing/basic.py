"""Reading and writing through an index."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ..._ir import views
from ..._ir.dtypes import DType
from ..._ir.layout import Shape, broadcasts_to, dense
from ..array.array import Array
from ..array.casts import check_cast
from ..array.reinterpret import field
from ..array.results import check_writeable, converted, copy_into, new_view
from ..calls.outputs import deliver
from ..exchange.inputs import as_array, ours
from ..exchange.transfer import upload
from . import advanced
from .scatter import compact

_ADVANCED = object()


def _basic_item(item: Any) -> Any:
    """Return one item of an index in the hashable form that `views.select` takes, or _ADVANCED."""
    if type(item) is slice:
        return views.slice_bounds(item)
    if type(item) is int or item is None or item is ...:
        return item
    if isinstance(item := ours(item), Array):
        is_integer = item._value.layout.scalar and item.dtype.kind in "iu"
    else:
        is_integer = hasattr(item, "__index__") and not isinstance(
            item, (bool, np.bool_, np.ndarray)
        )
    return operator.index(item) if is_integer else _ADVANCED


def _select(array: Array, key: Any) -> views.Selection | None:
    items = tuple(map(_basic_item, key)) if isinstance(key, tuple) else (_basic_item(key),)
    return None if _ADVANCED in items else views.select(array._value.layout, items)


def get_item(array: Array, key: Any) -> Array:
    selection = _select(array, key)
    if selection is None:
        if isinstance(key, str):
            return field(array, key)
        items = advanced.as_items(key)
        if (
            getattr(items[0], "shape", None) == array.shape
            and (mask := advanced.whole_mask(array, items)) is not None
        ):
            return compact(array, mask)
        return advanced.locate(array, items).read()
    layout, offset, is_element = selection
    view = new_view(array, layout, offset)
    return converted(view, dense((), layout.dtype, None, True)) if is_element else view


def set_item(array: Array, key: Any, value: Any) -> None:
    check_writeable(array)
    value = ours(value)
    selection = _select(array, key)
    if isinstance(key, str):
        assign(field(array, key), value)
        return
    if selection is None:
        _set_advanced(array, advanced.as_items(key), value)
        return
    layout, offset, is_element = selection
    if is_element and not isinstance(value, (Array, int, float)):
        # NumPy has rules of its own for what may go in a single element.
        holder = np.empty(1, layout.dtype)
        holder[0] = value
        value = holder[0]
    elif is_element and isinstance(value, Array) and value.ndim:
        raise ValueError("setting an array element with a sequence.")
    assign(new_view(array, layout, offset), value)


def _is_integer(item: Any) -> bool:
    return isinstance(item, (Array, np.ndarray)) and not item.ndim and item.dtype.kind != "b"


def _set_advanced(array: Array, items: list[Any], value: Any) -> None:
    if not isinstance(value, (Array, np.ndarray)):
        value = (
            as_array(value, array.dtype) if np.iterable(value) else np.asarray(value, array.dtype)
        )
    is_element = len(items) == array.ndim and all(map(_is_integer, items))
    if is_element and value.ndim:
        raise ValueError("setting an array element with a sequence.")
    mask = advanced.whole_mask(array, items)
    if mask is not None and mask.shape == array.shape == items[0].shape and value.ndim > 1:
        raise TypeError(f"a mask over every axis takes a 0-d or 1-d value, not {value.ndim}-d")
    if mask is not None and value.ndim <= array.ndim - items[0].ndim:
        # The value is the same for every chosen row, so there is no need to count them.
        deliver(assignable(value, array.shape[items[0].ndim :], array.dtype), array, mask)
    else:
        selection = advanced.locate(array, items)
        selection.write(assignable(value, selection.layout.shape, array.dtype))


def assignable(value: Any, shape: Shape, dtype: DType) -> Any:
    """Return a device array or 0-d host array that may be assigned to elements of this shape."""
    value = ours(value)
    if isinstance(value, np.generic):
        holder = np.empty(1, dtype)
        holder[:] = value
        value = holder.reshape(())
    elif not isinstance(value, (Array, np.ndarray)):
        is_sequence = isinstance(value, list) or (isinstance(value, tuple) and not dtype.names)
        value = as_array(value, dtype) if is_sequence else np.asarray(value, dtype)
    elif isinstance(value, np.ndarray) and (not value.shape or value.dtype.kind not in "biufc"):
        value = value.astype(dtype)
    spare = max(value.ndim - len(shape), 0)
    if any(n != 1 for n in value.shape[:spare]) or not broadcasts_to(value.shape[spare:], shape):
        raise ValueError(
            f"could not broadcast input array from shape {value.shape} into shape {shape}"
        )
    check_cast(value.dtype, dtype)
    if isinstance(value, np.ndarray) and value.shape:
        value = upload(value)
    return value[(0,) * spare + (...,)] if spare else value


def assign(target: Array, value: Any) -> None:
    """Do ``target[...] = value``."""
    if type(value) not in (int, float) or target.dtype.kind not in "iuf":
        value = assignable(value, target.shape, target.dtype)
    if isinstance(value, Array):
        here, there = target._value, value._value
        # ``a[i] += 1`` ends by assigning a view to itself.
        if (
            here.base is there.base
            and here.offset == there.offset
            and value.dtype == target.dtype
            and here.layout.same_elements(there.layout)
        ):
            return
    copy_into(target, value)
