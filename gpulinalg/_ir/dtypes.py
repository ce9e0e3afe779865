"""The dtypes that arrays may have, and how their scalars travel."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from .._errstate import float_errors

DType: TypeAlias = np.dtype[Any]

NUMBERS: tuple[DType, ...] = tuple(
    map(np.dtype, "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split())
)
BOOL = np.dtype(bool)
INDEX = np.dtype(np.int64)
FLOAT16 = np.dtype(np.float16)
FLOAT32 = np.dtype(np.float32)
FLOAT64 = np.dtype(np.float64)

_IN_EVERY_FLOAT = 65504
#: The values of each integer dtype.
INTEGERS = {x: range(np.iinfo(x).min, np.iinfo(x).max + 1) for x in NUMBERS if x.kind in "iu"}
_COMPLEX128 = struct.Struct("=2d")
_CANONICAL = {dtype: dtype for dtype in NUMBERS}


def device_dtype(spec: Any) -> DType:
    """Return the native-order dtype for `spec`, or raise TypeError if devices cannot hold it."""
    dtype: DType = np.dtype(spec)
    if dtype in _CANONICAL:
        return _CANONICAL[dtype]
    if dtype.names and dtype.itemsize and not dtype.hasobject:
        native = dtype.newbyteorder("=")  # which no longer finds fields by their titles
        return np.dtype(dtype, copy=True) if native == dtype else native
    if dtype.kind in "iufc" and dtype.newbyteorder("=") in _CANONICAL:
        return _CANONICAL[dtype.newbyteorder("=")]
    raise TypeError(
        f"dtype {dtype} is not supported: use bool, an integer, float16/32/64, complex64/128 "
        "or a structured dtype"
    )


@lru_cache
def alignment(dtype: DType) -> int:
    """Return the alignment that kernels assume of an element."""
    whole = min(dtype.itemsize & -dtype.itemsize, 16)
    # A record inside another is aligned only as its fields are.
    return (
        min(whole, max((alignment(dtype[x].base) for x in dtype.names or ()), default=whole)) or 1
    )


def is_addressable(dtype: DType, offset: int, strides: Iterable[int]) -> bool:
    """Whether kernels can reach these elements. Only records may be a fraction of their size apart."""
    aligned = alignment(dtype)
    unit = aligned if dtype.names else dtype.itemsize
    return not offset % aligned and not any(stride % unit for stride in strides)


def real_dtype(dtype: DType) -> DType:
    """Return the dtype of the real part."""
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def to_argument(value: Any, dtype: DType) -> Any:
    """Convert a host scalar to `dtype` as NumPy would, in the form that kernels take.

    Real numbers travel as Python numbers, complex and structured ones as their bytes.
    """
    if type(value) in (int, float) and dtype.kind == "f" and abs(value) < _IN_EVERY_FLOAT:
        return value
    if type(value) is int and value in INTEGERS.get(dtype, ()):
        return value
    if type(value) in (float, complex) and dtype.char == "D":
        return _COMPLEX128.pack(value.real, value.imag)
    if type(value) is bool and dtype.kind == "b":
        return value
    if isinstance(value, (np.generic, np.ndarray)) and value.dtype is dtype:
        converted = value  # which spares the slow change of error handling
    else:
        converted = float_errors("ignore").run(np.asarray, value, dtype)
    return converted.tobytes() if dtype.kind in "cV" else converted.item()


def from_argument(argument: Any, dtype: DType) -> Any:
    """Undo `to_argument`, giving a NumPy scalar."""
    return np.frombuffer(argument, dtype)[0] if dtype.kind in "cV" else dtype.type(argument)
