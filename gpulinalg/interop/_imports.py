"""Adapts to libraries that have no entry point, when the program imports them."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .._core.array.array import Array

# A base class has only weak references to its subclasses.
_einops_backends: list[type] = []


def _add_einops_backend(backends: ModuleType) -> None:
    """einops finds its backends by subclassing. NumPy's own calls reach us by its protocols."""
    members = {
        "framework_name": "gpulinalg",
        "is_appropriate_type": lambda self, tensor: isinstance(tensor, Array),
        "to_numpy": lambda self, tensor: tensor.get(),
    }
    _einops_backends.append(type("Backend", (backends.NumpyBackend,), members))


def _allow_device_shards(shuffle: ModuleType) -> None:
    """Dask's peer-to-peer rechunk sizes up shards as host buffers, only to choose how to send them."""
    mean_size = shuffle._mean_shard_size

    def mean_size_of_any(shards: object) -> int:
        try:
            return int(mean_size(shards))
        except TypeError:
            return 0  # they are then pickled together

    vars(shuffle)["_mean_shard_size"] = mean_size_of_any


#: For each module, the name in it that is needed, and what to do once it is imported.
_ADAPTERS: dict[str, tuple[str, Callable[[ModuleType], None]]] = {
    "einops._backends": ("NumpyBackend", _add_einops_backend),
    "distributed.shuffle._core": ("_mean_shard_size", _allow_device_shards),
}


def _adapt(module: ModuleType) -> None:
    needed, adapter = _ADAPTERS[module.__name__]
    if hasattr(module, needed):
        adapter(module)


class _AdaptingLoader:
    """Stands in for a module's own loader until the module has run."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _adapt(module)


class _Finder:
    def __init__(self) -> None:
        self._asking: set[str] = set()

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in _ADAPTERS or name in self._asking:
            return None
        self._asking.add(name)
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._asking.remove(name)
        if spec is not None and name not in sys.modules:
            spec.loader = _AdaptingLoader(spec.loader)
        return spec  # type: ignore[no-any-return]


def watch_imports() -> None:
    for name in _ADAPTERS.keys() & sys.modules.keys():
        _adapt(sys.modules[name])
    sys.meta_path.insert(0, _Finder())
