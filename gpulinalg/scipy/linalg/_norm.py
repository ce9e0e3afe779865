"""SciPy's norm, which checks its input, and scales the length of a vector against overflow."""

from __future__ import annotations

import math
from typing import SupportsIndex

import numpy as np

from ..._core.array.array import Array
from ..._core.array.templates import template
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike
from ..._ir.dtypes import FLOAT64, real_dtype
from ..._ir.layout import Shape
from ..._settings import settings
from ...numpy import linalg as numpy_linalg
from ...numpy._elementwise.selecting import where
from ...numpy.linalg._norms import NormOrder, squares
from ._inputs import require_finite

# Scaling by this, up or down, brings the squares of the extreme doubles into range.
_SCALE = 2.0**600
# A sum of squares below this may have lost digits to underflow.
_FLOOR = 2.0**-900


@template
def _length(x: Array) -> Array:
    """Sum the squares at three scales, which share one pass, and take the one that is in range."""
    wide = as_array(x, np.promote_types(x.dtype, FLOAT64))
    plain = squares(wide).sum()
    if wide is not x:
        return ufuncs.sqrt(plain).astype(real_dtype(x.dtype))
    parts = (x.real, x.imag) if x.dtype.kind == "c" else (x,)

    def at(scale: float) -> Array:
        terms = [ufuncs.square(part * scale) for part in parts]
        return ufuncs.sqrt(sum(terms[1:], terms[0]).sum()) / scale

    extreme = where(plain < _FLOOR, at(_SCALE), at(1 / _SCALE))
    return where((plain < _FLOOR) | (plain == math.inf), extreme, ufuncs.sqrt(plain))[()]


def norm(
    a: ArrayLike,
    ord: NormOrder = None,
    axis: SupportsIndex | Shape | None = None,
    keepdims: bool = False,
    check_finite: bool = True,
) -> Array:
    """Return the norms that ``numpy.linalg.norm`` does.

    The Euclidean length of a single vector neither overflows nor underflows on the way.

    >>> print(gl.scipy.linalg.norm([3 * 2.0**1000, 4 * 2.0**1000]) / 2.0**1000)
    5.0
    """
    a = as_array(a)
    is_vector = a.ndim == 1 and a.dtype.char in "fdFD" and axis is None and not keepdims
    if is_vector and ord in (None, 2):
        result = _length(a)
    elif ord in (None, "fro", 1, math.inf):
        result = numpy_linalg.norm(a, ord, axis, keepdims)
    else:
        require_finite(check_finite, a)
        return numpy_linalg.norm(a, ord, axis, keepdims)
    # These norms are finite only if all the elements are, which spares a second pass over them.
    if check_finite and settings.check_linalg and not ufuncs.isfinite(result).all():
        require_finite(True, a)
    return result
