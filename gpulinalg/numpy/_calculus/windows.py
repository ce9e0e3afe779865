"""Windows, which taper a signal towards its ends."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.indexing.gather import positions
from .._arguments import host_number
from .._creation.filling import ones
from .._elementwise.selecting import where

# Past this, the Bessel function that Kaiser's window is divided by overflows in NumPy.
_LARGEST_BETA = math.log(np.finfo(float).max)


def _real(value: float | Array, name: str) -> float:
    number = np.asarray(host_number(value))
    if number.ndim:
        raise ValueError(f"{name} must be one number, not of shape {number.shape}")
    if number.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be a real number, not {value!r}")
    return float(number)


def _steps(length: float, count: float) -> Array:
    """Return even steps from -1 to 1, pending. `count` differs only for a length with a fraction."""
    if not math.isfinite(length):
        raise ValueError(f"M must be finite, not {length}")
    return (2 * positions(max(math.ceil(count), 0)) - (length - 1)) / (length - 1)


def _window(M: float | Array, shape: Callable[[Array], Array]) -> Array:
    length = _real(M, "M")
    if length <= 1:
        return ones(int(length == 1))
    return shape(_steps(length, length - 0.5))


def bartlett(M: float | Array) -> Array:
    """Return the triangular window of `M` points.

    >>> gl.bartlett_cuda(5)
    array([0. , 0.5, 1. , 0.5, 0. ])
    """
    return _window(M, lambda t: 1 - abs(t))


def hanning(M: float | Array) -> Array:
    """Return the Hann window of `M` points: a raised cosine that ends at zero.

    >>> gl.hanning_cuda(5)
    array([0. , 0.5, 1. , 0.5, 0. ])
    """
    return _window(M, lambda t: 0.5 + 0.5 * ufuncs.cos(math.pi * t))


def hamming(M: float | Array) -> Array:
    """Return the Hamming window of `M` points: a raised cosine that ends at 0.08.

    >>> gl.hamming_cuda(3)
    array([0.08, 1.  , 0.08])
    """
    return _window(M, lambda t: 0.54 + 0.46 * ufuncs.cos(math.pi * t))


def blackman(M: float | Array) -> Array:
    """Return the Blackman window of `M` points, a sum of two cosines.

    >>> gl.blackman_cuda(5)[1:-1]
    array([0.34, 1.  , 0.34])
    """
    return _window(
        M, lambda t: 0.42 + 0.5 * ufuncs.cos(math.pi * t) + 0.08 * ufuncs.cos(2 * math.pi * t)
    )


def _bessel_series(beta: float) -> list[float]:
    """Return the terms of the series of ``i0(beta)`` that count, as shares of their sum."""
    terms = [1.0]
    while terms[-1] > 2**-60 * max(terms):
        terms.append(terms[-1] * (beta / (2 * len(terms))) ** 2)
    total = math.fsum(terms)
    return [term / total for term in terms]


def kaiser(M: float | Array, beta: float | Array) -> Array:
    """Return the Kaiser window of `M` points. A larger `beta` makes it narrower.

    >>> gl.kaiser_cuda(5, 2).round(3)
    array([0.439, 0.835, 1.   , 0.835, 0.439])
    """
    length, beta = _real(M, "M"), abs(_real(beta, "beta"))
    if length == 1:
        return ones(1)
    u = 1 - ufuncs.square(_steps(length, length))
    if not beta <= _LARGEST_BETA:
        return ufuncs.exp(beta * ufuncs.sqrt(u)) / math.inf
    # This is i0(beta * sqrt(u)) / i0(beta) as a polynomial. No term is negative, so none cancels.
    *rest, last = _bessel_series(beta)
    total = where(u < 0, math.nan, last)
    for term in reversed(rest):
        total = total * u + term
    return total
