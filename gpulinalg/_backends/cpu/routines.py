"""NumPy's routines: for sorts and scans, and for work that a GPU builds from other primitives."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ..._ir.dtypes import INDEX, DType
from ..._ir.layout import dense_view
from ..block import Block, check_limit
from ..routines import View, Views
from .memory import HostBlock, allocate
from .runner import BLOCK, quietly
from .threads import run_all
from .values import cast


class HostRoutines:
    def keep(self, result: View) -> Block:
        if result.nbytes <= 1024:  # a copy takes less time than finding the address
            block = allocate(result.nbytes)
            dense_view(block.address, result.shape, result.dtype)[...] = result
            return block
        check_limit(result.nbytes)
        return HostBlock(result.ctypes.data, result.nbytes, result, None)

    def compress(self, values: View, mask: View) -> View:
        # Indexing by the mask itself mispredicts a branch at each change, which takes longer.
        is_plain = values.flags.c_contiguous and mask.size > 1000
        return values.ravel().take(np.flatnonzero(mask)) if is_plain else values[mask]

    def true_places(self, mask: View) -> View:
        return np.flatnonzero(mask)

    def count(self, bins: int, indices: View, weights: View | None = None) -> View:
        if indices.min(initial=0) < 0:
            indices, weights = (
                indices[indices >= 0],
                weights if weights is None else weights[indices >= 0],
            )
        flat = None if weights is None else weights.ravel()
        totals = np.bincount(indices.ravel().astype(INDEX, copy=False), flat, bins)
        return totals if weights is None else totals.astype(weights.dtype, copy=False)

    def correlate(self, mode: str | int, signal: View, taps: View) -> View:
        dtype = np.promote_types(signal.dtype, taps.dtype)
        work = np.promote_types(dtype, float) if dtype.kind in "fc" else dtype
        inputs = signal.astype(work, copy=False), taps.astype(work).conj()
        sums: View = quietly(np.correlate, *inputs, mode)
        return quietly(lambda: sums.astype(dtype, copy=False))

    def matmul(self, a: View, b: View) -> View:
        return np.asarray(quietly(np.matmul, a, b))

    def partition(self, ranks: list[int], rows: View) -> View:
        result = rows.copy()
        _by_rows(lambda _, part: part.partition(ranks), rows, result)
        return result

    def assemble(self, shape: tuple[int, int], rows: View, columns: View, values: View) -> Views:
        from scipy.sparse import coo_array

        work = np.promote_types(values.dtype, float) if values.dtype.kind in "fc" else values.dtype
        found = coo_array((values.astype(work, copy=False), (rows, columns)), shape).tocsr()
        return found.indptr, found.indices, quietly(found.data.astype, values.dtype)

    def run_numbers(self, starts: View) -> View:
        return np.repeat(np.arange(len(starts) - 1), starts[1:] - starts[:-1])


def _by_rows(function: Callable[[View, View], None], source: View, target: View) -> None:
    """Apply a function to groups of rows, on several threads."""
    step = max(4 * BLOCK // (source.size // len(source)), 1)
    parts = [slice(start, start + step) for start in range(0, len(source), step)]
    run_all([partial(quietly, function, source[part], target[part]) for part in parts])


def _sort(rows: View, out: View) -> None:
    """NumPy's quickest sort is not stable, which shows only in the signs of zeros and NaN."""
    out[...] = rows
    out.sort()
    if rows.dtype.kind == "f":
        if (is_zero := rows == 0).any():
            out[out == 0] = rows[is_zero]
        if np.isnan(out[:, -1]).any():
            out[np.isnan(out)] = rows[np.isnan(rows)]


def _argsort(rows: View, out: View) -> None:
    """Where a key and its position fit in one integer, the quickest sort is stable too."""
    length = rows.shape[1]
    shift = (length - 1).bit_length()
    if rows.dtype.kind in "iu" and rows.itemsize > 2 and length > 256:
        low = rows.min()
        if (int(rows.max()) - int(low)).bit_length() + shift < 64:
            np.subtract(rows, low, out, dtype=INDEX, casting="unsafe")
            out <<= shift
            out |= np.arange(length)
            out.sort()
            out &= (1 << shift) - 1
            return
    out[...] = rows.argsort(kind="stable")


def sort(rows: View, keys: View | None, order: View | None) -> None:
    for function, target in ((_argsort, order), (_sort, keys)):
        if target is not None:
            _by_rows(function, rows, target)


def _scan(ufunc: np.ufunc, accumulator: DType, values: View, out: View) -> None:
    values = cast(values, out.dtype)
    if values.shape[2] >= 64:  # NumPy would walk down one column at a time
        total = values[:, 0].astype(accumulator)
        out[:, 0] = total
        for at in range(1, values.shape[1]):
            out[:, at] = ufunc(total, values[:, at], out=total)
    elif accumulator == out.dtype:
        ufunc.accumulate(values, 1, accumulator, out)
    else:
        out[...] = ufunc.accumulate(values, 1, accumulator)


def scan(ufunc: np.ufunc, accumulator: DType, values: View, out: View) -> None:
    _by_rows(partial(_scan, ufunc, accumulator), values, out)
