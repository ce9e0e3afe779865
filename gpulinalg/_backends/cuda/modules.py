"""Loading compiled kernels, and launching those that users wrote."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

from cuda.bindings import driver

from ..._codegen.kernel import Unit
from ..base import Extent
from .compiler import Binary, Compiler, architecture_for
from .context import Context
from .errors import check, health
from .launch import call_of, launch

_ADDRESS = struct.Struct("Q")
_ATTRIBUTES = driver.CUfunction_attribute


def _functions(binary: Binary, *others: str) -> list[Any]:
    """Return the entry point, and any other ``extern "C"`` kernels of these names."""
    module = check(driver.cuModuleLoadData(binary.cubin))
    names = (binary.symbol, *others)
    return [check(driver.cuModuleGetFunction(module, name.encode())) for name in names]


def _allow_shared(function: Any, nbytes: int) -> None:
    """Let a kernel have this much dynamic shared memory."""
    limit = _ATTRIBUTES.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
    check(driver.cuFuncSetAttribute(function, limit, nbytes))


class Modules:
    def __init__(self, context: Context, make_room: Callable[[], None]) -> None:
        self._context, self._make_room = context, make_room
        self.compiler = Compiler(
            architecture_for(context.device, check(driver.cuDriverGetVersion()))
        )

    def kernel(self, binary: Binary, shared_bytes: int) -> int:
        """Load one of our own kernels, and return its address."""
        with self._context:
            (function,) = _functions(binary)
            if shared_bytes:
                _allow_shared(function, shared_bytes)
            return int(function)

    def load(self, unit: Unit, *others: str) -> list[UserFunction]:
        binary = self.compiler.binary(unit)
        self._make_room()
        with self._context:
            return [UserFunction(self._context, x, unit.entry) for x in _functions(binary, *others)]


class UserFunction:
    def __init__(self, context: Context, function: Any, name: str) -> None:
        self._function, self._name = function, name
        self._allowed_shared = 0
        limits = context.limits
        self._most_grid, self._most_block = (
            tuple(limits[f"MAX_{kind}_DIM_{axis}"] for axis in "XYZ") for kind in ("GRID", "BLOCK")
        )
        self._most_threads, static = (
            check(driver.cuFuncGetAttribute(attribute, function))
            for attribute in (
                _ATTRIBUTES.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                _ATTRIBUTES.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            )
        )
        self._most_shared = limits["MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"] - static

    def check(self, grid: Extent, block: Extent, shared: int) -> None:
        for name, given, most in (
            ("grid", grid, self._most_grid),
            ("block", block, self._most_block),
        ):
            if not all(0 < n <= limit for n, limit in zip(given, most, strict=True)):
                raise ValueError(f"{name} must be from (1, 1, 1) to {most}, not {given}")
        if math.prod(block) > self._most_threads:
            raise ValueError(
                f"a block of {block} has {math.prod(block)} threads, "
                f"and this kernel can have at most {self._most_threads}"
            )
        if not 0 <= shared <= self._most_shared:
            raise ValueError(f"shared must be from 0 to {self._most_shared} bytes, not {shared}")

    def launch(
        self,
        shape: tuple[Extent, Extent, int],
        arguments: bytes,
        places: Sequence[int],
        *addresses: int,
    ) -> None:
        (grid, block, shared), packed = shape, bytearray(arguments)
        for place, address in zip(places, addresses, strict=True):
            _ADDRESS.pack_into(packed, place, address)
        if shared > self._allowed_shared:
            _allow_shared(self._function, shared)
            self._allowed_shared = shared
        launch(call_of(int(self._function), grid, block, shared), bytes(packed), [])
        health.last_user_kernel = self._name
