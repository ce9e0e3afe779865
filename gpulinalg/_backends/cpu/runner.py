"""Runs a program with NumPy, in blocks that fit the cache.

The blocks follow from the program alone, and their results are combined in order, so the number of
threads changes no bit.
"""

from __future__ import annotations

import contextvars
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..._counters import counters
from ..._ir.layout import Shape
from ..._ir.program import Program, Scalar
from ..base import Runner
from .regions import Box, regions
from .source import Form, Run, form_of
from .threads import run_all

#: Elements in a block: handing the GIL between threads against temporaries that stay in the cache.
BLOCK = 1 << 16
# A program of one step has no temporaries, and its blocks are this many times larger.
_ONE_STEP = 2
# A block of a reduction has at least this many of its terms, so that the blocks' states are small.
_LEAST_TERMS = 64
# Where an array is read across its rows, a block is no wider than this, and uses whole cache lines.
_TILE = 256
# Waking a thread pays from this much work, in elements times the op table's costs.
_THREADED_WORK = 1 << 20

# Running a step once in each region takes about as long as looking up this many elements.
_REGION_WORK = 600
_MOST_SCHEDULES = 64

_QUIET = contextvars.Context()
_QUIET.run(np.seterr, all="ignore")
# NumPy copies rows that are shorter than its buffer into it, which pays only for very short ones.
_QUIET.run(np.setbufsize, 1024)
T = TypeVar("T")


def quietly(function: Callable[..., T], *arguments: object) -> T:
    """Call with NumPy's floating-point warnings off, on any thread and quicker than `errstate`."""
    return _QUIET.copy().run(function, *arguments)


class _Block(NamedTuple):
    run: Run
    starts: Shape
    extents: Shape


class _Schedule(NamedTuple):
    blocks: list[_Block]
    #: What follows the reductions that were split, each with the numbers of the blocks it needs.
    rests: list[tuple[_Block, list[int]]]


