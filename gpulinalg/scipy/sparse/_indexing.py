"""Choosing rows, columns and single entries of a CSR array."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import in_bounds, positions
from ..._ir.dtypes import INDEX
from ...numpy._creation.filling import empty, ones
from ...numpy._creation.ranges import arange
from ...numpy._elementwise.selecting import flatnonzero, where
from ...numpy._shapes.moving import broadcast_arrays
from ._pattern import Pattern, picked
from ._types import Index

if TYPE_CHECKING:
    from ._formats import csr_array


def _is_whole(item: Index | None, n: int) -> bool:
    return isinstance(item, slice) and range(n)[item] == range(n)


def _positions(item: Index | None, n: int, axis: int) -> Array:
    if _is_whole(item, n):
        return empty(0, INDEX)  # it is never looked at, and a row may be very long
    if isinstance(item, slice):
        return arange(*item.indices(n))
    if item is None:
        raise IndexError("a sparse array has two dimensions, and cannot be given another")
    try:
        index = as_array(item)
    except TypeError as error:
        raise IndexError(f"indices must be integers, slices or masks: {error}") from None
    if index.dtype.kind == "b":
        if index.shape != (n,):
            raise IndexError(f"a mask for axis {axis} must have shape ({n},), not {index.shape}")
        return flatnonzero(index)
    if index.size and index.dtype.kind not in "iu":
        raise IndexError(f"indices must be integers, slices or masks, not {index.dtype}")
    return in_bounds(index, n, axis)


def _rows(a: csr_array, rows: Array) -> csr_array:
    starts, _, places = a._pattern.select_rows(rows)
    pattern = Pattern((len(rows), a.shape[1]), starts, picked(a._pattern.columns, places))
    return a._make(picked(a.data, places), pattern)


def _entries(a: csr_array, rows: Array, columns: Array) -> Array:
    try:
        rows, columns = broadcast_arrays(rows, columns)
    except ValueError as error:
        raise IndexError(f"shape mismatch: the indexing arrays' {error}") from None
    # Each pair's row is laid out in turn, and the entries in its column are added up.
    starts, owner, places = a._pattern.select_rows(rows.ravel())
    is_wanted = picked(a._pattern.columns, places) == picked(columns.ravel(), owner)
    values = where(is_wanted, picked(a.data, places), a.dtype.type(0))
    sums = Pattern((rows.size, len(places)), starts, positions(len(places)))
    return sums.multiply(values, ones(len(places), a.dtype), a.dtype).reshape(rows.shape)[()]


def select(a: csr_array, key: Index | tuple[Index, ...]) -> csr_array | Array:
    items = list(key) if isinstance(key, tuple) else [key]
    given = [item for item in items if item is not ...]
    if len(given) > 2 or len(items) - len(given) > 1:
        raise IndexError(f"too many indices for a sparse array: {len(items)}")
    rest = [slice(None)] * (2 - len(given))
    items = rest + given if items and items[0] is ... else given + rest
    rows, columns = (_positions(items[axis], a.shape[axis], axis) for axis in (0, 1))
    has_slice = any(isinstance(item, slice) for item in items)
    if (
        not has_slice
        and rows.shape[1:] == (1,)
        and columns.ndim
        and columns.shape[:-1] in ((), (1,))
    ):  # as from ix_
        rows, columns = rows.ravel(), columns.ravel()
    elif not has_slice:
        return _entries(a, rows, columns)
    if not rows.ndim or not columns.ndim:
        raise NotImplementedError(
            "sparse arrays have two dimensions: choose one row or column by a list, as in a[[0]]"
        )
    if rows.ndim > 1 or columns.ndim > 1:
        raise IndexError("an index array beside a slice must have one dimension")
    a = a.copy() if _is_whole(items[0], a.shape[0]) else _rows(a, rows)
    return a if _is_whole(items[1], a.shape[1]) else _rows(a.T, columns).T
