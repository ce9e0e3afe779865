"""Writes a program as a Python function, which computes one block of it by calls of NumPy.

The function is ``run(arguments, starts, extents, done)``. It changes memory and adds to the list
`done` in a single call into C, during which Python handles no signal. So after Ctrl-C, a block whose
list is empty can be run again.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import starmap

import numpy as np

from ..._ir.dtypes import DType
from ..._ir.layout import CACHE_SIZE, MEMORY, MEMORY_START
from ..._ir.lookups import HostTable
from ..._ir.ops import COPY, DIVISION, WHERE
from ..._ir.program import (
    Access,
    Apply,
    Index,
    Lookup,
    Program,
    Reduce,
    Scalar,
    Store,
    Table,
    inputs_of,
    needed_by,
)
from ..._ir.reductions import DEVIATION
from . import values as helpers

Run = Callable[..., None]
#: Gives the function, for a program's numbers.
Maker = Callable[..., Run]

_NAMES = {
    **vars(helpers),
    **{name: getattr(np, name) for name in ("array", "ndarray", "frombuffer", "where")},
    "call": operator.call,
    "setitem": operator.setitem,
    "starmap": starmap,
    "HostTable": HostTable,
    "MEMORY": MEMORY,
}


def _number(name: int) -> str:
    return f"n{name}" if name else "0"


def _tuple(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


class _Writer:
    """A value has length 1 along the axes that it does not vary on, or it is 0-d."""

    def __init__(self, form: Form, roots: Sequence[int], given: Sequence[int] = ()) -> None:
        self._program, self._axes, self._count = form.program, form.axes, form.count
        self._names, self._head, self._lines = dict(_NAMES), [""], [""]
        self._order = needed_by(self._program, roots, given)
        self._last_use = {
            x: number for number in self._order for x in inputs_of(self._program.values[number])
        } | dict.fromkeys(roots, len(self._program.values))
        #: The values whose memory nothing else refers to.
        self._owned: set[int] = set()
        self._shapes: set[str] = set()
        #: The call that made the latest value, if it could as well have written anywhere.
        self._latest: tuple[int, str] | None = None

    def constant(self, item: object) -> str:
        self._names[name := f"c{len(self._names)}"] = item
        return name

    def line(self, text: str) -> None:
        self._lines.append(text)
        self._latest = None

    def _fixed(self, text: str) -> str:
        """Return a name for an expression of the numbers alone."""
        self._head.append(f"{(name := f'f{len(self._head)}')} = {text}")
        return name

    def shape(self, axes: Iterable[int]) -> str:
        marks = ["1" if axis in axes else "0" for axis in range(len(self._program.shape))]
        if "0" not in marks:
            return "e"
        if (name := f"e_{''.join(marks)}") not in self._shapes:
            self._shapes.add(name)
            lengths = (f"e[{axis}]" if mark == "1" else "1" for axis, mark in enumerate(marks))
            self._lines.insert(1, f"{name} = {_tuple(lengths)}")
        return name

    def _view(self, access: Access) -> str:
        moving = [axis for axis, stride in enumerate(access.strides) if stride]
        start = self._fixed(f"{_number(access.offset)} - {MEMORY_START}")
        start += "".join(f" + s{axis} * {_number(access.strides[axis])}" for axis in moving)
        strides, dtype = (
            self._fixed(_tuple(map(_number, access.strides))),
            self.constant(access.dtype),
        )
        return (
            f"ndarray({self.shape(moving)}, {dtype}, MEMORY, a[{access.slot}] + {start}, {strides})"
        )

    def _positions(self, value: Access | Index | Lookup) -> str:
        terms = getattr(value, "terms", ())
        strides = self._fixed(_tuple(map(_number, value.strides)))
        moves = "".join(f" + v{n} * {_number(factor)}" for n, factor in terms)
        return f"positions({_number(value.offset)}, {strides}, s, e){moves}"

    def _ufunc(self, number: int, ufunc: np.ufunc, inputs: Sequence[int], is_exact: bool) -> None:
        """Write the result over an input that is not needed again, which keeps the cache small."""
        values, axes = self._program.values, self._axes[number]
        names = [f"v{x}" if is_exact else f"packed(v{x}, {self.shape(axes)})" for x in inputs]
        arguments = ", ".join([self.constant(ufunc), *names])
        spare = [
            f", out=v{x}"
            for x in inputs
            if x in self._owned and self._last_use[x] == number and is_exact
            if (self._axes[x], values[x].dtype) == (axes, values[number].dtype)
        ]
        self.line(f"v{number} = {arguments.replace(', ', '(', 1)}{''.join(spare[:1])})")
        if axes:
            self._owned.add(number)
        # These two take their output only by keyword.
        self._latest = (number, arguments) if is_exact and ufunc not in _EXTREMES else None

    def _apply(self, number: int, value: Apply) -> None:
        op, dtype, values = value.op, value.dtype, self._program.values
        dtypes = tuple(values[x].dtype for x in value.inputs)
        if isinstance(op.host, np.ufunc) and _result_dtype(op.host, dtypes) == dtype:
            is_exact = op.cost <= DIVISION and all(x.kind != "c" for x in dtypes)
            self._ufunc(number, op.host, value.inputs, is_exact and op.host not in _ZERO_SIGNS)
            return
        names, shape = [f"v{x}" for x in value.inputs], self.shape(self._axes[number])
        if op is WHERE:
            text = f"where({', '.join(names)})"
        elif op is COPY:
            text = names[0]
        else:
            names[op.tables :] = (f"packed({name}, {shape})" for name in names[op.tables :])
            text = f"{self.constant(op.host)}({', '.join(names)})"
        self.line(f"v{number} = cast({text}, {self.constant(dtype)})")
        is_new = op is WHERE or (op is COPY and dtypes[0] != dtype and dtypes[0].kind != "c")
        if not is_new:  # it may be a view of an input
            self._owned -= set(value.inputs)
        elif self._axes[number]:
            self._owned.add(number)

    def state(self, value: Reduce, is_last: bool) -> str:
        """Return the expression for what this block contributes to a reduction."""
        reduced = sorted(self._program.reduced) if value.long else []
        axes = {*reduced}.union(*(self._axes[x] for x in inputs_of(value)))
        head, shape = self.constant(value), self.shape(axes)
        place = self._program.values[value.positions[0]] if value.positions else None
        if len(reduced) == len(value.inputs) == 1 and isinstance(place, Access):
            (axis,), step = reduced, _number(place.strides[reduced[0]])
            first = f"{_number(place.offset)} + s{axis} * {step}"
            items = f"spread(v{value.inputs[0]}, {shape})"
            return f"first_extreme({head}, {axis}, {items}, {first}, {step}, {not is_last})"
        inputs, places = (_tuple(f"v{x}" for x in part) for part in (value.inputs, value.positions))
        return f"begin({head}, {tuple(reduced)}, {shape}, {inputs}, {places})"

    def _reduce(self, number: int, value: Reduce) -> None:
        host, work, dtype = (
            value.reduction.host,
            *map(self.constant, (value.accumulator, value.dtype)),
        )
        if not isinstance(host, np.ufunc):
            self.line(f"v{number} = cast({self.state(value, True)}[-1], {dtype})")
            return
        names = [f"v{x}" for x in value.inputs]
        if value.long:
            shape = self.shape(self._program.reduced | self._axes[number])
            how = f"{tuple(sorted(self._program.reduced))}, {work}, None, True"
            names = [f"{self.constant(host.reduce)}(spread({x}, {shape}), {how})" for x in names]
        else:
            if self._program.values[value.inputs[0]].dtype != value.accumulator:
                names = [f"cast({x}, {work})" for x in names]
            if (
                host.identity is not None and value.accumulator.kind in "fc"
            ):  # it shows in -0 and inf
                names.insert(0, self.constant(np.array(host.identity, value.accumulator)))
        self.line(f"v{number} = {names[0]}")
        for name in names[1:]:
            self.line(f"v{number} = {self.constant(host)}(v{number}, {name})")
        if value.accumulator != value.dtype:
            self.line(f"v{number} = cast(v{number}, {dtype})")
        if len(names) == 1 and not value.long:
            self._owned -= set(value.inputs)
        elif self._axes[number]:
            self._owned.add(number)

    def _leaf(self, value: Access | Index | Lookup | Scalar | Table) -> str:
        if isinstance(value, Access):
            return self._positions(value) if value.slot is None else self._view(value)
        dtype = self.constant(value.dtype)
        if isinstance(value, Table):
            return f"HostTable(a[{value.slot}], {dtype})"
        if isinstance(value, Scalar):
            return (
                f"{'frombuffer' if value.dtype.kind in 'cV' else 'array'}(a[{value.slot}], {dtype})"
            )
        at = self._positions(value)
        if isinstance(value, Index):
            text = f"index({value.mode!r}, {at}, {_number(value.length)})"
            return text if value.guard is None else f"{text} & v{value.guard}"
        at = at if value.guard is None else f"where(v{value.guard}, {at}, 0)"
        return f"HostTable(a[{value.slot}], {dtype}).at_bytes({at})"

    def compute(self) -> None:
        for number in self._order:
            value = self._program.values[number]
            if isinstance(value, Apply):
                self._apply(number, value)
            elif isinstance(value, Reduce):
                self._reduce(number, value)
            elif not self._is_only_a_rank(number):
                self.line(f"v{number} = {self._leaf(value)}")
            # Freeing at once lets the next result have memory that is still in the cache.
            dead = [x for x in self._owned if self._last_use[x] == number]
            if dead and number != self._order[-1]:
                self.line(f"del {', '.join(f'v{x}' for x in dead)}")

    def _is_only_a_rank(self, number: int) -> bool:
        """Whether it is a position that only `first_extreme` uses, which does without it."""
        value, program = self._program.values[number], self._program
        if not isinstance(value, Access) or value.slot is not None or len(program.reduced) != 1:
            return False
        users = [x for x in program.values if number in inputs_of(x)]
        is_stored = any(number in (x.value,) for x in program.stores) or bool(program.scatters)
        return not is_stored and all(
            isinstance(x, Reduce) and x.long and x.positions == (number,) != x.inputs for x in users
        )

    def _unaffected(self, store: Store, stores: Sequence[Store]) -> str:
        """Return a store's value, copied if it may be a view of what another store writes."""
        name, source = f"v{store.value}", self._program.values[store.value]
        while isinstance(source, Apply) and source.op is COPY:
            source = self._program.values[source.inputs[0]]
        if store.value in self._owned:
            return name
        if not isinstance(source, Access) or source.slot is None:
            return f"{name}.copy()"
        here, *written = (
            f"a[{x.slot}] + {_number(x.offset)}" for x in (source, *(y.target for y in stores))
        )
        return f"({name}.copy() if {here} in {_tuple(written)} else {name})"

    def maker(self, stores: Sequence[Store], states: Sequence[Reduce] = ()) -> Maker:
        calls, program = [], self._program
        is_alone = len(stores) + len(program.scatters) == 1 and not states
        for store in stores:
            target, value = self._view(store.target), f"v{store.value}"
            if is_alone and self._latest and self._latest[0] == store.value:
                self._lines.pop()
                calls.append(f"({self._latest[1]}, {target})")
            else:  # an earlier store could change what a view shows
                safe = value if is_alone else self._unaffected(store, stores)
                calls.append(f"(setitem, {target}, ..., {safe})")
        for one in program.scatters:
            inputs = ", ".join(f"v{x}" for x in one.inputs)
            calls.append(f"scatter({self.constant(one.how)}, a[{one.slot}], e, {inputs})")
        if states:
            calls.append(f"(tuple, {_tuple(self.state(x, False) for x in states)})")
        self._lines[0] = f"{_tuple(f's{axis}' for axis in range(len(program.shape)))} = s"
        self.line(f"done.extend(starmap(call, {_tuple(calls)}))")
        numbers = ", ".join(f"n{name + 1}" for name in range(self._count))
        body = "\n  ".join(["def run(a, s, e, done, states=()):", *self._lines])
        exec("\n ".join([f"def make({numbers}):", *self._head, body, "return run"]), self._names)
        return self._names["make"]  # type: ignore[no-any-return]


