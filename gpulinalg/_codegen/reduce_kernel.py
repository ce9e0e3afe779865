"""The kernel for a program with long reductions, as its `Schedule` lays it out."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from .._ir.program import Reduce, inputs_of
from .body import Body, Element
from .kernel import MAX_BLOCK, Kernel
from .schedule import Schedule, states_per_cell

_LOOP = (
    "for (U item = blockIdx.y * team.size + team.rank; item < U(items); "
    "item += gridDim.y * team.size)"
)


def reduce_kernel(how: Schedule) -> Kernel:
    body = Body(how.ports, list(how.tiles.values()))
    source, inner = body.source, how.reduced[0]
    body.count_items(how.kept, how.kept_lanes)
    body.count_items(how.reduced, {inner: how.lanes})

    source.headers.add("reduce.cuh")
    shape = "along_rows" if how.along_rows else "down_columns"
    size_bits = source.constant("size_bits", how.size.bit_length() - 1)
    source.line(f"const Team team = Team::{shape}({size_bits});")
    source.line("const U result = U(blockIdx.x) * team.teams + team.number;")
    # Threads past the last result repeat it, since every thread must reach the barriers.
    source.line(f"const bool wanted = result < U({source.constant('results', how.teams)});")
    source.line("Digits<U> kept{wanted ? result : U(results - 1)};")
    body.place("kept", how.kept, dict(how.kept_lanes))
    source.line(
        f"const I lanes{inner} = 1 << {source.constant('lane_bits', how.lanes.bit_length() - 1)};"
    )
    source.constant("items", how.items)

    for stage in how.stages:
        _reduce_stage(body, how, stage)
    if how.result_stores:
        with body.scope("if (wanted && team.rank == 0)"):
            body.store(how.result_stores)
    if how.row_stores:
        _hoist(body, [store.value for store in how.row_stores])
        with body.scope(f"if (wanted) {_LOOP}"):
            _place_in_row(body, how)
            body.store(how.row_stores)
    grid = (how.blocks, how.splits)
    return source.finish(body.program.slots, grid, how.block, f"{MAX_BLOCK}, 2", how.may_split)


def _place_in_row(body: Body, how: Schedule) -> None:
    inner = how.reduced[0]
    body.source.line("Digits<U> at{item};")
    body.source.line(f"const I lane{inner} = at.take_bits(lane_bits);")
    body.place("at", how.reduced, {inner: f"lanes{inner}"})


def _hoist(body: Body, numbers: list[int]) -> None:
    """Compute, before a pass, what does not change during it."""
    body.compute(n for n in body.needed_by(numbers) if not body.axes[n] & body.program.reduced)


class _State(NamedTuple):
    """A reduction's partial result for one of the thread's elements."""

    name: str
    number: int
    value: Reduce
    element: Element


def _bundled(body: Body, stage: list[int]) -> tuple[list[_State], dict[str, str]]:
    """Return a stage's states, and the type of each bundle that they are kept in, by its name."""
    states, bundles, seen = [], {}, Counter[str]()
    for number in stage:
        value = body.program.values[number]
        assert isinstance(value, Reduce)
        struct = body.struct(value)
        for element in body.elements(body.axes[number]):
            bundle, place = divmod(seen[struct], states_per_cell(value))
            seen[struct] += 1
            name = f"{struct.lower()}_{stage[0]}_{bundle}"
            bundles[name] = f"Bundle<{struct}, {place + 1}>"
            states.append(_State(f"{name}.at[{place}]", number, value, element))
    return states, bundles


def _reduce_stage(body: Body, how: Schedule, stage: list[int]) -> None:
    source, inner = body.source, how.reduced[0]
    states, bundles = _bundled(body, stage)
    inputs = [number for state in states for number in inputs_of(state.value)]
    _hoist(body, inputs)
    for name, kind in bundles.items():
        source.line(f"auto {name} = {kind}::identity();")
    with body.scope(_LOOP):
        _place_in_row(body, how)
        body.compute(inputs)
        if how.early_stores:
            with body.scope("if (wanted)"):
                body.store(how.early_stores)
        for at in range(body.tiles[inner].size):
            with source.block(f"if (c{inner}.vectors || c{inner}.holds({at}))"):
                for name, _, value, element in states:
                    source.line(f"{name} = {body.fold(value, name, {**element, inner: at})};")
    for name, kind in bundles.items():
        source.line(f"{name} = merge_team<{kind}>({name}, team.stride, team.size);")
    if how.may_split:
        with source.block("if (gridDim.y > 1)"):
            source.line(f"Scratch& scratch = *(Scratch*)arg{len(body.program.slots)};")
            for place, name in enumerate(bundles):
                source.line(f"scratch.leave(team, {place}, {name});")
            source.line("if (!scratch.is_last_block()) return;")
            for place, (name, kind) in enumerate(bundles.items()):
                source.line(f"{name} = scratch.collect<{kind}>(team, {place});")
    for number in stage:
        own = [state for state in states if state.number == number]
        body.define(number, (f"{body.struct(s.value)}::finish({s.name})" for s in own))
