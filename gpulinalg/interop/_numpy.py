"""Lets real NumPy's functions work on device arrays, by finding ours of the same name."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection
from types import MethodType
from typing import Any

import numpy as np

from .._callers import package_of
from .._core.array.array import Array
from .._core.array.unaligned import Unaligned
from .._core.calls.ufunc import UFUNCS
from .._core.exchange.hidden import report_copy
from .._core.exchange.inputs import ours
from .._core.fallback import convert, on_host, to_host
from ..numpy._matrix import wrapped
from ..numpy._namespace import FUNCTIONS, device_function

# SciPy makes host arrays with these, as of a gradient, and hands them to compiled code.
_CONVERSIONS = frozenset(["atleast_1d", "atleast_2d"])
_KNOWN = (Array, np.ndarray, Unaligned)


def _is_foreign(kind: type, hook: str) -> bool:
    return not issubclass(kind, _KNOWN) and hasattr(kind, hook)


def _host_copies(items: Any) -> Any:
    """Do `to_host` for other code, which the ``host_copy`` option reports."""

    def fetch(item: object) -> object:
        if isinstance(item := ours(item), Array):
            report_copy(item)
        return to_host(item)

    return convert(items, fetch)


def array_ufunc(
    self: Array, ufunc: np.ufunc, method: str, *inputs: object, **kwargs: Any
) -> object:
    has_matrix = False
    for x in (*inputs, *kwargs.get("out", ())):
        if isinstance(x, np.matrix):
            has_matrix = True
        elif _is_foreign(type(x), "__array_ufunc__"):
            # pandas declines every array type that it does not know.
            if hasattr(type(x), "__pandas_priority__") and "out" not in kwargs:
                return getattr(ufunc, method)(*_host_copies(inputs), **_host_copies(kwargs))
            return NotImplemented
    if ufunc not in UFUNCS and hasattr(sys.modules.get("scipy.special"), ufunc.__name__):
        from ..scipy import special  # noqa: F401  (it adds its ufuncs)
    own: object = UFUNCS.get(ufunc)
    if own is None and getattr(np, ufunc.__name__, None) is ufunc:
        own = FUNCTIONS.get(ufunc.__name__)
    if own is not None and hasattr(own, method):
        result = getattr(own, method)(*inputs, **kwargs)
        if not has_matrix or method != "__call__" or "out" in kwargs:
            return result
        return wrapped(result) if kwargs.get("subok", True) else result
    name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
    return on_host(name, getattr(ufunc, method), inputs, kwargs)


def _introduce_to_dask() -> bool:
    """Register as a chunk type, if ``dask.array`` is in use. Return whether that is news to it."""
    if "dask.array" not in sys.modules:
        return False
    from ._dask import register_chunk_type

    return register_chunk_type()


class ArrayUfunc:
    """`array_ufunc` as a method, which also tells Dask of our type in time.

    ``dask.array`` has no entry point for chunk types. But it reads an operand's ``__array_ufunc__``
    just before it looks for the type in its list. NumPy reads the attribute from the class.
    """

    def __get__(self, array: Array | None, owner: type | None = None) -> Callable[..., object]:
        if array is None:
            return array_ufunc
        _introduce_to_dask()
        return MethodType(array_ufunc, array)


def array_function(
    self: Array,
    function: Callable[..., object],
    types: Collection[type],
    args: tuple[object, ...],
    kwargs: dict[str, object],
) -> object:
    if any(_is_foreign(kind, "__array_function__") for kind in types):
        # A Dask array may have declined already, for not knowing our type.
        return function(*args, **kwargs) if _introduce_to_dask() else NotImplemented
    name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
    if name == "broadcast_arrays" and any(isinstance(x, np.ndarray) for x in args):
        # The caller expects views of its host arrays. Matplotlib goes on to follow their strides.
        return function(*_host_copies(args), **kwargs)
    if name in _CONVERSIONS and package_of(sys._getframe(1)) == "scipy":
        return function(*_host_copies(args))
    own = device_function(name)
    return own(*args, **kwargs) if own else on_host(name, function, args, kwargs)
