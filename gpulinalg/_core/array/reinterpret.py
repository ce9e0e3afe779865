"""Views of the same bytes under another dtype: ``Array.view``, and records and their fields."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._ir.dtypes import DType, device_dtype
from ..._ir.layout import Layout, dense, layout_of
from ..._lazy.node import new_handle, owner_of
from .array import Array
from .results import array_type, computed, converted
from .unaligned import as_given, field, fields_asked, fields_of, retyped


def record_at(array: Array, layout: Layout, offset: int) -> Array:
    """Return one record. It is a scalar, but like ``numpy.void`` it is also a view."""
    scalar = layout_of((), (), layout.dtype, True, layout.writeable)
    return new_handle(array_type(), scalar, owner_of(array), array._offset + offset)


def native_dtype(spec: Any) -> DType:
    """Return the dtype as which to read a device's bytes."""
    dtype = device_dtype(spec)
    if dtype != spec:
        raise ValueError("a device array has native byte order only")
    return dtype


def view_as(array: Array, spec: Any) -> Any:
    whole, shape, strides = np.dtype(spec), array.shape, array.strides
    inner = dense(whole.shape, native_dtype(whole.base))
    if whole.itemsize != array.itemsize:
        if not shape:
            raise ValueError("a 0-d array can only be viewed as a dtype of the same size")
        if whole.shape:
            raise ValueError(f"the subarray dtype {whole} must have the size of {array.dtype}")
        if shape[-1] != 1 and array.size and strides[-1] != array.itemsize:
            raise ValueError(
                "To change to a dtype of a different size, the last axis must be contiguous"
            )
        length, rest = divmod(shape[-1] * array.itemsize, whole.itemsize)
        if rest or (whole.itemsize < array.itemsize and array.itemsize % whole.itemsize):
            raise ValueError(f"the last axis of {array.dtype} does not divide into {whole}")
        shape, strides = (*shape[:-1], length), (*strides[:-1], whole.itemsize)
    view = retyped(array, shape + inner.shape, strides + inner.strides, inner.dtype, 0)
    return as_given(array, view)


def bytes_at(array: Array, spec: Any, offset: int) -> Any:
    """Return a view of part of each element, as ``getfield`` does."""
    dtype = native_dtype(spec)
    if not 0 <= offset <= array.itemsize - dtype.itemsize:
        raise ValueError(f"{dtype} at byte {offset} does not lie inside {array.dtype}")
    return retyped(array, array.shape, array.strides, dtype, offset)


def field_names(array: Array, key: object) -> str | list[str] | None:
    """Return the name or the names of the fields that an index asks for, if it asks for any."""
    return fields_asked(key, array.dtype, array._layout.scalar)


def get_fields(array: Array, names: str | list[str]) -> Any:
    return fields_of(array, array.dtype, names)


def set_fields(array: Array, names: str | list[str], value: Any) -> None:
    if isinstance(names, str):
        field(array, array.dtype, names)[...] = value
        return
    dtype = array.dtype[names]
    if not hasattr(value, "dtype"):
        value = np.asarray(value, dtype)
    for name, part in zip(names, _parts_for(dtype, value), strict=True):
        # Whatever has no axes for a subarray is repeated along them.
        spare = max(dtype[name].ndim + value.ndim - part.ndim, 0)
        field(array, array.dtype, name)[...] = part[(..., *[None] * spare)]


def cast_records(array: Array, layout: Layout, casting: Any) -> Array:
    """Return a cast to or from records, made a field at a time."""
    source, target = array.dtype, layout.dtype
    if not np.can_cast(source, target, casting):
        raise TypeError(
            f"Cannot cast array data from {source!r} to {target!r} according to the rule {casting!r}"
        )
    result = computed(converted(np.zeros((), target), layout))
    if target.names:
        set_fields(result, list(target.names), array)
    else:
        result[...] = get_fields(array, (source.names or ())[0])
    return as_given(array, result)  # type: ignore[no-any-return]


def _parts_for(dtype: DType, value: Any) -> list[Any]:
    """Return what each field gets when an array is cast to records. Fields pair up by position."""
    count, given = len(dtype.names or ()), value.dtype.names
    if given and len(given) != count:
        raise TypeError(f"Cannot cast array data from {value.dtype!r} to {dtype!r}")
    return [value[name].copy() for name in given] if given else [value] * count
