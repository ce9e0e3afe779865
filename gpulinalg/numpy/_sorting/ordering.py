"""Sorting and searching."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Literal, SupportsIndex, TypeAlias

import numpy as np

from ..._backends import backend
from ..._core.array.array import Array
from ..._core.array.bounds import bounded
from ..._core.array.results import converted, new_empty
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import gather, in_bounds, look_up, offsets_in, take_valid, value_range
from ..._core.types import ArrayLike, AxisLike
from ..._ir.dtypes import BOOL, INDEX, device_dtype
from ..._ir.layout import copy_axes, dense
from ..._ir.lookups import SEARCH
from ..._lazy.submit import submit
from ..._settings import fusing
from .._arguments import normalize_axis_index
from .._creation.converting import ascontiguousarray
from .._creation.filling import empty, zeros
from .._elementwise.selecting import nonzero
from .._shapes.joining import stack
from .._shapes.moving import atleast_1d, moveaxis

SortKind: TypeAlias = Literal["quicksort", "mergesort", "heapsort", "stable"]

# Positions within a row are 32-bit in the sorting kernels.
_LONGEST_ROW = 2**31 - 1


def _sort_real_rows(rows: Array, want_order: bool) -> Array:
    length = rows.shape[-1]
    if length > _LONGEST_ROW:
        raise ValueError(
            f"an axis of {length:,} is too long to sort: the limit is {_LONGEST_ROW:,}"
        )
    rows = ascontiguousarray(rows)
    result = new_empty(dense(rows.shape, INDEX if want_order else rows.dtype))
    if rows.size:
        how = rows.dtype, (rows.size // length, length)
        targets = [None, result] if want_order else [result, None]
        submit(
            backend().sort, *how, reads=[rows], writes=targets, why="it is sorted", may_wait=True
        )
    return bounded(result, 0, length - 1, result.size == length) if want_order else result


def _in_order(rows: Array, order: Array) -> Array:
    offsets = offsets_in(rows, [*range(rows.ndim - 1), order], order.shape)
    return gather(rows, offsets, dense(order.shape, rows.dtype))


def _order_of(keys: list[Array]) -> Array:
    """Return the stable order of the rows by several keys, of which the last counts most."""
    parts: list[Array] = []
    for key in keys:
        if key.dtype.kind == "V":
            raise TypeError(f"an array of the structured dtype {key.dtype} cannot be sorted")
        if key.dtype.kind == "c":
            # Numbers with a NaN part come last, grouped by which part it is.
            group = ufuncs.isnan(key.real).astype("u1") * 2 + ufuncs.isnan(key.imag)
            parts += [key.imag, key.real, group]
        else:
            parts.append(key)
    order = _sort_real_rows(parts[0], True)
    for part in parts[1:]:
        order = _in_order(order, _sort_real_rows(_in_order(part, order), True))
    return order


def _as_rows(a: ArrayLike, axis: SupportsIndex | None) -> tuple[Array, int]:
    array = as_array(a)
    if axis is None:
        return array.ravel(), 0
    axis = normalize_axis_index(operator.index(axis), array.ndim)
    return moveaxis(array, axis, -1), axis


def _check_method(kind: SortKind | None, order: object, stable: bool | None) -> None:
    """Let NumPy check `kind` and `stable`, which change nothing: the sort is always stable."""
    if order is not None:
        raise ValueError("order is not supported: sort by each field with lexsort")
    np.empty(0).sort(kind=kind, stable=stable)


def _descending(rows: Array) -> Array:
    """Return keys whose ascending order is the rows' descending one, still with NaN last."""
    return -rows if rows.dtype.kind in "fc" else ~rows


def sort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: SortKind | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> Array:
    """Return a copy sorted along an axis, with NaN last.

    >>> gl.sort_cuda([3.0, np.nan, 1.0])
    array([ 1.,  3., nan])
    """
    _check_method(kind, order, stable)
    array = as_array(a)
    rows, place = _as_rows(array, axis)
    if rows.dtype.kind in "cV" or descending:
        result = _in_order(rows, _order_of([_descending(rows) if descending else rows]))
    else:
        result = _sort_real_rows(rows, False)
    if axis is None or (place == rows.ndim - 1 and array._layout.c_contiguous):
        return result
    layout = dense(array.shape, array.dtype, copy_axes(array._layout))
    return converted(moveaxis(result, -1, place), layout)


def argsort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: SortKind | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> Array:
    """Return the indices that sort along an axis. Equal elements keep their order.

    >>> gl.argsort_cuda([2, 1, 2, 1])
    array([1, 3, 0, 2])
    """
    _check_method(kind, order, stable)
    rows, place = _as_rows(atleast_1d(a), axis)
    result = _order_of([_descending(rows) if descending else rows])
    return ascontiguousarray(moveaxis(result, -1, place)) if place < rows.ndim - 1 else result


