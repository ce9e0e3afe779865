"""Keeps pickles free of private names, and those that 0.1.0 wrote with private names readable."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

#: Where what 0.1.0 pickled is now, below ``gpulinalg``. Entries are never removed. A key names a
#: module, or one name in it after a colon; a module stands for the same name in another.
_MOVED = {
    "_core.array": "",
    "_core.flags": "_core.array.flags",
    "_core.flat": "numpy",
    "_core.flat:FlatIterator": "numpy:flatiter",
    "_core.number": "",
    "_core.number:NumberMixin": ":Array",
    "_core.protocols": "",
    "_core.transfer": "",
    "_core.ufunc": "numpy",
    "_core.ufunc:Ufunc": "numpy:ufunc",
    "_counters": "",
    "numpy._axes": "numpy",
    "numpy._axes:as_strided": "numpy.lib.stride_tricks:as_strided",
    "numpy._axes:sliding_window_view": "numpy.lib.stride_tricks:sliding_window_view",
    "numpy._calculus": "numpy",
    "numpy._creation": "numpy",
    "numpy._dtypes": "numpy",
    "numpy._dtypes:NamespaceInfo": "numpy:__array_namespace_info__",
    "numpy._einsum": "numpy",
    "numpy._grids": "numpy",
    "numpy._histograms": "numpy",
    "numpy._index_arrays": "numpy",
    "numpy._index_arrays:_Grid": "numpy._indexing.index_arrays:_Grid",
    "numpy._index_arrays:_Joiner": "numpy._indexing.index_arrays:_Joiner",
    "numpy._indexing": "numpy",
    "numpy._io": "numpy",
    "numpy._joining": "numpy",
    "numpy._linalg_least_squares": "numpy.linalg",
    "numpy._linalg_norms": "numpy.linalg",
    "numpy._linalg_products": "numpy.linalg",
    "numpy._linalg_solving": "numpy.linalg",
    "numpy._logic": "numpy",
    "numpy._math": "numpy",
    "numpy._nan": "numpy",
    "numpy._ordering": "numpy",
    "numpy._padding": "numpy",
    "numpy._products": "numpy",
    "numpy._quantiles": "numpy",
    "numpy._random_distributions": "numpy.random._distributions",
    "numpy._random_stream": "numpy.random._stream",
    "numpy._rearranging": "numpy",
    "numpy._reductions": "numpy",
    "numpy._sets": "numpy",
    "numpy._shapes": "numpy",
    "numpy._statistics": "numpy",
    "numpy._tensors": "numpy",
    "scipy._exponential": "scipy.linalg",
    "scipy._factors": "scipy.linalg",
    "scipy._solving": "scipy.linalg",
    "scipy._spectral": "scipy.linalg",
    "scipy.sparse._gmres": "scipy.sparse.linalg",
    "scipy.sparse._krylov": "scipy.sparse.linalg",
    "scipy.sparse._lsqr": "scipy.sparse.linalg",
    "scipy.sparse._operator": "scipy.sparse.linalg._operator",
}


def claim_names(namespace: dict[str, Any]) -> None:
    """Make a public module the home of the functions and classes that it takes from private ones."""
    for name, item in namespace.items():
        is_public = not name.startswith("_") or name.endswith("__")
        if is_public and isinstance(item, FunctionType | type) and _is_private(item.__module__):
            methods = vars(item).values() if isinstance(item, type) else ()
            own = [x for x in methods if getattr(x, "__module__", None) == item.__module__]
            for part in (item, *own):  # doctest skips a method whose module is not its class's
                part.__module__ = namespace["__name__"]
            if namespace.get(item.__qualname__) is not item:
                old_name = item.__qualname__
                for part in (item, *own):
                    part.__qualname__ = part.__qualname__.replace(old_name, name, 1)


def by_name(name: str) -> tuple[Callable[[str], object], tuple[str]]:
    """Return the ``__reduce__`` value of an object that has this dotted name in `gpulinalg.numpy`."""
    import pkgutil

    return pkgutil.resolve_name, (f"gpulinalg.numpy:{name}",)


def _is_private(module: str) -> bool:
    return module.startswith("gpulinalg.") and "._" in module


def _find(old_module: str, name: str) -> object:
    if name.startswith("__"):
        raise AttributeError(name)
    place = _MOVED.get(f"{old_module}:{name}") or f"{_MOVED[old_module]}:{name}"
    module, _, name = place.partition(":")
    return getattr(importlib.import_module(f"gpulinalg.{module}".rstrip(".")), name)


def add_old_modules() -> None:
    """Make the old modules importable. Those whose names are in use must be imported already."""
    for old in _MOVED:
        if ":" not in old:
            name = f"gpulinalg.{old}"
            vars(sys.modules.setdefault(name, ModuleType(name)))["__getattr__"] = partial(
                _find, old
            )
