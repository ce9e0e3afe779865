"""Writes a program as the general kernel's instructions, in the format that general.cuh describes."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._ir.dtypes import INDEX, DType, alignment
from ..._ir.layout import Shape
from ..._ir.ops import COPY, TABLE
from ..._ir.program import (
    Apply,
    Index,
    Lookup,
    Program,
    Reduce,
    Scalar,
    Scatter,
    Store,
    Table,
    inputs_of,
    needed_by,
)
from ..._ir.symbols import least
from ..kernel import BLOCK, ceil_div, struct_code
from ..schedule import TICKETS, Schedule
from .instructions import AXES, CELLS, MAX_LENGTH, Key, instructions, levels

# `Header`, without the address of the code that begins it.
_HEADER = struct.Struct(f"=2H4B{2 + AXES}I")
_HEADER_WORDS = 1 + _HEADER.size // 8
_OPERAND_BITS = 9
# Indices are 32-bit, with room for the overshoot of the last turn.
_MAX_ELEMENTS = 1 << 30
# An op's cost on the op table's scale, and an atomic update's, as a share of one instruction's.
_COST_PER_INSTRUCTION, _ATOMIC_COST = 16, 1000
(_AND,) = TABLE[np.logical_and]


@dataclass(frozen=True, eq=False)
class GeneralForm:
    """A program as data. Its statement is the code's address, the header, the slots and constants."""

    code: bytes
    #: The lowest general kernel that has all its instructions.
    level: int
    #: The instructions that an element takes, counting costly ones as several.
    weight: int
    #: The grid, the block and the number of elements; then the header's numbers and the constants.
    numbers: tuple[int, ...]
    packing: struct.Struct

    def pack_numbers(self, numbers: Sequence[int]) -> tuple[bytes, bytes]:
        """Return the header and the constants, given values for `numbers`."""
        header, constants = numbers[4 : 12 + AXES], numbers[12 + AXES :]
        return _HEADER.pack(*header), struct.pack(f"={len(constants)}q", *constants)


class _NoFormError(Exception):
    """The program needs an instruction, or more room, than the general kernel has."""


@dataclass(eq=False)
class _Cell:
    """A value's place, which is chosen when all its uses are known."""

    width: int
    last_use: int = 0
    number: int = -1


#: A cell, or the number that goes into the instruction.
_Operand = _Cell | int


class _Line(NamedTuple):
    opcode: int
    result: _Cell | None
    operands: tuple[_Operand, ...]


def _words(nbytes: int) -> int:
    return ceil_div(nbytes, 8)


def _size(dtype: DType) -> int:
    """Return the bytes of an element that can be moved as one."""
    if dtype.itemsize != alignment(dtype):
        raise _NoFormError
    return dtype.itemsize


