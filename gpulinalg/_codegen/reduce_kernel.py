"""The kernel for a program with long reductions.

A team of threads serves each result. It passes over the reduced axes once for each stage of
reductions, and once more if a store varies along them and needs their result; later passes find
the row in cache. A single pass may also be split over blocks, of which the last to finish merges
the others' states.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from .._ir.program import Program, Reduce, Store, inputs_of
from .._ir.symbols import if_above, least, most
from .body import Body, Element
from .kernel import BLOCK, WARP, Kernel, ceil_div, power_of_two_above
from .map_kernel import even_lanes
from .tiling import Ports, Tile

# These three are also in reduce.cuh.
_MAX_BLOCK = 512
_TICKETS = 4096
_CELL_BYTES = 32

_CELLS = 1 << 18
SCRATCH_BYTES = 4 * _TICKETS + _CELLS * _CELL_BYTES

# Bytes of each array that a thread loads in one turn of its loop.
_BYTES_PER_TURN = 64
# The share of the device's threads that are sure to run at once, given two blocks of the largest
# size on each multiprocessor. Teams and splits grow until they fill it: more would only add merging.
_OCCUPANCY = 0.5
# The fewest turns that make another thread worth its merge.
_MIN_TURNS = 4
# The least of a row that a block reads when it sums columns. Narrow blocks are many, which spares
# splitting the columns.
_LINE_BYTES = 128

_LOOP = (
    "for (U item = blockIdx.y * team.size + team.rank; item < U(items); "
    "item += gridDim.y * team.size)"
)


@dataclass(frozen=True)
class _Arrangement:
    along_rows: bool
    tiles: list[Tile]
    #: Threads that share a group along the tiled kept axis, if there is one.
    kept_lanes: dict[int, int]
    #: Innermost first.
    kept: list[int]
    reduced: list[int]
    #: The fewest teams in a block.
    abreast: int = 1


def _states_per_cell(value: Reduce) -> int:
    return _CELL_BYTES // value.reduction.state_bytes(value.accumulator.itemsize)


def _arrange(ports: Ports, running: int) -> _Arrangement:
    """Put neighbouring threads on neighbouring elements of the input with most axes."""
    program = ports.program
    axes = list(reversed(range(len(program.shape))))
    kept = [axis for axis in axes if axis not in program.reduced]
    reduced = [axis for axis in axes if axis in program.reduced]
    streamed = [p for p in ports.all if not p.is_store and any(p.strides[a] for a in reduced)]
    lead = max(streamed, key=lambda p: (p.count_axes(), p.innermost() in kept), default=None)
    inner = lead.innermost() if lead else None
    if lead is None or inner is None or inner in reduced:
        return _Arrangement(True, [ports.tile(reduced[0], _BYTES_PER_TURN)], {}, kept, reduced)
    tile = ports.tile(inner, _BYTES_PER_TURN)
    # More states than fill a cell would crowd the loads out of the registers.
    long = [value for value in program.values if isinstance(value, Reduce) and value.long]
    vector = min([tile.vector, *map(_states_per_cell, long)])
    across, down = Tile(inner, vector, 1), Tile(reduced[0], 1, tile.size // vector)
    teams = ceil_div(math.prod(program.shape[axis] for axis in kept), vector)
    line = min(_LINE_BYTES // (vector * lead.dtype.itemsize), WARP // 2)
    abreast = if_above(teams, WARP, most(line, teams * _MAX_BLOCK // running), teams)
    abreast = least(power_of_two_above(abreast), WARP)
    lanes = {inner: even_lanes(program.shape[inner], across, abreast)}
    kept.sort(key=lambda axis: axis != inner)
    return _Arrangement(False, [across, down], lanes, kept, reduced, abreast)


def _stages(program: Program) -> list[list[int]]:
    """Return the long reductions, grouped so that each needs only those of earlier groups."""
    levels: list[int] = []
    stages: list[list[int]] = []
    for number, value in enumerate(program.values):
        level = max((levels[n] for n in inputs_of(value)), default=0)
        if isinstance(value, Reduce) and value.long:
            stages += [[]] if level == len(stages) else []
            stages[level].append(number)
            level += 1
        levels.append(level)
    return stages


def _team_size(how: _Arrangement, teams: int, turns: int, passes: int, wanted: int) -> int:
    """Return the threads for each result, which takes `turns` turns of one thread's loop."""
    if passes > 1:
        # Large teams keep few rows in flight, so that those stay in cache.
        size = power_of_two_above(if_above(turns, WARP, ceil_div(turns, 2), turns))
        return least(size, _MAX_BLOCK // how.abreast)
    useful, filling = power_of_two_above(turns), power_of_two_above(ceil_div(wanted, teams))
    fewest = least(useful, WARP) if how.along_rows else 1
    return most(fewest, least(useful, filling, _MAX_BLOCK // how.abreast))


def reduce_kernel(program: Program, resident_threads: int) -> Kernel:
    ports, running = Ports(program), int(_OCCUPANCY * resident_threads)
    how = _arrange(ports, running)
    body = Body(ports, how.tiles)
    source, stages, inner = body.source, _stages(program), how.reduced[0]
    row_stores = [s for s in program.stores if any(s.target.strides[a] for a in how.reduced)]
    result_stores = [store for store in program.stores if store not in row_stores]
    early_stores: list[Store] = []
    if len(stages) == 1 and {*stages[0]}.isdisjoint(body.needed_by(s.value for s in row_stores)):
        early_stores, row_stores = row_stores, []
    passes = len(stages) + bool(row_stores)

    teams = body.count_items(how.kept, how.kept_lanes)
    inner_turns = ceil_div(program.shape[inner], body.tiles[inner].size)
    turns = inner_turns * math.prod(program.shape[axis] for axis in how.reduced[1:])
    size = _team_size(how, teams, turns, passes, running)
    block = most(BLOCK, size * how.abreast)
    blocks = ceil_div(teams, block // size)
    lanes = least(size, power_of_two_above(inner_turns))
    items = body.count_items(how.reduced, {inner: lanes})
    splits = 1
    if passes == 1:
        states = sum(len(body.elements(body.axes[number])) for number in stages[0])
        splits = least(
            if_above(blocks, _TICKETS, 1, running),
            running // (blocks * block),
            items // (size * _MIN_TURNS),
            _CELLS // (states * blocks * block // size),
        )

    source.headers.add("reduce.cuh")
    shape = "along_rows" if how.along_rows else "down_columns"
    size_bits = source.constant("size_bits", size.bit_length() - 1)
    source.line(f"const Team team = Team::{shape}({size_bits});")
    source.line("const U result = U(blockIdx.x) * team.teams + team.number;")
    # Threads past the last result repeat it, since every thread must reach the barriers.
    source.line(f"const bool wanted = result < U({source.constant('results', teams)});")
    source.line("Digits<U> kept{wanted ? result : U(results - 1)};")
    body.place("kept", how.kept, dict(how.kept_lanes))
    source.line(
        f"const I lanes{inner} = 1 << {source.constant('lane_bits', lanes.bit_length() - 1)};"
    )
    source.constant("items", items)

    for stage in stages:
        _reduce_stage(body, how, stage, early_stores, may_split=passes == 1)
    if result_stores:
        with body.scope("if (wanted && team.rank == 0)"):
            body.store(result_stores)
    if row_stores:
        _hoist(body, [store.value for store in row_stores])
        with body.scope(f"if (wanted) {_LOOP}"):
            _place_in_row(body, how)
            body.store(row_stores)
    grid = (blocks, most(splits, 1))
    return source.finish(program.slots, grid, block, f"{_MAX_BLOCK}, 2", needs_scratch=passes == 1)


def _place_in_row(body: Body, how: _Arrangement) -> None:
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
            bundle, place = divmod(seen[struct], _states_per_cell(value))
            seen[struct] += 1
            name = f"{struct.lower()}_{stage[0]}_{bundle}"
            bundles[name] = f"Bundle<{struct}, {place + 1}>"
            states.append(_State(f"{name}.at[{place}]", number, value, element))
    return states, bundles


def _reduce_stage(
    body: Body, how: _Arrangement, stage: list[int], stores: list[Store], may_split: bool
) -> None:
    source, inner = body.source, how.reduced[0]
    states, bundles = _bundled(body, stage)
    inputs = [number for state in states for number in inputs_of(state.value)]
    _hoist(body, inputs)
    for name, kind in bundles.items():
        source.line(f"auto {name} = {kind}::identity();")
    with body.scope(_LOOP):
        _place_in_row(body, how)
        body.compute(inputs)
        if stores:
            with body.scope("if (wanted)"):
                body.store(stores)
        for at in range(body.tiles[inner].size):
            with source.block(f"if (c{inner}.vectors || c{inner}.holds({at}))"):
                for name, _, value, element in states:
                    source.line(f"{name} = {body.fold(value, name, {**element, inner: at})};")
    for name, kind in bundles.items():
        source.line(f"{name} = merge_team<{kind}>({name}, team.stride, team.size);")
    if may_split:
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
