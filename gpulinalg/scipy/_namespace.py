"""Gives `gpulinalg.scipy` the modules and names of SciPy that have no device version."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from .._pickles import claim_names
from ._proxies import from_scipy

_PREFIX = "gpulinalg."
#: The names that each module defines itself, by SciPy's name for the module.
OWN_NAMES: dict[str, list[str]] = {}
# These hold numbers or settings, and take no arrays to speak of.
_UNCHANGED = ("scipy.constants", "scipy.version")
_SETTINGS = ("errstate", "geterr", "seterr", "show_config", "use_solver", "test")


def publish(namespace: dict[str, Any]) -> None:
    """Add the rest of SciPy's names to a module. SciPy's is imported when one is asked for."""
    own_name = namespace["__name__"]
    path = own_name.removeprefix(_PREFIX)
    own = OWN_NAMES[path] = namespace.pop("__all__", [])
    claim_names({name: namespace[name] for name in ("__name__", *own) if name in namespace})

    def names() -> list[str]:
        module = import_module(path)
        listed = getattr(module, "__all__", None) or dir(module)
        return sorted({*own, *(name for name in listed if not name.startswith("_"))})

    def find(name: str) -> Any:
        if name == "__all__":
            return names()
        if name.startswith("_") and (path, name) != ("scipy", "__version__"):
            raise AttributeError(f"module {own_name!r} has no attribute {name!r}")
        if name in own:  # a module that is loaded on first use
            return import_module(f"{own_name}.{name}")
        item = getattr(import_module(path), name)
        if isinstance(item, ModuleType) and item.__name__ == f"{path}.{name}":
            item = import_module(f"{own_name}.{name}")
        elif path not in _UNCHANGED and name not in _SETTINGS:
            item = from_scipy(item, f"{path}.{name}")
        return namespace.setdefault(name, item)

    namespace.update(__getattr__=find, __dir__=names)


class HostModules(MetaPathFinder, Loader):
    """Imports each public module of SciPy that has no file here. It is asked after the files."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not fullname.startswith(f"{_PREFIX}scipy.") or "._" in fullname:
            return None
        theirs = find_spec(fullname.removeprefix(_PREFIX))
        return theirs and ModuleSpec(
            fullname, self, is_package=bool(theirs.submodule_search_locations)
        )

    def exec_module(self, module: ModuleType) -> None:
        module.__doc__ = f"``{module.__name__.removeprefix(_PREFIX)}``, through the host."
        publish(vars(module))


sys.meta_path.append(HostModules())
