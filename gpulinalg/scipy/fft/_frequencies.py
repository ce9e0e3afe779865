"""The frequencies of a spectrum's terms."""

from __future__ import annotations

from types import ModuleType
from typing import Literal, SupportsIndex, cast

from ... import numpy
from ..._backends.base import Device
from ..._core.array.array import Array


def fftfreq(
    n: SupportsIndex,
    d: float | Array = 1.0,
    *,
    xp: ModuleType | None = None,
    device: Device | Literal["cpu"] | None = None,
) -> Array:
    """Return the frequency of each term of `fft`, on the device or as an array of the library `xp`.

    >>> fftfreq(4, 0.25)
    array([ 0.,  1., -2., -1.])
    """
    return cast("Array", (xp or numpy).fft.fftfreq(n, d=d, device=device))


def rfftfreq(
    n: SupportsIndex,
    d: float | Array = 1.0,
    *,
    xp: ModuleType | None = None,
    device: Device | Literal["cpu"] | None = None,
) -> Array:
    """Return the frequency of each term of `rfft`, on the device or as an array of the library `xp`.

    >>> rfftfreq(4, 0.25)
    array([0., 1., 2.])
    """
    return cast("Array", (xp or numpy).fft.rfftfreq(n, d=d, device=device))
