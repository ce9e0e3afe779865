"""Joining arrays."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from ..._core.array.array import Array
from ..._core.array.casts import check_cast, requested_element
from ..._core.array.results import converted, new_empty
from ..._core.array.templates import template
from ..._core.calls.outputs import deliver, single_out
from ..._core.exchange.inputs import PYTHON_NUMBERS, ours
from ..._core.exchange.pieces import fill_pieces, join_pieces
from ..._core.exchange.transfer import upload
from ..._core.types import ArrayLike, Arrays, Casting, DTypeLike, HostArray, Out
from ..._ir.dtypes import DType, device_dtype
from ..._ir.layout import CACHE_SIZE, Layout, Shape, dense, layout_of
from .._arguments import check_out_shape, left_in_place, normalize_axis_index
from .moving import moveaxis, shape_1d, shape_2d, shape_3d, with_length

#: The arrays to join, or one device array that is to be joined along its first axis.
_Inputs: TypeAlias = "list[Array | HostArray] | Array"


def _layout(piece: Array | HostArray) -> Layout:
    if isinstance(piece, Array):
        return piece._layout
    return layout_of(piece.shape, piece.strides, device_dtype(piece.dtype), False, True)


@lru_cache(CACHE_SIZE)
def _joined_axes(layouts: frozenset[Layout], ndim: int) -> Shape:
    """Return the result's axis order: C order, unless the inputs' strides all agree on another."""
    order: list[int] = []
    for axis in range(ndim):
        place = len(order)
        for position, other in reversed(list(enumerate(order))):
            voters = [x for x in layouts if x.shape[axis] != 1 and x.shape[other] != 1]
            if any(abs(x.strides[axis]) <= abs(x.strides[other]) for x in voters):
                break
            if voters:
                place = position
        order.insert(place, axis)
    return tuple(order)


def _host_runs_merged(
    pieces: Sequence[Array | HostArray], axis: int, dtype: DType
) -> list[Array | HostArray]:
    merged: list[Array | HostArray] = []
    for is_host, run in itertools.groupby(pieces, lambda piece: type(piece) is np.ndarray):
        group = list(run)
        merged += [np.concatenate(group, axis, dtype=dtype, casting="unsafe")] if is_host else group
    return merged


def _result_dtype(
    layouts: frozenset[Layout], out: DType | None, dtype: DTypeLike | None, casting: Casting
) -> DType:
    if out is not None and dtype is not None:
        raise TypeError("concatenate() takes out or dtype, but not both")
    given = {layout.dtype for layout in layouts}
    if dtype is None:
        dtype = np.result_type(*given) if out is None else out
    result = device_dtype(dtype)
    for source in given:
        if source != result or casting != "same_kind":
            check_cast(source, result, casting)
    return result


def _checked_axis(first: Shape, others: frozenset[Layout], axis: SupportsIndex) -> int:
    if not first:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    if isinstance(axis, bool):
        raise TypeError("an integer is required for the axis")
    n = normalize_axis_index(axis, len(first))
    for layout in others:
        shape = layout.shape
        if len(shape) != len(first) or shape[:n] != first[:n] or shape[n + 1 :] != first[n + 1 :]:
            raise ValueError(f"shapes {first} and {shape} cannot be joined along axis {n}")
    return n


@lru_cache(CACHE_SIZE // 8, typed=True)
def _joined_layout(
    layouts: tuple[Layout, ...],
    axis: SupportsIndex,
    out: DType | None,
    dtype: DType | None,
    casting: Casting,
) -> tuple[int, Layout]:
    """Check the inputs, and return the axis and the layout of a new result."""
    distinct, first = frozenset(layouts), layouts[0].shape
    axis = _checked_axis(first, distinct, axis)
    shape = with_length(first, axis, sum([layout.shape[axis] for layout in layouts]))
    dtype = _result_dtype(distinct, out, dtype, casting)
    return axis, dense(shape, dtype, _joined_axes(distinct, len(shape)))


def _joined(
    pieces: Sequence[Array | HostArray],
    axis: SupportsIndex,
    out: Out,
    dtype: DTypeLike | None,
    casting: Casting,
) -> Array:
    if not pieces:
        raise ValueError("need at least one array to concatenate")
    layouts, out = tuple(map(_layout, pieces)), single_out(out)
    dtype = None if dtype is None else requested_element(dtype)
    axis = axis if isinstance(axis, int) else operator.index(axis)
    check = _joined_layout.__wrapped__ if casting == "unsafe" else _joined_layout  # it may warn
    axis, layout = check(layouts, axis, getattr(out, "dtype", None), dtype, casting)
    dtype = layout.dtype
    check_out_shape(out, layout.shape)
    resident = [piece for piece in pieces if isinstance(piece, Array)]
    if len(resident) < len(pieces):
        pieces = _host_runs_merged(pieces, axis, dtype)
        if not resident:
            assert isinstance(pieces[0], np.ndarray)
            return deliver(upload(pieces[0]), out)
    return deliver(join_pieces(pieces, axis, layout), out)


def _members_joined(
    array: Array, axis: SupportsIndex, out: Out, dtype: DTypeLike | None, casting: Casting
) -> Array:
    """Join ``array[0]``, ``array[1]`` and so on, in one kernel however many they are."""
    member, out = array[0, ...]._layout, single_out(out)
    alone = frozenset([member])
    axis = _checked_axis(member.shape, alone, axis)
    dtype = None if dtype is None else requested_element(dtype)
    dtype = _result_dtype(alone, getattr(out, "dtype", None), dtype, casting)
    shape = with_length(member.shape, axis, member.shape[axis] * len(array))
    check_out_shape(out, shape)
    # The members' axis goes just outside the joined one, so that the two merge without a copy.
    order = [a + (a >= axis) for a in _joined_axes(alone, len(member.shape))]
    order.insert(order.index(axis + 1), axis)
    moved = moveaxis(array, 0, axis)
    result = converted(moved, dense(moved.shape, dtype, tuple(order))).reshape(shape)
    return deliver(result, out)


def _inputs(arrays: Arrays) -> _Inputs:
    """Return a list of arrays, or the one device array whose members are to be joined."""
    if not hasattr(arrays, "__getitem__") or isinstance(arrays, dict):
        raise TypeError(f"arrays to join must come as a sequence, not {type(arrays).__name__}")
    if isinstance(arrays := ours(arrays), Array) and len(arrays):
        return arrays
    pieces = [x if isinstance(x, Array) else left_in_place(x) for x in arrays]
    if not pieces:
        raise ValueError("need at least one array to join")
    return pieces


def _first_shape(inputs: _Inputs) -> Shape:
    return inputs.shape[1:] if isinstance(inputs, Array) else inputs[0].shape


def _join_as(
    inputs: _Inputs,
    widen: Callable[[Shape], Shape],
    axis: SupportsIndex,
    out: Out = None,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """Give each of the `_inputs` the shape that `widen` makes of its own, and join them."""
    if isinstance(inputs, Array):
        members = inputs.reshape(len(inputs), *widen(inputs.shape[1:]))
        return _members_joined(members, axis, out, dtype, casting)
    pieces = [x if (shape := widen(x.shape)) == x.shape else x.reshape(shape) for x in inputs]
    return _joined(pieces, axis, out, dtype, casting)


@template
def concatenate(
    arrays: Arrays,
    /,
    axis: SupportsIndex | None = 0,
    out: Out = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """Join arrays along an axis that they have, or flattened if `axis` is None.

    >>> gl.concatenate_cuda([[1, 2], [3]])
    array([1, 2, 3])
    """
    inputs = _inputs(arrays)
    if axis is not None:
        if isinstance(inputs, Array):
            return _members_joined(inputs, axis, out, dtype, casting)
        return _joined(inputs, axis, out, dtype, casting)
    if isinstance(inputs, list) and any(type(x) in PYTHON_NUMBERS for x in arrays):
        # Only here can a Python number be an input, and it is weakly typed.
        pairs = list(zip(arrays, inputs, strict=True))
        common = np.result_type(*(x if type(x) in PYTHON_NUMBERS else a.dtype for x, a in pairs))
        wanted = getattr(out, "dtype", common) if dtype is None else dtype
        inputs = [
            np.concatenate([x], None, dtype=wanted, casting=casting)
            if type(x) in PYTHON_NUMBERS
            else a
            for x, a in pairs
        ]
    return _join_as(inputs, lambda shape: (math.prod(shape),), 0, out, dtype, casting)


@template
def stack(
    arrays: Arrays,
    axis: SupportsIndex = 0,
    out: Out = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """Join arrays of one shape along a new axis.

    >>> gl.stack_cuda([[1, 2], [3, 4]], axis=1)
    array([[1, 3],
           [2, 4]])
    """
    inputs = _inputs(arrays)
    first = _first_shape(inputs)
    if isinstance(inputs, list) and (odd := {x.shape for x in inputs} - {first}):
        raise ValueError(f"arrays to stack must have the same shape, not {first} and {odd.pop()}")
    axis = normalize_axis_index(axis, len(first) + 1)
    widened = (*first[:axis], 1, *first[axis:])
    return _join_as(inputs, lambda _: widened, axis, out, dtype, casting)


@template
def hstack(tup: Arrays, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind") -> Array:
    """Join vectors end to end, or other arrays along their second axis.

    >>> gl.hstack_cuda([0, [1, 2]])
    array([0, 1, 2])
    """
    inputs = _inputs(tup)
    return _join_as(inputs, shape_1d, int(len(_first_shape(inputs)) > 1), None, dtype, casting)


@template
def vstack(tup: Arrays, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind") -> Array:
    """Join arrays along their first axis, taking a vector as a row.

    >>> gl.vstack_cuda([[1, 2], [3, 4]])
    array([[1, 2],
           [3, 4]])
    """
    return _join_as(_inputs(tup), shape_2d, 0, None, dtype, casting)


@template
def dstack(tup: Arrays) -> Array:
    """Join arrays along their third axis, after `atleast_3d`.

    >>> gl.dstack_cuda([[1, 2], [3, 4]])
    array([[[1, 3],
            [2, 4]]])
    """
    return _join_as(_inputs(tup), shape_3d, 2)


@template
def column_stack(tup: Arrays) -> Array:
    """Join arrays along their second axis, taking a vector as a column.

    >>> gl.column_stack_cuda([[1, 2], [3, 4]])
    array([[1, 3],
           [2, 4]])
    """
    return _join_as(_inputs(tup), lambda shape: shape + (1,) * (2 - len(shape)), 1)


def _leaves(nest: ArrayLike, depth: int = 0) -> list[tuple[int, Array | HostArray]]:
    """Return each block of a nest of lists, with how deep it lies."""
    if isinstance(nest, tuple):
        raise TypeError("blocks are arranged by lists, and a tuple would be ambiguous")
    if not isinstance(nest, list):
        return [(depth, left_in_place(nest))]
    if not nest:
        raise ValueError("a list of blocks cannot be empty")
    return [leaf for item in nest for leaf in _leaves(item, depth + 1)]


def _arranged(
    nest: ArrayLike, axis: int, take: Callable[[], Array | HostArray]
) -> tuple[Shape, list[list[int]]]:
    """Return a nest's shape and the corner of each of its blocks, which `take` gives in order."""
    if not isinstance(nest, list):
        shape = take().shape
        return shape, [[0] * len(shape)]
    parts = [_arranged(item, axis + 1, take) for item in nest]
    first, length = parts[0][0], 0
    for shape, corners in parts:
        if shape[:axis] != first[:axis] or shape[axis + 1 :] != first[axis + 1 :]:
            raise ValueError(f"shapes {first} and {shape} cannot be joined along axis {axis}")
        for corner in corners:
            corner[axis] += length
        length += shape[axis]
    return with_length(first, axis, length), [c for _, each in parts for c in each]


