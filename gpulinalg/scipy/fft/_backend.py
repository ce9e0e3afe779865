"""The protocol by which SciPy's own ``scipy.fft`` passes its calls on to a backend."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.exchange.transfer import download
from ..._ir.dtypes import NUMBERS
from ...numpy._arguments import left_in_place
from . import _fourier, _trigonometric

__ua_domain__ = "numpy.scipy.fft"


class _Dispatchable(Protocol):
    value: object
    coercible: bool


def __ua_convert__(dispatchables: Sequence[_Dispatchable], coerce: bool) -> list[object]:
    return [as_array(x.value) if coerce and x.coercible else x.value for x in dispatchables]


def __ua_function__(
    method: Callable[..., object], args: tuple[object, ...], kwargs: dict[str, object]
) -> object:
    """Run a transform on the device. Host input gets a host result, as SciPy's other parts need."""
    function = getattr(_fourier, method.__name__, getattr(_trigonometric, method.__name__, None))
    if function is None:
        return NotImplemented
    rest = dict(kwargs)
    x = left_in_place(args[0] if args else rest.pop("x"))
    if isinstance(x, np.ndarray) and x.dtype.newbyteorder("=") not in NUMBERS:
        return NotImplemented
    result = function(x, *args[1:], **rest)
    return result if isinstance(x, Array) else download(result)
