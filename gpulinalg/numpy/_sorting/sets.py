"""Distinct elements, membership, and the set operations."""

from __future__ import annotations

import math
import operator
from functools import reduce
from typing import Literal, NamedTuple, SupportsIndex, overload

import numpy as np

from ..._core.array.array import Array
from ..._core.array.results import computed
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import take_valid, value_range
from ..._core.types import ArrayLike
from ..._ir.dtypes import BOOL, INDEX, NUMBERS
from ..._ir.step import SHORT
from .._arguments import normalize_axis_index
from .._creation.converting import ascontiguousarray
from .._creation.filling import empty, empty_like, zeros
from .._elementwise.selecting import flatnonzero, where
from .._reductions import folding
from .._reductions.folding import cumsum
from .._shapes.joining import concatenate
from .._shapes.moving import moveaxis
from .ordering import argsort, lexsort, searchsorted, sort

# Rows up to this wide take one sort for each column. Wider ones are halved in width first, which
# sorts more elements in far fewer launches.
_NARROW = 16
# `isin` compares each element with up to this many others, with no sort or synchronisation.
_FEW_MEMBERS = 32
# Bytes of lookup table that `isin` may use for each element it is given, to save a sort and a search.
_TABLE_BYTES = 8


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


class _Runs:
    """The elements of a vector, or the rows of a matrix, sorted so that equal ones form runs."""

    def __init__(self, items: Array, equal_nan: bool = False, with_order: bool = False) -> None:
        if items.ndim == 1 and not with_order and not items.dtype.names:
            self.sorted = sort(items)
        else:
            #: Where each sorted item came from. Equal items keep their order.
            self.order = _stable_order(items)
            self.sorted = computed(take_valid(items, self.order, 0))
        #: Whether each sorted item begins a run.
        self.begins = empty(len(items), BOOL)
        self.begins[:1] = True
        self.begins[1:] = _differ(self.sorted[:-1], self.sorted[1:], equal_nan)

    def starts(self) -> Array:
        return flatnonzero(self.begins)

    def counts(self, starts: Array) -> Array:
        counts = empty_like(starts)
        counts[:-1] = starts[1:] - starts[:-1]
        counts[-1:] = len(self.begins) - starts[-1:]
        return counts

    def ranks(self) -> Array:
        """Return the number of each item's run, in the order in which the items were given."""
        ranks = empty_like(self.order)
        ranks[self.order] = cumsum(self.begins, dtype=INDEX) - 1
        return ranks


def _picked(array: Array, places: Array) -> Array:
    """Gather now, since a lazy result would keep the whole sorted array alive."""
    why = "it is smaller than the sorted array that it is taken from"
    return computed(take_valid(array, places, 0), why)


def _as_rows(array: Array) -> Array:
    return array.reshape(len(array), math.prod(array.shape[1:]))


def _fields(records: Array) -> list[Array]:
    """Return each field."""
    for name in records.dtype.names or ():
        if records.dtype[name] not in NUMBERS:
            raise TypeError(f"the field {name!r} of {records.dtype} is not one number")
    return [as_array(records[name]) for name in records.dtype.names or ()]


def _differ(before: Array, after: Array, equal_nan: bool) -> Array:
    """Return whether each item differs from the one before it in sorted order."""
    if before.dtype.names:
        pairs = zip(_fields(before), _fields(after), strict=True)
        return reduce(operator.or_, (_differ(*pair, False) for pair in pairs))
    differ = before != after
    if before.ndim > 1:
        return folding.any(differ, tuple(range(1, before.ndim)))
    # NaNs sort last, so whatever follows one is another.
    return differ & ~ufuncs.isnan(before) if equal_nan and before.dtype.kind in "fc" else differ


