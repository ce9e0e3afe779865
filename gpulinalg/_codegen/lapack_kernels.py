"""The kernels for band systems, pivoted QR and tridiagonal eigenvalues. Their headers say how."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from .._ir.bands import Bands
from .._ir.dtypes import INDEX, DType
from .kernel import MAX_BLOCK, WARP, Kernel, Source, c_type, ceil_div, power_of_two_above

# One thread takes a band if the rows of one step are no more than these bytes. Beyond it registers
# spill. Nor with more diagonals than this, as the unrolled code compiles slowly.
_NARROW_BYTES = 600
_NARROW_DIAGONALS = 13
# Threads that each run a long loop come in small blocks, which spread over more multiprocessors.
_SMALL_BLOCK = 64
# The elements of a step that each thread of a block takes. Fewer mean longer waits at barriers.
_SHARE = 4


class BandKernels(NamedTuple):
    #: Its slots are (factors, pivots, ab, failed).
    factorise: Kernel
    #: Its slots are (factors, pivots, b).
    solve: Kernel
    factor_bytes: int
    pivot_bytes: int


def _kernel(
    header: str, call: str, slots: list[DType | None], blocks: int, block: int, **sizes: int
) -> Kernel:
    """Return a kernel of one call, which may use the names of `sizes`."""
    source = Source(wide=True)
    source.headers.add(header)
    for name, value in sizes.items():
        source.constant(name, value)
    source.line(f"{call};")
    return source.finish(slots, (blocks, 1), block, str(block))


def _block_for(elements: int) -> int:
    """There are three sizes only, since each is a kernel to compile."""
    return next((block for block in (WARP, 4 * WARP) if elements <= block), MAX_BLOCK)


@lru_cache(1024)
def band_kernels(bands: Bands, columns: int) -> BandKernels:
    """Return the kernels that solve for so many right-hand sides of each matrix."""
    dtype, count, n, lower, upper, stored = bands
    kind, width, columns = c_type(dtype), lower + upper + 1, columns * count
    form, sizes = f"{kind}, banded::Stored::{stored}", {"n": n, "count": count}
    height = width + lower * (stored == "general")
    if width <= _NARROW_DIAGONALS and (lower + 1) * width * dtype.itemsize <= _NARROW_BYTES:
        head = f"banded::Narrow<{form}, {lower}, {upper}>{{({kind}*)arg0, (u8*)arg1, n, count}}"
        first, second = ((ceil_div(x, _SMALL_BLOCK), _SMALL_BLOCK) for x in (count, columns))
        lanes, pivot_size = "", 1
    else:
        head = (
            f"banded::Wide<{form}>{{({kind}*)arg0, (i32*)arg1, n, count, int(lower), int(upper)}}"
        )
        block = _block_for(max(lower, 1) * width // _SHARE)
        first, second = (count, block), (columns, _block_for(width))
        sizes |= {"lower": lower, "upper": upper, "lanes": min(power_of_two_above(lower), block)}
        lanes, pivot_size = ", lanes", 4
    factorise = f"{head}.factorise(({kind}*)arg2, (i32*)arg3{lanes})"
    solve = f"{head}.solve(({kind}*)arg2, columns)"
    return BandKernels(
        _kernel("banded.cuh", factorise, [None] * 4, *first, **sizes),
        _kernel("banded.cuh", solve, [None] * 3, *second, **sizes, columns=columns),
        count * n * height * dtype.itemsize,
        count * n * pivot_size,
    )


@lru_cache(1024)
def pivoted_qr_kernels(dtype: DType, count: int, m: int, n: int) -> list[Kernel]:
    """Return those that pivot and that reflect. The slots are (a, tau, norms, order, step)."""
    kind, slots = c_type(dtype), [None, None, None, None, INDEX]
    arrays = f"({kind}*)arg0, ({kind}*)arg1, (Real<{kind}>*)arg2, (i32*)arg3"
    head = f"small::PivotedQr<{kind}>{{{arrays}, m, n}}"
    launches = [("pivot", count, max(m, n)), ("reflect", count * n, m)]
    return [
        _kernel(
            "pivoted_qr.cuh",
            f"{head}.{name}(arg4)",
            slots,
            blocks,
            _block_for(size // _SHARE),
            m=m,
            n=n,
        )
        for name, blocks, size in launches
    ]


def _on_tridiagonals(call: str, count: int, n: int, each: int, lanes: int = 1) -> Kernel:
    call = f"Tridiagonals{{(f64*)arg0, (f64*)arg1, n}}.{call}"
    sizes = {"n": n, "each": each, "total": count * each}
    blocks = ceil_div(count * each * lanes, _SMALL_BLOCK)
    return _kernel("bisection.cuh", call, [None] * 4, blocks, _SMALL_BLOCK, **sizes)


@lru_cache(1024)
def sturm_kernel(count: int, n: int, each: int) -> Kernel:
    """Its slots are (d, e, points, counts)."""
    return _on_tridiagonals("count((f64*)arg2, (i64*)arg3, each, total)", count, n, each)


@lru_cache(1024)
def bisection_kernel(count: int, n: int, each: int, resident_threads: int) -> Kernel:
    """Its slots are (d, e, firsts, values)."""
    # A warp takes a fifth of the passes that one thread does, for six times the work.
    lanes = WARP if count * each * WARP <= resident_threads else 1
    call = f"find<{lanes}>((i64*)arg2, (f64*)arg3, each, total)"
    return _on_tridiagonals(call, count, n, each, lanes)
