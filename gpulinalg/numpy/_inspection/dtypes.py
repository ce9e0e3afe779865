"""Questions about dtypes."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

from ..._core.array.array import Array
from ..._core.array.unaligned import Unaligned
from ..._core.types import ArrayLike, Casting, DTypeLike, HostArray
from ..._ir.dtypes import DType

_T = TypeVar("_T")


def _without_data(item: Array | _T) -> DType | _T:
    """Return something that NumPy promotes as it would `item`."""
    return item.dtype if isinstance(item, (Array, Unaligned)) else item


def result_type(*arrays_and_dtypes: ArrayLike | DTypeLike) -> DType:
    """Return the dtype that the arguments promote to.

    >>> gl.result_type_cuda(gl.ones_cuda(2, "float32"), 1j)
    dtype('complex64')
    """
    return np.result_type(*map(_without_data, arrays_and_dtypes))


def can_cast(from_: ArrayLike | DTypeLike, to: DTypeLike, casting: Casting = "safe") -> bool:
    """Return whether a dtype, or an array's, casts to another under a rule.

    >>> gl.can_cast_cuda(gl.ones_cuda(2), "float32")
    False
    """
    return np.can_cast(_without_data(from_), to, casting)


def common_type(*arrays: Array | HostArray | np.generic) -> type[np.inexact[Any]]:
    """Return the inexact scalar type that holds all the arrays' values.

    >>> gl.common_type_cuda(gl.ones_cuda(2, int))
    <class 'numpy.float64'>
    """
    return np.common_type(*(np.empty(0, array.dtype) for array in arrays))


def iscomplexobj(x: ArrayLike) -> bool:
    """Return whether the dtype is complex.

    >>> gl.iscomplexobj_cuda(gl.ones_cuda(2))
    False
    """
    return x.dtype.kind == "c" if isinstance(x, (Array, Unaligned)) else np.iscomplexobj(x)


def isrealobj(x: ArrayLike) -> bool:
    """Return whether the dtype is not complex.

    >>> gl.isrealobj_cuda(gl.ones_cuda(2))
    True
    """
    return not iscomplexobj(x)


def isscalar(element: object) -> bool:
    """Return whether this is a number, or a result that stands where NumPy gives one.

    >>> gl.isscalar_cuda(gl.ones_cuda(2).sum())
    True
    """
    return element._layout.scalar if isinstance(element, Array) else np.isscalar(element)
