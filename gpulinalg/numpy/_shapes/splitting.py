"""Splitting arrays into views."""

from __future__ import annotations

import itertools
import operator
from typing import Any, SupportsIndex

import numpy as np

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike, ShapeLike
from .moving import moveaxis, on_axis, with_axes


def unstack(x: ArrayLike, /, *, axis: SupportsIndex = 0) -> tuple[Array, ...]:
    """Return a view for each index along an axis.

    >>> gl.unstack_cuda([[1, 2], [3, 4]], axis=1)
    (array([1, 3]), array([2, 4]))
    """
    return tuple(moveaxis(with_axes(x, 1, "unstack"), axis, 0))


def _split(array: Array, cuts: Any, axis: SupportsIndex, evenly: bool) -> list[Array]:
    length = array.shape[axis]
    cuts = cuts.tolist() if isinstance(cuts, Array) else cuts
    if np.iterable(cuts):
        bounds = [0, *cuts, length]
    else:
        if evenly and length % cuts:
            raise ValueError(f"a length of {length} does not split into {cuts} equal sections")
        count = int(cuts)
        if count <= 0:
            raise ValueError(f"the number of sections must be positive, not {cuts}")
        each, longer = divmod(length, count)
        bounds = [n * each + min(n, longer) for n in range(count + 1)]
    axis = operator.index(axis) % array.ndim
    return [array[on_axis(axis, slice(*ends))] for ends in itertools.pairwise(bounds)]


def array_split(
    ary: ArrayLike, indices_or_sections: ShapeLike, axis: SupportsIndex = 0
) -> list[Array]:
    """Return views cut at the given positions, or so many views of nearly equal length.

    >>> gl.array_split_cuda([1, 2, 3], 2)
    [array([1, 2]), array([3])]
    """
    return _split(as_array(ary), indices_or_sections, axis, evenly=False)


def split(ary: ArrayLike, indices_or_sections: ShapeLike, axis: SupportsIndex = 0) -> list[Array]:
    """Return views cut at the given positions, or so many views of equal length.

    >>> gl.split_cuda([1, 2, 3], [1])
    [array([1]), array([2, 3])]
    """
    return _split(as_array(ary), indices_or_sections, axis, evenly=True)


def hsplit(ary: ArrayLike, indices_or_sections: ShapeLike) -> list[Array]:
    """Split a vector, or any other array along its second axis.

    >>> gl.hsplit_cuda([[1, 2]], 2)
    [array([[1]]), array([[2]])]
    """
    array = with_axes(ary, 1, "hsplit")
    return split(array, indices_or_sections, int(array.ndim > 1))


def vsplit(ary: ArrayLike, indices_or_sections: ShapeLike) -> list[Array]:
    """Split an array of two or more dimensions along its first axis.

    >>> gl.vsplit_cuda([[1], [2]], 2)
    [array([[1]]), array([[2]])]
    """
    return split(with_axes(ary, 2, "vsplit"), indices_or_sections, 0)


def dsplit(ary: ArrayLike, indices_or_sections: ShapeLike) -> list[Array]:
    """Split an array along its third axis.

    >>> gl.dsplit_cuda([[[1, 2]]], 2)
    [array([[[1]]]), array([[[2]]])]
    """
    return split(with_axes(ary, 3, "dsplit"), indices_or_sections, 2)
