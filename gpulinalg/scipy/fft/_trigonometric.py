"""Cosine and sine transforms, each as one Fourier transform between two fused steps.

Types 2 and 3 follow Makhoul, "A fast cosine transform in one and two dimensions" (1980): with the
even samples in order and then the odd ones reversed, the transform need be no longer than the signal.
"""

from __future__ import annotations

import math
import operator
from typing import NamedTuple, SupportsIndex

from ..._core.array.array import Array
from ..._core.array.results import converted
from ..._core.calls import ufuncs
from ..._core.calls.select import make_complex
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import along, positions, take_valid
from ..._core.primitives.fourier import Pass, transformed
from ..._core.types import ArrayLike, ShapeLike
from ..._ir.dtypes import real_dtype
from ..._ir.layout import dense
from ...numpy._elementwise.selecting import where
from ...numpy._shapes.joining import concatenate
from ...numpy._shapes.moving import flip, on_axis, with_length
from ...numpy.fft._transforms import Norm, norm_power
from ._arguments import Lengths, check_options, in_c_order, one_axis, several_axes, signal


def _part(x: Array, axis: int, start: int | None, stop: int | None, step: int = 1) -> Array:
    return x[on_axis(axis, slice(start, stop, step))]


def _zeros(x: Array, axis: int, length: int) -> Array:
    return converted(0, dense(with_length(x.shape, axis, length), x.dtype))


def _index(x: Array, axis: int) -> Array:
    return along(positions(x.shape[axis]), axis, x.ndim)


def _turned(x: Array, angles: Array, scale: float = 1) -> Array:
    """Return ``x * scale * exp(1j * angles)``, whose factors are found in double precision."""
    parts = (scale * function(angles) for function in (ufuncs.cos, ufuncs.sin))
    return x * make_complex(*(part.astype(real_dtype(x.dtype), copy=False) for part in parts))


def _fourier(kind: str, x: Array, axis: int) -> Array:
    return transformed(x, (Pass(kind, axis, x.shape[axis]),))


def _cosine_1(x: Array, axis: int) -> Array:
    even = concatenate([x, _part(x, axis, -2, 0, -1)], axis)
    return _fourier("from_real", even, axis).real


def _sine_1(x: Array, axis: int) -> Array:
    zero = _zeros(x, axis, 1)
    odd = concatenate([zero, x, zero, -flip(x, axis)], axis)
    return -_part(_fourier("from_real", odd, axis), axis, 1, -1).imag


def _evens_and_odds(x: Array, axis: int) -> tuple[Array, Array]:
    return _part(x, axis, 0, None, 2), flip(_part(x, axis, 1, None, 2), axis)


