"""Checking what a user's kernel is given, and launching it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._backends.base import Extent, UserFunction
from .._core.array.array import Array
from .._core.exchange.inputs import ours
from .._core.types import HostArray
from .._errstate import float_errors
from .._ir.dtypes import DType
from .._lazy.submit import submit

#: Compiler options, as a list or as one string with spaces between them.
Options: TypeAlias = str | Iterable[str] | None

_WHY = "a user's kernel takes it"
# The kinds of scalar that each kind of parameter takes.
_TAKES = {"b": "b", "i": "biu", "u": "biu", "f": "biuf", "c": "biufc"}


def check_count(kernel: str, wanted: int, given: int) -> None:
    if wanted != given:
        raise TypeError(f"{kernel} takes {wanted} arguments, but {given} were given")


def as_options(options: Options) -> tuple[str, ...]:
    items = tuple(options.split() if isinstance(options, str) else options or ())
    if not all(isinstance(item, str) for item in items):
        raise TypeError(f"options must be strings, not {options!r}")
    return tuple(x for x in items if not re.fullmatch(r"-O\d", x))  # NVRTC always optimises


def check_texts(**texts: object) -> None:
    for name, text in texts.items():
        if not isinstance(text, str):
            raise TypeError(f"{name} must be a string of CUDA C++, not {type(text).__name__}")


def device_array(value: object, label: object, is_const: bool) -> Array:
    """Return an argument for a pointer, which is never a copy."""
    if not isinstance(value := ours(value), Array):
        raise TypeError(f"{label} needs a device array, not {type(value).__name__}: use give_cuda")
    if not is_const and (value._layout.scalar or not value._layout.writeable):
        raise ValueError(f"{label} is given a read-only array: declare it const, or pass a copy")
    return value


def scalar(value: Any, label: object, dtype: DType) -> HostArray:
    """Return a 0-d host array. A value may be rounded, but not truncated or wrapped."""
    if dtype.names and type(value) is tuple:
        return np.array(value, dtype)
    if getattr(value, "ndim", 0) or isinstance(value, list | tuple):
        raise TypeError(f"{label} needs a scalar, not {type(value).__name__} of {len(value)}")
    if type(value) is not int or dtype.kind not in "iufc":
        value = np.asarray(ours(value))
        if not (value.dtype == dtype or value.dtype.kind in _TAKES.get(dtype.kind, "")):
            raise TypeError(f"{label} needs a scalar of {dtype}, not of {value.dtype}")
    if dtype.kind in "iu" and not np.iinfo(dtype).min <= int(value) <= np.iinfo(dtype).max:
        raise OverflowError(f"{label} cannot hold {value}")
    return float_errors("ignore").run(np.asarray, value, dtype)


class Pointer(NamedTuple):
    """An array among a kernel's packed arguments, whose address goes at byte `place`."""

    array: Array
    is_const: bool
    place: int


def launch(
    function: UserFunction,
    shape: tuple[Extent, Extent, int],
    arguments: bytes,
    pointers: Sequence[Pointer],
) -> None:
    """Launch a grid of blocks with so many bytes of shared memory."""
    read, written = ([x for x in pointers if x.is_const is const] for const in (True, False))
    places = [x.place for x in read + written]
    reads, writes = [x.array for x in read], [x.array for x in written]
    submit(function.launch, shape, arguments, places, reads=reads, writes=writes, why=_WHY)