def _extents(program: Program, form: Form, shape: Shape) -> list[int]:
    """Return the sides of a block. It takes the innermost axes first."""
    extents, reduced = [1] * len(shape), program.reduced
    room, terms = BLOCK * (_ONE_STEP if form.steps <= 1 else 1), _LEAST_TERMS
    for axis in sorted(reduced, reverse=True):
        extents[axis] = min(shape[axis], max(terms, 1)) if form.may_split else shape[axis]
        terms //= extents[axis]
    is_across = any(
        0 < abs(stride) < abs(x.strides[-1]) and x.slot is not None and shape[axis] > 1
        for x in program.accesses()
        for axis, stride in enumerate(x.strides[:-1])
    )
    for axis in reversed(range(len(shape))):
        others = math.prod(extents) // extents[axis]
        most = _TILE if is_across and axis == len(shape) - 1 and shape[-2] >= _TILE else room
        extents[axis] = max(extents[axis], min(shape[axis], room // others, most))
    return extents


def _blocks(run: Run, box: Box, extents: Sequence[int]) -> list[_Block]:
    sides = []
    for part, most in zip(box, extents, strict=True):
        count = -(-len(part) // most)
        ends = [part.start + len(part) * n // count for n in range(count + 1)]
        sides.append([(start, stop - start) for start, stop in itertools.pairwise(ends)])
    return [_Block(run, *zip(*picks, strict=True)) for picks in itertools.product(*sides)]


def _schedule(program: Program, amounts: dict[int, int]) -> _Schedule:
    (form, numbers), reduced = form_of(program), program.reduced
    whole = [(tuple(map(range, program.shape)), program)]
    parts = (regions(program, amounts) if form.lookups else None) or whole
    extents = _extents(program, form, program.shape)
    is_cut = any(len(parts[0][0][axis]) < program.shape[axis] for axis in reduced)
    if is_cut and not form.may_split:
        parts, is_cut = whole, False
    is_split = is_cut or any(extents[axis] < program.shape[axis] for axis in reduced)
    blocks = []
    for box, part in parts:
        own, own_numbers = form_of(part)
        sides = extents if is_split else _extents(part, own, tuple(map(len, box)))
        blocks += _blocks((own.part if is_split else own.whole)(*own_numbers), box, sides)
    groups = defaultdict(list)
    for number, block in enumerate(blocks if is_split else ()):
        starts = tuple(0 if axis in reduced else x for axis, x in enumerate(block.starts))
        groups[starts, tuple(1 if a in reduced else x for a, x in enumerate(block.extents))].append(
            number
        )
    run = form.rest(*numbers) if is_split else None
    return _Schedule(blocks, [(_Block(run, *key), x) for key, x in groups.items() if run])


class _Large:
    """With `small`, that runs instead until the same shifts come again and so repay their regions."""

    def __init__(self, program: Program, form: Form, small: _Small | None) -> None:
        self._program, self._small = program, small
        self._schedules: dict[Shape, _Schedule] = {}
        #: The `progress` of the first run with each of some shifts.
        self._seen: dict[Shape, list[Any]] = {}
        shifts = {x for value in program.values for x, _ in getattr(value, "terms", ())}
        values = {number: program.values[number] for number in shifts}
        self._amounts = {n: value.slot for n, value in values.items() if isinstance(value, Scalar)}
        work = math.prod(program.shape) * form.cost
        self._is_threaded = work >= _THREADED_WORK and not program.scatters

    def run(self, arguments: list[Any], progress: list[Any], at_once: bool) -> None:
        """`progress` gets a list for each block, which is empty until that block is done."""
        amounts = {number: arguments[slot] for number, slot in self._amounts.items()}
        if (key := tuple(amounts.values())) not in self._schedules:
            if len(self._schedules) + len(self._seen) > _MOST_SCHEDULES:
                self._schedules, self._seen = {}, {}
            if self._small is not None and self._seen.setdefault(key, progress) is progress:
                self._small.run(arguments, progress, at_once)
                return
            self._schedules[key] = _schedule(self._program, amounts)
        blocks, rests = self._schedules[key]
        if not progress:
            counters.launches += 1
            progress += [[] for _ in range(len(blocks) + len(rests))]
        self._run(zip(blocks, progress, strict=False), arguments)
        if rests:
            after = zip(rests, progress[len(blocks) :], strict=True)
            self._run(
                [(x, done, [progress[n][-1] for n in ns]) for (x, ns), done in after], arguments
            )

    def _run(self, work: Iterable[tuple[Any, ...]], arguments: list[Any]) -> None:
        tasks: list[Callable[[], None]] = [
            partial(quietly, run, arguments, starts, extents, *rest)
            for (run, starts, extents), *rest in work
            if not rest[0]
        ]
        if self._is_threaded and len(tasks) > 1:
            run_all(tasks)
        else:
            for task in tasks:
                task()


class _Small:
    """A program that is one block."""

    __slots__ = ("_extents", "_run", "_starts")

    def __init__(self, run: Run, shape: Shape) -> None:
        self._run, self._starts, self._extents = run, (0,) * len(shape), shape

    def run(self, arguments: list[Any], progress: list[Any], at_once: bool) -> None:
        if not progress:
            counters.launches += 1
            _QUIET.copy().run(self._run, arguments, self._starts, self._extents, progress)


class HostProgram:
    def __init__(self, program: Program) -> None:
        self._form, self.numbers = form_of(program)

    def bind(self, numbers: Sequence[int]) -> Runner:
        form = self._form
        shape = tuple(numbers[: len(form.program.shape)])
        size = math.prod(shape)
        small = _Small(form.whole(*numbers), shape) if size <= BLOCK else None
        # Regions would change the order of a reduction between its first run and the next.
        if small and (form.program.reduced or size * form.lookups <= _REGION_WORK * form.steps):
            return small
        return _Large(form.program.with_numbers(lambda n: n and numbers[n - 1]), form, small)
