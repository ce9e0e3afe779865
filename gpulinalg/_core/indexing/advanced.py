"""Indexing with integer arrays and masks."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..._backends import backend
from ..._backends.base import lock
from ..._ir import views
from ..._ir.dtypes import BOOL, INDEX
from ..._ir.layout import CACHE_SIZE, Layout, Shape, broadcast_shapes, dense, result_axes
from ..._ir.reductions import ALL, SUM
from ..._lazy.gate import flush
from ..._lazy.record import source_of
from ..._settings import fusing
from ..array.array import Array
from ..array.bounds import bounded, is_distinct
from ..array.results import computed, converted, new_view
from ..array.routines import by_routine
from ..array.templates import template
from ..array.tracing import Constant
from ..calls import ufuncs
from ..calls.masked import Masked
from ..calls.reduce import reduce
from ..exchange.inputs import as_array, ours
from ..types import HostArray
from .gather import gather, in_bounds, offsets_in, positions, remembered, weighted_sum
from .scatter import compact, last_of_each, scatter

_WHOLE, _ALL = (None, None, None), slice(None)
# The most recent index lists of up to so many numbers stay on the device, since loops repeat them.
_KEPT_LISTS, _LISTED = 64, 32
# The most indices that the host searches for repeats.
_CHECKED_ON_HOST = 1 << 10
INVALID_INDEX = (
    "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or "
    "boolean arrays are valid indices"
)


@dataclass(frozen=True)
class KnownIndex:
    """An int64 index array that lies in bounds by construction, and so needs no check."""

    array: Array
    dtype = INDEX


def _as_index(item: Any) -> Any:
    """Return a slice, None, Ellipsis, or a host or device array of integers or bools."""
    if item is None or item is ... or type(item) in (slice, KnownIndex):
        return item
    if not isinstance(item := ours(item), (Array, np.ndarray)):
        if isinstance(item, (list, tuple)) and any([isinstance(x, Array) for x in item]):
            item = as_array(item)
        elif hasattr(item, "__index__") and not isinstance(item, (bool, np.bool_)):
            item = np.asarray(operator.index(item))
        else:
            item = np.asarray(item)
            item = item if item.size else item.astype(INDEX)
    if item.dtype.kind not in "biu":
        raise IndexError(f"{INVALID_INDEX}, not {item.dtype}")
    return item


def is_array(item: Any) -> bool:
    return isinstance(item, (Array, np.ndarray, KnownIndex))


def _axes_taken(item: Any) -> int:
    if is_array(item) and item.dtype == BOOL:
        return int(item.ndim)
    return int(item is not None and item is not ...)


def as_items(key: Any) -> list[Any]:
    return [_as_index(item) for item in (key if isinstance(key, tuple) else (key,))]


def _check_mask(mask: Any, array: Array, first: int) -> None:
    for axis, n in enumerate(mask.shape, first):
        if n != array.shape[axis] and n:
            raise IndexError(
                f"boolean index did not match indexed array along axis {axis}; size of axis is "
                f"{array.shape[axis]} but size of corresponding boolean axis is {n}"
            )


def nonzero(mask: Array) -> tuple[Array, ...]:
    """Return the indices at which a bool array holds, one array for each axis."""
    return unravel(_true_places(mask), mask.shape)


def _true_places(mask: Array) -> Array:
    if mask.size and (routines := backend().routines):
        return bounded(by_routine(routines.true_places, mask), 0, mask.size - 1, True)
    with fusing():
        flat = positions(mask.size).reshape(mask.shape)
    return bounded(compact(flat, mask), 0, mask.size - 1, True)


def _indices_of(mask: Array) -> tuple[Array, ...]:
    """Do `nonzero` for an index. A mask that is used again, as a boundary is, keeps its places."""
    uses: list[Array | None] = remembered(mask, list, "places")
    if len(uses) < 2:
        places = _true_places(mask)
        uses.append(places if uses else None)
        return unravel(places, mask.shape)
    assert uses[1] is not None
    return unravel(uses[1], mask.shape)


def unravel(flat: Array, shape: Shape) -> tuple[Array, ...]:
    indices = []
    for n in shape[:0:-1]:
        indices.append(flat % (n or 1))
        flat = flat // (n or 1)
    return (flat, *indices[::-1])


@dataclass(frozen=True, eq=False)
class _Geometry(Constant):
    """All that follows from an index without looking at its arrays' values."""

    view: views.Selection
    layout: Layout
    #: For each index array, its axis of the view and of the indexed array.
    axes: list[tuple[int, int]]
    #: For each other axis of the view, its axis of the result.
    others: dict[int, int]
    #: How many axes of the result follow those of the index arrays.
    trailing: int
    #: The shape that the index arrays broadcast to.
    picked: Shape

    def spread(self, indices: Sequence[Array]) -> list[Array]:
        return [index[(..., *[None] * self.trailing)] for index in indices]

    def offsets(self, indices: Sequence[Array]) -> Array:
        picks = self.others | dict(
            zip((at for at, _ in self.axes), self.spread(indices), strict=True)
        )
        return offsets_in(self.view.layout, [picks[at] for at in sorted(picks)], self.layout.shape)


