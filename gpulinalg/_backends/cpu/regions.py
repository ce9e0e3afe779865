"""Cuts a program with shifts and joins into regions in which they are plain strided loads."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping

from ..._ir.dtypes import INDEX
from ..._ir.layout import Shape
from ..._ir.ops import COPY, WHERE
from ..._ir.program import Access, Apply, Index, Lookup, Program

# With more regions than this, computing every index takes less time than running each.
_MOST_REGIONS = 200

Box = tuple[range, ...]


class _CutError(Exception):
    """A box is not one region. It must be cut before `at` on `axis`, or with no axis, cannot be."""

    def __init__(self, axis: int | None = None, at: int = 0) -> None:
        self.axis, self.at = axis, at


def _piece(mode: str, i: int, n: int) -> tuple[float, float, int, int]:
    """Return the least and greatest index around `i` where a mode is linear, and its slope and start."""
    if mode == "plain":
        return -math.inf, math.inf, 1, 0
    if mode in ("inside", "edge"):
        if 0 <= i < n:
            return 0, n - 1, 1, 0
        return (-math.inf, -1, 0, 0) if i < 0 else (n, math.inf, 0, n - 1)
    period = n - (mode == "reflect")
    low = i - i % period
    if mode in ("wrap", "roll") or not i // period % 2:
        return low, low + period - 1, 1, -low
    return low, low + period - 1, -1, low + n - 1


def _linear(value: Index, offset: int, strides: Shape, box: Box) -> tuple[int, int]:
    corner = offset + sum(part.start * stride for part, stride in zip(box, strides, strict=True))
    low, high, slope, start = _piece(value.mode, corner, value.length)
    reaches = {a: (len(box[a]) - 1) * stride for a, stride in enumerate(strides) if stride}
    least = corner + sum(min(x, 0) for x in reaches.values())
    if low <= least and least + sum(map(abs, reaches.values())) <= high:
        return slope, start
    if len(reaches) > 1:
        raise _CutError
    (axis,) = reaches
    room = high - corner if strides[axis] > 0 else corner - low
    raise _CutError(axis, box[axis].start + int(room) // abs(strides[axis]) + 1)


def _within(program: Program, amounts: Mapping[int, int], box: Box) -> Program:
    values, still = list(program.values), (0,) * len(box)
    known = {number: (amount, still) for number, amount in amounts.items()}
    holds: dict[int | None, bool] = {None: True}
    for number, value in enumerate(program.values):
        if isinstance(value, Apply) and value.op is WHERE and value.inputs[0] in holds:
            values[number] = Apply(value.dtype, COPY, (value.inputs[2 - holds[value.inputs[0]]],))
        if not isinstance(value, Index | Lookup):
            continue
        offset, strides = value.offset, value.strides
        for term, factor in value.terms:
            if term not in known:
                raise _CutError
            offset += factor * known[term][0]
            strides = tuple(a + factor * b for a, b in zip(strides, known[term][1], strict=True))
        if isinstance(value, Lookup):  # where its guard fails, nothing uses it any more
            values[number] = Access(value.dtype, value.slot, offset, strides)
        elif value.mode == "inside":
            holds[number] = holds[value.guard] and _linear(value, offset, strides, box)[0] == 1
        else:
            slope, start = _linear(value, offset, strides, box)
            known[number] = slope * offset + start, tuple(slope * x for x in strides)
            values[number] = Access(INDEX, None, *known[number])
    return program._replace(values=tuple(values))


def regions(program: Program, amounts: Mapping[int, int]) -> list[tuple[Box, Program]] | None:
    """Return the boxes of a grid, each with its program. `amounts` are the scalars that shift."""
    cuts = [{0, n} for n in program.shape]
    while math.prod(len(x) - 1 for x in cuts) <= _MOST_REGIONS:
        parts = [list(itertools.starmap(range, itertools.pairwise(sorted(x)))) for x in cuts]
        try:
            return [(box, _within(program, amounts, box)) for box in itertools.product(*parts)]
        except _CutError as cut:
            if cut.axis is None:
                break
            cuts[cut.axis].add(cut.at)
    return None
