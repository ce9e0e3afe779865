"""Gives `gpulinalg.numpy` and its submodules the NumPy names that have no device version."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, SupportsIndex

import numpy as np

from .._core.array.array import Array, Container
from .._core.exchange.hidden import host_array
from .._core.exchange.inputs import holds_arrays, ours
from .._core.fallback import on_host, to_host
from .._pickles import by_name, claim_names
from ._arguments import MISSING
from ._shapes.moving import as_strided, sliding_window_view

#: The device functions by NumPy's dotted names, such as "fft.rfft", for NumPy's protocols.
FUNCTIONS: dict[str, Any] = {
    "lib.stride_tricks.as_strided": as_strided,
    "lib.stride_tricks.sliding_window_view": sliding_window_view,
}

_SERIES = "chebyshev hermite hermite_e laguerre legendre polynomial".split()
#: Submodules whose functions compute on arrays, and so run through the host. Parents come first.
COMPUTING = ["emath", "lib", "lib.recfunctions", "lib.scimath", "lib.stride_tricks"]
COMPUTING += ["polynomial", *(f"polynomial.{series}" for series in _SERIES)]
#: Each of these takes as long to import as several chapters.
_ON_DEMAND = ("polynomial", "random")
#: Submodules about types, files, checks, or kinds of array that live on the host.
_UNCHANGED = """char ctypeslib dtypes exceptions lib.array_utils lib.format lib.mixins lib.npyio ma
    rec strings testing typing""".split()

# These take and give no array data, so there is nothing to fall back from.
_HOST_ONLY = frozenset(
    """base_repr binary_repr broadcast_shapes datetime_data format_float_positional
    format_float_scientific get_include get_printoptions getbufsize geterr geterrcall info isdtype
    issubdtype iterable lib.add_docstring lib.add_newdoc lib.test linalg.test mintypecode
    polynomial.set_default_printstyle polynomial.test printoptions promote_types set_printoptions
    setbufsize seterr seterrcall show_config show_runtime test typename""".split()
)
# A check has to read the data, so these do not count as fallbacks.
_COMPARISONS = frozenset(
    f"testing.assert_{kind}"
    for kind in """allclose almost_equal approx_equal array_almost_equal array_almost_equal_nulp
    array_compare array_equal array_less array_max_ulp equal""".split()
)


class _HostFunction:
    """A NumPy function or ufunc that runs on host copies and returns device arrays."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self._name, self._function = name, function
        functools.update_wrapper(self, function, updated=())

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return on_host(self._name, self._function, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        """Give a ufunc's attributes and methods."""
        if name.startswith("_"):
            raise AttributeError(name)
        item = getattr(self._function, name)
        return _HostFunction(f"{self._name}.{name}", item) if callable(item) else item

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[object, ...]:
        if self._name.startswith("frompyfunc"):  # a user made it, so it has no name here
            return super().__reduce_ex__(protocol)
        return by_name(self._name)

    def __repr__(self) -> str:
        return f"<numpy.{self._name}, through the host>"


def _answering_on_host(callback: Callable[..., Any]) -> Callable[..., Any]:
    """Fetch each result of a callback, which NumPy would otherwise keep as an object."""
    if not callable(callback):
        return callback

    @functools.wraps(callback, updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        return to_host(callback(*args, **kwargs))

    return call


class vectorize(np.vectorize):
    """``numpy.vectorize``, whose calls run through the host and give device arrays."""

    def __init__(self, pyfunc: Callable[..., Any] = MISSING, *args: Any, **kwargs: Any) -> None:
        super().__init__(_answering_on_host(pyfunc), *args, **kwargs)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if not callable(self.pyfunc):  # a decorator that is now given its function
            return super().__call__(*args, **kwargs)
        return on_host("vectorize", super().__call__, args, kwargs)


def frompyfunc(func: Callable[..., Any], /, nin: int, nout: int, **kwargs: Any) -> _HostFunction:
    """Return a ufunc that runs through the host. Its results hold objects, so they stay there."""
    return _HostFunction("frompyfunc", np.frompyfunc(_answering_on_host(func), nin, nout, **kwargs))


def _refusing_writes(name: str, op: Any, op_flags: Any) -> None:
    """An iterator runs over host copies, and cannot tell when to write them back."""
    operands = op if isinstance(op, list | tuple) else [op]
    is_shared = not op_flags or isinstance(op_flags[0], str)
    for operand, flags in zip(
        operands, [op_flags] * len(operands) if is_shared else op_flags, strict=False
    ):
        if isinstance(ours(operand), Array | Container) and {"readwrite", "writeonly"} & set(
            flags or ()
        ):
            raise TypeError(
                f"{name} cannot write to a device array: assign to the whole array, "
                "or iterate over get_cuda(a) and assign that back"
            )


def _on_host(op: Any) -> list[Any]:
    """Return an iterator's operands, with a reported host copy of each device array."""
    operands = op if isinstance(op, list | tuple) else [op]
    return [host_array(x) if holds_arrays([x]) else x for x in operands]


def nditer(
    op: Any, flags: Any = None, op_flags: Any = None, *args: Any, **kwargs: Any
) -> np.nditer:
    """Return NumPy's iterator over host copies. It refuses to write to a device array."""
    _refusing_writes("nditer", op, op_flags)
    return np.nditer(_on_host(op), flags, op_flags, *args, **kwargs)


def nested_iters(
    op: Any, axes: Any, flags: Any = None, op_flags: Any = None, *args: Any, **kwargs: Any
) -> tuple[np.nditer, ...]:
    """Return NumPy's iterators over host copies. They refuse to write to a device array."""
    _refusing_writes("nested_iters", op, op_flags)
    return np.nested_iters(_on_host(op), axes, flags, op_flags, *args, **kwargs)


def _comparing_on_host(check: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(check)
    def call(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True  # pytest then points at the caller's line
        return check(*to_host(args), **to_host(kwargs))

    return call


def original(path: str) -> ModuleType:
    """Return the module ``numpy.<path>``."""
    return np.emath if path == "emath" else importlib.import_module(f"numpy.{path}".rstrip("."))


def runs_on_host(name: str, item: object) -> bool:
    """Return whether NumPy's `item`, which has this dotted name, is a host fallback."""
    if name in FUNCTIONS or name in _HOST_ONLY or name.rpartition(".")[0] in _UNCHANGED:
        return False
    return callable(item) and not isinstance(item, type)


def _mirror(path: str) -> dict[str, Any]:
    """Return the members of the module ``gpulinalg.numpy.<path>``, less those it defines itself.

    NumPy's module is imported only when one of its names is asked for.
    """
    prefix = f"{path}." if path else ""
    own_name = f"gpulinalg.numpy.{path}".rstrip(".")
    members: dict[str, Any] = {
        name.removeprefix(prefix): function
        for name, function in FUNCTIONS.items()
        if name.rpartition(".")[0] == path
    }

    def names() -> list[str]:
        module = original(path)
        listed = getattr(module, "__all__", None)
        return sorted({*members, *(listed or (n for n in dir(module) if not n.startswith("_")))})

    def find(name: str) -> Any:
        if name == "__all__":
            return names()
        if prefix + name in _ON_DEMAND:
            return importlib.import_module(f"gpulinalg.numpy.{name}")
        if name.startswith("__") and (path or name != "__version__"):
            raise AttributeError(f"module {own_name!r} has no attribute {name!r}")
        item = getattr(original(path), name)
        if prefix + name in _COMPARISONS:
            item = _comparing_on_host(item)
        elif runs_on_host(prefix + name, item):
            item = _HostFunction(prefix + name, item)
        setattr(sys.modules[own_name], name, item)
        return item

    return {**members, "__getattr__": find, "__dir__": names}


def _is_host_tool(item: object) -> bool:
    return item is frompyfunc or item is nditer or item is nested_iters


def publish(namespace: dict[str, Any]) -> None:
    """Take a module's names as its device functions, and add the rest of NumPy's."""
    path = namespace["__name__"].removeprefix("gpulinalg.numpy").lstrip(".")
    claim_names(namespace)
    for name, item in namespace.items():
        if not (name.startswith("_") or isinstance(item, ModuleType | type) or _is_host_tool(item)):
            FUNCTIONS[f"{path}.{name}".lstrip(".")] = item
    namespace.update(_mirror(path))


def device_function(name: str) -> Any:
    """Return ours for NumPy's function of this dotted name, or None."""
    if (first := name.partition(".")[0]) in _ON_DEMAND:
        importlib.import_module(f"gpulinalg.numpy.{first}")
    return FUNCTIONS.get(name)


def add_submodule(path: str, members: dict[str, Any]) -> None:
    """Make importable a submodule of NumPy's that has no file here, with these members of its own."""
    module = ModuleType(f"gpulinalg.numpy.{path}", f"``numpy.{path}`` for device arrays.")
    vars(module).update(members, __path__=[])
    publish(vars(module))
    parent, _, name = module.__name__.rpartition(".")
    setattr(sys.modules[parent], name, sys.modules.setdefault(module.__name__, module))
    claim_names(vars(module))


def add_submodules() -> None:
    for path in (*COMPUTING, *_UNCHANGED):
        if path.partition(".")[0] not in _ON_DEMAND:
            add_submodule(path, {})
