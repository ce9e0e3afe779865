"""Writes the statements that load, compute and store one thread's tile.

Along a tiled axis k the thread's indices are ``c<k>[e]``; along any other, ``i<k>``. A value gets
one variable for each element of the tiled axes that it varies along, so broadcast work is done once.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from .._ir.dtypes import DType, alignment
from .._ir.layout import Shape
from .._ir.ops import Op
from .._ir.program import (
    Access,
    Apply,
    Index,
    Lookup,
    Reduce,
    Scalar,
    Scatter,
    Store,
    Table,
    inputs_of,
    needed_by,
)
from .kernel import Source, c_type, op_call, reduction_struct
from .tiling import Port, Ports, Tile

#: For some tiled axes, which of the thread's elements is meant.
Element = dict[int, int]
# A larger record stays in memory until it is stored: loads in flight against registers, and
# against a compile time that would grow with its size.
_MAX_HELD_BYTES, _MAX_HELD_WORDS = 128, 32


def _is_large(dtype: DType) -> bool:
    return dtype.itemsize > min(_MAX_HELD_BYTES, _MAX_HELD_WORDS * alignment(dtype))


def _held_type(dtype: DType) -> str:
    return "Reference" if _is_large(dtype) else c_type(dtype)


def _copy_records(copies: Sequence[tuple[str, str, DType]]) -> str:
    """Return the call that stores large records, given the place, value and dtype of each."""
    listed = ", ".join(f"{{{place}, {value}, {dtype.itemsize}}}" for place, value, dtype in copies)
    word = min(alignment(dtype) for _, _, dtype in copies)
    most = max(dtype.itemsize for _, _, dtype in copies)
    return f"copy_records<{word}>({{{listed}}}, {most})"


class Body:
    def __init__(self, ports: Ports, tiles: Sequence[Tile]) -> None:
        self.ports = ports
        self.program = program = ports.program
        self.tiles = {tile.axis: tile for tile in tiles}
        self.source = Source(ports.needs_wide_index())
        self.source.headers.add("tile.cuh")
        if any(_is_large(value.dtype) for value in program.values):
            self.source.headers.add("records.cuh")
        #: The axes that each value varies along.
        self.axes: list[frozenset[int]] = []
        for value in program.values:
            axes = frozenset[int]().union(*(self.axes[n] for n in inputs_of(value)))
            if isinstance(value, Access):
                axes = frozenset(axis for axis, stride in enumerate(value.strides) if stride)
            elif isinstance(value, Index | Lookup):
                axes |= {axis for axis, stride in enumerate(value.strides) if stride}
            elif isinstance(value, Reduce) and value.long:
                axes -= program.reduced
            self.axes.append(axes)
        self._in_scope: set[int | Port] = set()
        self._structs: dict[tuple[object, ...], str] = {}
        for port in ports.all:
            kind = c_type(port.dtype)
            offset = self.source.wide_constant(f"{port.name}_offset", port.offset)
            first = f"({kind}*)(arg{port.slot} + {offset})"
            if port.unit == port.dtype.itemsize:
                self.source.line(f"{kind}* const {port.name} = {first};")
            else:
                self.source.line(f"const Spaced<{kind}, {port.unit}> {port.name}{{{first}}};")

    @contextmanager
    def scope(self, opening: str) -> Iterator[None]:
        outer = set(self._in_scope)
        with self.source.block(opening):
            yield
        self._in_scope = outer

    def place(self, digits: str, axes: Sequence[int], lanes: dict[int, int | str]) -> None:
        """Define the thread's indices along `axes`, innermost first, from the Digits `digits`.

        `lanes` gives the threads that share a group, for the tiled axes where that is not 1. The
        caller has defined ``lane<k>`` for those given by name.
        """
        source, shape = self.source, self.program.shape
        for axis, count in lanes.items():
            if not isinstance(count, str):
                name = source.constant(f"lanes{axis}", count)
                source.line(f"const I lane{axis} = {digits}.take({name});")
        for axis in axes:
            extent = source.constant(f"n{axis}", shape[axis])
            tile = self.tiles.get(axis)
            if tile is None:
                index = f"{digits}.rest" if axis == axes[-1] else f"{digits}.take({extent})"
                source.line(f"const I i{axis} = {index};")
                continue
            lane, width = (f"lane{axis}", f"lanes{axis}") if axis in lanes else ("0", "1")
            group = f"{digits}.rest" if axis == axes[-1] else f"{digits}.take(groups{axis})"
            source.line(
                f"const Cursor<I, {tile.vector}, {tile.repeats}> "
                f"c{axis}({group}, {lane}, {width}, {extent}, {self._alignment_test(tile)});"
            )

    def _alignment_test(self, tile: Tile) -> str:
        ports, rows_aligned = self.ports.vectorised(self.tiles, tile.axis)
        if not ports:
            return "false"
        flag = self.source.constant(f"rows_aligned{tile.axis}", rows_aligned)
        return " && ".join([flag, *(f"is_aligned<{tile.vector}>({port.name})" for port in ports)])

    def elements(self, axes: Iterable[int]) -> list[Element]:
        tiled = sorted(self.tiles.keys() & axes)
        ranges = [range(self.tiles[axis].size) for axis in tiled]
        return [dict(zip(tiled, picks, strict=True)) for picks in itertools.product(*ranges)]

    def name(self, number: int, element: Element) -> str:
        """Return the C expression for a value that is in scope."""
        value = self.program.values[number]
        if isinstance(value, Scalar):
            return f"arg{value.slot}"
        if isinstance(value, Table):
            return f"((const {c_type(value.dtype)}*)arg{value.slot})"
        if isinstance(value, Access) and value.slot is not None:
            return self._register(*self.ports.of[value, False], element)
        return f"v{number}" + "".join(
            f"_{element[a]}" for a in self.tiles if a in self.axes[number]
        )

    def needed_by(self, numbers: Iterable[int]) -> list[int]:
        """Return the values not in scope that `numbers` are made from, themselves included."""
        return needed_by(self.program, numbers, self._in_scope)

    def compute(self, numbers: Iterable[int]) -> None:
        """Bring values into scope. All loads come first, so that they are in flight together."""
        needed = self.needed_by(numbers)
        values = [self.program.values[number] for number in needed]
        reads = [v for v in values if isinstance(v, Access) and v.slot is not None]
        ports = dict.fromkeys(self.ports.of[read, False][0] for read in reads)
        new = [port for port in ports if port not in self._in_scope]
        self._move(new, "load")
        for number, value in zip(needed, values, strict=True):
            if isinstance(value, Index):
                self._define_index(number, value)
            elif isinstance(value, Lookup):
                self.define(number, (self._looked_up(number, value, e) for e in self._own(number)))
        if new or any(isinstance(value, Lookup) for value in values):
            self.source.line("end_loads();")
        self._in_scope.update(ports)
        for number, value in zip(needed, values, strict=True):
            if isinstance(value, Apply):
                self.define(number, (self._applied(value, e) for e in self._own(number)))
            elif isinstance(value, Reduce):
                struct = self.struct(value)
                folds = (self.fold(value, f"{struct}::identity()", e) for e in self._own(number))
                self.define(number, (f"{struct}::finish({fold})" for fold in folds))
            elif isinstance(value, Access) and value.slot is None:
                name = f"v{number}"
                start = self.source.constant(f"{name}_offset", value.offset)
                positions = (self._position(name, value.strides, e) for e in self._own(number))
                self.define(number, (start + position for position in positions))
            self._in_scope.add(number)

    def _sum(self, name: str, value: Index | Lookup, unit: int, element: Element) -> str:
        """Return the part of an index or an address that varies, in steps of `unit`."""
        text = self._position(name, tuple(stride // unit for stride in value.strides), element)
        for number, factor in value.terms:
            step = self.source.constant(f"{name}_by{number}", factor // unit)
            text += f" + I({self.name(number, element)}) * {step}"
        return text

    def _define_index(self, number: int, value: Index) -> None:
        source, name = self.source, f"v{number}"
        source.headers.add("shift.cuh")
        start = source.constant(f"{name}_offset", value.offset)
        length = source.constant(f"{name}_length", value.length)
        kind = {"inside": "bool", "plain": "i64"}.get(value.mode, "I")
        for element in self._own(number):
            text = f"{value.mode}_index<I>({start}{self._sum(name, value, 1, element)}, {length})"
            if value.guard is not None:
                text += f" && {self.name(value.guard, element)}"
            source.line(f"const {kind} {self.name(number, element)} = {text};")

    def _looked_up(self, number: int, value: Lookup, element: Element) -> str:
        name, kind, unit = f"v{number}", c_type(value.dtype), alignment(value.dtype)
        start = self.source.wide_constant(f"{name}_offset", value.offset)
        steps = f"i64(I(0){self._sum(name, value, unit, element)})"
        load = f"*(const {kind}*)(arg{value.slot} + {start} + {steps} * {unit})"
        if value.guard is None:
            return load
        return f"{self.name(value.guard, element)} ? {load} : {_held_type(value.dtype)}{{}}"

    def _own(self, number: int) -> list[Element]:
        return self.elements(self.axes[number])

    def define(self, number: int, expressions: Iterable[str]) -> None:
        """Declare a value, given an expression for each of its elements."""
        dtype = self.program.values[number].dtype
        kind = _held_type(dtype)
        for element, text in zip(self._own(number), expressions, strict=True):
            value = text if _is_large(dtype) else f"cast<{kind}>({text})"
            self.source.line(f"const {kind} {self.name(number, element)} = {value};")
        self._in_scope.add(number)

    def _applied(self, value: Apply, element: Element) -> str:
        dtypes = [self.program.values[number].dtype for number in value.inputs]
        return self._call(value.op, [self.name(number, element) for number in value.inputs], dtypes)

    def _call(self, op: Op, names: list[str], dtypes: list[DType]) -> str:
        text, headers = op_call(op, names, dtypes)
        self.source.headers |= headers
        if op.declaration and op.declaration not in self.source.declarations:
            self.source.declarations.append(op.declaration)
        return text

    def struct(self, value: Reduce) -> str:
        """Return the name of the reduction's struct, declaring it if it is new."""
        key = (value.reduction, value.accumulator)
        if key not in self._structs:
            self._structs[key] = name = f"{value.reduction.name.title()}{len(self._structs)}"
            self.source.headers.add("states.cuh")
            self.source.declarations.append(reduction_struct(name, *key))
        return self._structs[key]

    def fold(self, value: Reduce, state: str, element: Element) -> str:
        """Return the expression for `state` after it has taken in the reduction's inputs."""
        struct = self.struct(value)
        for at, number in enumerate(value.inputs):
            position = f", {self.name(value.positions[at], element)}" if value.positions else ""
            item = f"cast<{struct}::A>({self.name(number, element)})"
            state = f"{struct}::fold({state}, {item}{position})"
        return state

    def store(self, stores: Sequence[Store]) -> None:
        self.compute(store.value for store in stores)
        if large := [store for store in stores if _is_large(store.target.dtype)]:
            self._store_large(large)
            stores = [store for store in stores if not _is_large(store.target.dtype)]
        ports = list(dict.fromkeys(self.ports.of[store.target, True][0] for store in stores))
        self._declare(ports)
        for store in stores:
            port, field = self.ports.of[store.target, True]
            for element in self.elements(port.moving(self.tiles)):
                register = self._register(port, field, element)
                self.source.line(f"{register} = {self.name(store.value, element)};")
        self._move(ports, "store")

    def _store_large(self, stores: Sequence[Store]) -> None:
        copies = []
        for store in stores:
            port, field = self.ports.of[store.target, True]
            for element in self.elements(port.moving(self.tiles)):
                guard = " && ".join(f"c{axis}.holds({e})" for axis, e in element.items())
                position = self._position(port.name, port.strides, element)
                place = f"{guard or 'true'} ? &({port.name} + (0{position}))[{field}] : nullptr"
                copies.append((place, self.name(store.value, element), port.dtype))
        self.source.line(f"{_copy_records(copies)};")

    def scatter(self, scatter: Scatter, bins: str | None = None) -> None:
        """Write each of the thread's elements, or add it to `bins` in shared memory."""
        how, kind = scatter.how, c_type(scatter.how.dtype)
        work = self.program.values[scatter.inputs[1]].dtype
        self.source.headers.add("atomic.cuh")
        for element in self.elements(self.tiles):
            offset, value, mask = (self.name(number, element) for number in scatter.inputs)
            guard = " && ".join([*(f"c{axis}.holds({e})" for axis, e in element.items()), mask])
            place = f"({kind}*)arg{scatter.slot} + {offset}"
            if bins:
                write = f"{bins}.add({offset}, {value})"
            elif _is_large(how.dtype):
                write = _copy_records([(place, value, how.dtype)])
            elif how.combine is None:
                write = f"*({place}) = {value}"
            elif how.combine.name == "add" and work == how.dtype and work.itemsize >= 4:
                write = f"atomic_add({place}, {value})"
            else:
                merged = self._call(how.combine, [f"cast<{c_type(work)}>(old)", value], [work] * 2)
                result = f"cast<{kind}>(cast<{c_type(work)}>({merged}))"
                write = f"update({place}, [&]({kind} old) {{ return {result}; }})"
            self.source.line(f"if ({guard}) {write};")

    def _array(self, port: Port, element: Element) -> str:
        return f"{port.name}_data" + "".join(f"_{element[a]}" for a in port.moving(self.tiles)[1:])

    def _register(self, port: Port, field: int, element: Element) -> str:
        at = sum(element[axis] for axis in port.moving(self.tiles)[:1])
        return f"{self._array(port, element)}[{at * port.fields + field}]"

    def _position(
        self, name: str, strides: Shape, element: Element, skip: int | None = None
    ) -> str:
        terms = []
        for axis, stride in enumerate(strides):
            if stride and axis != skip:
                index = f"c{axis}[{element[axis]}]" if axis in self.tiles else f"i{axis}"
                terms.append(f" + {index} * {self.source.constant(f'{name}_step{axis}', stride)}")
        return "".join(terms)

    def _declare(self, ports: Sequence[Port]) -> None:
        for port in ports:
            axes = port.moving(self.tiles)
            length = port.fields * (self.tiles[axes[0]].size if axes else 1)
            arrays = [f"{self._array(port, e)}[{length}]" for e in self.elements(axes[1:])]
            self.source.line(f"{_held_type(port.dtype)} {', '.join(arrays)};")

    def _move(self, ports: Sequence[Port], verb: str) -> None:
        """Load or store the ports' registers, with one branch for all that can use vectors."""
        if verb == "load":
            self._declare(ports)
        for axis in (None, *self.tiles):
            group = [port for port in ports if port.vector_axis(self.tiles) == axis]
            if axis is None:
                self._move_each(group, verb, False)
            elif group:
                with self.source.block(f"if (c{axis}.vectors)"):
                    self._move_each(group, verb, True)
                with self.source.block("else"):
                    self._move_each(group, verb, False)

    def _move_each(self, ports: Sequence[Port], verb: str, as_vectors: bool) -> None:
        for port in ports:
            axes = port.moving(self.tiles)
            along = axes[0] if axes else None
            for element in self.elements(axes[1:]):
                position = self._position(port.name, port.strides, element, along)
                ends = [self._array(port, element), f"{port.name} + (0{position})"]
                guard = ""
                if verb == "store":
                    ends.reverse()
                    guard = "".join(f"if (c{a}.holds({e})) " for a, e in element.items())
                if along is None:
                    for field in range(port.fields):
                        self.source.line(f"({ends[0]})[{field}] = ({ends[1]})[{field}];")
                    continue
                arguments = [*ends, f"c{along}"]
                if not as_vectors:
                    stride = port.strides[along]
                    arguments.append(
                        str(stride)
                        if port.is_contiguous(along)
                        else self.source.constant(f"{port.name}_step{along}", stride)
                    )
                function = f"{verb}_{'vectors' if as_vectors else 'strided'}<{port.fields}>"
                self.source.line(f"{guard}{function}({', '.join(arguments)});")

    def count_items(self, axes: Sequence[int], lanes: dict[int, int]) -> int:
        """Return how many threads' worth of work `axes` hold, and pass the kernel its radices."""
        items = 1
        for axis in axes:
            count = self.program.shape[axis]
            if axis in self.tiles:
                width = lanes.get(axis, 1)
                groups = self.tiles[axis].groups(count, width)
                if axis != axes[-1]:
                    self.source.constant(f"groups{axis}", groups)
                count = groups * width
            items *= count
        return items
