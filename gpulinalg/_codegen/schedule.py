"""How threads share out a program with long reductions, which fixes the order of its arithmetic.

A team of threads serves each result. It passes over the reduced axes once for each stage of
reductions, and once more if a store varies along them and needs their result; later passes find
the row in cache. A single pass may also be split over blocks, of which the last to finish merges
the others' states.

The program's own kernel and the general kernel follow one schedule, and so give the same bits.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from .._ir.program import Program, Reduce, Store, inputs_of, needed_by
from .._ir.symbols import if_above, least, most
from . import kernel
from .kernel import BLOCK, MAX_BLOCK, WARP, ceil_div, power_of_two_above
from .tiling import Ports, Tile, even_lanes

# These two are also in reduce.cuh.
TICKETS = 16384
_CELL_BYTES = 32

_CELLS = 1 << 18
SCRATCH_BYTES = 4 * TICKETS + _CELLS * _CELL_BYTES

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


def states_per_cell(value: Reduce) -> int:
    return _CELL_BYTES // value.reduction.state_bytes(value.accumulator.itemsize)


def _arrange(ports: Ports, running: int, is_small: bool) -> _Arrangement:
    """Put neighbouring threads on neighbouring elements of the input with most axes."""
    program = ports.program
    axes = list(reversed(range(len(program.shape))))
    kept = [axis for axis in axes if axis not in program.reduced]
    reduced = [axis for axis in axes if axis in program.reduced]
    if is_small:
        return _Arrangement(True, [Tile(reduced[0], 1, 1)], {}, kept, reduced)
    streamed = [p for p in ports.all if not p.is_store and any(p.strides[a] for a in reduced)]
    lead = max(streamed, key=lambda p: (p.count_axes(), p.innermost() in kept), default=None)
    inner = lead.innermost() if lead else None
    if lead is None or inner is None or inner in reduced:
        return _Arrangement(True, [ports.tile(reduced[0], _BYTES_PER_TURN)], {}, kept, reduced)
    tile = ports.tile(inner, _BYTES_PER_TURN)
    # More states than fill a cell would crowd the loads out of the registers.
    long = [value for value in program.values if isinstance(value, Reduce) and value.long]
    vector = min([tile.vector, *map(states_per_cell, long)])
    across, down = Tile(inner, vector, 1), Tile(reduced[0], 1, tile.size // vector)
    teams = ceil_div(math.prod(program.shape[axis] for axis in kept), vector)
    line = min(_LINE_BYTES // (vector * lead.dtype.itemsize), WARP // 2)
    abreast = if_above(teams, WARP, most(line, teams * MAX_BLOCK // running), teams)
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
        return least(size, MAX_BLOCK // how.abreast)
    useful, filling = power_of_two_above(turns), power_of_two_above(ceil_div(wanted, teams))
    fewest = least(useful, WARP) if how.along_rows else 1
    return most(fewest, least(useful, filling, MAX_BLOCK // how.abreast))


class Schedule:
    def __init__(self, program: Program, resident_threads: int) -> None:
        self.ports, running = Ports(program), int(_OCCUPANCY * resident_threads)
        shape, is_small = program.shape, math.prod(program.shape) <= kernel.SMALL_ELEMENTS
        how = _arrange(self.ports, running, is_small)
        self.along_rows, self.kept, self.reduced = how.along_rows, how.kept, how.reduced
        self.tiles, self.kept_lanes = {tile.axis: tile for tile in how.tiles}, how.kept_lanes

        self.stages = stages = _stages(program)
        varying = [x for x in program.stores if any(x.target.strides[a] for a in how.reduced)]
        needed = needed_by(program, [store.value for store in varying])
        is_early = len(stages) == 1 and {*stages[0]}.isdisjoint(needed)
        #: The stores of a value for each result, and of one for each element in the reductions' own
        #: pass or in a further one.
        self.result_stores = [store for store in program.stores if store not in varying]
        self.early_stores: list[Store] = varying if is_early else []
        self.row_stores: list[Store] = [] if is_early else varying
        passes = len(stages) + bool(self.row_stores)

        inner = how.reduced[0]
        #: A team has a result, or a tile of them.
        self.teams = teams = self._count_items(how.kept, how.kept_lanes)
        inner_turns = ceil_div(shape[inner], self.tiles[inner].size)
        turns = inner_turns * math.prod(shape[axis] for axis in how.reduced[1:])
        if is_small:  # one block takes all the results, so that it can be the queue's
            self.size = least(
                power_of_two_above(turns), most(BLOCK // power_of_two_above(teams), 1)
            )
            self.block = BLOCK
        else:
            self.size = _team_size(how, teams, turns, passes, running)
            self.block = most(BLOCK, self.size * how.abreast)
        self.blocks = blocks = ceil_div(teams, self.block // self.size)
        #: A team's threads that share a group along the innermost reduced axis.
        self.lanes = least(self.size, power_of_two_above(inner_turns))
        #: The tiles in a row.
        self.items = self._count_items(how.reduced, {inner: self.lanes})

        self.may_split, self.splits = passes == 1 and not is_small, 1
        if self.may_split:
            # The general kernel has no tiles of results, and so has this many times the blocks.
            spread = math.prod(self.tiles[axis].size for axis in how.kept_lanes)
            splits = least(
                if_above(blocks * spread, TICKETS, 1, running),
                running // (blocks * self.block),
                self.items // (self.size * _MIN_TURNS),
                _CELLS // (len(stages[0]) * spread * blocks * self.block // self.size),
            )
            self.splits = most(splits, 1)

    def _count_items(self, axes: list[int], lanes: dict[int, int]) -> int:
        shape = self.ports.program.shape
        return math.prod(
            self.tiles[a].groups(shape[a], lanes[a]) * lanes[a] if a in lanes else shape[a]
            for a in axes
        )