def sort_complex(a: ArrayLike) -> Array:
    """Return the values as complex numbers, sorted by real part and then imaginary.

    >>> gl.sort_complex_cuda([2, 1])
    array([1.+0.j, 2.+0.j])
    """
    result = sort(a)
    return result.astype(np.sort_complex(np.empty(0, result.dtype)).dtype, copy=False)


def lexsort(keys: Iterable[ArrayLike], axis: SupportsIndex = -1) -> Array:
    """Return the indices that sort by several keys, of which the last counts most.

    >>> gl.lexsort_cuda([[1, 0, 2], [5, 5, 4]])
    array([2, 1, 0])
    """
    arrays = [as_array(key) for key in keys]
    if not arrays:
        raise TypeError("need sequence of keys with len > 0 in lexsort")
    if any(array.shape != arrays[0].shape for array in arrays):
        raise ValueError("all keys need to be the same shape")
    if not arrays[0].ndim:
        return zeros((), INDEX)[()]
    rows, places = zip(*(_as_rows(array, operator.index(axis)) for array in arrays), strict=True)
    return ascontiguousarray(moveaxis(_order_of(list(rows)), -1, places[0]))


def _check_kth(a: Array, kth: ArrayLike, axis: SupportsIndex | None, kind: str) -> None:
    if kind != "introselect":
        raise ValueError(f"kind must be 'introselect', not {kind!r}")
    length, kth = _as_rows(a, axis)[0].shape[-1], np.asarray(kth)
    if kth.dtype.kind not in "iu":
        raise (ValueError if kth.dtype == BOOL else TypeError)("Partition index must be integer")
    if kth.ndim > 1:
        raise ValueError("kth must be an integer or a sequence of them")
    if a.size and ((kth < -length) | (kth >= length)).any():
        raise ValueError(f"kth(={kth}) out of bounds ({length})")


def partition(
    a: ArrayLike,
    kth: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: Literal["introselect"] = "introselect",
    order: None = None,
    descending: bool | None = None,
) -> Array:
    """Return a copy with each `kth` element in its sorted place. It sorts the whole axis.

    >>> gl.partition_cuda([3, 1, 2], 1)[1]
    np.int64(2)
    """
    array = as_array(a)
    _check_kth(array, kth, axis, kind)
    return sort(array, axis, order=order, descending=descending)


def argpartition(
    a: ArrayLike,
    kth: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: Literal["introselect"] = "introselect",
    order: None = None,
    descending: bool | None = None,
) -> Array:
    """Return the indices that `partition` would put in each place.

    >>> gl.argpartition_cuda([3, 1, 2], 0)[0]
    np.int64(1)
    """
    array = atleast_1d(a)
    _check_kth(array, kth, axis, kind)
    return argsort(array, axis, order=order, descending=descending)


def searchsorted(
    a: ArrayLike,
    v: ArrayLike,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Array:
    """Return where each of `v` belongs in the sorted vector `a`.

    >>> gl.searchsorted_cuda([1, 2, 2, 3], [2, 9], side="right")
    array([3, 4])
    """
    table, values = as_array(a), as_array(v)
    if table.ndim != 1:
        raise ValueError(f"the sorted array must have one dimension, not {table.ndim}")
    if side not in ("left", "right"):
        raise ValueError(f"search side must be 'left' or 'right' (got {side!r})")
    if sorter is not None:
        sorter = as_array(sorter)
        if sorter.dtype.kind not in "iu" or sorter.ndim != 1:
            raise TypeError("sorter must be a vector of integers")
        if sorter.size != table.size:
            raise ValueError("sorter.size must equal a.size")
        if sorter.size and not 0 <= value_range(sorter)[0] <= value_range(sorter)[1] < table.size:
            raise ValueError("Sorter index out of range.")
        table = take_valid(table, in_bounds(sorter, table.size, 0), 0)
    dtype = device_dtype(np.promote_types(table.dtype, values.dtype))
    layout = dense(values.shape, INDEX, None, True)
    if not table.size:
        return converted(0, layout)
    table = ascontiguousarray(table, dtype)
    return look_up(SEARCH[side], table, [table.size, values], [INDEX, dtype], layout)


def argwhere(a: ArrayLike) -> Array:
    """Return a row of indices for each element that is not zero.

    >>> gl.argwhere_cuda([[0, 3]])
    array([[0, 1]])
    """
    array = as_array(a)
    if not array.ndim:
        return empty((int(bool(array)), 0), INDEX)
    return stack(nonzero(array)).T


@template
def count_nonzero(a: ArrayLike, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """Count the elements that are not zero, over the given axes.

    >>> gl.count_nonzero_cuda([0, 2, 3])
    np.int64(2)
    """
    with fusing():
        mask = as_array(as_array(a), BOOL)
    return mask.sum(axis, keepdims=keepdims)
