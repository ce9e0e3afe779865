"""The general kernels' instructions, made from the op and reduction tables, and their CUDA text.

There is a kernel for each level, with that level's instructions and those of the levels below. The
first is small, so that it compiles quickly. The last ones are those of `ops.LIBRARIES`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby, product
from typing import NamedTuple, cast

import numpy as np

from ..._ir import lookups, ops, random_ops, reductions
from ..._ir.dtypes import BOOL, FLOAT16, FLOAT64, INDEX, NUMBERS, DType
from ..._ir.ops import Op
from ..._ir.reductions import Reduction
from ..kernel import EXACT, MAX_BLOCK, Unit, c_type, op_call, reduction_struct

# These are also in general.cuh. A thread's cells stay within the stack that the driver reserves.
WORDS = 511
CELLS = 64
AXES = 6
MAX_LENGTH = 1024
FIRST_WIDE = 2048
BUILT_IN = "align loop repeat merge leave last_block collect elect".split()
BUILT_IN += "position load look_up store scatter".split()

# Instructions to a C function. The compiler's time grows with the square of a function's length.
_PER_FUNCTION = 256
# A switch must be one jump. The optimiser's quick mode cuts the time by a third, but the assembler's
# would make each call save its registers.
_OPTIONS = ("--jump-table-density=0", "--Ofast-compile=min", "-Xptxas=-Ofc=0", "--minimal")

_LEVEL_DTYPES = ("? i8 f8", "i4 u1 u8 f4", "c8 c16", "i1 i2 u2 u4 f2")
_LEVEL_OF = {np.dtype(x): n for n, names in enumerate(_LEVEL_DTYPES) for x in names.split()}
_BY_CODE = {code: np.dtype(code) for code in np.typecodes["All"] if np.dtype(code) in _LEVEL_OF}
# The first level has the ops of up to this cost, and these.
_FIRST_LEVEL_COST = ops.DIVISION
_FIRST_LEVEL_OPS = "power log sin cos tanh hypot".split()

#: An op, or the name of an instruction with any reduction that it is part of, and then its dtypes.
Key = tuple[object, ...]


class Instruction(NamedTuple):
    opcode: int
    level: int


class _Row(NamedTuple):
    key: Key
    level: int
    is_wide: bool
    #: The C types of the inputs, and an expression of them. An op has these in its own row.
    inputs: tuple[str, ...] = ()
    template: str = ""


def levels() -> range:
    return range(len(_LEVEL_DTYPES) + len(ops.LIBRARIES))


def _level(*dtypes: DType) -> int:
    return max([_LEVEL_OF.get(dtype, 1) for dtype in dtypes])


def _index_rows() -> Iterator[_Row]:
    yield _Row(("term",), 0, False, ("u64",) * 3, "{0} + {1} * {2}")
    for mode in ("inside", "edge", "roll", "wrap", "symmetric", "reflect"):
        yield _Row((mode,), 0, False, ("i64", "i64"), f"{mode}_index({{0}}, {{1}})")
    (add,), (maximum,) = ops.TABLE[np.add], ops.TABLE[np.maximum]
    raising = "update({0}, [=](auto old) {{ return larger(old, {2}); }})"
    for dtype in _LEVEL_OF:
        if dtype.kind in "iuf" and dtype.itemsize >= 4:
            inputs = (f"{c_type(dtype)}*", "bool", c_type(dtype))
            for op, call in ((add, "atomic_add({0}, {2})"), (maximum, raising)):
                template = f"{{1}} && ({call}, true)"
                yield _Row(("at", op, dtype), _level(dtype), False, inputs, template)


def _loops() -> Iterator[Key]:
    """Yield each op with the dtypes of its inputs and of its result."""
    for ufunc, outputs in ops.TABLE.items():
        for signature in ufunc.types:
            inputs, _, results = signature.partition("->")
            if all([code in _BY_CODE for code in inputs + results]):
                for op, result in zip(outputs, results, strict=True):
                    if _BY_CODE[inputs[0]].kind in op.templates:  # a later NumPy may add loops
                        yield op, *[_BY_CODE[code] for code in inputs + result]
    for source, target in product(NUMBERS, NUMBERS):
        if source != target:
            yield ops.COPY, source, target
    for dtype in _LEVEL_OF:
        yield ops.WHERE, BOOL, dtype, dtype, dtype
        yield lookups.GATHER, dtype, INDEX, dtype
        yield from ((op, dtype, INDEX, dtype, INDEX) for op in lookups.SEARCH.values())
        if dtype.kind in "iu":
            yield random_ops.INTEGER.op, *random_ops.INTEGER.inputs, dtype
        if dtype.kind == "c":
            part = np.finfo(dtype).dtype
            yield ops.COMPLEX, part, part, dtype
            yield from ((op, dtype, part) for op in ops.PARTS)
    yield lookups.GATHER, random_ops.RECORD, INDEX, random_ops.RECORD
    for op, parameters, dtype in random_ops.SAMPLERS:
        if op.cost < random_ops.GAMMA.op.cost:
            yield op, *parameters, dtype


def _op_rows(loops: Iterable[Key], least_level: int) -> Iterator[_Row]:
    for key in dict.fromkeys(loops):
        op, *dtypes = cast("tuple[Op, *tuple[DType, ...]]", key)
        is_common = op.cost <= _FIRST_LEVEL_COST or op.name in _FIRST_LEVEL_OPS
        is_wide = len(dtypes) > 4 or any([dtype.itemsize > 8 for dtype in dtypes])
        yield _Row(key, max(_level(*dtypes), not is_common, least_level), is_wide)


def _reductions() -> list[tuple[Reduction, DType]]:
    """Return each reduction with each accumulator, which is never float16."""
    only = {reductions.ANY: BOOL, reductions.ALL: BOOL, reductions.DEVIATION: FLOAT64}
    dtypes = [dtype for dtype in _LEVEL_OF if dtype != FLOAT16]
    return [(x, dtype) for x in reductions.TABLE for dtype in dtypes if only.get(x, dtype) == dtype]


def _reduction_rows() -> Iterator[_Row]:
    for number, (reduction, dtype) in enumerate(_reductions()):
        name, is_wide = f"R{number}", reduction.state_bytes(dtype.itemsize) > 8
        state = f"{name}::State"
        for part, *inputs in (
            ("identity",),
            ("combine", state, state),
            ("fold", state, f"{name}::A", "i64"),
            ("finish", state),
        ):
            call = f"{name}::{part}({', '.join(f'{{{n}}}' for n in range(len(inputs)))})"
            yield _Row((part, reduction, dtype), _level(dtype), is_wide, tuple(inputs), call)


@cache
def _rows(top: int) -> dict[int, _Row]:
    """Return the rows of the levels up to `top` at least, by opcode. Higher ones change no opcode."""
    rows = [_Row((name,), 0, False) for name in BUILT_IN]
    own = [*_index_rows(), *_op_rows(_loops(), 0), *_reduction_rows()]
    rows += sorted(own, key=lambda row: row.level)
    for level, loops in zip(range(len(_LEVEL_DTYPES), top + 1), ops.LIBRARIES, strict=False):
        rows += _op_rows(loops, level)
    narrow, wide = ([row for row in rows if row.is_wide == which] for which in (False, True))
    return dict([*enumerate(narrow), *enumerate(wide, FIRST_WIDE)])


@cache
def instructions(top: int) -> dict[Key, Instruction]:
    return {row.key: Instruction(opcode, row.level) for opcode, row in _rows(top).items()}


def _case(row: _Row, headers: set[str]) -> str:
    """Return a row's C statement, and add the headers that it needs."""
    op, *dtypes = cast("tuple[object, *tuple[DType, ...]]", row.key)
    kinds = row.inputs
    if isinstance(op, Op):
        kinds = tuple(c_type(x) + "*" * (n < op.tables) for n, x in enumerate(dtypes[:-1]))
    names = [f"{'read' if row.is_wide else 'from_word'}<{x}>(x{n})" for n, x in enumerate(kinds)]
    value = row.template.format(*names)
    if isinstance(op, Op):
        call, needed = op_call(op, names, dtypes[:-1])
        value = f"cast<{c_type(dtypes[-1])}>({call})"
        headers |= needed
    return f"return write(result, {value})" if row.is_wide else f"return to_word({value})"


