"""Discrete Fourier transforms."""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import Sequence
from typing import Literal, SupportsIndex, TypeAlias

import numpy as np

from ..._backends.base import Device
from ..._core.array.array import Array
from ..._core.array.results import converted
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import positions
from ..._core.primitives.fourier import Pass, lies_as, transformed
from ..._core.types import ArrayLike, AxisLike, Out
from ..._ir.dtypes import FLOAT16
from ..._ir.layout import copy_axes, dense
from .._arguments import check_device, host_number, normalize_axis_index
from .._elementwise.selecting import where
from .._rearranging.repeating import roll

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
#: Complex to complex in either direction, real to complex, or complex to real.
_Kind: TypeAlias = Literal["forward", "inverse", "from_real", "to_real"]

# Each norm divides by the length to this power, in the forward and in the inverse transform.
_POWERS: dict[Norm, tuple[float, float]] = {
    None: (0, 1),
    "backward": (0, 1),
    "ortho": (0.5, 0.5),
    "forward": (1, 0),
}


def _pass(kind: _Kind, array: Array, n: int | None, axis: SupportsIndex) -> Pass:
    axis = normalize_axis_index(axis, array.ndim)
    if kind == "from_real" and array.dtype.kind == "c":
        raise TypeError(f"a transform of real input cannot take {array.dtype}")
    if n is None:
        n = 2 * (array.shape[axis] - 1) if kind == "to_real" else array.shape[axis]
    if n < 1:
        raise ValueError(f"Invalid number of FFT data points ({n}) specified.")
    return Pass(kind, axis, operator.index(n))


def norm_power(norm: Norm, is_inverse: bool) -> float:
    if not isinstance(norm, str | None) or norm not in _POWERS:
        raise ValueError(f'norm must be "backward", "ortho" or "forward", not {norm!r}')
    return _POWERS[norm][is_inverse]


def _apply(array: Array, passes: tuple[Pass, ...], power: float) -> Array:
    """Run the passes, then scale and order the result lazily, so that this fuses with its use."""
    if array.dtype.kind == "V":
        raise TypeError(f"a Fourier transform needs numbers, not {array.dtype}")
    result = transformed(array, passes)
    # Half precision is computed in single, and only a 1-d complex-to-real result is cast back.
    is_half = array.dtype == FLOAT16 and passes[0].kind == "to_real"
    dtype = FLOAT16 if is_half else result.dtype
    if power:
        result = result * math.prod(step.length for step in passes) ** -power
    layout = dense(result.shape, dtype, copy_axes(array._layout))
    return result if lies_as(result, layout) else converted(result, layout)


def _delivered(result: Array, out: Out, passes: tuple[Pass, ...]) -> Array:
    if out is None:
        return result
    shape = getattr(out, "shape", result.shape)
    if len(shape) != result.ndim or any(shape[x.axis] != result.shape[x.axis] for x in passes):
        raise ValueError(f"out has shape {shape}, but the result has {result.shape}")
    return ufuncs.positive(result, out=out)


def _along(
    kind: _Kind, a: ArrayLike, n: int | None, axis: SupportsIndex, power: float, out: Out
) -> Array:
    array = as_array(a)
    passes = (_pass(kind, array, n, axis),)
    return _delivered(_apply(array, passes, power), out, passes)


def _over(
    kind: _Kind,
    a: ArrayLike,
    s: Sequence[int] | None,
    axes: Sequence[int] | None,
    power: float,
    out: Out,
) -> Array:
    """Transform several axes. If `kind` is a real one, it applies to the last of them."""
    array = as_array(a)
    if s is not None and (axes is None or any(n is None for n in s)):
        message = "NumPy 2.0 deprecated giving `s` without `axes`, and None within `s`"
        warnings.warn(message, DeprecationWarning, stacklevel=3)
    if axes is None:
        axes = range(-(array.ndim if s is None else len(s)), 0)
    lengths = [None] * len(axes) if s is None else s
    if len(lengths) != len(axes):
        raise ValueError(f"s has {len(lengths)} lengths, but there are {len(axes)} axes")
    if not len(axes):
        if kind in ("from_real", "to_real"):
            raise IndexError("a real transform needs at least one axis")
        return array
    plain: _Kind = "inverse" if kind in ("inverse", "to_real") else "forward"
    kinds = [plain] * (len(axes) - 1) + [kind]
    passes = tuple(
        _pass(each, array, array.shape[axis] if n == -1 else n, axis)
        for each, n, axis in zip(kinds, lengths, axes, strict=True)
    )
    # A real-to-complex pass must run first, and a complex-to-real one last. The order of the
    # rest matters only if an axis is repeated.
    passes = passes if kind == "to_real" else passes[::-1]
    return _delivered(_apply(array, passes, power), out, passes)


