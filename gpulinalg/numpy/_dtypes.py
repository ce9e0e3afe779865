"""Dtypes, memory and the array API standard."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._backends import backend
from .._core.handle import Handle
from .._core.registry import public
from .._core.transfer import ours
from .._ir.dtypes import FLOAT16, NUMBERS
from .._ir.layout import host_view
from ._arguments import check_device

# Stands for the address of an array that has no memory yet, and is far from any real one.
_PENDING_ADDRESS = 1 << 60


def _without_data(item: Any) -> Any:
    """Return something that NumPy promotes as it would `item`."""
    return item.dtype if isinstance(item, Handle) else item


@public
def result_type(*arrays_and_dtypes: Any) -> Any:
    """Return the dtype that the arguments promote to.

    >>> gl.result_type_cuda(gl.ones_cuda(2, "float32"), 1j)
    dtype('complex64')
    """
    return np.result_type(*map(_without_data, arrays_and_dtypes))


@public
def can_cast(from_: Any, to: Any, casting: Any = "safe") -> bool:
    """Return whether a dtype, or an array's, casts to another under a rule.

    >>> gl.can_cast_cuda(gl.ones_cuda(2), "float32")
    False
    """
    return np.can_cast(_without_data(from_), to, casting)


@public
def common_type(*arrays: Any) -> Any:
    """Return the inexact scalar type that holds all the arrays' values.

    >>> gl.common_type_cuda(gl.ones_cuda(2, int))
    <class 'numpy.float64'>
    """
    return np.common_type(*(np.empty(0, array.dtype) for array in arrays))


@public
def iscomplexobj(x: Any) -> bool:
    """Return whether the dtype is complex.

    >>> gl.iscomplexobj_cuda(gl.ones_cuda(2))
    False
    """
    return x.dtype.kind == "c" if isinstance(x, Handle) else np.iscomplexobj(x)


@public
def isrealobj(x: Any) -> bool:
    """Return whether the dtype is not complex.

    >>> gl.isrealobj_cuda(gl.ones_cuda(2))
    True
    """
    return not iscomplexobj(x)


@public
def isscalar(element: Any) -> bool:
    """Return whether this is a number, or a result that stands where NumPy gives one.

    >>> gl.isscalar_cuda(gl.ones_cuda(2).sum())
    True
    """
    return element._value.layout.scalar if isinstance(element, Handle) else np.isscalar(element)


@public
def isfortran(a: Any) -> bool:
    """Return whether an array is in Fortran order and not also in C order.

    >>> gl.isfortran_cuda(gl.ones_cuda((2, 3)).T)
    True
    """
    return bool(a.flags.fnc)


def _compare_memory(test: Any, a: Any, b: Any, max_work: Any) -> bool:
    a, b = ours(a), ours(b)
    if not isinstance(a, Handle) and not isinstance(b, Handle):
        return test(a, b, max_work=max_work)
    if not (isinstance(a, Handle) and isinstance(b, Handle)):
        return False
    first, second = a._value.base, b._value.base
    if first is not second and not (first.shared and second.shared):
        return False
    # NumPy compares these addresses and never reads them, so a pending array can have any.
    starts = ((x._value.base.address or _PENDING_ADDRESS) + x._value.offset for x in (a, b))
    views = (
        host_view(at, x.shape, x.strides, x.dtype) for at, x in zip(starts, (a, b), strict=True)
    )
    return not a._value.layout.scalar and test(*views, max_work=max_work)


@public
def shares_memory(a: Any, b: Any, /, max_work: Any = -1) -> bool:
    """Return whether two arrays have a byte in common.

    >>> x = gl.ones_cuda(4)
    >>> gl.shares_memory_cuda(x[::2], x[1::2])
    False
    """
    return _compare_memory(np.shares_memory, a, b, max_work)


@public
def may_share_memory(a: Any, b: Any, /, max_work: Any = 0) -> bool:
    """Return whether the spans of two arrays' memory overlap.

    >>> x = gl.ones_cuda(4)
    >>> gl.may_share_memory_cuda(x[::2], x[1::2])
    True
    """
    return _compare_memory(np.may_share_memory, a, b, max_work)


class NamespaceInfo:
    """What the array API standard's ``__array_namespace_info__()`` returns."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> Any:
        return backend().device

    def devices(self) -> Sequence[Any]:
        # The standard asks for a list until 2024.12, and for a tuple after it.
        found = [backend().device]
        return found if np.__array_api_version__ <= "2024.12" else tuple(found)

    def default_dtypes(self, *, device: Any = None) -> dict[str, Any]:
        check_device(device)
        kinds = {
            "real floating": float,
            "complex floating": complex,
            "integral": int,
            "indexing": int,
        }
        return {kind: np.dtype(python_type) for kind, python_type in kinds.items()}

    def dtypes(self, *, device: Any = None, kind: Any = None) -> dict[str, Any]:
        check_device(device)
        standard = [dtype for dtype in NUMBERS if dtype != FLOAT16]
        return {d.name: d for d in standard if kind is None or np.isdtype(d, kind)}
