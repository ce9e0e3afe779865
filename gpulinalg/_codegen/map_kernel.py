"""The kernel for a program with no long reduction: each thread does one tile."""

from __future__ import annotations

import math

from .._ir.program import Program
from .._ir.symbols import if_above, least
from .body import Body
from .kernel import BLOCK, Kernel, c_type, ceil_div
from .tiling import Port, Ports, Tile, even_lanes

# Bytes of each array that a thread moves: loads in flight against the number of threads.
_BYTES_PER_THREAD = 32
# The same for each field of records that are stored, of which a thread takes at least two. More
# would spread a warp's stores too thinly.
_BYTES_PER_FIELD = 8
# With a transposed input a thread turns a small square over in its registers, and a block is
# a square of threads, so that both sides move whole cache sectors.
_SQUARE_SIDE = 4
_SQUARE_LANES = (16, 16)
# Rows this narrow hold too few vectors for a warp's to be neighbours. From this many of them, that
# is worth a kernel of their own.
_NARROW, _TALL = 40, 1 << 16


def _flat_tiles(ports: Ports, axis: int) -> tuple[list[Tile], dict[int, int]]:
    """Repeat along `axis` and use no vectors, so that a warp's elements are neighbours."""
    shape, tiles, lanes = ports.program.shape, [], {}
    for later in reversed(range(axis + 1, len(shape))):
        tiles.append(Tile(later, 1, 1))
        lanes[later] = even_lanes(shape[later], tiles[-1], BLOCK)
    tiles.append(Tile(axis, 1, ports.tile(axis, 64, 8).size))
    lanes[axis] = even_lanes(shape[axis], tiles[-1], BLOCK // math.prod(lanes.values()))
    return tiles, lanes


def _choose_tiles(ports: Ports) -> tuple[list[Tile], dict[int, int]]:
    """Return the tiles, innermost first, and the threads that share a group along each."""
    shape = ports.program.shape
    inner = len(shape) - 1
    if ports.program.scatters:
        return _flat_tiles(ports, max(inner - 1, 0))
    for axis in range(inner):
        is_narrow = shape[axis] >= _TALL and math.prod(shape[axis + 1 :]) <= _NARROW
        if is_narrow and all(p.count_axes() < 2 or p.innermost() != axis for p in ports.all):
            return _flat_tiles(ports, axis)
    crossing = [p for p in ports.all if p.strides[inner] and p.innermost() != inner]
    if crossing:
        axes = (inner, max(crossing, key=Port.count_axes).innermost() or 0)
        tiles = [ports.tile(axis, 16, _SQUARE_SIDE) for axis in axes]
        pairs = zip(tiles, _SQUARE_LANES, strict=True)
        return tiles, {t.axis: even_lanes(shape[t.axis], t, most) for t, most in pairs}
    records = [port.dtype.itemsize for port in ports.all if port.is_store and port.fields > 1]
    wanted = max(_BYTES_PER_FIELD, 2 * max(records)) if records else _BYTES_PER_THREAD
    tile = ports.tile(inner, wanted)
    tiles = [tile]
    if inner and tile.vector > 1:
        # Repeating down the rows, rather than along them, also reuses whatever is broadcast.
        tiles = [Tile(inner, tile.vector, 1), Tile(inner - 1, 1, tile.repeats)]
    return tiles, {inner: even_lanes(shape[inner], tiles[0], BLOCK) if inner else BLOCK}


def _first_thread(body: Body, lanes: dict[int, int]) -> str:
    """Return the number of the block's first work item.

    Where square arrays are read both ways, they are often one, as in ``a + a.T``. Blocks that are
    mirror images across the diagonal then run together, and the second finds its data in cache.
    """
    inner = len(body.program.shape) - 1
    ways = {p.innermost() for p in body.ports.all if not p.is_store and p.count_axes() > 1}
    if not ways == lanes.keys() == {inner, inner - 1}:
        return f"U(blockIdx.x) * {BLOCK}"
    down, across = (
        ceil_div(body.program.shape[a], n * body.tiles[a].size) for a, n in lanes.items()
    )
    misfit = abs(down - across) + abs(math.prod(lanes.values()) - BLOCK)
    side = body.source.constant("side", if_above(misfit, 0, 1, down))
    return f"U(mirror_order(blockIdx.x, {side})) * {BLOCK}"


def _binning_kernel(body: Body, blocks: int) -> Kernel:
    """Each block adds its share into bins of its own, so few updates reach global memory."""
    source, (scatter,) = body.source, body.program.scatters
    how = scatter.how
    source.line(f"__shared__ Bins<{'u32' if how.counts else c_type(how.dtype)}> bins;")
    source.line(f"bins.clear({source.constant('bin_count', how.bins)});")
    source.line(f"const I lanes0 = {BLOCK}, lane0 = threadIdx.x;")
    groups = source.constant("groups", body.count_items([0], {0: BLOCK}) // BLOCK)
    with body.scope(f"for (U group = blockIdx.x; group < U({groups}); group += gridDim.x)"):
        source.line("const Digits<U> at{group};")
        body.place("at", [0], {0: "lanes0"})
        body.compute(scatter.inputs)
        body.scatter(scatter, "bins")
    source.line(f"bins.add_to(({c_type(how.dtype)}*)arg{scatter.slot}, bin_count);")
    return source.finish(body.program.slots, (blocks, 1), BLOCK)


def map_kernel(program: Program, resident_threads: int) -> Kernel:
    ports = Ports(program)
    tiles, lanes = _choose_tiles(ports)
    body = Body(ports, tiles)
    source = body.source
    axes = list(reversed(range(len(program.shape))))
    threads = body.count_items(axes, lanes)
    if len(axes) == 1 and not program.stores and program.scatters[0].how.bins:
        return _binning_kernel(body, ceil_div(least(threads, resident_threads // 2), BLOCK))
    if len(axes) == 1:
        source.line(f"const I lanes0 = {BLOCK}, lane0 = threadIdx.x;")
        source.line("const Digits<U> at{blockIdx.x};")
        body.place("at", axes, {0: "lanes0"})
    else:
        source.line(f"Digits<U> at{{{_first_thread(body, lanes)} + threadIdx.x}};")
        source.line(f"if (at.rest >= U({source.constant('threads', threads)})) return;")
        body.place("at", axes, dict(lanes))
    scattered = [number for scatter in program.scatters for number in scatter.inputs]
    body.compute([*scattered, *(store.value for store in program.stores)])
    body.store(program.stores)
    for scatter in program.scatters:
        body.scatter(scatter)
    return source.finish(program.slots, (ceil_div(threads, BLOCK), 1), BLOCK)
