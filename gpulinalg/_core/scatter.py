"""Writing at computed positions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._ir import ops
from .._ir.dtypes import BOOL, INDEX, DType
from .._ir.layout import dense
from .._ir.lookups import FEW_BINS, Scattering
from .._ir.reductions import SUM
from .._lazy import gate
from .._lazy.record import address_of
from .._options import fusing
from .gather import gather, positions, remembered
from .handle import Handle, bind, copy_into, new_empty, new_result
from .reduce import scan
from .registry import xp

if TYPE_CHECKING:
    from .array import Array

_INT32 = np.dtype(np.int32)
# From this size, counting a mask by words saves more traffic than its further launch costs.
_LONG_MASK = 1 << 24
_ONES = 0x0101010101010101


def _counter_for(n: int) -> DType:
    return _INT32 if n < 2**31 else INDEX


def scatter(
    target: Array, offsets: Any, values: Any, mask: Any = True, combine: np.ufunc | None = None
) -> None:
    """Write `values` at `offsets` from the target's first element, where `mask` holds.

    Without `combine`, repeated offsets must have equal values. With it, `values` has the dtype that
    the ufunc works in, and the target's elements are real and of at most 8 bytes.
    """
    with fusing():
        inputs = [
            xp.copy(x) if isinstance(x, Handle) and gate.overlap(x._value, target._value) else x
            for x in (offsets, values, mask)
        ]
    how = Scattering(target.dtype, combine and ops.TABLE[combine][0])
    dtypes = (INDEX, values.dtype if combine else target.dtype, BOOL)
    gate.scatter(target._value, *bind(how, inputs, dtypes, BOOL, "C"))


def last_of_each(ids: Array, count: int) -> Array:
    """Return which of `ids`, all in [0, count), are the last with their value in C order."""
    winners = new_empty(dense((count,), _counter_for(ids.size)))
    with fusing():
        order = positions(ids.size).reshape(ids.shape).astype(winners.dtype)
        scatter(winners, ids, 0)
        scatter(winners, ids, order, combine=np.maximum)
        return gather(winners, ids, dense(ids.shape, winners.dtype)) == order


def _byte_counts(words: Array) -> Any:
    """Return words that have in each byte the count of the bytes up to it that are not zero."""
    low = 0x7F * _ONES
    return ((((words & low) + low) | words) >> 7 & _ONES) * _ONES


def _counts_by_words(flat: Array) -> tuple[Array, Array]:
    """Return the running count of bools, pending, and the stored one for each word of 8."""
    size, words = flat.size, flat
    if size % 8 or address_of(flat._value) % 8:
        words = xp.concatenate([flat, xp.zeros(-size % 8, BOOL)])
    words = words.view(INDEX)
    with fusing():
        counts = (_byte_counts(words) >> 56).astype(np.uint8)
    totals = scan(SUM, counts, _counter_for(size), 0)
    with fusing():
        at = positions(size).astype(totals.dtype)
        word, shift = (at >> 3).astype(INDEX), (at & 7) << 3
        sums = _byte_counts(gather(words, word, dense((size,), INDEX)))
        after = ((sums >> 56) - (sums >> shift)).astype(np.uint8)
        return gather(totals, word, dense((size,), totals.dtype)) - after, totals


def compact(values: Array, mask: Array) -> Array:
    """Return the values where a bool mask of the same shape holds, in C order."""
    if not mask.size:
        return new_empty(dense((0,), values.dtype))
    flat = mask.ravel()
    if flat.size >= _LONG_MASK:
        through, totals = _counts_by_words(flat)
    else:
        through = totals = scan(SUM, flat, _counter_for(mask.size), 0)
    result = new_empty(dense((remembered(flat, totals[-1:].item, "count"),), values.dtype))
    if result.size:
        with fusing():
            scatter(result, through.reshape(mask.shape) - 1, values, mask)
    return result


def count_into(n: int, indices: Array, weights: Any = None) -> Array:
    """Sum 1 or the weights into `n` bins. Indices are below `n`, and negative ones are skipped."""
    values = np.int64(1) if weights is None else weights
    if values.dtype.kind == "c":
        parts = [count_into(n, indices, part) for part in (values.real, values.imag)]
        return new_result(*bind(ops.COMPLEX, parts, (parts[0].dtype,) * 2, values.dtype))
    bins = new_empty(dense((n,), values.dtype))
    copy_into(bins, 0)
    how = Scattering(bins.dtype, ops.TABLE[np.add][0])
    if n <= FEW_BINS and bins.itemsize >= 4:
        how = Scattering(bins.dtype, how.combine, n, weights is None)
    with fusing():
        inputs = [indices, values, indices >= 0]
    gate.scatter(bins._value, *bind(how, inputs, (INDEX, bins.dtype, BOOL), BOOL, "C"))
    return bins
