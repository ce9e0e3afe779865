"""What an index into a sparse array chooses."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import in_bounds
from ...numpy._elementwise.selecting import flatnonzero
from ...numpy._shapes.moving import broadcast_arrays
from ._container import issparse, on_device
from ._csr import Choice
from ._types import Index, Key


class Block(NamedTuple):
    """Every pair of some rows and some columns."""

    rows: Choice
    columns: Choice
    #: The shape that NumPy's indexing would give.
    shape: tuple[int, ...]
    has_slice: bool


class Pairs(NamedTuple):
    """Single elements, whose rows and columns have one shape."""

    rows: Array
    columns: Array


def _as_index(item: Index) -> Array:
    try:
        index = as_array(item)
    except (TypeError, ValueError) as error:
        raise IndexError(f"indices must be integers, slices or masks: {error}") from None
    if index.size and index.dtype.kind not in "biu":
        raise IndexError(f"indices must be integers, slices or masks, not {index.dtype}")
    return index


def _choice(item: slice | Array, n: int, axis: int) -> Choice:
    if isinstance(item, slice):
        return range(n)[item]
    if item.dtype.kind != "b":
        return in_bounds(item, n, axis)
    if item.shape != (n,):
        raise IndexError(f"a mask for axis {axis} must have shape ({n},), not {item.shape}")
    return flatnonzero(item)


def _items(key: Key, shape: tuple[int, ...]) -> list[slice | Array | None]:
    """Return an index for each axis, and None for each new one."""
    items: list[slice | Array | None] = []
    gaps = []
    for item in key if isinstance(key, tuple) else [key]:
        if item is ...:
            gaps.append(len(items))
        elif item is None or isinstance(item, slice):
            items.append(item)
        else:
            index = on_device(item) if issparse(item) else _as_index(item)
            if isinstance(index, Array) and (index.dtype.kind != "b" or index.ndim < 2):
                items.append(index)
            elif index.dtype.kind == "b" and index.shape == shape:
                items += index.nonzero()
            else:
                raise IndexError(
                    f"a mask of all axes must be bool and of {shape}, not {index.shape}"
                )
    missing = len(shape) - sum(item is not None for item in items)
    if missing < 0 or len(gaps) > 1:
        raise IndexError(f"too many indices for a sparse array of shape {shape}")
    at = gaps[0] if gaps else len(items)
    return [*items[:at], *[slice(None)] * missing, *items[at:]]


def chosen(key: Key, shape: tuple[int, ...]) -> Block | Pairs:
    """A vector counts as a matrix of one row."""
    items = _items(key, shape)
    given = [item for item in items if item is not None]
    choices = [_choice(item, shape[axis], axis) for axis, item in enumerate(given)]
    shapes = iter([(len(x),) if isinstance(x, range) else x.shape for x in choices])
    result = tuple(n for item in items for n in ((1,) if item is None else next(shapes)))
    rows, columns = choices if len(shape) == 2 else (as_array(0), choices[0])
    if isinstance(rows, range) or isinstance(columns, range) or len(given) < len(items):
        if len(result) > 2 or any(np.ndim(x) > 1 for x in choices if isinstance(x, Array)):
            raise IndexError(f"this index would give a sparse array of shape {result}")
        rows, columns = (x if isinstance(x, range) else x.ravel() for x in (rows, columns))
        return Block(rows, columns, result, True)
    if rows.shape[1:] == (1,) and columns.ndim and columns.shape[:-1] in ((), (1,)):  # as from ix_
        return Block(rows.ravel(), columns.ravel(), (rows.size, columns.size), False)
    if {rows.ndim, columns.ndim} == {0, 1}:
        return Block(rows.ravel(), columns.ravel(), result, False)
    try:
        return Pairs(*broadcast_arrays(rows, columns))
    except ValueError as error:
        raise IndexError(f"shape mismatch: the indexing arrays' {error}") from None