class _Assembler:
    def __init__(self, program: Program, axes: list[int], needs_scratch: bool) -> None:
        self._program, self._axes = program, axes
        self._table = instructions(levels()[-1])
        self.level = self.cost = 0
        self.lines: list[_Line] = []
        self.constants: list[int] = []
        self._literals: dict[int, int] = {}
        #: The values in scope.
        self._values: dict[int, _Operand] = {}
        self._slots: list[int] = []
        self.slot_codes, self._first_constant = "", CELLS + _HEADER_WORDS
        for dtype in [*program.slots, *[None] * needs_scratch]:
            size = 8 if dtype is None else dtype.itemsize
            self._slots.append(self._first_constant)
            self._first_constant += _words(size)
            self.slot_codes += struct_code(dtype) + "x" * (-size % 8)

    @property
    def words(self) -> int:
        return self._first_constant + len(self.constants) - CELLS

    def _constant(self, *numbers: int) -> int:
        """Return the operand for the first of some neighbouring words."""
        operand = self._first_constant + len(self.constants)
        if len(numbers) == 1 and type(numbers[0]) is int:
            if numbers[0] in self._literals:
                return self._literals[numbers[0]]
            self._literals[numbers[0]] = operand
        self.constants += numbers
        return operand

    def _emit(self, key: Key, result: _Cell | None, *operands: _Operand) -> None:
        if key not in self._table:
            raise _NoFormError
        opcode, level = self._table[key]
        self.level = max(self.level, level)
        for cell in (result, *operands):
            if isinstance(cell, _Cell):
                cell.last_use = len(self.lines)
        self.lines.append(_Line(opcode, result, operands))

    def _new(self, key: Key, nbytes: int, *operands: _Operand) -> _Cell:
        self._emit(key, cell := _Cell(_words(nbytes)), *operands)
        return cell

    def _cast(self, operand: _Operand, source: DType, target: DType) -> _Operand:
        if source == target:
            return operand
        return self._new((COPY, source, target), target.itemsize, operand)

    def _input(self, number: int, dtype: DType) -> _Operand:
        return self._cast(self._values[number], self._program.values[number].dtype, dtype)

    def _walk(self, slot: int | None, offset: int, strides: Shape) -> tuple[int, int]:
        """Return the operands for an address or a position that moves with the index."""
        start = self._constant(0) if slot is None else self._slots[slot]
        return start, self._constant(offset, *[strides[axis] for axis in self._axes])

    def _sum(self, slot: int | None, value: Index | Lookup) -> _Cell:
        total = self._new(("position",), 8, *self._walk(slot, value.offset, value.strides))
        for number, factor in value.terms:
            term = self._input(number, INDEX)
            total = self._new(("term",), 8, total, term, self._constant(factor))
        return total

    def _index(self, value: Index) -> _Cell:
        index = self._sum(None, value)
        if value.mode != "plain":
            index = self._new((value.mode,), 8, index, self._constant(value.length))
        if value.guard is not None:
            index = self._new((_AND, *[value.dtype] * 3), 1, index, self._values[value.guard])
        return index

    def _start(self, value: Reduce) -> _Cell:
        nbytes = value.reduction.state_bytes(value.accumulator.itemsize)
        return self._new(_part("identity", value), nbytes)

    def _fold(self, value: Reduce, state: _Cell) -> None:
        for at, number in enumerate(value.inputs):
            position = [self._values[x] for x in value.positions[at : at + 1]]
            item = self._input(number, value.accumulator)
            self._emit(_part("fold", value), state, state, item, *position)

    def _finish(self, value: Reduce, state: _Cell) -> _Operand:
        dtype = INDEX if value.reduction.indexed else value.accumulator
        result = self._new(_part("finish", value), dtype.itemsize, state)
        return self._cast(result, dtype, value.dtype)

    def _value(self, number: int) -> _Operand:
        value = self._program.values[number]
        if isinstance(value, Scalar | Table):
            return self._slots[value.slot]
        if isinstance(value, Apply):
            self.cost += value.op.cost
            dtypes = [self._program.values[x].dtype for x in value.inputs]
            inputs = [self._values[x] for x in value.inputs]
            return self._new((value.op, *dtypes, value.dtype), value.dtype.itemsize, *inputs)
        if isinstance(value, Index):
            return self._index(value)
        if isinstance(value, Reduce):
            self._fold(value, state := self._start(value))
            return self._finish(value, state)
        size = _size(value.dtype)
        if isinstance(value, Lookup):
            guard = self._constant(1) if value.guard is None else self._values[value.guard]
            return self._new(("look_up",), size, self._sum(value.slot, value), guard, 0, size)
        walk = self._walk(value.slot, value.offset, value.strides)
        return self._new(("position" if value.slot is None else "load",), size, *walk, 0, size)

    def _compute(self, numbers: Iterable[int]) -> None:
        for number in needed_by(self._program, numbers, self._values):
            self._values[number] = self._value(number)

    def store(self, stores: Sequence[Store], scatters: Sequence[Scatter] = ()) -> None:
        """All loads come first, since a store may go where one of them reads."""
        self._compute([*(x.value for x in stores), *(n for x in scatters for n in x.inputs)])
        for store in stores:
            target = store.target
            walk = self._walk(target.slot, target.offset, target.strides)
            self._emit(("store",), None, *walk, self._values[store.value], _size(target.dtype))
        for scatter in scatters:
            how, size = scatter.how, _size(scatter.how.dtype)
            offset, value, mask = (self._values[number] for number in scatter.inputs)
            if self._program.values[scatter.inputs[1]].dtype != how.dtype:
                raise _NoFormError
            place = self._new(("term",), 8, self._slots[scatter.slot], offset, self._constant(size))
            if how.combine is None:
                self._emit(("scatter",), None, place, mask, value, size)
            else:
                self.cost += _ATOMIC_COST
                self._new(("at", how.combine, how.dtype), 1, place, mask, value)

    @contextmanager
    def _scope(self) -> Iterator[None]:
        outer = dict(self._values)
        yield
        self._values = outer

    @contextmanager
    def _loop(self, numbers: int) -> Iterator[None]:
        self._emit(("loop",), None, numbers)
        with self._scope():
            yield
        for cell in self._values.values():
            if isinstance(cell, _Cell):
                cell.last_use = len(self.lines)
        self._emit(("repeat",), None, numbers)

    def _test_alignment(self, how: Schedule) -> None:
        """Find whether the program's own kernel would load vectors, which sets each thread's share."""
        ports, rows_aligned = how.ports.vectorised(how.tiles, how.reduced[0])
        self._emit(("align",), None, *map(self._constant, (rows_aligned, -1, 1)))
        for port in ports:
            mask = how.tiles[how.reduced[0]].vector * port.dtype.itemsize - 1
            numbers = map(self._constant, (port.offset, mask))
            self._emit(("align",), None, self._slots[port.slot], *numbers)

    def reduce(self, how: Schedule) -> None:
        tile = how.tiles[how.reduced[0]]
        if tile.vector > 1:
            self._test_alignment(how)
        turns = ceil_div(how.items, how.splits * how.size) * tile.size
        groups = tile.groups(self._program.shape[tile.axis], how.lanes)
        bits = [n.bit_length() - 1 for n in (how.lanes, tile.vector, tile.size)]
        loop = self._constant(turns, how.items, groups, *bits)
        for stage in how.stages:
            self._reduce_stage(how, stage, loop)
        if how.row_stores:
            with self._loop(loop):
                self.store(how.row_stores)
        if how.result_stores:
            self._emit(("elect",), None)
            self.store(how.result_stores)

    def _reduce_stage(self, how: Schedule, stage: list[int], loop: int) -> None:
        values = [x for number in stage if isinstance(x := self._program.values[number], Reduce)]
        states = [self._start(value) for value in values]
        with self._loop(loop):
            self._compute(number for value in values for number in inputs_of(value))
            self.store(how.early_stores)
            for value, state in zip(values, states, strict=True):
                self._fold(value, state)
        kinds = [self._constant(self._table[_part("identity", x)].opcode) for x in values]
        for state, kind in zip(states, kinds, strict=True):
            self._emit(("merge",), state, kind, 0, 0, 0, state.width)
        if how.may_split:
            scratch = self._slots[-1]
            for place, state in enumerate(states):
                self._emit(("leave",), state, 0, scratch, 0, place)
            self._emit(("last_block",), None, 0, scratch)
            for place, state in enumerate(states):
                self._emit(("collect",), state, kinds[place], scratch, 0, place, state.width)
        for number, value, state in zip(stage, values, states, strict=True):
            self._values[number] = self._finish(value, state)


