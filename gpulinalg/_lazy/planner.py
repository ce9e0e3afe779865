"""Decides whether an expression is one kernel, and if not, which part to store first."""

from __future__ import annotations

import math
from typing import NamedTuple

from .._ir.layout import Layout, Shape
from .._ir.program import Index, Lookup, Program, axis_runs, merge_axes
from .._ir.step import SHORT, Join
from . import policy
from .affine import IndexMap, variable
from .lowering import CannotFuseError, Lowering
from .terms import Expression, Term


class Fused(NamedTuple):
    """The slots are the expression's, the targets', then those of the nodes in `also_stored`."""

    program: Program
    also_stored: tuple[int, ...]
    #: The same, before any short axes were unrolled.
    rolled: Program


class Split(NamedTuple):
    """The trace's item of this `number` must be stored first."""

    number: int
    reason: str


class _Output(NamedTuple):
    """The arguments of `Lowering.store`."""

    term: Term
    index_map: IndexMap
    layout: Layout
    slot: int
    offset: int = 0


def plan(expression: Expression) -> Fused | Split:
    try:
        return _fuse(expression)
    except CannotFuseError as error:
        nodes = separable_nodes(expression)
        if error.term in nodes:
            return Split(error.term.number, error.reason)
        # Take the one that best halves the expression, avoiding any that would be large.
        half = len(expression.terms) / 2
        term = min(nodes, key=lambda t: (t.expands, abs(len(t.below) - half)))
        return Split(term.number, error.reason)


def separable_nodes(expression: Expression) -> list[Term]:
    """Return the pending nodes that could be stored first: all but a lone root, nearest first."""
    roots = {term for term, _ in expression.roots}
    return [term for term in expression.terms if term.step and {term} != roots]


def _is_interleaved(join: Term, target: Layout, axis: int) -> bool:
    """Whether a result for each piece would write only a part of each cache line of a large join."""
    if target.size < policy.INTERLEAVED_SIZE or target.strides[axis] != target.dtype.itemsize:
        return False
    if any(term.step and term.step.long for term in join.below):
        return False
    is_plain = not any(piece.work for piece in join.operands)
    return target.shape[axis] <= (policy.INTERLEAVED_ROW if is_plain else SHORT)


def _results(expression: Expression) -> tuple[Shape, list[tuple[Term, Layout, int, int]]]:
    """Return the index space, and each result with its layout, slot and offset.

    A lone join is a result for each piece if they have one shape, which spares it any selects.
    """
    slot, (root, target) = len(expression.slots), expression.roots[0]
    if len(expression.roots) == 1 and root.step and isinstance(root.step.op, Join):
        (axis,), shape = root.step.axes, root.operands[0].shape
        are_alike = all(piece.shape[axis] == shape[axis] for piece in root.operands)
        if are_alike and not _is_interleaved(root, target, axis):
            step = shape[axis] * target.strides[axis]
            return shape, [(piece, target, slot, n * step) for n, piece in enumerate(root.operands)]
    return target.shape, [(*pair, slot + n, 0) for n, pair in enumerate(expression.roots)]


def _fuse(expression: Expression) -> Fused:
    nodes = separable_nodes(expression)
    if len(expression.terms) > policy.MAX_TERMS:
        raise CannotFuseError(None, "one kernel would have too many operands")
    shape, results = _results(expression)
    spare = max(len(t.step.axes) if t.step and t.step.long else 0 for t in expression.terms)
    lowering = Lowering(shape, spare)
    outputs = [_Output(term, lowering.whole(shape), *rest) for term, *rest in results]  # type: ignore[arg-type]
    for output in outputs:
        lowering.store(*output)
    slots = [*expression.slots, *[None] * len(expression.roots)]
    also_stored = []
    for term, is_needed in expression.wanted:
        if term.expands or term not in lowering.maps:
            continue
        maps = (index for index, guard in lowering.maps[term] if guard is None)
        index = next((index for index in maps if _visits_once(lowering, term, index)), None)
        if index is not None:
            assert term.layout
            outputs.append(_Output(term, index, term.layout, len(slots)))
            lowering.store(*outputs[-1])
            slots.append(None)
            also_stored.append(term.number)
        elif is_needed and term.cost >= policy.COSTLY:
            raise CannotFuseError(term, "it is used again")

    program = lowering.program(slots)
    runs = axis_runs(program)
    rolled = merged = merge_axes(program, runs)
    # Neighbouring threads on neighbouring elements make far fewer memory requests of a scatter.
    if not program.scatters and (short_axes := _axes_to_unroll(program, runs)):
        unrolled = Lowering(shape, spare, lowering, short_axes)
        try:
            for output in outputs:
                unrolled.store(*output)
        except CannotFuseError:
            pass  # too long when unrolled; the short axes can be looped over like any other
        else:
            lowering, program = unrolled, unrolled.program(slots)
            runs = axis_runs(program)
            merged = merge_axes(program, runs)

    # In a space of a few elements, computing anything again is quicker than a launch.
    for term in nodes if any(n > SHORT for n in lowering.shape) else ():
        if _is_worth_storing(lowering, term):
            raise CannotFuseError(term, "it is costly and would be computed many times over")
    walks = len(program.accesses()) + 2 * sum(isinstance(x, Index | Lookup) for x in program.values)
    slot_bytes = sum(8 if x is None else max(8, x.itemsize) for x in slots)
    if 8 * (len(runs) + 1) * walks + slot_bytes > policy.MAX_ARGUMENT_BYTES and nodes:
        raise CannotFuseError(None, "one kernel would have too many arguments")
    return Fused(merged, tuple(also_stored), rolled)


def _visits_once(lowering: Lowering, term: Term, index: IndexMap) -> bool:
    """Whether the kernel computes each element of `term` once, where it can also store it."""
    axes = lowering.axes_used(index)
    results = lowering.target_axes.difference(lowering.reduced)
    own = [pair for pair in zip(index, term.shape, strict=True) if pair[1] > 1]
    return (
        axes in (results.union(lowering.reduced), results)
        and len(own) == len(axes)
        and all((variable(axis), lowering.shape[axis]) in own for axis in axes)
    )


def _axes_to_unroll(program: Program, runs: list[list[int]]) -> list[int]:
    """Return the axes that stay short after merging, innermost first, if a long one remains."""
    extents = [math.prod(program.shape[axis] for axis in run) for run in runs]
    axes: list[int] = []
    count = 1
    if any(n > SHORT for n in extents):
        for run, n in zip(reversed(runs), reversed(extents), strict=True):
            if n <= SHORT and count * n <= policy.MAX_UNROLLED:
                axes += run
                count *= n
    return axes


def _is_worth_storing(lowering: Lowering, term: Term) -> bool:
    if term.cost < policy.COSTLY:
        return False
    computed = 0
    for index, _ in lowering.maps.get(term, ()):
        used = lowering.axes_used(index)
        # What does not vary along the reduced axes is computed once, before the loop over them.
        skipped = {*lowering.unrolled, *(() if used & {*lowering.reduced} else lowering.reduced)}
        computed += math.prod(
            n
            for axis, n in enumerate(lowering.shape)
            if axis not in skipped and (axis in used or n > SHORT)
        )
    bound = policy.COSTLY if term.size > 1 else policy.COSTLY_SCALAR
    return term.cost >= bound and 2 * computed >= int(2 * policy.RECOMPUTED) * term.size