def fft(
    a: ArrayLike, n: int | None = None, axis: SupportsIndex = -1, norm: Norm = None, out: Out = None
) -> Array:
    """Return the spectrum along an axis, which is first cut or padded with zeros to `n`.

    >>> gl.numpy.fft.fft([3 + 3j, 1 + 2j])
    array([4.+5.j, 2.+1.j])
    """
    return _along("forward", a, n, axis, norm_power(norm, is_inverse=False), out)


def ifft(
    a: ArrayLike, n: int | None = None, axis: SupportsIndex = -1, norm: Norm = None, out: Out = None
) -> Array:
    """Return the signal that has this spectrum along an axis.

    >>> gl.numpy.fft.ifft([4 + 5j, 2 + 1j])
    array([3.+3.j, 1.+2.j])
    """
    return _along("inverse", a, n, axis, norm_power(norm, is_inverse=True), out)


def rfft(
    a: ArrayLike, n: int | None = None, axis: SupportsIndex = -1, norm: Norm = None, out: Out = None
) -> Array:
    """Return the ``n // 2 + 1`` terms of a real signal's spectrum that determine the rest.

    >>> gl.numpy.fft.rfft([4, 1, 2, 1]).real
    array([8., 2., 4.])
    """
    return _along("from_real", a, n, axis, norm_power(norm, is_inverse=False), out)


def irfft(
    a: ArrayLike, n: int | None = None, axis: SupportsIndex = -1, norm: Norm = None, out: Out = None
) -> Array:
    """Return the real signal of length `n`, by default even, that has this half spectrum.

    >>> gl.numpy.fft.irfft([8, 2, 4])
    array([4., 1., 2., 1.])
    """
    return _along("to_real", a, n, axis, norm_power(norm, is_inverse=True), out)


def hfft(
    a: ArrayLike, n: int | None = None, axis: SupportsIndex = -1, norm: Norm = None, out: Out = None
) -> Array:
    """Return the real spectrum of a Hermitian signal, given its first half.

    >>> gl.numpy.fft.hfft([4, 1, 3])
    array([9., 1., 5., 1.])
    """
    array = as_array(a)
    array = ufuncs.conjugate(array) if array.dtype.kind == "c" else array
    return _along("to_real", array, n, axis, norm_power(norm, is_inverse=False), out)


def ihfft(
    a: ArrayLike, n: int | None = None, axis: SupportsIndex = -1, norm: Norm = None, out: Out = None
) -> Array:
    """Return the first half of the Hermitian signal that has this real spectrum.

    >>> gl.numpy.fft.ihfft([9, 1, 5, 1]).real
    array([4., 1., 3.])
    """
    array = as_array(a)
    passes = (_pass("from_real", array, n, axis),)
    result = _apply(array, passes, norm_power(norm, is_inverse=True))
    return _delivered(ufuncs.conjugate(result), out, passes)


def fftn(
    a: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: Norm = None,
    out: Out = None,
) -> Array:
    """Return the spectrum over several axes, by default all, cut or padded to the lengths `s`.

    >>> gl.numpy.fft.fftn([[5, 1], [2, 1]]).real
    array([[9., 5.],
           [3., 3.]])
    """
    return _over("forward", a, s, axes, norm_power(norm, is_inverse=False), out)


def ifftn(
    a: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: Norm = None,
    out: Out = None,
) -> Array:
    """Return the signal that has this spectrum over several axes, by default all.

    >>> gl.numpy.fft.ifftn([[9, 5], [3, 3]]).real
    array([[5., 1.],
           [2., 1.]])
    """
    return _over("inverse", a, s, axes, norm_power(norm, is_inverse=True), out)


def rfftn(
    a: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: Norm = None,
    out: Out = None,
) -> Array:
    """Return a real signal's spectrum over several axes, by default all, with the last halved.

    >>> gl.numpy.fft.rfftn([[5, 1], [2, 1]]).real
    array([[9., 5.],
           [3., 3.]])
    """
    return _over("from_real", a, s, axes, norm_power(norm, is_inverse=False), out)


