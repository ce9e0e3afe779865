"""Functions that are defined in pieces."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import cast

from ..._core.array.array import Array
from ..._core.array.results import converted
from ..._core.exchange.inputs import as_array, ours
from ..._core.exchange.transfer import packed_layout
from ..._core.types import ArrayLike
from ..._ir.dtypes import BOOL
from .._arguments import is_array
from .._inspection.dtypes import isscalar
from .._shapes.joining import stack


def _conditions(condlist: ArrayLike, x: Array) -> list[Array]:
    """Return each condition apart. To stack them would store them."""
    items = cast("Sequence[ArrayLike]", ours(condlist))
    if isscalar(items) or not (
        isinstance(items[0], list) or is_array(ours(items[0])) or not x.ndim
    ):
        items = [condlist]
    masks = [as_array(item, BOOL) for item in items]
    if len(shapes := {mask.shape for mask in masks}) > 1:
        raise ValueError(f"the conditions must have one shape, not {sorted(shapes)}")
    return masks


def piecewise(
    x: ArrayLike,
    condlist: ArrayLike,
    funclist: Sequence[Callable[..., ArrayLike] | ArrayLike],
    *args: object,
    **kw: object,
) -> Array:
    """Return, where each condition holds, its function of those elements of `x`, or its constant.

    Later conditions win. One more function serves where none holds, and otherwise that is zero.
    A function with no elements is not called, so functions cost one wait for the device in all.

    >>> x = gl.give_cuda([-2, 0, 3])
    >>> gl.piecewise_cuda(x, [x < 0, x > 0], [lambda t: -t, 7])
    array([2, 0, 7])
    """
    x = as_array(x)
    masks = _conditions(condlist, x)
    if len(funclist) == len(masks) + 1:
        masks.append(~functools.reduce(operator.or_, masks))
    if len(funclist) != len(masks):
        n = len(masks)
        raise ValueError(f"with {n} condition(s), either {n} or {n + 1} functions are expected")
    pieces = list(zip(masks, funclist, strict=True))
    asked = [mask.any() for mask, piece in pieces if callable(piece)]
    holds = iter(stack(asked).tolist() if asked else [])
    result = converted(0, packed_layout(x._layout))
    for mask, piece in pieces:
        if not callable(piece):
            result[mask] = piece
            continue
        chosen = x[mask]  # which raises if the mask does not fit
        if next(holds) and x.size:
            result[mask] = piece(chosen, *args, **kw)
    return result
