"""Stand-ins for SciPy's functions, classes and objects, which run them on host copies."""

from __future__ import annotations

import copy
import enum
import operator
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np

from .._core.fallback import convert, on_host, to_device, to_host

_OURS = "gpulinalg.scipy"
_OPERATORS = "add sub mul truediv matmul pow".split()


def _package(item: object) -> str:
    return str(getattr(type(item), "__module__", "")).partition(".")[0]


def host_generator(generator: Any) -> np.random.Generator:
    """Return one of NumPy's generators, seeded by a draw from one of ours."""
    return np.random.default_rng(int(generator.random() * 2**53))


def is_our_generator(item: object) -> bool:
    return _package(item) == "gpulinalg" and hasattr(item, "standard_normal")


class _Callback:
    """A user's function, which gets host arrays from SciPy and may return device arrays."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__ = function

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        given = [x.__wrapped__ if type(x) is _Callback else x for x in args]
        return convert(to_host(self.__wrapped__(*given, **kwargs)), _for_scipy)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "__wrapped__"), name)


def _for_scipy(item: Any) -> Any:
    """Convert an argument that is not an array."""
    if type(item) is Proxy:
        return item._item
    operators = sys.modules.get(f"{_OURS}.sparse.linalg")
    if operators and isinstance(item, operators.LinearOperator):
        from scipy.sparse.linalg import LinearOperator

        products = {
            x: _Callback(getattr(item, x)) for x in ("matvec", "rmatvec", "matmat", "rmatmat")
        }
        return LinearOperator(item.shape, dtype=item.dtype, **products)
    if is_our_generator(item):
        return host_generator(item)
    is_users = (
        callable(item) and not isinstance(item, type) and _package(item) not in ("scipy", "numpy")
    )
    # SciPy takes its own short ways with a function of its own or of NumPy's.
    is_known = str(getattr(item, "__module__", "")).startswith(("scipy.", "numpy"))
    return _Callback(item) if is_users and not is_known else item


def from_scipy(item: Any, name: str = "a SciPy object") -> Any:
    """Convert a result or an attribute. Arrays go to the device, and scalars stay where they are."""
    if isinstance(item, np.ndarray):
        return to_device(item)
    if type(item) is _Callback:
        return item.__wrapped__
    if isinstance(item, ModuleType | enum.Enum | np.generic):
        return item
    if isinstance(item, type):
        is_plain = issubclass(item, BaseException | enum.Enum) or not item.__module__.startswith(
            "scipy"
        )
        return item if is_plain else Proxy(item, name)
    if _package(item) != "scipy":
        return Proxy(item, name) if callable(item) else item
    if hasattr(item, "tocsr") and item.ndim <= 2:
        from .sparse._container import on_device

        return on_device(item)
    if isinstance(item, dict):  # such as an optimiser's result
        result = dict.__new__(type(item))
        dict.update(result, convert(dict(item), from_scipy))
        return result
    return Proxy(item, type(item).__name__)


class Proxy:
    """One of SciPy's functions, classes or objects, which takes and gives device arrays."""

    __slots__ = ("_item", "_name")
    _item: Any
    _name: str

    def __init__(self, item: object, name: str) -> None:
        object.__setattr__(self, "_item", item)
        object.__setattr__(self, "_name", name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return on_host(self._name, self._item, args, kwargs, _for_scipy, from_scipy)

    def __getattribute__(self, name: str) -> Any:
        if name in ("_item", "_name", "__mro_entries__", "__reduce_ex__", "__deepcopy__"):
            return object.__getattribute__(self, name)
        if name == "__class__" and isinstance(self._item, type):
            return Proxy
        found = getattr(self._item, name)
        if name.startswith("__"):
            return found
        return convert(found, lambda part: from_scipy(part, f"{self._name}.{name}"))

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._item, name, convert(to_host(value), _for_scipy))

    def __dir__(self) -> list[str]:
        return dir(self._item)

    def __repr__(self) -> str:
        return repr(self._item)

    def __str__(self) -> str:
        return str(self._item)

    def __bool__(self) -> bool:
        return bool(self._item)

    def __len__(self) -> int:
        return len(self._item)

    def __iter__(self) -> Iterator[Any]:
        return (convert(part, from_scipy) for part in iter(self._item))

    def __getitem__(self, key: object) -> Any:
        return convert(self._item[to_host(key)], from_scipy)

    def __setitem__(self, key: object, value: object) -> None:
        self._item[to_host(key)] = convert(to_host(value), _for_scipy)

    def __contains__(self, key: object) -> bool:
        return to_host(key) in self._item

    def __eq__(self, other: object) -> bool:
        return bool(self._item == (other._item if type(other) is Proxy else other))

    def __hash__(self) -> int:
        return hash(self._item)

    def __enter__(self) -> Any:
        return from_scipy(self._item.__enter__())

    def __exit__(self, *error: object) -> Any:
        return self._item.__exit__(*error)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        """It opens as SciPy's own object."""
        return operator.getitem, ([self._item], 0)

    def __deepcopy__(self, memo: dict[int, object]) -> Proxy:
        return Proxy(copy.deepcopy(self._item, memo), self._name)

    # --- As a class

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self._item)

    def __subclasscheck__(self, kind: type | Proxy) -> bool:
        return issubclass(kind._item if isinstance(kind, Proxy) else kind, self._item)

    def __mro_entries__(self, bases: object) -> tuple[type]:
        """A user's subclass is one of SciPy's own class."""
        return (self._item,)


def _operator(name: str, is_reflected: bool) -> Callable[..., Any]:
    def method(self: Proxy, *others: object) -> Any:
        operands = (*others, self) if is_reflected else (self, *others)
        return on_host(self._name, getattr(operator, name), operands, {}, _for_scipy, from_scipy)

    return method


for _name in (*_OPERATORS, "neg", "abs"):
    setattr(Proxy, f"__{_name}__", _operator(_name, False))
for _name in _OPERATORS:
    setattr(Proxy, f"__r{_name}__", _operator(_name, True))
