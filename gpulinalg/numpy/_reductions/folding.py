"""Sums, extremes and running totals."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Any, SupportsIndex

import numpy as np

from ..._core.array.array import Array, Container
from ..._core.array.casts import warn_if_discarding
from ..._core.array.results import converted
from ..._core.array.templates import template
from ..._core.calls.masked import masked_part
from ..._core.calls.outputs import as_mask, deliver, single_out
from ..._core.calls.reduce import count_of, reduce, reduced_axes, scan
from ..._core.calls.ufunc import UFUNCS
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike, AxisLike, DTypeLike, Out
from ..._ir import reductions as table
from ..._ir.dtypes import BOOL, INDEX, DType, device_dtype
from ..._ir.layout import CACHE_SIZE, Shape
from ..._ir.reductions import Reduction
from .._arguments import MISSING, by_method, check_out_shape
from .._elementwise import selecting
from .._shapes.reshaping import broadcast_to


@lru_cache(CACHE_SIZE)
def _loop_dtype(ufunc: np.ufunc, given: DType, wanted: DType | None, out: DType | None) -> DType:
    """Ask NumPy which dtype it would reduce in."""
    signature = (wanted, None, None)
    loop = ufunc.resolve_dtypes(
        (out, given, None), signature=signature, casting="unsafe", reduction=True
    )
    return device_dtype(loop[0])


def dtype_for(ufunc: Callable[..., Any], array: Array, dtype: DTypeLike | None, out: Out) -> DType:
    wanted = None if dtype is None else device_dtype(dtype)
    result = _loop_dtype(ufunc, array.dtype, wanted, None if out is None else out.dtype)
    warn_if_discarding(array.dtype, result)
    return result


def ufunc_axes(axis: AxisLike, array: Array) -> Shape:
    """A ufunc lets a 0-d array be reduced over axis 0 or -1."""
    lenient = not array.ndim and isinstance(axis, int) and axis in (0, -1)
    return () if lenient else reduced_axes(axis, array.ndim)


def mask_for(where: ArrayLike, array: Array) -> Array | None:
    if where is True or where is MISSING:
        return None
    return broadcast_to(as_mask(where), array.shape)


def finish_reduction(result: Array, out: Out) -> Array:
    if out is None:
        return result
    check_out_shape(out, result.shape)
    warn_if_discarding(result.dtype, out.dtype)
    return deliver(result, out)


def as_flag(keepdims: bool) -> bool:
    return keepdims is not MISSING and bool(keepdims)


def fold(
    reduction: Reduction,
    a: ArrayLike,
    axis: AxisLike,
    dtype: DTypeLike | None,
    out: Out,
    keepdims: bool,
    initial: ArrayLike | None = MISSING,
    where: ArrayLike = True,
) -> Array:
    """Do ``ufunc.reduce`` for the reduction's ufunc."""
    if isinstance(a, Container) and hasattr(a, reduction.name):
        rest = {"keepdims": keepdims, "initial": initial, "where": where}
        typed = reduction in (table.SUM, table.PROD)
        return by_method(
            a, reduction.name, axis=axis, dtype=dtype if typed else None, out=out, **rest
        )
    array, out, keepdims = as_array(a), single_out(out), as_flag(keepdims)
    ufunc: Any = reduction.host
    if array._unsized is not None and where is True and initial is MISSING and not keepdims:
        masked = masked_part(array)
        # No complex number is neutral in a product with an infinite one.
        is_complex = ufunc is np.multiply and "c" in (array.dtype.kind, np.dtype(dtype).kind)
        if (
            masked
            and ufunc.identity is not None
            and not is_complex
            and (all_axes := masked.reduced_axes(axis))
        ):
            values, mask = masked.values, masked.spread_mask
            return _fold_again(reduction, values, all_axes, dtype, out, False, MISSING, mask)
    axes, dtype = ufunc_axes(axis, array), dtype_for(ufunc, array, dtype, out)
    mask = mask_for(where, array)
    if initial is MISSING or initial is None:
        has_identity = ufunc.identity is not None and initial is MISSING
        if not has_identity and mask is not None:
            raise ValueError(f"{ufunc.__name__} has no identity, so a where mask needs 'initial'")
        if not has_identity and not count_of(array, axes):
            raise ValueError(
                f"zero-size array to reduction operation {ufunc.__name__} which has no identity"
            )
        start = None
    elif np.ndim(initial):
        raise ValueError("initial must be a scalar")
    else:
        start = as_array(initial, dtype) if isinstance(initial, Array) else np.array(initial, dtype)
    if mask is not None:
        # Without an identity, repeating the initial value changes nothing either.
        neutral = start if ufunc.identity is None else np.array(ufunc.identity).astype(dtype)
        assert neutral is not None
        array = selecting.where(mask, array.astype(dtype, copy=False), neutral)
    result = reduce(reduction, array, dtype, axes, keepdims)
    if start is not None:
        result = UFUNCS[ufunc](start, result) if array.size else converted(start, result._layout)
    return finish_reduction(result, out)


