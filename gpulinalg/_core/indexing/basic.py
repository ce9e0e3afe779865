"""Reading and writing through an index."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ..._ir.dtypes import FLOAT64, DType
from ..._ir.layout import Layout, Shape, broadcasts_to
from ..._ir.views import Selection, select
from ..._lazy.node import Handle, layout_of_array, owner_of, replace_contents
from ..._lazy.record import record_element
from ..._settings import settings
from ..array import reinterpret
from ..array.array import Array
from ..array.bounds import known_bounds
from ..array.casts import check_cast
from ..array.results import array_type, check_writeable, computed, converted, copy_into, new_view
from ..array.unaligned import opened
from ..calls import masked
from ..calls.outputs import deliver
from ..calls.select import select as select_where
from ..exchange.inputs import as_array, ours
from ..exchange.transfer import is_on_host, upload
from . import advanced

_ADVANCED = object()
_NOT_INTEGERS = (bool, np.bool_, np.ndarray)
_PLAIN_NUMBERS, _FLOAT64 = (int, float), np.float64


def _basic_item(item: Any) -> Any:
    """Return one item of an index in a form that `views.select` takes, or _ADVANCED."""
    if type(item) is int or type(item) is slice or item is None or item is ...:
        return item
    if isinstance(item := ours(item), Array):
        is_integer = not item.ndim and item._layout.scalar and item.dtype.kind in "iu"
    else:
        is_integer = hasattr(item, "__index__") and not isinstance(item, _NOT_INTEGERS)
    return operator.index(item) if is_integer else _ADVANCED


def _picks_with_no_wait(layout: Layout, items: tuple[Any, ...]) -> bool:
    """Whether integers on the device, such as an argmax, pick one element and are surely in bounds."""
    if len(items) != len(layout.shape) or layout.has_fields:
        return False
    for item, n in zip(items, layout.shape, strict=True):
        if isinstance(item, Array) and not item.ndim and not is_on_host(item):
            bounds = known_bounds(item)
            if bounds is None or bounds[0] < -n or bounds[1] >= n:
                return False
        elif type(item) is not int:
            return False
    return True


def _has_axes(array: Handle) -> bool:
    return array._known is None or len(array._known.shape) > 0


def _select(array: Handle, key: Any) -> Selection | None:
    layout: Layout = layout_of_array(array)
    if layout.has_fields and reinterpret.field_names(array, key) is not None:  # type: ignore[arg-type]
        return None
    items = key if type(key) is tuple else tuple(key) if isinstance(key, tuple) else (key,)
    for item in items:
        if isinstance(item, Handle) and _has_axes(item):
            return None
        if not (type(item) is int or type(item) is slice or item is None or item is ...):
            if _picks_with_no_wait(layout, items):
                return None
            items = tuple([_basic_item(x) for x in items])
            if any([x is _ADVANCED for x in items]):
                return None
            break
    return select(layout, items)


def get_item(array: Array, key: Any) -> Array:
    selection: Selection | None = _select(array, key)
    if selection is None:
        return _get_advanced(array, key)
    if selection.is_element:
        if selection.layout.has_fields:
            return reinterpret.record_at(array, selection.layout, selection.offset)
        return record_element(array_type(), array, selection.layout, selection.offset)
    return new_view(array, selection.layout, selection.offset)


def _get_advanced(array: Array, key: Any) -> Array:
    if (isinstance(key, str) or layout_of_array(array).has_fields) and (
        names := reinterpret.field_names(array, key)
    ) is not None:
        return reinterpret.get_fields(array, names)  # type: ignore[no-any-return]
    if (plain := advanced.locate_plain(array, key)) is not None:
        return plain.read()
    items = advanced.as_items(key)
    may_be_a_record = layout_of_array(array).has_fields and len(items) == array.ndim
    if may_be_a_record and all([type(x) is int or _is_integer(x) for x in items]):
        return get_item(array, tuple([int(x) for x in items]))
    found = advanced.masked_view(array, items)
    if found is None or not isinstance(found.mask, Array):
        return advanced.locate(array, items).read()
    if not settings.lazy or array._contents.shared or found.mask._contents.shared:
        return advanced.compact_along(*found)
    return masked.choose(*found, advanced.compact_along)


def set_item(array: Array, key: Any, value: Any) -> None:
    if layout_of_array(array).has_fields:
        if (names := reinterpret.field_names(array, key)) is not None:
            reinterpret.set_fields(array, names, ours(value))
            return
        array = opened(array)
    if (
        layout_of_array(array).scalar
        and isinstance(key, Array)
        and key.dtype == bool
        and not key.ndim
    ):
        # Dask's nanvar does ``n[n < 0] = nan`` to any sum that is not a ``numbers.Number``.
        changed = select_where(key, assignable(value, (), array.dtype), array)
        replace_contents(array, computed(converted(changed, layout_of_array(array)))._contents)
        return
    check_writeable(array)
    if not isinstance(value, (Handle, int, float)):
        value = ours(value)
    selection: Selection | None = _select(array, key)
    if selection is None:
        if isinstance(key, str):
            raise IndexError(f"an array of {array.dtype} has no fields to index with {key!r}")
        _set_advanced(array, key, value)
        return
    layout, offset, is_element = selection.layout, selection.offset, selection.is_element
    if is_element and not isinstance(value, (Handle, int, float)):
        value = _as_element(value, layout.dtype)
    elif is_element and isinstance(value, Handle) and layout_of_array(value).shape:
        raise ValueError("setting an array element with a sequence.")
    assign(new_view(array, layout, offset), value)


def _as_element(value: object, dtype: DType) -> object:
    """NumPy has rules of its own for what may go in a single element."""
    holder = np.empty(1, dtype)
    holder[0] = value
    return holder[0]


def _is_integer(item: Any) -> bool:
    return isinstance(item, (Array, np.ndarray)) and not item.ndim and item.dtype.kind != "b"


def _set_advanced(array: Array, key: Any, value: Any) -> None:
    is_number = type(value) in _PLAIN_NUMBERS
    plain = advanced.locate_plain(array, key) if is_number or isinstance(value, Array) else None
    if plain is not None and (is_number or value.ndim <= len(plain.layout.shape)):
        plain.write(assignable(value, plain.layout.shape, array.dtype))
        return
    items = advanced.as_items(key)
    is_element = len(items) == array.ndim and all(map(_is_integer, items))
    if is_element and not isinstance(value, Array):
        value = _as_element(value, array.dtype)
    if not isinstance(value, (Array, np.ndarray)):
        value = (
            as_array(value, array.dtype) if np.iterable(value) else np.asarray(value, array.dtype)
        )
    if is_element and value.ndim:
        raise ValueError("setting an array element with a sequence.")
    found = advanced.masked_view(array, items)
    if found is not None:
        if len(items) == 1 and not found.trailing and value.ndim > 1:
            raise TypeError(f"a mask over every axis takes a 0-d or 1-d value, not {value.ndim}-d")
        if _set_with_no_count(found, value):
            return
    selection = advanced.locate(array, items)
    shape = selection.layout.shape
    if value.ndim > len(shape) > 0 and 0 in value.shape[-len(shape) :]:
        value = value.reshape(value.shape[-len(shape) :])  # NumPy drops any spare axes of these
    selection.write(assignable(value, shape, array.dtype))


def _set_with_no_count(found: advanced.MaskedView, value: Any) -> bool:
    """Write through a mask as a select, if the value does not depend on how many are chosen."""
    view, mask, axis = found
    part = masked.masked_part(value)
    if part is None:
        if value.ndim > found.trailing:
            return False
        value = assignable(value, view.shape[view.ndim - found.trailing :], view.dtype)
    elif (
        isinstance(mask, Array)
        and part.mask is masked.frozen(mask)
        and (part.axis, part.values.ndim) == (axis, view.ndim)
        and broadcasts_to(part.values.shape, view.shape)
    ):
        value = assignable(part.values, view.shape, view.dtype)
    else:
        return False
    deliver(value, view, masked.spread(as_array(mask), found.trailing))
    return True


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
    if any([n != 1 for n in value.shape[:spare]]) or not broadcasts_to(value.shape[spare:], shape):
        raise ValueError(
            f"could not broadcast input array from shape {value.shape} into shape {shape}"
        )
    if value.dtype != dtype and (dtype.names or value.dtype.names):
        value = value.astype(dtype)
    check_cast(value.dtype, dtype)
    if isinstance(value, np.ndarray) and value.shape:
        value = upload(value)
    return value[(0,) * spare + (...,)] if spare else value


def _is_same_place(a: Handle, b: Handle) -> bool:
    return a._offset == b._offset and owner_of(a) is owner_of(b)


def assign(target: Handle, value: Any) -> None:
    """Do ``target[...] = value``."""
    layout: Layout = layout_of_array(target)
    if isinstance(value, Handle):
        source: Layout = layout_of_array(value)
        is_alike = source.dtype is layout.dtype or source.dtype == layout.dtype
        if not (is_alike and broadcasts_to(source.shape, layout.shape)):
            value = assignable(value, layout.shape, layout.dtype)
        # ``a[i] += 1`` ends by assigning a view to itself.
        elif _is_same_place(target, value) and layout.same_elements(source):
            return
    elif type(value) is _FLOAT64 and layout.dtype is FLOAT64:
        value = float(value)
    elif type(value) not in _PLAIN_NUMBERS or layout.dtype.kind not in "iuf":
        value = assignable(value, layout.shape, layout.dtype)
    copy_into(target, value)
