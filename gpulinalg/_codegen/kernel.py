"""A kernel's text, launch shape and argument packing."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .._ir.dtypes import FLOAT16, DType, alignment
from .._ir.ops import Op
from .._ir.reductions import Reduction
from .._ir.symbols import most

HEADERS = Path(__file__).parent / "device"
WARP = 32
BLOCK = 256
# This is also in reduce.cuh.
MAX_BLOCK = 512
MAX_BLOCKS = 2**31 - 1
#: A statement over no more elements than this joins the queue, which one block runs. More would keep
#: that block at work for longer than a launch takes.
SMALL_ELEMENTS = 2048
#: The options for our own kernels. No multiply-add is contracted, so fusing changes no bit.
EXACT = ("--std=c++17", "--fmad=false")


class CompileError(RuntimeError):
    """CUDA text did not compile. The message is the compiler's, against the user's own lines."""


class Unit(NamedTuple):
    """What the compiler is given."""

    source: str
    #: A kernel's name in C++.
    entry: str = "kernel"
    options: tuple[str, ...] = EXACT


@dataclass(frozen=True, eq=False)
class Kernel:
    """The entry point is named ``kernel``. Its arguments are `constants`, then the slots."""

    source: str
    grid: tuple[int, int]
    block: int
    constants: tuple[int, ...]
    #: Packs the constants, and then those bytes and the slots.
    constant_packing: struct.Struct
    packing: struct.Struct
    #: Whether the address of the reductions' scratch memory follows the slots.
    needs_scratch: bool = False
    #: Dynamic shared memory for each block.
    shared_bytes: int = 0
    #: Global memory for the whole grid, where shared memory is too small.
    workspace_bytes: int = 0


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def power_of_two_above(n: int) -> int:
    return 1 << most(n - 1, 0).bit_length()


def c_type(dtype: DType) -> str:
    if dtype.kind == "V":
        return f"Bytes<{dtype.itemsize}, {alignment(dtype)}>"
    return "bool" if dtype.kind == "b" else f"{dtype.kind}{8 * dtype.itemsize}"


def op_call(op: Op, names: Sequence[str], dtypes: Sequence[DType]) -> tuple[str, set[str]]:
    """Return the C expression for an op on inputs of these dtypes, and the headers that it needs."""
    headers = {op.header or "ops.cuh"}
    if FLOAT16 in dtypes and "e" in op.templates:
        return op.templates["e"].format(*names), headers
    names = [f"cast<f32>({n})" if d == FLOAT16 else n for n, d in zip(names, dtypes, strict=True)]
    template = op.templates[dtypes[0].kind]
    if "complex_" in template:
        headers.add("complex_math.cuh")
    return template.format(*names), headers


def reduction_struct(name: str, reduction: Reduction, accumulator: DType) -> str:
    """Return a row of the reduction table as the C++ that device templates take."""
    function = "__device__ static"
    return (
        f"struct {name} {{\n"
        f"  using A = {c_type(accumulator)};\n"
        f"  using State = {reduction.state};\n"
        f"  {function} State identity() {{ return {reduction.identity}; }}\n"
        f"  {function} State combine(State a, State b) {{ return {reduction.combine}; }}\n"
        f"  {function} State fold(State a, A x, i64 i = 0) {{ return {reduction.fold}; }}\n"
        f"  {function} auto finish(State a) {{ return {reduction.finish}; }}\n"
        "};\n"
    )


def struct_code(dtype: DType | None) -> str:
    if dtype is None:
        return "Q"
    if dtype.kind in "cV":
        return f"{dtype.itemsize}s"
    if dtype.kind in "iu":
        code = {1: "b", 2: "h", 4: "i", 8: "q"}[dtype.itemsize]
        return code if dtype.kind == "i" else code.upper()
    return dtype.char


class Source:
    """Collects a kernel's lines, and the values that its text leaves to run time."""

    def __init__(self, wide: bool) -> None:
        self.headers = {"ops.cuh"}
        self.declarations: list[str] = []
        self._wide = wide
        self._offsets: dict[str, int] = {}
        self._counts: dict[str, int] = {}
        self._lines: list[str] = []
        self._depth = 1

    def constant(self, name: str, value: int) -> str:
        """Make `name` a parameter of the index type ``I``."""
        self._counts[name] = value
        return name

    def wide_constant(self, name: str, value: int) -> str:
        self._offsets[name] = value
        return name

    def line(self, text: str) -> None:
        self._lines.append("  " * self._depth + text)

    @contextmanager
    def block(self, opening: str) -> Iterator[None]:
        self.line(opening + " {")
        self._depth += 1
        yield
        self._depth -= 1
        self.line("}")

    def finish(
        self,
        slots: Sequence[DType | None],
        grid: tuple[int, int],
        block: int,
        bounds: str = str(BLOCK),
        needs_scratch: bool = False,
    ) -> Kernel:
        if grid[0] > MAX_BLOCKS:
            raise MemoryError(f"a result of over {MAX_BLOCKS * block:,} bytes cannot be stored")
        codes = f"={len(self._offsets)}q{len(self._counts)}{'q' if self._wide else 'i'}"
        constants, head = (*self._offsets.values(), *self._counts.values()), struct.Struct(codes)
        parameters = [f"i64 {name}" for name in self._offsets]
        parameters += [f"I {name}" for name in self._counts]
        packing, size = f"={head.size}s", head.size
        for number, dtype in enumerate([*slots, *[None] * needs_scratch]):
            padding = -size % (8 if dtype is None else alignment(dtype))
            packing += "x" * padding + struct_code(dtype)
            size += padding + (8 if dtype is None else dtype.itemsize)
            parameters.append(f"{'char*' if dtype is None else c_type(dtype)} arg{number}")
        bits = 64 if self._wide else 32
        text = [
            *(f'#include "{header}"' for header in sorted(self.headers)),
            f"using namespace gl;\nusing I = i{bits};\nusing U = u{bits};\n",
            *self.declarations,
            f'extern "C" __global__ void __launch_bounds__({bounds}) kernel(',
            f"    {', '.join(parameters)}) {{",
            *self._lines,
            "}\n",
        ]
        return Kernel(
            "\n".join(text), grid, block, constants, head, struct.Struct(packing), needs_scratch
        )
