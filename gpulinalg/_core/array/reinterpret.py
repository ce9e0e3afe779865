"""Views of the same bytes under another dtype: ``Array.view`` and the fields of records."""

from __future__ import annotations

from typing import Any

from ..._ir.dtypes import DType, device_dtype, is_addressable
from ..._ir.layout import Shape, dense, layout_of
from .array import Array
from .results import new_view


def _retyped(array: Array, shape: Shape, strides: Shape, dtype: DType, offset: int) -> Array:
    """Kernels index whole, aligned elements, so a view that has others is refused."""
    layout = layout_of(shape, strides, dtype, False, array._layout.writeable)
    if layout.size and not is_addressable(
        dtype, array._offset + offset, layout.strides_over(shape)
    ):
        raise ValueError(f"a device array cannot view elements of {dtype} that are not aligned")
    view = new_view(array, layout, offset)
    return view[()] if array._layout.scalar and not shape else view


def view_as(array: Array, spec: Any) -> Array:
    dtype, shape, strides = device_dtype(spec), array.shape, array.strides
    if not dtype.isnative or dtype != spec:
        raise ValueError("a device array has native byte order only")
    if dtype.itemsize != array.itemsize:
        if not shape:
            raise ValueError("a 0-d array can only be viewed as a dtype of the same size")
        if shape[-1] != 1 and array.size and strides[-1] != array.itemsize:
            raise ValueError(
                "To change to a dtype of a different size, the last axis must be contiguous"
            )
        length, rest = divmod(shape[-1] * array.itemsize, dtype.itemsize)
        if rest or max(dtype.itemsize, array.itemsize) % min(dtype.itemsize, array.itemsize):
            raise ValueError(f"the last axis of {array.dtype} does not divide into {dtype}")
        shape, strides = (*shape[:-1], length), (*strides[:-1], dtype.itemsize)
    return _retyped(array, shape, strides, dtype, 0)


def field(array: Array, name: str) -> Array:
    fields = array.dtype.fields
    if fields is None:
        raise IndexError(f"an array of {array.dtype} has no fields to index with {name!r}")
    if name not in fields:
        raise ValueError(f"no field of name {name}")
    dtype, offset = fields[name][:2]
    inner = dense(dtype.shape, device_dtype(dtype.base))
    return _retyped(
        array, array.shape + inner.shape, array.strides + inner.strides, inner.dtype, offset
    )
