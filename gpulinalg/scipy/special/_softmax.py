"""Sums of exponentials. Each is written so that its passes over a row share one kernel."""

from __future__ import annotations

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.calls.reduce import reduced_axes
from ..._core.calls.ufunc import kind_of
from ..._core.exchange.inputs import as_array, as_operand
from ..._core.types import ArrayLike, AxisLike
from ..._ir.dtypes import FLOAT32, DType
from ...numpy._creation.filling import full
from ...numpy._elementwise.selecting import where
from ...numpy._shapes.moving import atleast_1d, broadcast_arrays


def _inexact(x: ArrayLike) -> Array:
    """Return integers in the dtype of their exponentials, where a difference cannot wrap."""
    x = as_array(x)
    return x.astype(np.result_type(x.dtype, np.float16)) if x.dtype.kind in "iu" else x


def _finite_or_zero(x: Array) -> Array:
    return where(ufuncs.isfinite(x), x, 0)


def softmax(x: ArrayLike, axis: AxisLike = None) -> Array:
    """Return ``exp(x)`` divided by its sum along `axis`, which by default is every axis.

    >>> gl.scipy.special.softmax([[1000, 1000], [0, -np.inf]], axis=1)
    array([[0.5, 0.5],
           [1. , 0. ]])
    """
    x = _inexact(x)
    powers = ufuncs.exp(x - x.max(axis, keepdims=True))
    return ufuncs.divide(powers, powers.sum(axis, keepdims=True))


def log_softmax(x: ArrayLike, axis: AxisLike = None) -> Array:
    """Return the logarithm of `softmax`, which stays accurate where that underflows.

    >>> gl.scipy.special.log_softmax([1000.0, 0.0])
    array([    0., -1000.])
    """
    x = _inexact(x)
    shifted = x - _finite_or_zero(x.max(axis, keepdims=True))
    return ufuncs.subtract(shifted, ufuncs.log(ufuncs.exp(shifted).sum(axis, keepdims=True)))


def _plain(a: Array, axes: tuple[int, ...]) -> Array:
    """The largest terms are counted apart, so that their ones do not swallow the others' digits."""
    top = a.max(axes, keepdims=True)
    is_top = a == top
    rest = where(is_top, 0, ufuncs.exp(a - top)).sum(axes, keepdims=True)
    count = is_top.sum(axes, a.dtype, keepdims=True)
    return ufuncs.add(ufuncs.log1p(rest + (count - 1)), top)


def _weighted(a: Array, b: Array | int, axes: tuple[int, ...]) -> tuple[Array, Array]:
    """Return the logarithm of the sum's size, and a positive multiple of the sum."""
    a = where(b == 0, -np.inf, a)
    shift = _finite_or_zero(a.real.max(axes, keepdims=True))
    is_top = a == shift
    terms = b * ufuncs.exp(a - shift)
    lead = where(is_top, terms, 0).sum(axes, keepdims=True)
    rest = where(is_top, 0, terms).sum(axes, keepdims=True)
    total, is_led = lead + rest, 2 * abs(rest) < abs(lead)
    size = ufuncs.log(abs(where(is_led, lead, total)))
    return size + ufuncs.log1p(where(is_led, rest / lead, 0)).real + shift, total


def _common_dtype(*inputs: ArrayLike) -> DType:
    """Promote as a ufunc does, and integers to float64."""
    kinds = [kind_of(as_operand(x)) for x in inputs]
    return np.result_type(*[kind() if isinstance(kind, type) else kind for kind in kinds], 1.0)


def logsumexp(
    a: ArrayLike,
    axis: AxisLike = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Array | tuple[Array, Array]:
    """Return ``log(sum(b * exp(a), axis))``, with no overflow on the way.

    A negative sum gives NaN. With `return_sign`, the results are the logarithm of the sum's size,
    and its sign.

    >>> gl.scipy.special.logsumexp([[-np.inf, -np.inf], [1000, 1000]], axis=1).round(3)
    array([    -inf, 1000.693])
    """
    given = [x if np.isscalar(x) else as_array(x) for x in ([a] if b is None else [a, b])]
    dtype = _common_dtype(*given)
    work = np.promote_types(dtype, FLOAT32)
    values, *weights = broadcast_arrays(*(atleast_1d(as_array(x, work)) for x in given))
    axes = reduced_axes(axis, values.ndim)
    if not values.size:
        shape = [1 if at in axes else n for at, n in enumerate(values.shape)]
        nothing = full(shape, -np.inf, dtype)
        results = [nothing, ufuncs.sign(nothing)] if return_sign else [nothing]
    elif not (weights or return_sign or dtype.kind == "c"):
        results = [_plain(values, axes)]
    else:
        size, total = _weighted(values, weights[0] if weights else 1, axes)
        if return_sign:
            results = [size, ufuncs.sign(total)]
        elif dtype.kind == "c":
            results = [size + 1j * ufuncs.arctan2(total.imag, total.real)]
        else:
            results = [where(total < 0, np.nan, size)]
    results = [x if work == dtype else x.astype(dtype) for x in results]
    results = [x if keepdims else x.squeeze(axes) for x in results]
    results = [x if x.ndim else x[()] for x in results]
    return (results[0], results[1]) if return_sign else results[0]
