"""`RawKernel`: any ``__global__`` function, with its arguments checked."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._backends import backend
from .._backends.base import Extent, UserFunction, lock
from .._codegen.kernel import Unit
from .._codegen.user.context import opening, quoted, structs_in, words_in
from .._core.array.array import Array
from .._core.types import ShapeLike
from .._ir.c_types import SCALARS, VECTORS
from .._ir.dtypes import DType, real_dtype
from . import arguments as given

_DESCRIBE = "gl_describe"
# gl::Parameter in user.cuh, and room for the longest list of them.
_DESCRIPTION = np.dtype(
    [(x, "i4") for x in ("is_pointer", "is_const", "size", "alignment", "type")]
)
_MOST_PARAMETERS = 256
# What `gpudata` may be, here and in PyCUDA. A plain int is more likely a misplaced argument.
_ADDRESSES = ("Address", "DeviceAllocation", "PooledDeviceAllocation", np.uintp.__name__)


@dataclass(frozen=True)
class _Parameter:
    label: str
    is_pointer: bool
    is_const: bool
    #: Of the value, or of what it points to. 0 for void.
    size: int
    alignment: int
    c_type: str | None
    dtype: DType | None

    def holds(self, array: Array) -> bool:
        """Whether this pointer may address the array's elements."""
        if self.dtype is None:
            return not self.size or (array.dtype.kind in "cV" and array.itemsize == self.size)
        if self.c_type in VECTORS and array.nbytes % self.size == 0:
            # Kernels load neighbouring numbers together through these, and cuComplex is one.
            return array.dtype == self.dtype or real_dtype(array.dtype) == self.dtype[0]
        return array.dtype == self.dtype or (self.c_type == "char" and array.itemsize == 1)

    def array(self, value: object) -> Array:
        array = given.device_array(value, self.label, self.is_const)
        if not self.holds(array):
            raise TypeError(f"{self.label} cannot point to an array of {array.dtype}")
        if not array.flags.forc:
            raise ValueError(
                f"{self.label} is given an array that is not contiguous: pass ascontiguousarray of "
                "it, or its gpudata if the kernel follows the strides"
            )
        if array._offset % min(self.alignment, 16):
            raise ValueError(f"{self.label} needs an array aligned to {self.alignment} bytes")
        return array

    def scalar(self, value: object) -> bytes:
        if self.dtype is not None:
            return given.scalar(value, self.label, self.dtype).tobytes()
        if not (isinstance(value, np.generic | np.ndarray) and value.nbytes == self.size):
            raise TypeError(f"{self.label} needs a NumPy scalar of {self.size} bytes")
        return value.tobytes()


def _extent(value: ShapeLike, name: str) -> Extent:
    sizes = [operator.index(n) for n in (value if np.iterable(value) else (value,))]
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"{name} must have one to three sizes, not {len(sizes)}")
    x, y, z = (*sizes, 1, 1)[:3]
    return x, y, z


class RawKernel:
    """A ``__global__`` function, compiled at its first call.

    Call it as ``kernel(*args, grid=..., block=..., shared=0)``. A pointer takes a contiguous device
    array, None, or an address such as ``x.gpudata``. Numbers are converted to the parameters' types.

    Parameters
    ----------
    source : str
        CUDA C++. It needs no ``extern "C"``.
    name : str
        The function, with any namespace and template arguments: ``"scale<float>"``.
    options : sequence of str, optional
        For NVRTC.
    """

    def __init__(self, source: str, name: str, options: given.Options = None) -> None:
        given.check_texts(source=source, name=name)
        text = f"{source}\n{name}"
        words, start = words_in(text), opening("source", source, name)
        self._name = name
        self._types: dict[str, DType] = {
            **{key: dtype for key, dtype in SCALARS.items() if dtype.char not in "eFD"},
            **{key: dtype for key, dtype in VECTORS.items() if key in words},
            **structs_in(text),
        }
        for header, codes in (("cuda_fp16.h", "e"), ("pycuda-complex.hpp", "FD")):
            if header in start:
                self._types |= {key: x for key, x in SCALARS.items() if x.char in codes}
        # The compiler knows the parameters' types, and this kernel writes them down.
        describe = (
            f'extern "C" __global__ void {_DESCRIBE}(gl::Parameter* gl_list) {{\n'
            f"  gl::Describer<{', '.join(self._types)}>::list("
            f"(decltype({quoted('name', name)})*)0, gl_list);\n}}\n"
        )
        self._unit = Unit(start + describe, name, given.as_options(options))

    @cached_property
    def _loaded(self) -> tuple[UserFunction, list[_Parameter]]:
        with lock:
            function, describe = backend().load(self._unit, _DESCRIBE)
        listing = Array(_MOST_PARAMETERS, _DESCRIPTION)
        one_thread = (1, 1, 1), (1, 1, 1), 0
        given.launch(describe, one_thread, bytes(8), [given.Pointer(listing, False, 0)])
        parameters: list[_Parameter] = []
        for is_pointer, is_const, size, alignment, number in listing.tolist():
            if not alignment:
                break
            known = list(self._types)[number] if number >= 0 else None
            kind = known or (f"a type of {size} bytes" if size else "void")
            label = f"argument {len(parameters) + 1} of {self._name} ({kind}{'*' * is_pointer})"
            dtype = self._types.get(kind)
            parameters.append(
                _Parameter(label, is_pointer, is_const, size, alignment, known, dtype)
            )
        return function, parameters

    def __call__(self, *args: Any, grid: ShapeLike = 1, block: ShapeLike, shared: int = 0) -> None:
        """Launch `grid` blocks of `block` threads, with `shared` bytes of dynamic shared memory."""
        shape = _extent(grid, "grid"), _extent(block, "block")
        function, parameters = self._loaded
        function.check(*shape, shared := operator.index(shared))
        given.check_count(self._name, len(parameters), len(args))
        packed = bytearray()
        pointers = []
        for parameter, value in zip(parameters, args, strict=True):
            packed += bytes(-len(packed) % (8 if parameter.is_pointer else parameter.alignment))
            if not parameter.is_pointer:
                packed += parameter.scalar(value)
            elif type(value).__name__ in _ADDRESSES:
                packed += np.uintp(int(value)).tobytes()
            else:
                if value is not None:
                    array = parameter.array(value)
                    pointers.append(given.Pointer(array, bool(parameter.is_const), len(packed)))
                packed += bytes(8)
        given.launch(function, (*shape, shared), bytes(packed), pointers)