def _cosine_2(x: Array, axis: int) -> Array:
    n = x.shape[axis]
    half = _fourier("from_real", concatenate(_evens_and_odds(x, axis), axis), axis)
    whole = concatenate([half, _part(half, axis, (n - 1) // 2, 0, -1).conj()], axis)
    return _turned(whole, _index(x, axis) * (-math.pi / (2 * n)), 2).real


def _cosine_3(x: Array, axis: int) -> Array:
    n = x.shape[axis]
    mirrored = concatenate([_zeros(x, axis, 1), _part(x, axis, -1, (n - 1) // 2, -1)], axis)
    half = make_complex(_part(x, axis, 0, n // 2 + 1), -mirrored)
    half = _turned(half, _index(half, axis) * (math.pi / (2 * n)))
    shuffled, k = transformed(half, (Pass("to_real", axis, n),)), positions(n)
    return take_valid(shuffled, where(k & 1, n - 1 - (k >> 1), k >> 1), axis)


def _cosine_4(x: Array, axis: int) -> Array:
    n, k, (evens, odds) = x.shape[axis], _index(x, axis), _evens_and_odds(x, axis)
    shuffled = _turned(concatenate([evens, -odds], axis), k * (-math.pi / n))
    return _turned(_fourier("forward", shuffled, axis), (k + 0.5) * (-math.pi / (2 * n)), 2).real


_COSINES = {1: _cosine_1, 2: _cosine_2, 3: _cosine_3, 4: _cosine_4}


def _alternating(x: Array, axis: int) -> Array:
    return where(_index(x, axis) & 1, -x, x)


def _scaled_ends(x: Array, axis: int, factor: float, with_last: bool) -> Array:
    k = _index(x, axis)
    return where((k == 0) | (k == x.shape[axis] - 1) if with_last else k == 0, x * factor, x)


def _cosine(x: Array, type: int, axis: int, orthogonalize: bool) -> Array:
    if orthogonalize and type in (1, 3):
        x = _scaled_ends(x, axis, math.sqrt(2), type == 1)
    y = _COSINES[type](x, axis)
    return _scaled_ends(y, axis, math.sqrt(0.5), type == 1) if orthogonalize and type < 3 else y


def _sine(x: Array, type: int, axis: int, orthogonalize: bool) -> Array:
    if type == 1:
        return _sine_1(x, axis)
    if type == 2:
        return flip(_cosine(_alternating(x, axis), 2, axis, orthogonalize), axis)
    return _alternating(_cosine(flip(x, axis), type, axis, orthogonalize), axis)


class _Trigonometric(NamedTuple):
    is_sine: bool
    is_inverse: bool
    type: int
    norm: Norm
    orthogonalize: bool | None

    def along(self, x: ArrayLike, n: int | None, axis: SupportsIndex) -> Array:
        array = as_array(x)
        return self._apply(signal(array), one_axis(array, n, axis))

    def over(self, x: ArrayLike, s: ShapeLike | None, axes: ShapeLike | None) -> Array:
        array = as_array(x)
        lengths = several_axes(array, s, axes)
        return self._apply(signal(array), lengths) if lengths else array

    def _apply(self, x: Array, lengths: Lengths) -> Array:
        if x.dtype.kind == "c":  # for which SciPy goes by `norm` alone
            each = self._replace(orthogonalize=None)
            return make_complex(each._apply(x.real, lengths), each._apply(x.imag, lengths))
        type, power = operator.index(self.type), norm_power(self.norm, self.is_inverse)
        if type not in _COSINES:
            raise ValueError(f"type must be 1, 2, 3 or 4, not {type}")
        type = 5 - type if self.is_inverse and type in (2, 3) else type
        extra = 0 if type > 1 else 1 if self.is_sine else -1
        period = math.prod(2 * (n + extra) for n in lengths.values())
        if not period:
            raise RuntimeError("a cosine transform of type 1 needs at least 2 points")
        orthogonalize = self.norm == "ortho" if self.orthogonalize is None else self.orthogonalize
        for axis, n in lengths.items():
            x = _part(x, axis, 0, n)
        for axis, n in lengths.items():
            if x.shape[axis] < n:
                x = concatenate([x, _zeros(x, axis, n - x.shape[axis])], axis)
            x = (_sine if self.is_sine else _cosine)(x, type, axis, orthogonalize)
        return in_c_order(x * period**-power)


def dct(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """Return the cosine transform of a `type` from 1 to 4, for `n` samples along an axis.

    `orthogonalize` scales the end terms so that the matrix is orthogonal. By default it is whether
    `norm` is "ortho".

    >>> dct([4, 1, 2], 1)
    array([8., 2., 4.])
    """
    check_options(workers)
    return _Trigonometric(False, False, type, norm, orthogonalize).along(x, n, axis)


def dctn(
    x: ArrayLike,
    type: int = 2,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    orthogonalize: bool | None = None,
) -> Array:
    """Do `dct` over several axes, by default all, for `s` samples along them."""
    check_options(workers)
    return _Trigonometric(False, False, type, norm, orthogonalize).over(x, s, axes)


def idct(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """Return the signal that has this cosine transform, for `n` samples along an axis.

    >>> idct([8, 2, 4], 1)
    array([4., 1., 2.])
    """
    check_options(workers)
    return _Trigonometric(False, True, type, norm, orthogonalize).along(x, n, axis)


def idctn(
    x: ArrayLike,
    type: int = 2,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """Do `idct` over several axes, by default all, for `s` samples along them."""
    check_options(workers)
    return _Trigonometric(False, True, type, norm, orthogonalize).over(x, s, axes)


def dst(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """Return the sine transform of a `type` from 1 to 4, for `n` samples along an axis.

    >>> dst([0, 1], 3)
    array([ 1., -1.])
    """
    check_options(workers)
    return _Trigonometric(True, False, type, norm, orthogonalize).along(x, n, axis)


def dstn(
    x: ArrayLike,
    type: int = 2,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """Do `dst` over several axes, by default all, for `s` samples along them."""
    check_options(workers)
    return _Trigonometric(True, False, type, norm, orthogonalize).over(x, s, axes)


def idst(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """Return the signal that has this sine transform, for `n` samples along an axis.

    >>> idst([6], 1)
    array([3.])
    """
    check_options(workers)
    return _Trigonometric(True, True, type, norm, orthogonalize).along(x, n, axis)


def idstn(
    x: ArrayLike,
    type: int = 2,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """Do `idst` over several axes, by default all, for `s` samples along them."""
    check_options(workers)
    return _Trigonometric(True, True, type, norm, orthogonalize).over(x, s, axes)
