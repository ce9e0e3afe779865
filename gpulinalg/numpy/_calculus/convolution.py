"""Convolution and correlation of sequences."""

from __future__ import annotations

from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from ..._backends import backend
from ..._core.array.array import Array
from ..._core.array.results import new_view
from ..._core.array.routines import by_routine
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike
from ..._ir.dtypes import FLOAT16, FLOAT32
from .._creation import converting
from .._creation.filling import zeros
from .._elementwise.selecting import where
from .._reductions import folding

Mode: TypeAlias = Literal["valid", "same", "full"]


def _sliding_products(signal: Array, taps: Array, mode: Mode) -> Array:
    """Return the sum of products at each shift of `taps` along a `signal` that is no shorter."""
    n, m = signal.size, taps.size
    # Each mode's zeros before the signal and length of result. NumPy takes the modes by number too.
    valid, same, full = (0, n - m + 1), (m // 2, n), (m - 1, n + m - 1)
    modes = {"valid": valid, "same": same, "full": full, 0: valid, 1: same, 2: full}
    if mode not in modes:
        kind = ValueError if isinstance(mode, str | int) else TypeError
        raise kind(f"mode must be 'valid', 'same' or 'full', not {mode!r}")
    if routines := backend().routines:
        return by_routine(partial(routines.correlate, mode), signal, taps)
    lead, count = modes[mode]
    dtype = np.promote_types(signal.dtype, taps.dtype)
    work = FLOAT32 if dtype == FLOAT16 else dtype
    if lead:
        padded = zeros(count + m - 1, work)
        padded[lead : lead + n] = signal
    else:
        padded = as_array(signal, work)
    products = new_view(padded, padded._layout.view((count, m), padded.strides * 2)) * taps
    if lead and dtype.kind in "fc":
        # The padding must add nothing, even against a tap that is infinite or NaN.
        place = positions(count)[:, None] + positions(m)
        products = where((place >= lead) & (place < lead + n), products, 0)
    return folding.sum(products, 1, work).astype(dtype, copy=False)


def _check_sequences(a: Array, v: Array) -> None:
    for name, array in (("a", a), ("v", v)):
        if array.ndim != 1 or not array.size:
            raise ValueError(
                f"{name} must be a vector that is not empty, but has shape {array.shape}"
            )


def convolve(a: ArrayLike, v: ArrayLike, mode: Mode = "full") -> Array:
    """Return the discrete convolution of two vectors, summed directly.

    >>> gl.convolve_cuda([1, 2, 3], [1, 10])
    array([ 1, 12, 23, 30])
    """
    a, v = (converting.array(vector, copy=None, ndmin=1) for vector in (a, v))
    _check_sequences(a, v)
    signal, taps = (a, v) if a.size >= v.size else (v, a)
    return _sliding_products(signal, taps[::-1], mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: Mode = "valid") -> Array:
    """Return the sum of ``a[n + k] * conj(v[n])`` for each shift k.

    >>> gl.correlate_cuda([1, 2, 3], [1, 10])
    array([21, 32])
    """
    a, v = as_array(a), as_array(v).conj()
    _check_sequences(a, v)
    if a.size >= v.size:
        return _sliding_products(a, v, mode)
    return _sliding_products(v, a, mode)[::-1].copy()
