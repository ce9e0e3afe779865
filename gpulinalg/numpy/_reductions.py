"""Sums, extremes, moments and running totals."""

from __future__ import annotations

import operator
import warnings
from functools import lru_cache
from typing import Any

import numpy as np

from .._core.array import Array
from .._core.handle import Handle
from .._core.reduce import count_of, reduce, reduced_axes, scan, settled
from .._core.registry import alias, public, xp
from .._core.transfer import as_array, as_operand, check_cast, warn_if_discarding
from .._core.ufunc import as_mask, deliver, single_out
from .._ir import reductions as table
from .._ir.dtypes import BOOL, FLOAT16, FLOAT32, FLOAT64, INDEX, DType, device_dtype, real_dtype
from .._ir.layout import CACHE_SIZE, Shape
from .._ir.reductions import Reduction
from ._arguments import MISSING, check_out_shape


@lru_cache(CACHE_SIZE)
def _loop_dtype(ufunc: Any, given: DType, wanted: DType | None, out: DType | None) -> DType:
    """Ask NumPy which dtype it would reduce in."""
    signature = (wanted, None, None)
    loop = ufunc.resolve_dtypes(
        (out, given, None), signature=signature, casting="unsafe", reduction=True
    )
    return device_dtype(loop[0])


def dtype_for(ufunc: Any, array: Array, dtype: Any, out: Any) -> DType:
    wanted = None if dtype is None else device_dtype(dtype)
    result = _loop_dtype(ufunc, array.dtype, wanted, None if out is None else out.dtype)
    warn_if_discarding(array.dtype, result)
    return result


def ufunc_axes(axis: Any, array: Array) -> Shape:
    """A ufunc lets a 0-d array be reduced over axis 0 or -1."""
    lenient = not array.ndim and isinstance(axis, int) and axis in (0, -1)
    return () if lenient else reduced_axes(axis, array.ndim)


def _mask_for(where: Any, array: Array) -> Array | None:
    if where is True or where is MISSING:
        return None
    mask: Array = xp.broadcast_to(as_mask(where), array.shape)
    return mask


def _finish(
    result: Array, reduction: Reduction, array: Array, axes: Shape, keepdims: bool, out: Any
) -> Any:
    if out is None:
        return settled(result, reduction, array, axes, keepdims)
    check_out_shape(out, result.shape)
    warn_if_discarding(result.dtype, out.dtype)
    return deliver(result, out)


def _flag(keepdims: Any) -> bool:
    return keepdims is not MISSING and bool(keepdims)


def fold(
    reduction: Reduction,
    a: Any,
    axis: Any,
    dtype: Any,
    out: Any,
    keepdims: Any,
    initial: Any = MISSING,
    where: Any = True,
) -> Any:
    """Do ``ufunc.reduce`` for the reduction's ufunc."""
    array, out, keepdims = as_array(a), single_out(out), _flag(keepdims)
    ufunc: Any = reduction.host
    axes, dtype = ufunc_axes(axis, array), dtype_for(reduction.host, array, dtype, out)
    mask = _mask_for(where, array)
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
        start = (
            as_array(initial, dtype) if isinstance(initial, Handle) else np.array(initial, dtype)
        )
    if mask is not None:
        # Without an identity, repeating the initial value changes nothing either.
        neutral = start if ufunc.identity is None else np.array(ufunc.identity).astype(dtype)
        array = xp.where(mask, array.astype(dtype, copy=False), neutral)
    result = reduce(reduction, array, dtype, axes, keepdims)
    if start is not None:
        if array.size:
            result = getattr(xp, ufunc.__name__)(start, result)
        else:
            result = xp.full_like(result, start)[()]
    return _finish(result, reduction, array, axes, keepdims, out)


@public
def sum(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    initial: Any = MISSING,
    where: Any = True,
) -> Any:
    """Add the elements over the given axes. Long float sums accumulate in double precision.

    >>> gl.sum_cuda([[1, 2], [3, 4]], axis=1)
    array([3, 7])
    """
    return fold(table.SUM, a, axis, dtype, out, keepdims, initial, where)


@public
def prod(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    initial: Any = MISSING,
    where: Any = True,
) -> Any:
    """Multiply the elements over the given axes.

    >>> gl.prod_cuda([2, 3, 4])
    np.int64(24)
    """
    return fold(table.PROD, a, axis, dtype, out, keepdims, initial, where)


