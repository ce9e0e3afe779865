"""Runs a program with NumPy, a slab of its index space at a time."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._counters import counters
from ..._ir.dtypes import DType, alignment, from_argument
from ..._ir.layout import host_view
from ..._ir.lookups import HostTable
from ..._ir.ops import COPY
from ..._ir.program import Access, Apply, Index, Lookup, Program, Reduce, Scalar, Table

# Elements in a slab: Python's overhead against temporaries that stay in cache.
_SLAB = 1 << 16


def cast(values: Any, dtype: DType) -> Any:
    """Cast with no ComplexWarning, which the line that asked for the cast has given."""
    if values.dtype.kind == "c" and dtype.kind not in "cb":
        values = values.real
    return values.astype(dtype, copy=False)


class HostProgram:
    def __init__(self, program: Program) -> None:
        self._program = program

    @functools.cached_property
    def numbers(self) -> list[int]:
        found: list[int] = []

        def collect(number: int) -> int:
            found.append(number)
            return number

        self._program.with_numbers(collect)
        return found

    def bind(self, numbers: Sequence[int]) -> HostProgram:
        rest = iter(numbers)
        return HostProgram(self._program.with_numbers(lambda _: next(rest)))

    def run(self, arguments: list[Any], progress: list[Any], at_once: bool) -> None:
        """`progress` is the number of slabs done, and the next one's values once they are known."""
        program, slabs = self._program, self._slabs
        if not progress:
            counters.launches += 1
            progress[:] = 0, None
        with np.errstate(all="ignore"):
            while progress[0] < len(slabs):
                ranges = slabs[progress[0]]
                if progress[1] is None:
                    progress[1] = _compute(program, arguments, ranges)
                _store(program, arguments, ranges, progress[1])
                progress[:] = progress[0] + 1, None

    @functools.cached_property
    def _slabs(self) -> list[list[range]]:
        shape = self._program.shape
        ranges = [range(n) for n in shape]
        axis = next((a for a in range(len(shape)) if a not in self._program.reduced), None)
        if axis is None:
            return [ranges]
        whole, step = ranges[axis], max(1, _SLAB * shape[axis] // math.prod(shape))
        return [
            [*ranges[:axis], whole[at : at + step], *ranges[axis + 1 :]] for at in whole[::step]
        ]


def _positions(value: Access | Index | Lookup, ranges: list[range]) -> Any:
    shape = [len(part) if stride else 1 for part, stride in zip(ranges, value.strides, strict=True)]
    axes = zip(np.indices(shape, np.int64, sparse=True), ranges, value.strides, strict=True)
    return value.offset + sum((i + part.start) * stride for i, part, stride in axes)


def _view(access: Access, arguments: list[Any], ranges: list[range]) -> Any:
    if access.slot is None:
        return _positions(access, ranges)
    pairs = list(zip(ranges, access.strides, strict=True))
    start = access.offset + sum(part.start * stride for part, stride in pairs)
    shape = tuple(len(part) if stride else 1 for part, stride in pairs)
    return host_view(arguments[access.slot] + start, shape, access.strides, access.dtype)


def _index(mode: str, i: Any, n: int) -> Any:
    if mode == "plain":
        return i
    if mode == "inside":
        return (i >= 0) & (i < n)
    if mode == "edge":
        return np.clip(i, 0, n - 1)
    if mode in ("wrap", "roll"):
        return i % n
    doubled = mode == "symmetric"
    period = 2 * (n - 1 + doubled)
    return np.minimum(i % period, period - doubled - i % period)


def _look_up(dtype: DType, address: int, offsets: Any, wanted: Any) -> Any:
    offsets, wanted = np.broadcast_arrays(offsets, wanted)
    result, offsets = np.zeros(offsets.shape, dtype), offsets[wanted]
    if offsets.size:
        low, unit = int(offsets.min()), alignment(dtype)
        count = (int(offsets.max()) - low) // unit + 1
        result[wanted] = host_view(address + low, (count,), (unit,), dtype)[(offsets - low) // unit]
    return result


def _compute(program: Program, arguments: list[Any], ranges: list[range]) -> list[Any]:
    values: list[Any] = []
    for value in program.values:
        if isinstance(value, Access):
            # NumPy's strided loops may round differently from its contiguous ones.
            result = np.array(_view(value, arguments, ranges), order="C")
        elif isinstance(value, Index | Lookup):
            at = _positions(value, ranges) + sum(values[n] * factor for n, factor in value.terms)
            guard = True if value.guard is None else values[value.guard]
            if isinstance(value, Lookup):
                result = _look_up(value.dtype, arguments[value.slot], at, guard)
            else:
                result = _index(value.mode, at, value.length)
                result = result if value.guard is None else result & guard
        elif isinstance(value, Scalar):
            scalar = from_argument(arguments[value.slot], value.dtype)
            result = np.reshape(scalar, (1,) * len(ranges))
        elif isinstance(value, Table):
            values.append(HostTable(arguments[value.slot], value.dtype))
            continue
        elif isinstance(value, Apply):
            inputs = [values[number] for number in value.inputs]
            tables = [inputs.pop(0) for _ in range(value.op.tables)]
            if value.op is not COPY:
                # Full arrays, since NumPy's power rounds differently for a repeated exponent.
                inputs = [np.ascontiguousarray(x) for x in np.broadcast_arrays(*inputs)]
            result = value.op.host(*tables, *inputs)
        else:
            reduced = program.reduced if value.long else frozenset()
            result = _reduce(value, values, {axis: len(ranges[axis]) for axis in reduced})
        values.append(cast(result, value.dtype))
    return values


def _store(program: Program, arguments: list[Any], ranges: list[range], values: list[Any]) -> None:
    """Doing this twice is harmless: a scatter that combines adds a mark to `values` once it has."""
    for store in program.stores:
        _view(store.target, arguments, ranges)[...] = values[store.value]
    for scatter in program.scatters:
        shape = tuple(map(len, ranges))
        offsets, items, mask = (np.broadcast_to(values[n], shape) for n in scatter.inputs)
        if mask.any():
            vector, places = HostTable(arguments[scatter.slot], scatter.how.dtype).around(
                offsets[mask]
            )
            if scatter.how.combine is None:
                vector[places] = items[mask]
            elif len(values) == len(program.values):
                # Python runs no signal handler between the call and its entry in `values`.
                combine = scatter.how.combine.host.at  # type: ignore[attr-defined]
                values.extend(map(combine, [vector], [places], [items[mask]]))


def _reduce(value: Reduce, values: list[Any], extents: dict[int, int]) -> Any:
    host = value.reduction.host
    inputs = [cast(values[number], value.accumulator) for number in value.inputs]
    if isinstance(host, np.ufunc) and not extents:
        start = [] if host.identity is None else [value.accumulator.type(host.identity)]
        return functools.reduce(host, start + inputs)
    positions = [values[number] for number in value.positions]
    shape = np.broadcast_shapes(*(x.shape for x in inputs + positions))
    shape = tuple(extents.get(axis, n) for axis, n in enumerate(shape))
    axes = (0, *(axis + 1 for axis in extents))

    def stacked(arrays: list[Any]) -> Any:
        return np.stack([np.broadcast_to(x, shape) for x in arrays]) if arrays else None

    if isinstance(host, np.ufunc):
        return host.reduce(stacked(inputs), axes, value.accumulator, keepdims=True)[0]
    return host(stacked(inputs), stacked(positions), axes)[0]
