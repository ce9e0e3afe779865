"""Random integers, and the choices and orders that are made from them."""

from __future__ import annotations

import math
from collections.abc import MutableSequence
from typing import Any, cast

import numpy as np

from ..._core.array.array import Array, as_shape
from ..._core.array.bounds import bounded
from ..._core.calls import ufuncs
from ..._core.exchange.hidden import host_array
from ..._core.exchange.inputs import as_array, ours
from ..._core.indexing.gather import take_valid
from ..._core.types import ArrayLike, DTypeLike, HostArray, Out
from ..._ir.dtypes import BOOL, FLOAT64, INDEX, INTEGERS, NUMBERS, DType
from ..._ir.layout import Shape
from ..._ir.random_ops import WORD
from .._arguments import normalize_axis_index
from .._creation.filling import ones
from .._indexing.taking import take_along_axis
from .._reductions.folding import cumsum
from .._sorting.ordering import argsort, searchsorted
from ._arguments import (
    Size,
    check_out,
    check_target,
    delivered,
    finished,
    operand,
    shape_for,
    where_it_is,
)
from ._stream import Stream

# Choosing without replacement sorts the whole population, unless it is this large and this many
# times the sample. Then repeats are drawn and dropped, which saves work but waits for the device.
_LARGE_POPULATION = 1 << 16
_SPARSE_SAMPLE = 8
# Probabilities become whole multiples of 1 / this, so that their running total is exact.
_WEIGHT_SCALE = 2.0**62


def _bound(value: ArrayLike, less: int, name: str, dtype: DType) -> Array | HostArray:
    """Return ``value - less`` as an array of `dtype`, on the host or device as `value` is."""
    if isinstance(value := ours(value), Array):
        array: Array | HostArray = value if value.dtype.kind in "iu" else value.astype(INDEX)
    elif (array := np.asarray(value)).dtype.kind not in "iu":
        # Python's own integers, since 2**64 is a valid bound and fits no dtype.
        array = np.asarray(np.frompyfunc(int, 1, 1)(np.asarray(value, object)), object)
    least, most = (0, 1) if dtype == BOOL else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if array.size and (int(array.min()) - less < least or int(array.max()) - less > most):
        raise ValueError(f"{name} is out of bounds for {dtype}, or leaves nothing to draw")
    if array.dtype == object:
        return np.asarray(array - less, dtype)
    lowered: Array | HostArray = np.subtract(array.astype(WORD), less)
    return lowered.astype(dtype)


def integers(
    stream: Stream,
    low: ArrayLike,
    high: ArrayLike | None,
    size: Size,
    dtype: DTypeLike,
    endpoint: bool,
) -> Array:
    dtype = np.dtype(dtype)
    if dtype.kind not in "biu":
        raise TypeError(f"dtype must be an integer or bool, not {dtype}")
    if not dtype.isnative:
        raise ValueError(f"dtype must have native byte order, unlike {dtype}")
    if size is not None and 0 in as_shape(size):
        return Array(size, dtype)
    if high is None:
        low, high = 0, low
    if type(low) is int and type(high) is int:
        top, allowed = high - (not endpoint), INTEGERS.get(dtype, ())
        if low <= top and low in allowed and top in allowed:
            draws = stream.integers(shape_for(size), low, top, dtype)
            return finished(bounded(draws, low, top), size)
    low, last = _bound(low, 0, "low", dtype), _bound(high, 0 if endpoint else 1, "high", dtype)
    shape = shape_for(size, low, last)
    if (low > last).any():
        raise ValueError("low > high" if endpoint else "low >= high")
    draws = stream.integers(shape, operand(low), operand(last), dtype)
    if isinstance(low, np.ndarray) and isinstance(last, np.ndarray) and draws.size:
        bounded(draws, int(low.min()), int(last.max()))
    return finished(draws, size)


def _orders(stream: Stream, shape: Shape, axis: int = 0) -> Array:
    """Return a permutation along each line of `axis`. Random 64-bit sort keys almost never tie."""
    return argsort(stream.integers(shape, 0, 2**64 - 1, WORD), axis=axis)


def population(x: ArrayLike) -> Array | HostArray:
    """Return a device array, or a host array of what a device cannot hold, such as strings."""
    if isinstance(x := ours(x), Array):
        return x
    host = host_array(x)
    return as_array(host) if host.dtype.newbyteorder("=") in NUMBERS and host.ndim else host


def _taken(items: Array | HostArray, indices: Array, axis: int) -> Array | HostArray:
    if isinstance(items, Array):
        return take_valid(items, indices, axis)
    return items.take(np.asarray(indices), axis)


def permutation(stream: Stream, x: ArrayLike, axis: int) -> Array | HostArray:
    if isinstance(x, int | np.integer) or (
        isinstance(x, Array) and not x.ndim and x.dtype.kind in "iu"
    ):
        return _orders(stream, (max(int(x), 0),))
    items = population(x)
    axis = normalize_axis_index(axis, items.ndim)
    return _taken(items, _orders(stream, (items.shape[axis],)), axis)