def _dispatch(kind: str, name: str, parameters: list[str], cases: dict[int, str]) -> str:
    """Return the C function that runs these cases, and the shorter ones that it calls to do so."""
    signature = ", ".join(["u32 opcode", *parameters])
    arguments = ", ".join(["opcode", *(parameter.split()[-1] for parameter in parameters)])
    parts, calls = [], []
    for number, group in groupby(cases.items(), lambda case: case[0] // _PER_FUNCTION):
        lines = "".join(f"    case {opcode}: {text};\n" for opcode, text in group)
        parts.append(
            f"__device__ __noinline__ {kind} {name}{number}({signature}) {{\n"
            f"  switch (opcode) {{\n{lines}  }}\n  __builtin_unreachable();\n}}\n"
        )
        call = f"return {name}{number}({arguments});"
        calls.append(f"  if (opcode < {(number + 1) * _PER_FUNCTION}) {call}\n")
    body = f"{''.join(calls[:-1])}  {call}\n"
    return f"{''.join(parts)}__device__ {kind} {name}({signature}) {{\n{body}}}\n"


@cache
def general_unit(level: int) -> Unit:
    headers = {"general.cuh", "states.cuh", "atomic.cuh"}
    narrow: dict[int, str] = {}
    wide: dict[int, str] = {}
    declarations: dict[str, None] = {}
    for opcode, row in _rows(levels()[-1]).items():
        if opcode >= len(BUILT_IN) and row.level <= level:
            if isinstance(op := row.key[0], Op):
                declarations[op.declaration] = None
            (wide if row.is_wide else narrow)[opcode] = _case(row, headers)
    text = [
        *(f'#include "{header}"\n' for header in sorted(headers)),
        *declarations,
        "namespace gl::general {\n",
        *(
            reduction_struct(f"R{number}", reduction, dtype)
            for number, (reduction, dtype) in enumerate(_reductions())
            if _level(dtype) <= level
        ),
        _dispatch("u64", "apply", [f"u64 x{n}" for n in range(3)], narrow),
        _dispatch(
            "void", "apply_wide", ["u64* result", *(f"const u64* x{n}" for n in range(5))], wide
        ),
        f'}}\nextern "C" __global__ void __launch_bounds__({MAX_BLOCK}, 1) ',
        # Compute capability 6.x has no way to read a parameter in place.
        "kernel(const\n#if __CUDA_ARCH__ >= 700\n__grid_constant__\n#endif\n",
        "gl::general::Queue queue) {\n",
        "  gl::general::run_queue(queue);\n}\n",
    ]
    return Unit("".join(text), options=(*EXACT, *_OPTIONS))
