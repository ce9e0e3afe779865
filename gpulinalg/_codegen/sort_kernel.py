"""The kernels that sort rows; sort.cuh describes the methods."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from .._ir.dtypes import DType
from .kernel import BLOCK, Kernel, Source, c_type, ceil_div

# These are also in sort.cuh.
SHORT_ROW = 2048
TILE = 4096
DIGITS = 256
_MOST_COUNTED = 8
# A block counts several tiles only if this many blocks remain, which fill the device.
_FEWEST_BLOCKS = 2048

TALLY = np.dtype(np.uint32)


def _source() -> Source:
    source = Source(wide=True)
    source.headers.add("sort.cuh")
    return source


@lru_cache(1024)
def short_rows_kernel(dtype: DType, rows: int, length: int) -> Kernel:
    """Its slots are (in, out, order)."""
    source, kind, bits = _source(), c_type(dtype), (length - 1).bit_length()
    sizes = {"rows": rows, "length": length, "bits": bits}
    names = ", ".join(source.constant(name, value) for name, value in sizes.items())
    source.line(f"sort_short_rows(({kind}*)arg0, ({kind}*)arg1, (i64*)arg2, {names});")
    return source.finish([None] * 3, (ceil_div(rows, SHORT_ROW >> bits), 1), BLOCK)


@lru_cache(1024)
def radix_kernels(dtype: DType, rows: int, length: int, with_columns: bool) -> list[Kernel]:
    """Return the kernels that count digits and that scatter elements.

    The slots of both are (shift, in, counts), and the second's go on with (out, columns in,
    columns out, order).
    """
    kind, tiles = c_type(dtype), ceil_div(length, TILE)
    # The blocks that a multiprocessor must hold, which leaves each thread its registers.
    blocks = 4 if dtype.itemsize <= 4 and not with_columns else 3

    def kernel(source: Source, call: str, addresses: int, groups: int) -> Kernel:
        sizes = f"u32({source.constant('length', length)}), u32({source.constant('tiles', tiles)})"
        source.line(f"RadixPass<{kind}>{{({kind}*)arg1, (u32*)arg2, {sizes}, arg0}}.{call};")
        slots = [TALLY, *[None] * addresses]
        return source.finish(slots, (rows * groups, 1), BLOCK, f"{BLOCK}, {blocks}")

    bits = min(max(rows * tiles // _FEWEST_BLOCKS, 1), tiles, _MOST_COUNTED).bit_length() - 1
    counting = _source()
    count = f"count({counting.constant('bits', bits)})"
    outputs = f"({kind}*)arg3, (u32*)arg4, (u32*)arg5, (i64*)arg6"
    return [
        kernel(counting, count, 2, ceil_div(tiles, 1 << bits)),
        kernel(_source(), f"scatter<{str(with_columns).lower()}>({outputs})", 6, tiles),
    ]