def irfftn(
    a: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: Norm = None,
    out: Out = None,
) -> Array:
    """Return the real signal that has this half spectrum over several axes, by default all.

    >>> gl.numpy.fft.irfftn([[9, 5], [3, 3]])
    array([[5., 1.],
           [2., 1.]])
    """
    return _over("to_real", a, s, axes, norm_power(norm, is_inverse=True), out)


def fft2(
    a: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] = (-2, -1),
    norm: Norm = None,
    out: Out = None,
) -> Array:
    """Return the spectrum over two axes, cut or padded to the lengths `s`.

    >>> gl.numpy.fft.fft2([[5, 1], [2, 1]]).real
    array([[9., 5.],
           [3., 3.]])
    """
    return _over("forward", a, s, axes, norm_power(norm, is_inverse=False), out)


def ifft2(
    a: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] = (-2, -1),
    norm: Norm = None,
    out: Out = None,
) -> Array:
    """Return the signal that has this spectrum over two axes.

    >>> gl.numpy.fft.ifft2([[9, 5], [3, 3]]).real
    array([[5., 1.],
           [2., 1.]])
    """
    return _over("inverse", a, s, axes, norm_power(norm, is_inverse=True), out)


def rfft2(
    a: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] = (-2, -1),
    norm: Norm = None,
    out: Out = None,
) -> Array:
    """Return a real signal's spectrum over two axes, with the last halved.

    >>> gl.numpy.fft.rfft2([[5, 1], [2, 1]]).real
    array([[9., 5.],
           [3., 3.]])
    """
    return _over("from_real", a, s, axes, norm_power(norm, is_inverse=False), out)


def irfft2(
    a: ArrayLike,
    s: Sequence[int] | None = None,
    axes: Sequence[int] = (-2, -1),
    norm: Norm = None,
    out: Out = None,
) -> Array:
    """Return the real signal that has this half spectrum over two axes.

    >>> gl.numpy.fft.irfft2([[9, 5], [3, 3]])
    array([[5., 1.],
           [2., 1.]])
    """
    return _over("to_real", a, s, axes, norm_power(norm, is_inverse=True), out)


def _rolled_by_half(x: ArrayLike, axes: AxisLike, sign: int) -> Array:
    array = as_array(x)
    axes = range(array.ndim) if axes is None else axes if np.iterable(axes) else (axes,)
    return roll(array, [sign * (array.shape[axis] // 2) for axis in axes], tuple(axes))


def fftshift(x: ArrayLike, axes: AxisLike = None) -> Array:
    """Return a spectrum with its zero frequency moved to the middle.

    >>> gl.numpy.fft.fftshift([0, 1, 2, -2, -1])
    array([-2, -1,  0,  1,  2])
    """
    return _rolled_by_half(x, axes, 1)


def ifftshift(x: ArrayLike, axes: AxisLike = None) -> Array:
    """Return a spectrum with its zero frequency moved from the middle to the start.

    >>> gl.numpy.fft.ifftshift([-2, -1, 0, 1, 2])
    array([ 0,  1,  2, -2, -1])
    """
    return _rolled_by_half(x, axes, -1)


def _sample_count(n: SupportsIndex, device: Device | Literal["cpu"] | None) -> int:
    check_device(device)
    n = host_number(n)
    if not isinstance(n, int | np.integer):
        raise ValueError(f"n should be an integer, not {type(n).__name__}")
    return int(n)


def fftfreq(
    n: SupportsIndex, d: float | Array = 1.0, device: Device | Literal["cpu"] | None = None
) -> Array:
    """Return the frequency of each term of `fft`, for `n` samples that are `d` apart.

    >>> gl.numpy.fft.fftfreq(4, 0.25)
    array([ 0.,  1., -2., -1.])
    """
    n = _sample_count(n, device)
    if n < 0:
        raise ValueError(f"n must not be negative, but is {n}")
    index = positions(n)
    return where(index < (n + 1) // 2, index, index - n) * (1.0 / (n * d))


def rfftfreq(
    n: SupportsIndex, d: float | Array = 1.0, device: Device | Literal["cpu"] | None = None
) -> Array:
    """Return the frequency of each term of `rfft`, for `n` samples that are `d` apart.

    >>> gl.numpy.fft.rfftfreq(4, 0.25)
    array([0., 1., 2.])
    """
    n = _sample_count(n, device)
    return positions(max(n // 2 + 1, 0)) * (1.0 / (n * d))