def shuffle(stream: Stream, x: Array | HostArray | MutableSequence[Any], axis: int) -> None:
    length = len(x)
    if isinstance(items := ours(x), Array | np.ndarray):
        check_target(x, "x")
        axis = normalize_axis_index(axis, items.ndim)
        cast(Array, x)[...] = _taken(items, _orders(stream, (items.shape[axis],)), axis)
    elif axis != 0:
        raise NotImplementedError(f"axis must be 0 to shuffle a {type(x).__name__}")
    elif isinstance(x, MutableSequence):
        for place, item in enumerate([x[i] for i in _orders(stream, (length,)).tolist()]):
            x[place] = item
    else:
        raise TypeError(f"x must be an array or a mutable sequence, not {type(x).__name__}")


def permuted(stream: Stream, x: ArrayLike, axis: int | None, out: Out) -> Array | HostArray:
    items = population(x)
    if out is not None:
        check_out(out)
        if out.shape != items.shape:
            raise ValueError(f"out has shape {out.shape}, but x has {items.shape}")
        if not np.can_cast(items.dtype, out.dtype):
            raise TypeError(f"x of {items.dtype} cannot safely be put in an out of {out.dtype}")
    if axis is None:
        if not items.ndim:
            raise TypeError("x must have at least one axis")
        return delivered(permutation(stream, items.ravel(), 0).reshape(items.shape), out)
    axis = normalize_axis_index(axis, items.ndim)
    orders = _orders(stream, items.shape, axis)
    if isinstance(items, Array):
        return delivered(take_along_axis(items, orders, axis), out)
    return delivered(np.take_along_axis(items, np.asarray(orders), axis), out)


def _probabilities(p: ArrayLike, n: int, distinct: int) -> Array:
    """Check that `p` is a distribution over `n` items, at least `distinct` of them possible."""
    given = getattr(p, "dtype", FLOAT64)
    tolerance = math.sqrt(np.finfo(given if given.kind == "f" else FLOAT64).eps)
    p = where_it_is(p)
    if p.shape != (n,):
        raise ValueError(f"p must have shape ({n},), one entry for each item, not {p.shape}")
    total = float(np.where(p >= 0, p, np.nan).sum())
    if math.isnan(total):
        raise ValueError("probabilities must not be negative or NaN")
    if abs(total - 1) > tolerance:
        raise ValueError(f"probabilities must sum to 1, not {total}")
    if distinct and int((p > 0).sum()) < distinct:
        raise ValueError("p has fewer non-zero entries than size")
    return as_array(p)


def _weighted(stream: Stream, p: Array, shape: Shape) -> Array:
    totals = cumsum(ufuncs.ceil(p * _WEIGHT_SCALE).astype(INDEX))
    return searchsorted(totals, stream.integers(shape, 0, totals[-1] - 1, INDEX), side="right")


def _distinct(stream: Stream, n: int, count: int) -> Array:
    """Return at least `count` different integers below `n`, in random order."""
    if n < max(_LARGE_POPULATION, _SPARSE_SAMPLE * count):
        return _orders(stream, (n,))
    while True:  # twice as many as needed almost always leave enough
        drawn = stream.integers((2 * count,), 0, n - 1, INDEX)
        order = argsort(drawn, kind="stable")
        ascending = take_valid(drawn, order, 0)
        is_first = ones(drawn.shape, BOOL)
        is_first[order[1:]] = ascending[1:] != ascending[:-1]
        if (kept := drawn[is_first]).size >= count:
            return kept


def choice(
    stream: Stream, a: ArrayLike, size: Size, replace: bool, p: ArrayLike | None, axis: int
) -> Array | HostArray:
    items = population(a)
    shape = shape_for(size)
    count = math.prod(shape)
    if items.ndim:
        axis = normalize_axis_index(axis, items.ndim)
        n = items.shape[axis]
    elif isinstance(number := items.item(), int):
        n = number
    else:
        raise ValueError(f"a must be a sequence or an integer, not {type(number).__name__}")
    if count and not 0 < n <= 2**63:
        raise ValueError(f"a must have from 1 to 2**63 items to choose from, not {n}")
    if not replace and count > max(n, 0):
        raise ValueError(f"cannot choose {count} of {n} items when replace is False")
    if p is not None:
        p = _probabilities(p, n, 0 if replace else count)
    if not count:
        indices = Array(shape, INDEX)
    elif replace:
        indices = (
            stream.integers(shape, 0, n - 1, INDEX) if p is None else _weighted(stream, p, shape)
        )
    else:
        if p is None:
            order = _distinct(stream, n, count)
        else:
            # Sorting exponential draws with rates `p` is a weighted sample without replacement.
            order = argsort(ufuncs.log(-ufuncs.log(stream.open_uniform((n,)))) - ufuncs.log(p))
        indices = order[:count].reshape(shape).copy()
    chosen = _taken(items, indices, axis) if items.ndim else indices
    return finished(chosen, size) if isinstance(chosen, Array) else chosen