def block(arrays: ArrayLike | list[Any]) -> Array:
    """Assemble an array from nested lists of blocks. The innermost lists join along the last axis.

    >>> gl.block_cuda([[gl.eye_cuda(1), 2], [3, 4]])
    array([[1., 2.],
           [3., 4.]])
    """
    depths, leaves = zip(*_leaves(arrays), strict=True)
    if min(depths) != max(depths):
        raise ValueError(f"blocks must lie at one depth, not at {min(depths)} and {max(depths)}")
    if not any(isinstance(leaf, Array) for leaf in leaves):
        return upload(np.block(arrays))
    ndim = max(depths[0], *(leaf.ndim for leaf in leaves))
    pieces = [leaf.reshape((1,) * (ndim - leaf.ndim) + leaf.shape) for leaf in leaves]
    shape, corners = _arranged(arrays, ndim - depths[0], iter(pieces).__next__)
    layouts = frozenset(map(_layout, pieces))
    dtype = _result_dtype(layouts, None, None, "same_kind")
    result = new_empty(dense(shape, dtype, _joined_axes(layouts, ndim)))
    offsets = [sum(map(operator.mul, corner, result.strides)) for corner in corners]
    return fill_pieces(result, offsets, pieces)


@template
def append(arr: ArrayLike, values: ArrayLike, axis: SupportsIndex | None = None) -> Array:
    """Return a copy with `values` joined to the end of an axis, or with both flattened.

    >>> gl.append_cuda([1, 2], 3)
    array([1, 2, 3])
    """
    return concatenate([left_in_place(arr), left_in_place(values)], axis)