@lru_cache(CACHE_SIZE)
def _geometry(layout: Layout, key: tuple[Any, ...]) -> _Geometry:
    """`key` is as `views.select` takes it, with a layout for each index array.

    A 0-d mask, which indexes a new axis of length 1, is its index array's layout in a frozenset.
    """
    is_index = [isinstance(item, (Layout, frozenset)) for item in key]
    basic = [
        _WHOLE if isinstance(x, Layout) else None if isinstance(x, frozenset) else x for x in key
    ]
    view = views.select(layout, tuple(basic))
    skipped = len(layout.shape) - sum(type(item) is tuple for item in basic)
    layouts: list[Layout] = []
    axes, axis, view_axis = [], 0, 0
    for item, plain, indexes in zip(key, basic, is_index, strict=True):
        if indexes:
            axes.append((view_axis, axis))
            layouts += [item] if isinstance(item, Layout) else item
        axis += skipped if plain is ... else plain is not None
        view_axis += skipped if plain is ... else 1
    try:
        picked = broadcast_shapes(*(index.shape for index in layouts))
    except ValueError as error:
        raise IndexError(f"shape mismatch: the indexing arrays' {error}") from None

    # The index arrays' axes take their place if they are neighbours, and otherwise come first.
    start = is_index.index(True)
    first = axes[0][0] if all(is_index[start : start + len(axes)]) else 0
    rest = [a for a in range(len(view.layout.shape)) if a not in dict(axes)]
    others = {a: at + len(picked) * (at >= first) for at, a in enumerate(rest)}
    lengths = [view.layout.shape[a] for a in rest]
    shape, trailing = (*lengths[:first], *picked, *lengths[first:]), len(rest) - first

    # In memory NumPy puts the index arrays' axes outermost wherever they are in the shape.
    inner = result_axes(view.layout.shape, [view.layout])
    order = (*range(first, first + len(picked)), *(others[a] for a in inner if a in others))
    if math.prod(lengths) == 1:
        order = result_axes(
            shape, [views.select(x, (..., *[None] * trailing)).layout for x in layouts]
        )
    result = dense(shape, layout.dtype, order, ... not in basic)
    return _Geometry(view, result, axes, others, trailing, picked)


@template
def _gather(geometry: _Geometry, view: Array, *indices: Array) -> Array:
    return gather(view, geometry.offsets(indices), geometry.layout)


@template
def _offsets(geometry: _Geometry, *indices: Array) -> Array:
    return ufuncs.positive(geometry.offsets(indices))


