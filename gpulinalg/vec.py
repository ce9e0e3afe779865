"""CUDA's vector types as dtypes, from ``char1`` to ``double4``, each with a ``make_`` function.

>>> gl.vec.make_float2(1, 2)["y"], gl.vec.float4.alignment
(array(2., dtype=float32), 16)
"""

from collections.abc import Callable as _Callable
from typing import Any as _Any

import numpy as _np

from ._core.types import HostArray as _HostArray
from ._ir.c_types import VECTORS as _VECTORS


def _maker(name: str) -> _Callable[..., _HostArray]:
    dtype, count = _VECTORS[name], int(name[-1])

    def make(*components: float) -> _HostArray:
        if len(components) != count:
            raise TypeError(f"make_{name} takes {count} components, not {len(components)}")
        return _np.array(components, dtype)

    make.__name__ = make.__qualname__ = f"make_{name}"
    make.__doc__ = f"Return a 0-d host array of {name}, to pass to a kernel or assign."
    return make


_MEMBERS = {**_VECTORS, **{f"make_{name}": _maker(name) for name in _VECTORS}}
__all__ = list(_MEMBERS)
globals().update(_MEMBERS)


def __getattr__(name: str) -> _Any:
    """Tell type checkers that the names are generated."""
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
