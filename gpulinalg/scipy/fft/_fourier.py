"""Fourier transforms with SciPy's signatures."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple, SupportsIndex

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.primitives.fourier import Pass, transformed
from ..._core.types import ArrayLike, ShapeLike
from ...numpy.fft._transforms import Norm, norm_power
from ._arguments import Lengths, check_options, in_c_order, one_axis, several_axes, signal


class _Fourier(NamedTuple):
    #: The pass for the last of the axes.
    kind: Literal["forward", "inverse", "from_real", "to_real"]
    is_inverse: bool

    def along(self, x: ArrayLike, n: int | None, axis: SupportsIndex, norm: Norm) -> Array:
        array = as_array(x)
        return self._apply(array, one_axis(array, n, axis, self.kind == "to_real"), norm)

    def over(self, x: ArrayLike, s: ShapeLike | None, axes: ShapeLike | None, norm: Norm) -> Array:
        array = as_array(x)
        if lengths := several_axes(array, s, axes, self.kind == "to_real"):
            return self._apply(array, lengths, norm)
        if self.kind in ("from_real", "to_real"):
            raise ValueError("at least 1 axis must be transformed")
        return array

    def _apply(self, array: Array, lengths: Lengths, norm: Norm) -> Array:
        power, array = norm_power(norm, self.is_inverse), signal(array)
        if self.kind == "from_real" and array.dtype.kind == "c":
            raise TypeError(f"x must be a real sequence, not of {array.dtype}")
        runs_inverse = self.kind in ("inverse", "to_real")
        passes = [Pass("inverse" if runs_inverse else "forward", *x) for x in lengths.items()]
        passes[-1] = passes[-1]._replace(kind=self.kind)
        # Each real pass goes one way only. The other way is its conjugate.
        is_conjugate = runs_inverse != self.is_inverse
        if is_conjugate and array.dtype.kind == "c":
            array = ufuncs.conjugate(array)
        result = transformed(array, tuple(passes if self.kind == "to_real" else passes[::-1]))
        if is_conjugate and result.dtype.kind == "c":
            result = ufuncs.conjugate(result)
        return in_c_order(result * math.prod(lengths.values()) ** -power if power else result)


_FFT, _IFFT = _Fourier("forward", False), _Fourier("inverse", True)
_RFFT, _IRFFT = _Fourier("from_real", False), _Fourier("to_real", True)
_HFFT, _IHFFT = _Fourier("to_real", False), _Fourier("from_real", True)


def fft(
    x: ArrayLike,
    n: int | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Return the spectrum, for `n` samples along an axis.

    >>> fft([3 + 3j, 1 + 2j])
    array([4.+5.j, 2.+1.j])
    """
    check_options(workers, plan)
    return _FFT.along(x, n, axis, norm)


def fftn(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `fft` over several axes, by default all, for `s` samples along them."""
    check_options(workers, plan)
    return _FFT.over(x, s, axes, norm)


def fft2(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `fftn` over two axes."""
    return fftn(x, s, axes, norm, overwrite_x, workers, plan=plan)


def ifft(
    x: ArrayLike,
    n: int | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Return the signal that has this spectrum, for `n` samples along an axis.

    >>> ifft([4 + 5j, 2 + 1j])
    array([3.+3.j, 1.+2.j])
    """
    check_options(workers, plan)
    return _IFFT.along(x, n, axis, norm)


def ifftn(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `ifft` over several axes, by default all, for `s` samples along them."""
    check_options(workers, plan)
    return _IFFT.over(x, s, axes, norm)


def ifft2(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `ifftn` over two axes."""
    return ifftn(x, s, axes, norm, overwrite_x, workers, plan=plan)


def rfft(
    x: ArrayLike,
    n: int | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Return half the spectrum of a real signal, for `n` samples along an axis.

    >>> rfft([4, 1, 2, 1]).real
    array([8., 2., 4.])
    """
    check_options(workers, plan)
    return _RFFT.along(x, n, axis, norm)


def rfftn(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `rfft` over several axes, by default all, for `s` samples along them."""
    check_options(workers, plan)
    return _RFFT.over(x, s, axes, norm)


def rfft2(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `rfftn` over two axes."""
    return rfftn(x, s, axes, norm, overwrite_x, workers, plan=plan)


def irfft(
    x: ArrayLike,
    n: int | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Return the real signal that has this half spectrum, for `n` samples along an axis.

    >>> irfft([8, 2, 4])
    array([4., 1., 2., 1.])
    """
    check_options(workers, plan)
    return _IRFFT.along(x, n, axis, norm)


def irfftn(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `irfft` over several axes, by default all, for `s` samples along them."""
    check_options(workers, plan)
    return _IRFFT.over(x, s, axes, norm)


def irfft2(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `irfftn` over two axes."""
    return irfftn(x, s, axes, norm, overwrite_x, workers, plan=plan)


def hfft(
    x: ArrayLike,
    n: int | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Return the real spectrum of half a Hermitian signal, for `n` samples along an axis.

    >>> hfft([4, 1, 3])
    array([9., 1., 5., 1.])
    """
    check_options(workers, plan)
    return _HFFT.along(x, n, axis, norm)


def hfftn(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `hfft` over several axes, by default all, for `s` samples along them."""
    check_options(workers, plan)
    return _HFFT.over(x, s, axes, norm)


def hfft2(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `hfftn` over two axes."""
    return hfftn(x, s, axes, norm, overwrite_x, workers, plan=plan)


def ihfft(
    x: ArrayLike,
    n: int | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Return half the signal that has this real spectrum, for `n` samples along an axis.

    >>> ihfft([9, 1, 5, 1]).real
    array([4., 1., 3.])
    """
    check_options(workers, plan)
    return _IHFFT.along(x, n, axis, norm)


def ihfftn(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `ihfft` over several axes, by default all, for `s` samples along them."""
    check_options(workers, plan)
    return _IHFFT.over(x, s, axes, norm)


def ihfft2(
    x: ArrayLike,
    s: ShapeLike | None = None,
    axes: ShapeLike | None = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """Do `ihfftn` over two axes."""
    return ihfftn(x, s, axes, norm, overwrite_x, workers, plan=plan)