class Selection:
    """The elements that an advanced index picks from `view`."""

    def __init__(
        self,
        view: Array,
        geometry: _Geometry,
        indices: list[Array],
        is_unique: bool,
        originals: list[Any],
    ) -> None:
        self.view, self.geometry, self.layout = view, geometry, geometry.layout
        #: As int64, all within bounds.
        self.indices = indices
        #: Whether no element can be picked twice.
        self.is_unique = is_unique
        #: What each of the indices was made from.
        self.originals = originals

    def offsets(self) -> Array:
        with fusing():
            return _offsets(self.geometry, *self.indices)

    def ids(self) -> tuple[Array, int]:
        """Return a number for each combination of the index arrays' values, and their bound."""
        lengths = [self.view.shape[at] for at, _ in self.geometry.axes]
        weights = [math.prod(lengths[place + 1 :]) for place in range(len(lengths))]
        return weighted_sum(self.geometry.spread(self.indices), weights), math.prod(lengths)

    def _may_repeat(self) -> bool:
        """Indices that came from the host are looked at there, if that is quicker than on the device."""
        picked = self.geometry.picked
        if self.is_unique or math.prod(picked) <= 1:
            return False
        if any([x.shape == picked and is_distinct(x) for x in self.indices]):
            return False
        if math.prod(picked) > _CHECKED_ON_HOST or not all(
            [isinstance(x, np.ndarray) for x in self.originals]
        ):
            return True
        ids: Any = 0
        for index, (at, _) in zip(self.originals, self.geometry.axes, strict=True):
            ids = ids * self.view.shape[at] + index.astype(INDEX) % self.view.shape[at]
        return len(set(np.ravel(ids).tolist())) < np.size(ids)

    def _last_picks(self) -> Array | bool:
        """Return which of the picks are the last of their element, or True for all of them."""
        if not self._may_repeat():
            return True
        if len(self.originals) > 1 or not isinstance(self.originals[0], Array):
            return last_of_each(*self.ids())
        # An index that is written through again, as a boundary's is, is worth one wait to find out.
        key = "last picks", self.view.shape[self.geometry.axes[0][0]], self.geometry.trailing
        uses: list[Array | bool] = remembered(self.originals[0], list, key)
        if len(uses) < 2:
            mask = last_of_each(*self.ids())
            uses.append(bool(uses) and (_all(computed(mask)) or mask))
            return uses[-1] if len(uses) > 1 else mask
        return uses[1]

    def read(self) -> Array:
        return _gather(self.geometry, self.view, *self.indices)

    def write(self, values: Any) -> None:
        """Assign a host scalar or an array that broadcasts. Among repeats, the last wins."""
        if self.layout.size:
            mask = values.size <= 1 or self._last_picks()
            scatter(self.view, self.offsets(), values, mask)


def _all(mask: Array) -> bool:
    return bool(reduce(ALL, mask, BOOL, tuple(range(mask.ndim)), False))


def _on_device(index: Any) -> Array:
    if isinstance(index, np.ndarray) and not index.ndim:  # as an argument, it needs no upload
        return converted(index.astype(INDEX), dense((), INDEX))
    return as_array(index)


def locate(array: Array, items: list[Any]) -> Selection:
    """Check an index that holds at least one array, and work out what it picks."""
    counts = [_axes_taken(item) for item in items]
    if sum(counts) > array.ndim:
        raise IndexError(
            f"too many indices for array: array is {array.ndim}-dimensional, "
            f"but {sum(counts)} were indexed"
        )
    key: list[Any] = []
    # Each index array, and its original if that is still to be checked.
    found: list[tuple[Array, Any]] = []
    axis = masks = 0
    for item, count in zip(items, counts, strict=True):
        if not is_array(item):
            key.append(views.slice_bounds(item) if type(item) is slice else item)
        elif item.dtype != BOOL:
            found.append(
                (item.array, None) if type(item) is KnownIndex else (_on_device(item), item)
            )
            key.append(found[-1][0]._layout)
        else:
            _check_mask(item, array, axis)
            mask, masks = item if count else item.reshape(1), masks + 1
            for index in (
                map(as_array, mask.nonzero()) if isinstance(mask, np.ndarray) else _indices_of(mask)
            ):
                found.append((index, None))
                key.append(index._layout if count else frozenset([index._layout]))
        axis += array.ndim - sum(counts) if item is ... else count
    geometry = _geometry(array._layout, tuple(key))
    view, offset = geometry.view.layout, geometry.view.offset
    indices = []
    for (index, original), (at, own_axis) in zip(found, geometry.axes, strict=True):
        if original is not None and (all(geometry.picked) or not index.ndim):
            index = in_bounds(index, view.shape[at], own_axis, original)
        indices.append(index if index.dtype == INDEX else index.astype(INDEX))
    originals = [original for _, original in found]
    is_unique = masks == 1 == sum(map(is_array, items))
    return Selection(new_view(array, view, offset), geometry, indices, is_unique, originals)


@lru_cache(_KEPT_LISTS)
def _listed(numbers: tuple[int, ...], length: int) -> tuple[Array, HostArray] | None:
    """Return a short index on the device and on the host, or None if it is out of bounds."""
    if min(numbers) < -length or max(numbers) >= length:
        return None
    places = [n % length for n in numbers]
    host = np.array(places, INDEX)
    return bounded(as_array(host), min(places), max(places), len({*places}) == len(places)), host