@public
def max(
    a: Any,
    axis: Any = None,
    out: Any = None,
    keepdims: Any = False,
    initial: Any = MISSING,
    where: Any = True,
) -> Any:
    """Return the largest element over the given axes, or NaN if there is one.

    >>> gl.max_cuda([[1, 5], [3, 4]], axis=0)
    array([3, 5])
    """
    return fold(table.MAX, a, axis, None, out, keepdims, initial, where)


@public
def min(
    a: Any,
    axis: Any = None,
    out: Any = None,
    keepdims: Any = False,
    initial: Any = MISSING,
    where: Any = True,
) -> Any:
    """Return the smallest element over the given axes, or NaN if there is one.

    >>> gl.min_cuda([[1, 5], [3, 4]], axis=0)
    array([1, 4])
    """
    return fold(table.MIN, a, axis, None, out, keepdims, initial, where)


alias(max, "amax")
alias(min, "amin")


@public
def any(
    a: Any, axis: Any = None, out: Any = None, keepdims: Any = False, *, where: Any = True
) -> Any:
    """Return whether any element over the given axes is true.

    >>> gl.any_cuda([0, 2])
    np.True_
    """
    return fold(table.ANY, a, axis, BOOL, out, keepdims, where=where)


@public
def all(
    a: Any, axis: Any = None, out: Any = None, keepdims: Any = False, *, where: Any = True
) -> Any:
    """Return whether every element over the given axes is true.

    >>> gl.all_cuda([0, 2])
    np.False_
    """
    return fold(table.ALL, a, axis, BOOL, out, keepdims, where=where)


def _numeric(a: Any, name: str) -> Array:
    array = as_array(a)
    if array.dtype.kind == "V":
        raise TypeError(f"{name} is not defined for the structured dtype {array.dtype}")
    return array


def _position(reduction: Reduction, a: Any, axis: Any, out: Any, keepdims: Any) -> Any:
    array, out, keepdims = _numeric(a, reduction.name), single_out(out), _flag(keepdims)
    axes = ufunc_axes(axis if axis is None or axis is True else operator.index(axis), array)
    if not count_of(array, axes):
        raise ValueError(f"attempt to get {reduction.name} of an empty sequence")
    if out is not None and not np.can_cast(out.dtype, INDEX):
        raise TypeError(f"out for {reduction.name} cannot have dtype {out.dtype}")
    result = reduce(reduction, array, array.dtype, axes, keepdims)
    return _finish(result, reduction, array, axes, keepdims, out)


@public
def argmax(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = False) -> Any:
    """Return the position of the first largest element, or of the first NaN.

    >>> gl.argmax_cuda([1, 7, 7])
    np.int64(1)
    """
    return _position(table.ARGMAX, a, axis, out, keepdims)


@public
def argmin(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = False) -> Any:
    """Return the position of the first smallest element, or of the first NaN.

    >>> gl.argmin_cuda([4, 1, 1])
    np.int64(1)
    """
    return _position(table.ARGMIN, a, axis, out, keepdims)


def _total(array: Array, dtype: DType, axes: Shape, keepdims: bool, mask: Array | None) -> Array:
    if mask is not None:
        array = xp.where(mask, array, array.dtype.type(0))
    return reduce(table.SUM, array, dtype, axes, keepdims)


def _count(array: Array, axes: Shape, keepdims: bool, mask: Array | None) -> Any:
    if mask is None:
        return np.float64(count_of(array, axes))
    return reduce(table.SUM, mask, INDEX, axes, keepdims)


def _moment_dtype(array: Array, dtype: Any) -> DType:
    if dtype is None:
        return FLOAT64 if array.dtype.kind in "biu" else array.dtype
    warn_if_discarding(array.dtype, device_dtype(dtype))
    return device_dtype(dtype)


@public
def mean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    *,
    where: Any = True,
) -> Any:
    """Return the average over the given axes.

    >>> gl.mean_cuda([[1, 2], [3, 5]], axis=1)
    array([1.5, 4. ])
    """
    array, out, keepdims = _numeric(a, "mean"), single_out(out), _flag(keepdims)
    axes, mask = reduced_axes(axis, array.ndim), _mask_for(where, array)
    result_dtype = work = _moment_dtype(array, dtype)
    if dtype is None:
        work = FLOAT32 if work == FLOAT16 else work
        work = work if out is None else np.promote_types(work, out.dtype)
    if not count_of(array, axes):
        warnings.warn("Mean of empty slice", RuntimeWarning, stacklevel=2)
    result = _total(array, work, axes, keepdims, mask) / _count(array, axes, keepdims, mask)
    result = result.astype(result_dtype if out is None else work, copy=False)
    return _finish(result, table.SUM, array, axes, keepdims, out)