_fold_again = template(fold)


@template
def sum(
    a: ArrayLike,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = MISSING,
    where: ArrayLike = True,
) -> Array:
    """Add the elements over the given axes. Long float sums accumulate in double precision.

    >>> gl.sum_cuda([[1, 2], [3, 4]], axis=1)
    array([3, 7])
    """
    return fold(table.SUM, a, axis, dtype, out, keepdims, initial, where)


@template
def prod(
    a: ArrayLike,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = MISSING,
    where: ArrayLike = True,
) -> Array:
    """Multiply the elements over the given axes.

    >>> gl.prod_cuda([2, 3, 4])
    np.int64(24)
    """
    return fold(table.PROD, a, axis, dtype, out, keepdims, initial, where)


@template
def max(
    a: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = MISSING,
    where: ArrayLike = True,
) -> Array:
    """Return the largest element over the given axes, or NaN if there is one.

    >>> gl.max_cuda([[1, 5], [3, 4]], axis=0)
    array([3, 5])
    """
    return fold(table.MAX, a, axis, None, out, keepdims, initial, where)


@template
def min(
    a: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = MISSING,
    where: ArrayLike = True,
) -> Array:
    """Return the smallest element over the given axes, or NaN if there is one.

    >>> gl.min_cuda([[1, 5], [3, 4]], axis=0)
    array([1, 4])
    """
    return fold(table.MIN, a, axis, None, out, keepdims, initial, where)


@template
def any(
    a: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """Return whether any element over the given axes is true.

    >>> gl.any_cuda([0, 2])
    np.True_
    """
    return fold(table.ANY, a, axis, BOOL, out, keepdims, where=where)


@template
def all(
    a: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """Return whether every element over the given axes is true.

    >>> gl.all_cuda([0, 2])
    np.False_
    """
    return fold(table.ALL, a, axis, BOOL, out, keepdims, where=where)


def numeric_input(a: ArrayLike, name: str) -> Array:
    array = as_array(a)
    if array.dtype.kind == "V":
        raise TypeError(f"{name} is not defined for the structured dtype {array.dtype}")
    return array


def _position(
    reduction: Reduction, a: ArrayLike, axis: SupportsIndex | None, out: Out, keepdims: bool
) -> Array:
    if isinstance(a, Container):
        return by_method(a, reduction.name, axis=axis, out=out, keepdims=keepdims)
    array, out, keepdims = numeric_input(a, reduction.name), single_out(out), as_flag(keepdims)
    axes = ufunc_axes(axis if axis is None or axis is True else operator.index(axis), array)
    if not count_of(array, axes):
        raise ValueError(f"attempt to get {reduction.name} of an empty sequence")
    if out is not None and not np.can_cast(out.dtype, INDEX):
        raise TypeError(f"out for {reduction.name} cannot have dtype {out.dtype}")
    result = reduce(reduction, array, array.dtype, axes, keepdims)
    return finish_reduction(result, out)


@template
def argmax(
    a: ArrayLike, axis: SupportsIndex | None = None, out: Out = None, *, keepdims: bool = False
) -> Array:
    """Return the position of the first largest element, or of the first NaN.

    >>> gl.argmax_cuda([1, 7, 7])
    np.int64(1)
    """
    return _position(table.ARGMAX, a, axis, out, keepdims)


@template
def argmin(
    a: ArrayLike, axis: SupportsIndex | None = None, out: Out = None, *, keepdims: bool = False
) -> Array:
    """Return the position of the first smallest element, or of the first NaN.

    >>> gl.argmin_cuda([4, 1, 1])
    np.int64(1)
    """
    return _position(table.ARGMIN, a, axis, out, keepdims)


def running_fold(
    reduction: Reduction,
    a: ArrayLike,
    axis: SupportsIndex | None,
    dtype: DTypeLike | None,
    out: Out,
) -> Array:
    array, out = as_array(a), single_out(out)
    if axis is None or not array.ndim:
        array = array.ravel()
    (axis,) = reduced_axes(0 if axis is None else operator.index(axis), array.ndim)
    dtype = dtype_for(reduction.host, array, dtype, out)
    check_out_shape(out, array.shape)
    return deliver(scan(reduction, array, dtype, axis), out)


def cumsum(
    a: ArrayLike, axis: SupportsIndex | None = None, dtype: DTypeLike | None = None, out: Out = None
) -> Array:
    """Return the running sum along an axis, or of the flattened array.

    >>> gl.cumsum_cuda([1, 2, 3])
    array([1, 3, 6])
    """
    return running_fold(table.SUM, a, axis, dtype, out)


def cumprod(
    a: ArrayLike, axis: SupportsIndex | None = None, dtype: DTypeLike | None = None, out: Out = None
) -> Array:
    """Return the running product along an axis, or of the flattened array.

    >>> gl.cumprod_cuda([1, 2, 3])
    array([1, 2, 6])
    """
    return running_fold(table.PROD, a, axis, dtype, out)