#: Which of two zeros these give depends on the loop that NumPy picks.
_ZERO_SIGNS = (np.fmax, np.fmin)
_EXTREMES = (np.maximum, np.minimum)


@lru_cache(CACHE_SIZE)
def _result_dtype(ufunc: np.ufunc, dtypes: tuple[DType, ...]) -> DType | None:
    return ufunc.resolve_dtypes((*dtypes, None))[-1] if ufunc.nout == 1 else None


class Form:
    """A program in which each number is 0, or stands for the number of that rank, from 1."""

    def __init__(self, program: Program, count: int) -> None:
        self.program, self.count = program, count
        self._roots = [x.value for x in program.stores] + [
            n for x in program.scatters for n in x.inputs
        ]
        #: The axes that each value varies along.
        self.axes: list[frozenset[int]] = []
        for value in program.values:
            own = [axis for axis, stride in enumerate(getattr(value, "strides", ())) if stride]
            axes = frozenset(own).union(*(self.axes[x] for x in inputs_of(value)))
            self.axes.append(axes - program.reduced if self._is_long(value) else axes)
        live = {number: program.values[number] for number in needed_by(program, self._roots)}
        self._long = {n: x for n, x in live.items() if isinstance(x, Reduce) and x.long}
        self._inner = [
            x for x in program.stores if any(x.target.strides[a] for a in program.reduced)
        ]
        self._inner_roots = [x.value for x in self._inner]
        self._inner_roots += [n for x in self._long.values() for n in inputs_of(x)]
        #: Whether the reduced axes can be cut into blocks: nothing along them needs a result.
        self.may_split = self._long.keys().isdisjoint(needed_by(program, self._inner_roots))
        self.lookups = sum(isinstance(x, Lookup) for x in live.values())
        #: The values that are computed, and their cost on the op table's scale.
        self.steps = sum(isinstance(x, Apply | Reduce | Index | Lookup) for x in live.values())
        self.steps += any(x.reduction is DEVIATION for x in self._long.values())
        self.cost = len(live) + sum(x.op.cost for x in live.values() if isinstance(x, Apply))

    @staticmethod
    def _is_long(value: object) -> bool:
        return isinstance(value, Reduce) and value.long

    @cached_property
    def whole(self) -> Maker:
        """For a block that has all of the reduced axes."""
        writer = _Writer(self, self._roots)
        writer.compute()
        return writer.maker(self.program.stores)

    @cached_property
    def part(self) -> Maker:
        """For one that has part of them. The last thing in `done` is each reduction's state."""
        writer = _Writer(self, self._inner_roots)
        writer.compute()
        return writer.maker(self._inner, list(self._long.values()))

    @cached_property
    def rest(self) -> Maker:
        """For the work after the reductions, given also the `states` of the parts."""
        stores = [x for x in self.program.stores if x not in self._inner]
        writer = _Writer(self, [x.value for x in stores], list(self._long))
        for at, (number, value) in enumerate(self._long.items()):
            writer.line(f"v{number} = finish({writer.constant(value)}, [x[{at}] for x in states])")
        writer.compute()
        return writer.maker(stores)


_form = lru_cache(CACHE_SIZE // 4)(Form)


def form_of(program: Program) -> tuple[Form, list[int]]:
    """Return a program's form and its numbers, of which the first are its shape."""
    numbers: list[int] = []

    def rank(number: int) -> int:
        if type(number) is int and not number:
            return 0
        numbers.append(number)
        return len(numbers)

    ranked = program.with_numbers(rank)
    return _form(ranked, len(numbers)), numbers