def _squared_deviations(
    array: Array, dtype: DType, axes: Shape, keepdims: bool, mask: Array | None, centre: Any
) -> Array:
    if mask is None and centre is None and dtype.kind in "fc":
        total = reduce(table.DEVIATION, array.real, FLOAT64, axes, keepdims)
        if array.dtype.kind == "c":
            total = total + reduce(table.DEVIATION, array.imag, FLOAT64, axes, keepdims)
        return total
    if centre is None:
        centre = _total(array, dtype, axes, True, mask) / _count(array, axes, True, mask)
        centre = settled(centre.astype(dtype), table.SUM, array, axes, True)
    d = array - centre
    squares = d.real * d.real + d.imag * d.imag if d.dtype.kind == "c" else d * d
    return _total(squares, np.promote_types(real_dtype(dtype), squares.dtype), axes, keepdims, mask)


def _spread(
    root: bool,
    a: Any,
    axis: Any,
    dtype: Any,
    out: Any,
    ddof: Any,
    keepdims: Any,
    where: Any,
    centre: Any,
    correction: Any,
) -> Any:
    if correction is not MISSING:
        if ddof != 0:
            raise ValueError("ddof and correction can't be provided simultaneously.")
        ddof = correction
    array, out, keepdims = _numeric(a, "var"), single_out(out), _flag(keepdims)
    axes, mask = reduced_axes(axis, array.ndim), _mask_for(where, array)
    work = _moment_dtype(array, dtype)
    freedom = _count(array, axes, keepdims, mask) - ddof
    if isinstance(freedom, Handle):
        freedom = xp.maximum(freedom, 0)
    elif freedom <= 0:
        warnings.warn("Degrees of freedom <= 0 for slice", RuntimeWarning, stacklevel=3)
        freedom = 0
    centre = None if centre is MISSING or centre is None else as_operand(centre)
    result = _squared_deviations(array, work, axes, keepdims, mask, centre) / freedom
    if root and work.kind not in "fc" and result.ndim:
        raise TypeError(f"a standard deviation cannot be computed in {work}")
    result = xp.sqrt(result) if root else result
    if centre is not None and dtype is None:
        work = np.result_type(work, getattr(centre, "dtype", centre))
    if out is not None and root:
        check_cast(result.dtype, out.dtype, "same_kind")
    if out is None:
        result = result.astype(real_dtype(work) if dtype is None else work, copy=False)
    return _finish(result, table.SUM, array, axes, keepdims, out)


@public
def var(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    keepdims: Any = False,
    *,
    where: Any = True,
    mean: Any = MISSING,
    correction: Any = MISSING,
) -> Any:
    """Return the variance over the given axes. A large common offset costs no accuracy.

    >>> gl.var_cuda([1e9 + 1, 1e9 + 3])
    np.float64(1.0)
    """
    return _spread(False, a, axis, dtype, out, ddof, keepdims, where, mean, correction)


@public
def std(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    keepdims: Any = False,
    *,
    where: Any = True,
    mean: Any = MISSING,
    correction: Any = MISSING,
) -> Any:
    """Return the standard deviation over the given axes.

    >>> gl.std_cuda([1, 5])
    np.float64(2.0)
    """
    return _spread(True, a, axis, dtype, out, ddof, keepdims, where, mean, correction)


def accumulate(reduction: Reduction, a: Any, axis: Any, dtype: Any, out: Any) -> Any:
    array, out = as_array(a), single_out(out)
    if axis is None or not array.ndim:
        array = array.ravel()
    (axis,) = reduced_axes(0 if axis is None else operator.index(axis), array.ndim)
    dtype = dtype_for(reduction.host, array, dtype, out)
    check_out_shape(out, array.shape)
    return deliver(scan(reduction, array, dtype, axis), out)


@public
def cumsum(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
    """Return the running sum along an axis, or of the flattened array.

    >>> gl.cumsum_cuda([1, 2, 3])
    array([1, 3, 6])
    """
    return accumulate(table.SUM, a, axis, dtype, out)


@public
def cumprod(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
    """Return the running product along an axis, or of the flattened array.

    >>> gl.cumprod_cuda([1, 2, 3])
    array([1, 2, 6])
    """
    return accumulate(table.PROD, a, axis, dtype, out)
