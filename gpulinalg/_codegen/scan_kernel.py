"""Chooses a kernel for running totals; scan.cuh describes the methods."""

from __future__ import annotations

from functools import lru_cache

from .._ir.dtypes import DType
from .._ir.reductions import Reduction
from .kernel import (
    BLOCK,
    WARP,
    Kernel,
    Source,
    c_type,
    ceil_div,
    power_of_two_above,
    reduction_struct,
)

# A thread's share of a tile is under this many bytes and elements. More would keep more loads in
# flight, but fewer blocks would fit in shared memory.
_RUN_BYTES, _RUN_ELEMENTS = 160, 40
# Tiles of fewer elements leave most of a block idle.
_FULL_TILE = 2048
# A thread for each line keeps memory busy if that fills this share of the device.
_ENOUGH_THREADS = 0.25


@lru_cache(1024)
def scan_kernel(
    reduction: Reduction,
    dtypes: tuple[DType, DType, DType],
    shape: tuple[int, int, int],
    resident_threads: int,
) -> tuple[Kernel, int]:
    """Return the kernel, whose slots are (in, out, totals), and the size of `totals` in bytes.

    `totals` is zeroed memory in which blocks publish partial totals for decoupled look-back.
    `dtypes` are those of the input, the output and the accumulator.
    """
    outer, length, inner = shape
    source = Source(wide=True)
    source.headers.add("scan.cuh")
    source.declarations.append(reduction_struct("R", reduction, dtypes[2]))
    names = ", ".join(map(source.constant, ("outer", "length", "inner"), shape))
    in_type, out_type, _ = map(c_type, dtypes)
    source.line(f"const Scan<R, {in_type}, {out_type}> scan{{")
    source.line(f"    ({in_type}*)arg0, ({out_type}*)arg1, {names}}};")

    width = min(power_of_two_above(inner), WARP)
    is_one_wave = outer * ceil_div(inner, width) * BLOCK <= resident_threads
    suits_threads = inner >= WARP and outer * inner >= _ENOUGH_THREADS * resident_threads
    if is_one_wave or (length * width >= _FULL_TILE and not suits_threads):
        return _by_tiles(source, dtypes, shape, width)
    lanes = WARP if inner == 1 and length >= WARP // 2 else 1
    source.line("scan.by_warps();" if lanes == WARP else "scan.by_threads();")
    return source.finish([None] * 3, (ceil_div(outer * inner * lanes, BLOCK), 1), BLOCK), 0


def _by_tiles(
    source: Source,
    dtypes: tuple[DType, DType, DType],
    shape: tuple[int, int, int],
    width: int,
) -> tuple[Kernel, int]:
    outer, length, inner = shape
    ranks, groups = BLOCK // width, ceil_div(inner, width)
    most_run = min(_RUN_BYTES // max(x.itemsize for x in dtypes[:2]), _RUN_ELEMENTS) - 1
    run = ceil_div(length, ranks * ceil_div(length, ranks * most_run)) | 1
    tiles = ceil_div(length, ranks * run)
    nodes, level = 0, tiles
    while level > 1:
        nodes, level = nodes + level, ceil_div(level, ranks)
    sizes = {"rank_bits": ranks.bit_length() - 1, "run": run, "tiles": tiles}
    sizes |= {"groups": groups, "nodes": nodes}
    names = ", ".join(source.constant(name, value) for name, value in sizes.items())
    source.line(f"scan.by_tiles<{most_run}>({names}, (u64*)arg2);")
    node_bytes = 8 * ceil_div(dtypes[2].itemsize, 4)
    totals_bytes = nodes and 16 + outer * groups * width * nodes * node_bytes
    return source.finish([None] * 3, (outer * groups * tiles, 1), BLOCK), totals_bytes
