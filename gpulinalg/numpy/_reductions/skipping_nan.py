"""Reductions that pass over NaN. An all-NaN slice gives no warning, which would need a sync."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import SupportsIndex

import numpy as np

from ..._callers import warn_the_user
from ..._core.array.array import Array
from ..._core.array.results import computed
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.calls.outputs import as_mask, single_out
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike, AxisLike, DTypeLike, Out
from ..._ir.dtypes import real_dtype
from ..._ir.reductions import FMAX, FMIN, MAX, MIN
from .._arguments import MISSING, deliver_exactly
from .._elementwise import selecting
from . import folding, moments
from .folding import argmax, argmin, cumprod, cumsum, fold, prod
from .moments import std, var


def can_be_nan(array: Array) -> bool:
    return array.dtype.kind in "fc"


def finished(result: Array, out: Out) -> Array:
    """Compute a small result now, so that its large input can be freed. 0-d becomes a scalar."""
    out = single_out(out)
    if out is not None:
        return deliver_exactly(result, out)
    return computed(result if result.ndim else result[()], "it is the result of a reduction")


def _filled(a: ArrayLike, value: float) -> Array:
    """Return the array with `value` in place of each NaN."""
    array = as_array(a)
    return selecting.where(ufuncs.isnan(array), value, array) if can_be_nan(array) else array


def _present(array: Array, where: ArrayLike) -> ArrayLike:
    """Narrow a ``where`` argument to the elements that are not NaN."""
    if not can_be_nan(array):
        return where
    present = ~ufuncs.isnan(array)
    return present if where is MISSING or where is True else present & as_mask(where)


@template
def nansum(
    a: ArrayLike,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = MISSING,
    where: ArrayLike = True,
) -> Array:
    """Add the elements that are not NaN.

    >>> gl.nansum_cuda([1, np.nan, 2])
    np.float64(3.0)
    """
    return folding.sum(_filled(a, 0), axis, dtype, out, keepdims, initial, where)


def nanprod(
    a: ArrayLike,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = MISSING,
    where: ArrayLike = True,
) -> Array:
    """Multiply the elements that are not NaN.

    >>> gl.nanprod_cuda([3, np.nan, 2])
    np.float64(6.0)
    """
    return prod(_filled(a, 1), axis, dtype, out, keepdims, initial, where)


def nancumsum(
    a: ArrayLike, axis: SupportsIndex | None = None, dtype: DTypeLike | None = None, out: Out = None
) -> Array:
    """Return the running sum, to which a NaN adds nothing.

    >>> gl.nancumsum_cuda([1, np.nan, 2])
    array([1., 1., 3.])
    """
    return cumsum(_filled(a, 0), axis, dtype, out)


def nancumprod(
    a: ArrayLike, axis: SupportsIndex | None = None, dtype: DTypeLike | None = None, out: Out = None
) -> Array:
    """Return the running product, which a NaN leaves as it is.

    >>> gl.nancumprod_cuda([3, np.nan, 2])
    array([3., 3., 6.])
    """
    return cumprod(_filled(a, 1), axis, dtype, out)


def _check_holds_nan(array: Array, dtype: DTypeLike | None, out: Out) -> None:
    for name, given in (("dtype", dtype), ("out", getattr(out, "dtype", None))):
        if can_be_nan(array) and given is not None and np.dtype(given).kind not in "fc":
            raise TypeError(f"{name} must be inexact if the array is, not {np.dtype(given)}")


@template
def nanmean(
    a: ArrayLike,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """Return the average of the elements that are not NaN.

    >>> gl.nanmean_cuda([[1, np.nan, 2], [np.nan] * 3], axis=1)
    array([1.5, nan])
    """
    array = as_array(a)
    _check_holds_nan(array, dtype, out)
    return moments.mean(array, axis, dtype, out, keepdims, where=_present(array, where))


def _spread(
    function: Callable[..., Array],
    a: ArrayLike,
    axis: AxisLike,
    dtype: DTypeLike | None,
    out: Out,
    ddof: float,
    keepdims: bool,
    where: ArrayLike,
    mean: ArrayLike,
    correction: float,
) -> Array:
    array = as_array(a)
    _check_holds_nan(array, dtype, out)
    present = _present(array, where)
    options = {"where": present, "mean": mean, "correction": correction}
    lost = ddof if correction is MISSING else correction
    may_run_short = can_be_nan(array) and lost > 0
    result = function(array, axis, dtype, None if may_run_short else out, ddof, keepdims, **options)
    if can_be_nan(array) and result.size and array.size <= lost * result.size:
        # Even with no NaN, the slices are too short. To learn of any other would mean a wait.
        warn_the_user("Degrees of freedom <= 0 for slice.", RuntimeWarning)
    if can_be_nan(array) and mean is not MISSING and dtype is None and out is None:
        # A wider mean widens the plain functions' result, but not these ones'.
        result = result.astype(real_dtype(array.dtype), copy=False)
    if not may_run_short:
        return result
    # With too few elements the plain functions give infinity, and these give NaN.
    enough = folding.sum(present, axis, keepdims=keepdims) > lost
    return finished(selecting.where(enough, result, math.nan), out)


@template
def nanvar(
    a: ArrayLike,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike = MISSING,
    correction: float = MISSING,
) -> Array:
    """Return the variance of the elements that are not NaN.

    >>> gl.nanvar_cuda([1, np.nan, 5])
    np.float64(4.0)
    """
    return _spread(var, a, axis, dtype, out, ddof, keepdims, where, mean, correction)


@template
def nanstd(
    a: ArrayLike,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike = MISSING,
    correction: float = MISSING,
) -> Array:
    """Return the standard deviation of the elements that are not NaN.

    >>> gl.nanstd_cuda([1, np.nan, 5])
    np.float64(2.0)
    """
    return _spread(std, a, axis, dtype, out, ddof, keepdims, where, mean, correction)


def _extreme(
    largest: bool,
    a: ArrayLike,
    axis: AxisLike,
    out: Out,
    keepdims: bool,
    initial: ArrayLike | None,
    where: ArrayLike,
) -> Array:
    array = as_array(a)
    reduction = (FMAX if largest else FMIN) if can_be_nan(array) else (MAX if largest else MIN)
    return fold(reduction, array, axis, None, out, keepdims, initial, where)


@template
def nanmin(
    a: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = MISSING,
    where: ArrayLike = True,
) -> Array:
    """Return the smallest element that is not NaN, or NaN if there is none.

    >>> gl.nanmin_cuda([3, np.nan, 2])
    np.float64(2.0)
    """
    return _extreme(False, a, axis, out, keepdims, initial, where)


@template
def nanmax(
    a: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = MISSING,
    where: ArrayLike = True,
) -> Array:
    """Return the largest element that is not NaN, or NaN if there is none.

    >>> gl.nanmax_cuda([3, np.nan, 2])
    np.float64(3.0)
    """
    return _extreme(True, a, axis, out, keepdims, initial, where)


def _position(
    plain: Callable[..., Array],
    worst: float,
    a: ArrayLike,
    axis: SupportsIndex | None,
    out: Out,
    keepdims: bool,
) -> Array:
    array = as_array(a)
    if can_be_nan(array) and array.size and folding.any(folding.all(ufuncs.isnan(array), axis)):
        raise ValueError("All-NaN slice encountered")
    return plain(_filled(array, worst), axis, out, keepdims=keepdims)


def nanargmin(
    a: ArrayLike, axis: SupportsIndex | None = None, out: Out = None, *, keepdims: bool = False
) -> Array:
    """Return the position of the smallest element that is not NaN. It waits, to see that one is.

    >>> gl.nanargmin_cuda([np.nan, 3, 2])
    np.int64(2)
    """
    return _position(argmin, math.inf, a, axis, out, keepdims)


def nanargmax(
    a: ArrayLike, axis: SupportsIndex | None = None, out: Out = None, *, keepdims: bool = False
) -> Array:
    """Return the position of the largest element that is not NaN. It waits, to see that one is.

    >>> gl.nanargmax_cuda([np.nan, 3, 2])
    np.int64(1)
    """
    return _position(argmax, -math.inf, a, axis, out, keepdims)