def _plain_index(item: Any, length: int) -> tuple[Array, Any] | None:
    """Return the index array and its original, for signed integers on the device or a few listed."""
    if isinstance(item, Array):
        return (item, item) if item.dtype.kind == "i" and item.size else None
    if type(item) is np.ndarray and item.ndim == 1 and item.size <= _LISTED:
        item = item.tolist() if item.dtype.kind == "i" else None
    if type(item) is list and 0 < len(item) <= _LISTED and all([type(n) is int for n in item]):
        return _listed(tuple(item), length)
    return None


def locate_plain(array: Array, key: Any) -> Selection | None:
    """Do `locate` more quickly for the usual key: index arrays and ints, with slices around them."""
    items, layout = key if type(key) is tuple else (key,), array._layout
    if items and items[0] is ... and len(items) <= len(layout.shape):
        items = (_ALL,) * (len(layout.shape) - len(items) + 1) + items[1:]
    if len(items) > len(layout.shape) or not layout.size or layout.has_fields:
        return None
    basic: list[int | slice] = []
    rest: list[object] = []
    found, last = [], -1
    for axis, item in enumerate(items):
        if type(item) is slice:
            basic.append(item)
            rest.append(_WHOLE)
            continue
        if 0 <= last < axis - 1:  # what is picked would come first in the result
            return None
        last = axis
        basic.append(item if type(item) is int else _ALL)
        if type(item) is not int:
            if (index := _plain_index(item, layout.shape[axis])) is None:
                return None
            found.append((axis, *index))
            rest.append(index[0]._layout)
    if not found:
        return None
    view = views.select(layout, tuple(basic))
    geometry = _geometry(view.layout, tuple(rest))
    indices = [in_bounds(index, layout.shape[axis], axis) for axis, index, _ in found]
    originals = [original for _, _, original in found]
    return Selection(new_view(array, view.layout, view.offset), geometry, indices, False, originals)


class MaskedView(NamedTuple):
    """An index with one mask: the view that the rest of it picks, and where the mask lies in that."""

    view: Array
    mask: Any
    axis: int

    @property
    def trailing(self) -> int:
        return self.view.ndim - self.axis - self.mask.ndim  # type: ignore[no-any-return]


def masked_view(array: Array, items: list[Any]) -> MaskedView | None:
    """Return None unless the index is one mask that fits, and otherwise basic."""
    mask = items[0]
    is_lone = len(items) == 1 and isinstance(mask, Array) and mask.dtype is BOOL
    if is_lone and mask.ndim and mask.shape == array.shape[: mask.ndim]:
        return MaskedView(array, mask, 0)
    is_mask = [is_array(x) and x.dtype == BOOL and x.ndim > 0 for x in items]
    if sum(is_mask) != 1:
        return None
    place = is_mask.index(True)
    mask = items[place]
    key: list[Any] = []
    for item in items:
        if item is mask:
            key += [_WHOLE] * mask.ndim
        elif not is_array(item):
            key.append(item)
        elif isinstance(item, np.ndarray) and not item.ndim and item.dtype != BOOL:
            key.append(int(item))
        else:
            return None
    selection = views.select(array._layout, tuple(key))
    layout, offset = selection.layout, selection.offset
    if any(x is ... for x in key[:place]):
        axis = len(layout.shape) - sum(type(x) is not int for x in key[place:])
    else:
        axis = sum(type(x) is not int for x in key[:place])
    # Integers are index arrays too, and apart from the mask they would bring its axis to the front.
    if layout.shape[axis : axis + mask.ndim] != mask.shape or (axis and int in map(type, key)):
        return None
    return MaskedView(array if len(items) == 1 else new_view(array, layout, offset), mask, axis)


def compact_along(values: Array, mask: Array, axis: int) -> Array:
    """Return the values at which a mask holds, along as many axes from `axis` on as it has."""
    if mask.ndim == values.ndim:
        return compact(values, mask)
    return locate(values, [*[slice(None)] * axis, mask]).read()


def chosen_count(masked: Masked) -> int:
    """Wait for the length of a masked axis, without picking out its elements."""
    if masked.mask.size and not masked.count:
        with lock:
            flush()  # a write that ran later could change the source
            mask = source_of(masked.mask)
            flat = mask if mask.ndim == 1 else mask.ravel()
            total = remembered(flat, lambda: int(reduce(SUM, flat, INDEX, (0,), False)), "count")
            masked.count[:] = [total]
    return sum(masked.count)