def _keys(items: Array) -> list[Array]:
    """Return a few vectors, the most significant first, that sort as the items do."""
    if items.dtype.names:
        elements = [items] if items.ndim == 1 else _as_rows(items).T
        return [field for element in elements for field in _fields(element)]
    if items.ndim == 1:
        return [items]
    rows = _as_rows(items)
    if not rows.size:
        return [zeros(len(rows), BOOL)]
    while rows.shape[1] > _NARROW:
        # The ranks of two neighbouring columns fit in one integer.
        ranks = _Runs(rows.ravel(), True, True).ranks().reshape(rows.shape)
        rows = ranks[:, ::2] * ranks.size
        rows[:, : ranks.shape[1] // 2] += ranks[:, 1::2]
    if rows.dtype.kind in "iu":
        # Small integers, such as the corners of a mesh's edges, are the digits of one key.
        low, high = value_range(rows)
        base, largest = high - low + 1, np.iinfo(INDEX).max
        if base ** rows.shape[1] <= largest and high <= largest:
            key, *digits = (column.astype(INDEX) - low for column in rows.T)
            for digit in digits:
                key = key * base + digit
            return [key]
    return list(rows.T)


def _stable_order(items: Array) -> Array:
    keys = _keys(items)
    return argsort(keys[0], kind="stable") if len(keys) == 1 else lexsort(keys[::-1])


@overload
def unique(
    ar: ArrayLike,
    return_index: Literal[False] = ...,
    return_inverse: Literal[False] = ...,
    return_counts: Literal[False] = ...,
    axis: SupportsIndex | None = ...,
    *,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> Array: ...
@overload
def unique(
    ar: ArrayLike,
    return_index: Literal[True],
    return_inverse: bool = ...,
    return_counts: bool = ...,
    axis: SupportsIndex | None = ...,
    *,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> tuple[Array, ...]: ...
@overload
def unique(
    ar: ArrayLike,
    return_index: bool = ...,
    *,
    return_inverse: Literal[True],
    return_counts: bool = ...,
    axis: SupportsIndex | None = ...,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> tuple[Array, ...]: ...
@overload
def unique(
    ar: ArrayLike,
    return_index: bool = ...,
    return_inverse: bool = ...,
    *,
    return_counts: Literal[True],
    axis: SupportsIndex | None = ...,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> tuple[Array, ...]: ...
@overload
def unique(
    ar: ArrayLike,
    return_index: bool = ...,
    return_inverse: bool = ...,
    return_counts: bool = ...,
    axis: SupportsIndex | None = ...,
    *,
    equal_nan: bool = ...,
    sorted: bool = ...,
) -> Array | tuple[Array, ...]: ...
def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Array | tuple[Array, ...]:
    """Return the distinct elements, or the distinct slices along `axis`.

    On request, also where each first occurs, which of them each item of `ar` is, and how often
    each occurs. ``sorted=False`` allows any order, and the quickest here is the sorted one.

    >>> gl.unique_cuda([3, 1, 3], return_counts=True)
    (array([1, 3]), array([1, 2]))
    """
    array = as_array(ar)
    if axis is None:
        axis, items, shape = 0, array.reshape(-1), array.shape
    else:
        axis = normalize_axis_index(axis, array.ndim)
        items, shape = moveaxis(array, axis, 0), (array.shape[axis],)
    runs = _Runs(items, equal_nan, return_index or return_inverse)
    starts = runs.starts()
    values = _picked(runs.sorted, starts)
    results = [moveaxis(ascontiguousarray(values), 0, axis) if values.ndim > 1 else values]
    if return_index:
        results.append(_picked(runs.order, starts))
    if return_inverse:
        results.append(runs.ranks().reshape(shape))
    if return_counts:
        results.append(runs.counts(starts))
    return tuple(results) if len(results) > 1 else results[0]


def unique_all(x: ArrayLike) -> UniqueAllResult:
    """Return the distinct elements, their first positions, the inverse and the counts.

    >>> gl.unique_all_cuda([3, 1, 3]).indices
    array([1, 0])
    """
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: ArrayLike) -> UniqueCountsResult:
    """Return the distinct elements, and how often each occurs. Every NaN is distinct.

    >>> gl.unique_counts_cuda([3, 1, 3]).counts
    array([1, 2])
    """
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike) -> UniqueInverseResult:
    """Return the distinct elements, and the indices into them that make `x` again.

    >>> gl.unique_inverse_cuda([3, 1, 3]).inverse_indices
    array([1, 0, 1])
    """
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: ArrayLike) -> Array:
    """Return the distinct elements. Every NaN is distinct.

    >>> gl.unique_values_cuda([3, 1, 3])
    array([1, 3])
    """
    return unique(x, equal_nan=False)


def _pooled(a: ArrayLike, b: ArrayLike) -> Array:
    return concatenate([as_array(a).reshape(-1), as_array(b).reshape(-1)])


def _found_by_comparing(elements: Array, members: Array) -> Array:
    # A few at a time, since a short reduction is unrolled and fuses with whatever follows.
    found = folding.any(elements[..., None] == members[:SHORT], -1)
    for start in range(SHORT, len(members), SHORT):
        found = found | folding.any(elements[..., None] == members[start : start + SHORT], -1)
    return found


def _found_in_table(elements: Array, members: Array, low: int, high: int) -> Array:
    table = zeros(high - low + 1, BOOL)
    table[members.astype(INDEX, copy=False) - low] = True
    inside = (elements >= low) & (elements <= high)
    places = where(inside, elements.astype(INDEX, copy=False) - low, 0)
    return inside & take_valid(table, places, 0)


def _found_by_searching(elements: Array, members: Array) -> Array:
    members = sort(members)
    # Leaving out the last member keeps every place in range.
    return take_valid(members, searchsorted(members[:-1], elements), 0) == elements


def _found(elements: Array, members: Array, may_tabulate: bool) -> Array:
    if not elements.size or not members.size:
        return zeros(elements.shape, BOOL)
    if elements.dtype.names or members.dtype.names:
        ranks = _Runs(_pooled(elements, members)).ranks()
        return _found(ranks[: elements.size].reshape(elements.shape), ranks[elements.size :], True)
    if len(members) <= _FEW_MEMBERS:
        return _found_by_comparing(elements, members)
    common = np.promote_types(elements.dtype, members.dtype)
    if common.kind == "f" and elements.dtype.kind in "iu" and members.dtype.kind in "iu":
        # No dtype holds both int64 and uint64, but only members that both can hold may match.
        members = members[(members >= 0) & (members <= np.iinfo(elements.dtype).max)]
        return _found(elements, members.astype(elements.dtype), may_tabulate)
    elements, members = as_array(elements, common), as_array(members, common)
    if may_tabulate and common.kind in "iu":
        low, high = value_range(members)
        is_compact = high - low < _TABLE_BYTES * (elements.size + members.size)
        if is_compact and high <= np.iinfo(INDEX).max:
            return _found_in_table(elements, members, low, high)
    return _found_by_searching(elements, members)


def isin(
    element: ArrayLike,
    test_elements: ArrayLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Literal["sort", "table"] | None = None,
) -> Array:
    """Return whether each element is among `test_elements`.

    `assume_unique` and `kind` never change the answer. ``kind="sort"`` rules out a lookup table,
    which otherwise serves for integers in a compact range.

    >>> gl.isin_cuda([1, 2, 3], [3, 1])
    array([ True, False,  True])
    """
    if kind not in (None, "sort", "table"):
        raise ValueError(f"kind must be None, 'sort' or 'table', not {kind!r}")
    elements, members = as_array(element), as_array(test_elements).reshape(-1)
    if kind == "table" and not {elements.dtype.kind, members.dtype.kind} <= set("biu"):
        raise ValueError("kind='table' is only for arrays of bool or integers")
    found = _found(elements if elements.ndim else elements[None], members, kind != "sort")
    found = ascontiguousarray(~found if invert else found)
    return found if elements.ndim else found.reshape(())


def _as_set(a: ArrayLike, assume_unique: bool) -> Array:
    return as_array(a).reshape(-1) if assume_unique else unique(a)


@overload
def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = ..., return_indices: Literal[False] = ...
) -> Array: ...
@overload
def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = ..., *, return_indices: Literal[True]
) -> tuple[Array, Array, Array]: ...
@overload
def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = ..., return_indices: bool = ...
) -> Array | tuple[Array, Array, Array]: ...
def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False
) -> Array | tuple[Array, Array, Array]:
    """Return the sorted values that are in both arrays, and on request their first positions.

    >>> gl.intersect1d_cuda([3, 1, 2, 3], [4, 3, 1])
    array([1, 3])
    """
    has_repeats = return_indices and not assume_unique
    if has_repeats:
        (a, a_places), (b, b_places) = unique(ar1, True), unique(ar2, True)
    else:
        a, b = _as_set(ar1, assume_unique), _as_set(ar2, assume_unique)
    runs = _Runs(_pooled(a, b), with_order=return_indices)
    # A shared value is a run of two: the one from `a`, then the one from `b`.
    pairs = flatnonzero(~runs.begins[1:])
    values = _picked(runs.sorted, pairs)
    if not return_indices:
        return values
    in_a, in_b = _picked(runs.order, pairs), _picked(runs.order, pairs + 1) - len(a)
    # These are checked: two values of one array may be equal in the dtype that both share.
    return (values, a_places[in_a], b_places[in_b]) if has_repeats else (values, in_a, in_b)


def union1d(ar1: ArrayLike, ar2: ArrayLike) -> Array:
    """Return the sorted values that are in either array.

    >>> gl.union1d_cuda([3, 1], [2, 3])
    array([1, 2, 3])
    """
    return unique(_pooled(ar1, ar2))


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """Return the values of `ar1` that are not in `ar2`, sorted unless `assume_unique` is set.

    >>> gl.setdiff1d_cuda([3, 1, 2, 3], [2])
    array([1, 3])
    """
    values = _as_set(ar1, assume_unique)
    return _picked(values, flatnonzero(isin(values, ar2, invert=True)))


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """Return the sorted values that are in just one of the arrays.

    >>> gl.setxor1d_cuda([3, 1], [2, 3])
    array([1, 2])
    """
    runs = _Runs(_pooled(_as_set(ar1, assume_unique), _as_set(ar2, assume_unique)))
    alone = runs.begins.copy()
    alone[:-1] &= runs.begins[1:]
    return _picked(runs.sorted, flatnonzero(alone))
