"""The C names of dtypes: CUDA's own, and those that users register."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import DTypeLike

from .dtypes import NUMBERS, DType, device_dtype

_INTEGERS = {"char": "i1", "short": "i2", "int": "i4", "long": "long", "long long": "i8"}
#: The distinct scalar types. A dtype goes by the first name that it has.
SCALARS: dict[str, DType] = {
    "bool": np.dtype(bool),
    "signed char": np.dtype("i1"),
    **{name: np.dtype(code) for name, code in _INTEGERS.items()},
    **{f"unsigned {name}": np.dtype(f"u{np.dtype(x).itemsize}") for name, x in _INTEGERS.items()},
    "float": np.dtype("f4"),
    "double": np.dtype("f8"),
    "__half": np.dtype("f2"),
    "pycuda::complex<float>": np.dtype("c8"),
    "pycuda::complex<double>": np.dtype("c16"),
}
_ALIASES = {
    "half": "f2",
    "size_t": "uintp",
    "ptrdiff_t": "intp",
    "uint": "u4",
    **{f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}


def _vector(code: str, count: int) -> DType:
    """Two or four components are aligned to their whole size, up to 16 bytes."""
    plain = np.dtype([(name, code) for name in "xyzw"[:count]], align=True)
    # Unpickling is the only way to give a dtype an alignment.
    reduced: Any = plain.__reduce__()
    dtype: DType = reduced[0](*reduced[1])
    state = reduced[2]
    aligned = plain.alignment if count == 3 else min(plain.itemsize, 16)
    cast(Any, dtype).__setstate__((*state[:6], aligned, *state[7:]))
    return dtype


_COMPONENTS = {
    f"{'u' * unsigned}{name.replace(' ', '')}": SCALARS["unsigned " * unsigned + name].str
    for name in _INTEGERS
    for unsigned in (False, True)
} | {"float": "f4", "double": "f8"}
VECTORS = {
    f"{name}{n}": _vector(code, n) for name, code in _COMPONENTS.items() for n in (1, 2, 3, 4)
}
#: Users' structs, the newest last.
STRUCTS: dict[str, DType] = {}


class Member(NamedTuple):
    """A field at any depth, by a C path such as ``stops[0].station``."""

    path: str
    offset: int
    dtype: DType


def members(dtype: DType, prefix: str = "", start: int = 0) -> Iterator[Member]:
    for name in dtype.names or ():
        field, offset = dtype.fields[name][:2]  # type: ignore[index]
        yield Member(prefix + name, start + offset, field)
        yield from members(field.base, f"{prefix}{name}{'[0]' * field.ndim}.", start + offset)


def c_alignment(dtype: DType) -> int:
    dtype = dtype.base
    if not dtype.names:
        return dtype.itemsize // (2 if dtype.kind == "c" else 1)
    return max(dtype.alignment, *(c_alignment(dtype[name]) for name in dtype.names))


def _check_layout(dtype: DType) -> None:
    remedy = "Make the dtype with align=True."
    end = 0
    for name in dtype.names or ():
        field, offset = dtype.fields[name][:2]  # type: ignore[index]
        if not (name.isidentifier() and name.isascii()):
            raise ValueError(f"the field name {name!r} is not a C identifier")
        if field.base.names:
            _check_layout(field.base)
        elif field.base not in NUMBERS:
            raise TypeError(f"field {name!r} is of {field.base}, which is not a number")
        if offset < end or not field.itemsize:
            raise ValueError(f"field {name!r} is empty, or does not follow the one before it")
        if offset % c_alignment(field):
            raise ValueError(
                f"field {name!r} is at byte {offset}, where C needs a multiple of "
                f"{c_alignment(field)}. {remedy}"
            )
        end = offset + field.itemsize
    if dtype.itemsize % c_alignment(dtype):
        raise ValueError(
            f"the dtype has {dtype.itemsize} bytes, where C needs a multiple of "
            f"{c_alignment(dtype)}. {remedy}"
        )


def register_dtype(dtype: DTypeLike, name: str) -> DType:
    """Give a structured dtype a C name, for use in kernels made from now on, and return it.

    A kernel that uses the name gets a generated declaration, unless its own text has one. That one
    must agree with the dtype in size and in each field's name, type and offset, or it does not compile.

    Examples
    --------
    >>> gl.register_dtype([("station", "u4"), ("distance_m", "f4")], "Stop").itemsize
    8
    """
    dtype = device_dtype(dtype)
    if not dtype.names:
        raise TypeError(f"register_dtype takes a structured dtype, not {dtype}")
    if not isinstance(name, str):
        raise TypeError(f"name must be a string, not {type(name).__name__}")
    if not (name.isidentifier() and name.isascii()):
        raise ValueError(f"{name!r} is not a C identifier")
    if name in SCALARS or name in VECTORS or name in _ALIASES:
        raise ValueError(f"{name} is one of CUDA's own types")
    _check_layout(dtype)
    STRUCTS.pop(name, None)
    STRUCTS[name] = dtype
    return dtype


def dtype_named(name: str) -> DType:
    """Return the dtype of a C type, in any of its spellings."""
    words = re.sub(r"\s*([<>:])\s*", r"\1", name).split()
    words = [word for word in words if word not in ("struct", "signed")]
    if len(words) > 1 and "int" in words:
        words.remove("int")
    if words in ([], ["unsigned"]) and "signed" in name:
        words.append("int")
    plain = " ".join(sorted(words, key=lambda word: word != "unsigned"))
    for table in (SCALARS, VECTORS, STRUCTS, _ALIASES):
        if plain in table:
            return np.dtype(table[plain])
    raise ValueError(f"unknown C type {name.strip()!r}: a struct needs register_dtype")
