"""Means and variances."""

from __future__ import annotations

import numpy as np

from ..._callers import warn_the_user
from ..._core.array.array import Array, Container
from ..._core.array.casts import check_cast, warn_if_discarding
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.calls.masked import masked_part
from ..._core.calls.outputs import single_out
from ..._core.calls.reduce import count_of, reduce, reduced_axes
from ..._core.exchange.inputs import as_operand
from ..._core.indexing.advanced import chosen_count
from ..._core.types import ArrayLike, AxisLike, DTypeLike, Operand, Out
from ..._ir import reductions as table
from ..._ir.dtypes import FLOAT16, FLOAT32, FLOAT64, INDEX, DType, device_dtype, real_dtype
from ..._ir.layout import Shape
from .._arguments import MISSING, by_method
from .._elementwise import selecting
from .folding import as_flag, finish_reduction, mask_for, numeric_input


@template
def _total(array: Array, dtype: DType, axes: Shape, keepdims: bool, mask: Array | None) -> Array:
    if mask is not None:
        array = selecting.where(mask, array, array.dtype.type(0))
    return reduce(table.SUM, array, dtype, axes, keepdims)


def _count(array: Array, axes: Shape, keepdims: bool, mask: Array | None) -> Array | np.float64:
    if mask is None:
        return np.float64(count_of(array, axes))
    return reduce(table.SUM, mask, INDEX, axes, keepdims)


def _moment_dtype(array: Array, dtype: DTypeLike | None) -> DType:
    if dtype is None:
        return FLOAT64 if array.dtype.kind in "biu" else array.dtype
    warn_if_discarding(array.dtype, device_dtype(dtype))
    return device_dtype(dtype)


@template
def mean(
    a: ArrayLike,
    axis: AxisLike = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """Return the average over the given axes.

    >>> gl.mean_cuda([[1, 2], [3, 5]], axis=1)
    array([1.5, 4. ])
    """
    if isinstance(a, Container):
        return by_method(a, "mean", axis=axis, dtype=dtype, out=out, keepdims=keepdims, where=where)
    array, out, keepdims = numeric_input(a, "mean"), single_out(out), as_flag(keepdims)
    masked = masked_part(array) if where is True and not keepdims else None
    count: Array | np.float64
    if masked and (axes := masked.reduced_axes(axis)) and masked.values.size:
        array, mask = masked.values, masked.spread_mask
        count = np.float64(chosen_count(masked) * (count_of(array, axes) // mask.size))
        is_empty = not count
    else:
        axes, mask = reduced_axes(axis, array.ndim), mask_for(where, array)
        count, is_empty = _count(array, axes, keepdims, mask), not count_of(array, axes)
    result_dtype = work = _moment_dtype(array, dtype)
    if dtype is None:
        work = FLOAT32 if work == FLOAT16 else work
        work = work if out is None else np.promote_types(work, out.dtype)
    if is_empty:
        warn_the_user("Mean of empty slice", RuntimeWarning)
    result = _total(array, work, axes, keepdims, mask) / count
    result = result.astype(result_dtype if out is None else work, copy=False)
    return finish_reduction(result, out)


def _squared_deviations(
    array: Array,
    dtype: DType,
    axes: Shape,
    keepdims: bool,
    mask: Array | None,
    centre: Operand | None,
) -> Array:
    if mask is None and centre is None and dtype.kind in ("c" if array.dtype.kind == "c" else "fc"):
        total = reduce(table.DEVIATION, array.real, FLOAT64, axes, keepdims)
        if array.dtype.kind == "c":
            total = total + reduce(table.DEVIATION, array.imag, FLOAT64, axes, keepdims)
        return total
    if centre is None:
        centre = _total(array, dtype, axes, True, mask) / _count(array, axes, True, mask)
        centre = centre.astype(dtype)
    d = array - centre
    squares = d.real * d.real + d.imag * d.imag if d.dtype.kind == "c" else d * d
    return _total(squares, np.promote_types(real_dtype(dtype), squares.dtype), axes, keepdims, mask)


def _spread(
    root: bool,
    a: ArrayLike,
    axis: AxisLike,
    dtype: DTypeLike | None,
    out: Out,
    ddof: float,
    keepdims: bool,
    where: ArrayLike,
    centre: ArrayLike | None,
    correction: float,
) -> Array:
    if correction is not MISSING:
        if ddof != 0:
            raise ValueError("ddof and correction can't be provided simultaneously.")
        ddof = correction
    array, out, keepdims = numeric_input(a, "var"), single_out(out), as_flag(keepdims)
    axes, mask = reduced_axes(axis, array.ndim), mask_for(where, array)
    work = _moment_dtype(array, dtype)
    freedom: Array | float = _count(array, axes, keepdims, mask) - ddof
    if isinstance(freedom, Array):
        freedom = ufuncs.maximum(freedom, 0)
    elif freedom <= 0:
        warn_the_user("Degrees of freedom <= 0 for slice", RuntimeWarning)
        freedom = 0
    centre = None if centre is MISSING or centre is None else as_operand(centre)
    result = _squared_deviations(array, work, axes, keepdims, mask, centre) / freedom
    if root and work.kind not in "fc" and result.ndim:
        raise TypeError(f"a standard deviation cannot be computed in {work}")
    result = ufuncs.sqrt(result) if root else result
    if centre is not None and dtype is None:
        work = np.result_type(work, getattr(centre, "dtype", centre))
    if out is not None and root:
        check_cast(result.dtype, out.dtype, "same_kind")
    if out is None:
        result = result.astype(real_dtype(work) if dtype is None else work, copy=False)
    return finish_reduction(result, out)


@template
def var(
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
    """Return the variance over the given axes. A large common offset costs no accuracy.

    >>> gl.var_cuda([1e9 + 1, 1e9 + 3])
    np.float64(1.0)
    """
    if isinstance(a, Container):
        rest = {"keepdims": keepdims, "where": where, "mean": mean, "correction": correction}
        return by_method(a, "var", axis=axis, dtype=dtype, out=out, ddof=ddof, **rest)
    return _spread(False, a, axis, dtype, out, ddof, keepdims, where, mean, correction)


@template
def std(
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
    """Return the standard deviation over the given axes.

    >>> gl.std_cuda([1, 5])
    np.float64(2.0)
    """
    if isinstance(a, Container):
        rest = {"keepdims": keepdims, "where": where, "mean": mean, "correction": correction}
        return by_method(a, "std", axis=axis, dtype=dtype, out=out, ddof=ddof, **rest)
    return _spread(True, a, axis, dtype, out, ddof, keepdims, where, mean, correction)