def _part(name: str, value: Reduce) -> Key:
    return name, value.reduction, value.accumulator


def _encode(lines: list[_Line]) -> bytes:
    """Give each value the lowest cells that are free while it is needed, and return the code."""
    taken, words = 0, []
    for at, (opcode, result, operands) in enumerate(lines):
        for n, operand in enumerate(operands):
            if isinstance(operand, _Cell):
                if operand.last_use == at:
                    taken &= ~(2**operand.width - 1 << operand.number)
                operand = operand.number
            opcode |= operand << 19 + _OPERAND_BITS * n
        if result is not None:
            cells = 2**result.width - 1
            if result.number < 0:
                result.number = next(n for n in range(CELLS + 1) if not taken >> n & cells)
                if result.number + result.width > CELLS:
                    raise _NoFormError
                taken |= (cells << result.number) * (result.last_use > at)
            opcode |= result.number << 12
        words.append(opcode)
    return struct.pack(f"={len(words)}Q", *words)


def _assemble(program: Program, resident_threads: int) -> GeneralForm:
    shape, elements = program.shape, math.prod(program.shape)
    if len(shape) > AXES or elements > _MAX_ELEMENTS:
        raise _NoFormError
    if program.reduced:
        how = Schedule(program, resident_threads)
        kept, axes = how.kept, how.kept + how.reduced
        size, along_rows, block, splits = how.size, how.along_rows, how.block, how.splits
        assembler = _Assembler(program, axes, how.may_split)
        assembler.reduce(how)
    else:
        kept = axes = list(reversed(range(len(shape))))
        size, along_rows, block, splits = 1, True, BLOCK, 1
        assembler = _Assembler(program, axes, False)
        assembler.store(program.stores, program.scatters)
    length, words = len(assembler.lines), assembler.words
    if length > MAX_LENGTH or CELLS + words > 1 << _OPERAND_BITS:
        raise _NoFormError
    results = math.prod(shape[axis] for axis in kept)
    blocks = ceil_div(results, block // size)
    header = (
        length,
        words,
        len(kept),
        len(axes),
        size.bit_length() - 1,
        along_rows,
        results,
        blocks,
    )
    extents = [*(shape[axis] for axis in axes), *[1] * (AXES - len(axes))]
    return GeneralForm(
        _encode(assembler.lines),
        assembler.level,
        length + assembler.cost // _COST_PER_INSTRUCTION,
        (least(blocks, TICKETS), splits, block, elements, *header, *extents, *assembler.constants),
        struct.Struct(f"=Q{_HEADER.size}s{assembler.slot_codes}{8 * len(assembler.constants)}s"),
    )


def assemble(program: Program, resident_threads: int) -> GeneralForm | None:
    """Return None if the general kernel cannot run it. Its slots are those of its own kernel."""
    try:
        return _assemble(program, resident_threads)
    except _NoFormError:
        return None
