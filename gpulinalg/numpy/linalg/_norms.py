"""Norms of vectors and matrices."""

from __future__ import annotations

from typing import Literal, SupportsIndex, TypeAlias

import numpy as np

from ..._core.array.array import Array
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.types import ArrayLike, AxisLike
from ..._ir.dtypes import real_dtype
from ..._ir.layout import Shape
from .._arguments import host_number, inexact, normalize_axis_index, normalize_axis_tuple
from .._reductions import folding
from .._shapes.moving import moveaxis
from ._factorisations import svdvals

NormOrder: TypeAlias = float | Literal["fro", "nuc"] | None


def squares(x: Array) -> Array:
    """Return the squared magnitude of each element."""
    return (
        ufuncs.square(x.real) + ufuncs.square(x.imag) if x.dtype.kind == "c" else ufuncs.square(x)
    )


def _of_vectors(x: Array, order: NormOrder, axes: Shape | None, keepdims: bool) -> Array:
    if isinstance(order, str):
        raise ValueError(f"Invalid norm order '{order}' for vectors")
    order = host_number(order)
    if order is None or order == 2:
        return ufuncs.sqrt(folding.sum(squares(x), axes, keepdims=keepdims))
    if order == np.inf:
        return folding.max(abs(x), axes, keepdims=keepdims, initial=0)
    if order == -np.inf:
        return folding.min(abs(x), axes, keepdims=keepdims)
    if order == 0:
        return folding.sum(x != 0, axes, real_dtype(x.dtype), keepdims=keepdims)
    if order == 1:
        return folding.sum(abs(x), axes, keepdims=keepdims)
    power = float(order)
    return folding.sum(abs(x) ** power, axes, keepdims=keepdims) ** (1 / power)


def _of_matrices(x: Array, order: NormOrder, axes: Shape, keepdims: bool) -> Array:
    rows, columns = (normalize_axis_index(axis, x.ndim) for axis in axes)
    if rows == columns:
        raise ValueError(f"Duplicate axes given: {axes}")
    order = host_number(order)
    if order in (None, "fro", "f"):
        return _of_vectors(x, 2, (rows, columns), keepdims)
    # Each of the other norms reduces one vector for each matrix.
    if order in (2, -2, "nuc"):
        values = svdvals(moveaxis(x, (rows, columns), (-2, -1)))
        values = moveaxis(values[..., None], (-2, -1), (rows, columns))
    elif order in (1, -1, np.inf, -np.inf):
        values = folding.sum(abs(x), rows if abs(order) == 1 else columns, keepdims=True)
    else:
        raise ValueError(f"Invalid norm order for matrices: {order!r}")
    if order == "nuc":
        return folding.sum(values, axes, keepdims=keepdims)
    if order > 0:
        return folding.max(values, axes, keepdims=keepdims, initial=0)
    return folding.min(values, axes, keepdims=keepdims)


@template
def norm(
    x: ArrayLike,
    ord: NormOrder = None,
    axis: SupportsIndex | Shape | None = None,
    keepdims: bool = False,
) -> Array:
    """Return vector norms along one axis, or matrix norms over two.

    With neither `ord` nor `axis`, this is the Euclidean length of all the elements.

    >>> gl.norm_cuda([[3, 4], [5, 12]], axis=1)
    array([ 5., 13.])
    """
    x = inexact(x)
    if axis is None:
        if ord is None:
            return _of_vectors(x, 2, None, keepdims)
        axis = tuple(range(x.ndim))
    elif not isinstance(axis, tuple):
        try:
            axis = (int(axis),)
        except (TypeError, ValueError):
            raise TypeError("'axis' must be None, an integer or a tuple of integers") from None
    if len(axis) not in (1, 2):
        raise ValueError(f"Improper number of dimensions to norm: {len(axis)}")
    return (_of_vectors if len(axis) == 1 else _of_matrices)(x, ord, axis, keepdims)


def vector_norm(
    x: ArrayLike, /, *, axis: AxisLike = None, keepdims: bool = False, ord: NormOrder = 2
) -> Array:
    """Return the norm of the elements along any number of axes, taken as one vector.

    >>> print(gl.vector_norm_cuda([[1, -2], [3, -4]], ord=1))
    10.0
    """
    x = inexact(x)
    return _of_vectors(
        x, ord, axis if axis is None else normalize_axis_tuple(axis, x.ndim), keepdims
    )


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: NormOrder = "fro") -> Array:
    """Return the norm of each matrix: "fro", "nuc", or 1, 2 or infinity with either sign.

    >>> print(gl.matrix_norm_cuda([[1, -2], [3, -4]], ord=1))
    6.0
    """
    return _of_matrices(inexact(x), ord, (-2, -1), keepdims)
