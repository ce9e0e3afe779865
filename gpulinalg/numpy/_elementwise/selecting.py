"""Choosing and finding elements by a condition."""

from __future__ import annotations

from typing import overload

from ..._core.array.array import Array, Container
from ..._core.array.templates import template
from ..._core.calls.select import select
from ..._core.exchange.inputs import as_array
from ..._core.indexing import advanced
from ..._core.types import ArrayLike
from ..._ir.dtypes import BOOL
from .._arguments import MISSING
from .._shapes.reshaping import ravel


@overload
def where(condition: ArrayLike, /) -> tuple[Array, ...]: ...
@overload
def where(condition: ArrayLike, x: ArrayLike, y: ArrayLike, /) -> Array: ...
@template
def where(
    condition: ArrayLike, x: ArrayLike = MISSING, y: ArrayLike = MISSING, /
) -> Array | tuple[Array, ...]:
    """Return `x` where `condition` holds and `y` elsewhere.

    >>> gl.where_cuda([True, False], 1, [5, 6])
    array([1, 6])
    """
    if x is MISSING and y is MISSING:
        return nonzero(condition)
    if x is MISSING or y is MISSING:
        raise ValueError("either both or neither of x and y should be given")
    return select(condition, x, y)


def nonzero(a: ArrayLike) -> tuple[Array, ...]:
    """Return the indices of the elements that are not zero, one array for each axis.

    >>> gl.nonzero_cuda([[0, 3], [4, 0]])
    (array([0, 1]), array([1, 0]))
    """
    if isinstance(a, Container):
        return a.nonzero()
    array = as_array(a)
    if not array.ndim:
        raise ValueError("Calling nonzero on 0d arrays is not allowed. Use atleast_1d first.")
    return advanced.nonzero(as_array(array, BOOL))


def flatnonzero(a: ArrayLike) -> Array:
    """Return the positions of the elements that are not zero, in the flattened array.

    >>> gl.flatnonzero_cuda([[0, 3], [4, 0]])
    array([1, 2])
    """
    return nonzero(ravel(a))[0]
