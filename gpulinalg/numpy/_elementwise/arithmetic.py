"""Clipping, rounding and the parts of complex numbers."""

from __future__ import annotations

import math
import operator
from typing import Any, SupportsIndex, overload

import numpy as np

from ..._core.array.array import Array, Container
from ..._core.array.casts import check_cast
from ..._core.array.results import converted
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.calls.outputs import deliver, single_out
from ..._core.calls.select import make_complex
from ..._core.calls.ufunc import UFUNCS
from ..._core.exchange.inputs import PYTHON_NUMBERS, as_array
from ..._core.types import ArrayLike, Out
from ..._ir import ops
from ..._ir.dtypes import BOOL
from ..._ir.layout import copy_axes, dense
from .._arguments import MISSING, check_out_shape
from .selecting import where


@template
def clip(
    a: ArrayLike,
    a_min: ArrayLike | None = MISSING,
    a_max: ArrayLike | None = MISSING,
    out: Out = None,
    *,
    min: ArrayLike | None = MISSING,
    max: ArrayLike | None = MISSING,
    **kwargs: Any,
) -> Array:
    """Limit the values to an interval. A bound of None is no bound, and a NaN bound gives NaN.

    >>> gl.clip_cuda([1, 5, 9], 2, 6)
    array([2, 5, 6])
    """
    if a_min is MISSING and a_max is MISSING:
        a_min, a_max = (None if bound is MISSING else bound for bound in (min, max))
    elif a_min is MISSING or a_max is MISSING:
        raise TypeError("clip() needs both a_min and a_max, or neither")
    elif min is not MISSING or max is not MISSING:
        raise ValueError("min and max cannot be given together with a_min and a_max")
    array = as_array(a)
    if array.dtype.kind in "iu":
        limits = np.iinfo(array.dtype)
        a_min = None if type(a_min) is int and a_min <= limits.min else a_min
        a_max = None if type(a_max) is int and a_max >= limits.max else a_max
    if a_min is None and a_max is None:
        return ufuncs.positive(array, out=out, **kwargs)
    if a_min is None or a_max is None:
        limit, bound = (ufuncs.minimum, a_max) if a_min is None else (ufuncs.maximum, a_min)
        return limit(array, bound, out=out, **kwargs)
    return UFUNCS[ops.CLIP](array, a_min, a_max, out=out, **kwargs)


def _rounded(array: Array, decimals: int) -> Array:
    if array.dtype.kind == "c":
        return make_complex(_rounded(array.real, decimals), _rounded(array.imag, decimals))
    if array.dtype.kind in "iu" and decimals >= 0:
        return array.copy("K")
    if decimals == 0:
        return ufuncs.rint(array)
    if array.dtype == BOOL:
        raise TypeError("a bool array cannot be rounded to decimals")
    scale = float(f"1e{abs(decimals)}")
    result = (
        ufuncs.rint(array * scale) / scale if decimals > 0 else ufuncs.rint(array / scale) * scale
    )
    layout = array._layout
    return converted(result, dense(layout.shape, layout.dtype, copy_axes(layout, "A"), True))


def round(a: ArrayLike, decimals: SupportsIndex = 0, out: Out = None) -> Array:
    """Round to so many decimals, with halves going to the even neighbour.

    >>> gl.round_cuda([0.5, 1.5, 2.26], 0), gl.round_cuda(2.26, 1)
    (array([0., 2., 2.]), np.float64(2.3))
    """
    result, out = _rounded(as_array(a), operator.index(decimals)), single_out(out)
    if out is not None:
        check_out_shape(out, result.shape)
        check_cast(result.dtype, out.dtype, "same_kind")
    return deliver(result if result.ndim else result[()], out)


@overload
def real(val: complex) -> float: ...  # type: ignore[overload-overlap]
@overload
def real(val: ArrayLike) -> Array: ...
def real(val: Any) -> Any:
    """Return the real part, as a view.

    >>> gl.real_cuda([1 + 2j])
    array([1.])
    """
    return (
        val.real
        if type(val) in PYTHON_NUMBERS or isinstance(val, Container)
        else as_array(val).real
    )


@overload
def imag(val: complex) -> float: ...  # type: ignore[overload-overlap]
@overload
def imag(val: ArrayLike) -> Array: ...
def imag(val: Any) -> Any:
    """Return the imaginary part, as a view.

    >>> gl.imag_cuda([1 + 2j])
    array([2.])
    """
    return (
        val.imag
        if type(val) in PYTHON_NUMBERS or isinstance(val, Container)
        else as_array(val).imag
    )


@template
def angle(z: ArrayLike, deg: bool = False) -> Array:
    """Return the argument of complex numbers.

    >>> gl.angle_cuda([1j], deg=True)
    array([90.])
    """
    z = as_array(z)
    radians = ufuncs.arctan2(z.imag if z.dtype.kind == "c" else 0, z.real)
    return radians * (180 / np.pi) if deg else radians


@template
def sinc(x: ArrayLike) -> Array:
    """Return ``sin(pi x) / (pi x)``, which is 1 at 0.

    >>> gl.sinc_cuda([0, 0.5]).round(3)
    array([1.   , 0.637])
    """
    angle = math.pi * as_array(x)
    result = where(angle == 0, 1, ufuncs.sin(angle) / angle)
    return result if result.ndim else result[()]
