"""Testing for and replacing special values, such as NaN and infinity."""

from __future__ import annotations

from typing import cast

import numpy as np

from ..._core.array.array import Array
from ..._core.array.casts import check_cast
from ..._core.array.templates import template
from ..._core.array.unaligned import Unaligned
from ..._core.calls import ufuncs
from ..._core.calls.select import make_complex
from ..._core.calls.ufunc import kind_of
from ..._core.exchange.hidden import report_copy
from ..._core.exchange.inputs import as_array, as_operand
from ..._core.types import ArrayLike, Out
from ..._ir.layout import broadcasts_to
from .arithmetic import imag
from .selecting import where


@template
def isclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-5,
    atol: ArrayLike = 1e-8,
    equal_nan: bool = False,
) -> Array:
    """Return where `a` equals `b`, or is within ``atol + rtol * abs(b)`` of a finite `b`.

    >>> gl.isclose_cuda([1, 1, np.inf], [1 + 1e-9, 1.1, np.inf])
    array([ True, False,  True])
    """
    a, b, rtol, atol = map(as_operand, (a, b, rtol, atol))
    # The difference of two integers could overflow.
    if type(b) is int:
        b = float(b)
    elif np.dtype(kind_of(b)).kind in "biu":
        b = b.astype(np.float64)
    near = (abs(ufuncs.subtract(a, b)) <= atol + rtol * abs(b)) & ufuncs.isfinite(b)
    close: Array = near | ufuncs.equal(a, b)
    return close | (ufuncs.isnan(a) & ufuncs.isnan(b)) if equal_nan else close


def _repaired(
    part: Array, nan: ArrayLike, posinf: ArrayLike | None, neginf: ArrayLike | None
) -> Array:
    largest = np.finfo(part.dtype).max
    result = part
    for found, given in (
        (ufuncs.isnan(part), nan),
        (part == np.inf, largest if posinf is None else posinf),
        (part == -np.inf, -largest if neginf is None else neginf),
    ):
        value = as_operand(given)
        check_cast(np.dtype(kind_of(value)), part.dtype, "same_kind")
        if not broadcasts_to(np.shape(value), part.shape):
            raise ValueError(f"a replacement of shape {value.shape} does not fit {part.shape}")
        value = value.astype(part.dtype) if hasattr(value, "astype") else value
        result = where(found, value, result)
    return result


@template
def nan_to_num(
    x: ArrayLike,
    copy: bool | None = True,
    nan: ArrayLike = 0.0,
    posinf: ArrayLike | None = None,
    neginf: ArrayLike | None = None,
) -> Array:
    """Replace NaN, by default with 0, and infinities, by default with the largest finite values.

    >>> gl.nan_to_num_cuda([np.nan, np.inf, 2], posinf=9)
    array([0., 9., 2.])
    """
    array = as_array(x)
    if array.dtype.kind == "c":
        result = make_complex(
            *(_repaired(p, nan, posinf, neginf) for p in (array.real, array.imag))
        )
    elif array.dtype.kind == "f":
        result = _repaired(array, nan, posinf, neginf)
    else:
        result = array.copy("K") if copy else array
    if not copy and result is not array and not array._layout.scalar:
        if isinstance(x, np.ndarray):
            report_copy(result)
            result.get(x)
        elif type(x) is Unaligned:
            array = cast("Array", x)
        array[...] = result
        result = array
    return result if result.ndim else result[()]


def _is_infinity(x: ArrayLike, infinity: float, out: Out) -> Array:
    array = as_array(x)
    if array.dtype.kind == "c":
        raise TypeError(f"an infinity of {array.dtype} has no single sign")
    return ufuncs.equal(array, infinity, out=out)


def isposinf(x: ArrayLike, out: Out = None) -> Array:
    """Return where the values are positive infinity.

    >>> gl.isposinf_cuda([np.inf, -np.inf])
    array([ True, False])
    """
    return _is_infinity(x, np.inf, out)


def isneginf(x: ArrayLike, out: Out = None) -> Array:
    """Return where the values are negative infinity.

    >>> gl.isneginf_cuda([np.inf, -np.inf])
    array([False,  True])
    """
    return _is_infinity(x, -np.inf, out)


def isreal(x: ArrayLike) -> Array:
    """Return where the imaginary part is zero.

    >>> gl.isreal_cuda([1, 1j])
    array([ True, False])
    """
    return imag(x) == 0


def iscomplex(x: ArrayLike) -> Array:
    """Return where the imaginary part is not zero.

    >>> gl.iscomplex_cuda([1, 1j])
    array([False,  True])
    """
    return as_array(x).imag != 0


def fix(x: ArrayLike, out: Out = None) -> Array:
    """Round towards zero.

    >>> gl.fix_cuda([2.7, -2.7])
    array([ 2., -2.])
    """
    return ufuncs.trunc(x, out=out)
