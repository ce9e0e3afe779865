"""Writing at computed positions."""

from __future__ import annotations

from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..._backends import backend
from ..._ir import ops
from ..._ir.dtypes import BOOL, FLOAT64, INDEX, DType
from ..._ir.layout import dense
from ..._ir.lookups import FEW_BINS, Scattering
from ..._ir.reductions import SUM
from ..._lazy import write
from ..._settings import fusing
from ..array.array import Array
from ..array.moves import joined
from ..array.results import bind, computed, converted, copy_into, new_empty, new_result
from ..array.routines import by_routine
from ..array.templates import template
from ..calls import ufuncs
from ..calls.reduce import reduce, scan
from .gather import gather, positions, remembered

_INT32, _WORD, _BITS = np.dtype(np.int32), np.dtype(np.uint32), 32
# From this size, a mask's memory traffic takes longer than the calls that pack it.
_PACKED_SIZE = 1 << 22
_scattering = lru_cache(Scattering)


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
            x.copy("K") if isinstance(x, Array) and write.overlap(x, target) else x
            for x in (offsets, values, mask)
        ]
    how = _scattering(target.dtype, combine and ops.TABLE[combine][0])
    dtypes = (INDEX, values.dtype if combine else target.dtype, BOOL)
    write.scatter(target, *bind(how, inputs, dtypes, BOOL, "C"))


def last_of_each(ids: Array, count: int) -> Array:
    """Return which of `ids`, all in [0, count), are the last with their value in C order."""
    winners = new_empty(dense((count,), _counter_for(ids.size)))
    with fusing():
        order = positions(ids.size).reshape(ids.shape).astype(winners.dtype)
        scatter(winners, ids, 0)
        scatter(winners, ids, order, combine=np.maximum)
        return gather(winners, ids, dense(ids.shape, winners.dtype)) == order


def compact(values: Array, mask: Array) -> Array:
    """Return the values where a bool mask of the same shape holds, in C order."""
    if not mask.size:
        return new_empty(dense((0,), values.dtype))
    if routines := backend().routines:
        return by_routine(routines.compress, values, mask)
    flat = mask.ravel()
    if mask.size >= _PACKED_SIZE and values.dtype.kind != "V":
        return _compact_by_words(values.ravel(), flat)
    through = scan(SUM, flat, _counter_for(mask.size), 0)
    result = new_empty(dense((remembered(flat, through[-1:].item, "count"),), values.dtype))
    if result.size:
        with fusing():
            scatter(result, through.reshape(mask.shape) - 1, values, mask)
    return result


def _in_rows(flat: Array) -> Array:
    """Return a vector in rows of `_BITS`, the last of which is filled with zeros."""
    if spare := -flat.size % _BITS:
        zeros = converted(0, dense((spare,), flat.dtype))
        flat = joined([flat, zeros], 0, dense((flat.size + spare,), flat.dtype))
    return flat.reshape(-1, _BITS)


@template
def _packed(mask: Array) -> Array:
    bits = _in_rows(mask).astype(_WORD) << positions(_BITS).astype(_WORD)
    return reduce(SUM, bits, _WORD, (1,), False)


def _compact_by_words(values: Array, mask: Array) -> Array:
    """Pack the mask into bits, so that only one element in `_BITS` needs a running count."""
    with fusing():
        words = computed(_packed(mask))
        through = scan(SUM, ufuncs.bitwise_count(words), _counter_for(mask.size), 0)
        # These are recorded before the wait, while the device is still busy.
        rest = words[:, None] >> positions(_BITS).astype(_WORD)
        operands = through[:, None] - ufuncs.bitwise_count(rest), _in_rows(values), rest & 1
        is_stored, find = mask._contents.address is not None, through[-1:].item
        count = remembered(mask, find, "count") if is_stored else find()
        result = new_empty(dense((count,), values.dtype))
        if count:
            scatter(result, *operands)
    return result


def count_into(n: int, indices: Array, weights: Any = None) -> Array:
    """Sum 1 or the weights into `n` bins. Indices are below `n`, and negative ones are skipped."""
    values = np.int64(1) if weights is None else weights
    if values.dtype.kind == "c":
        parts = [count_into(n, indices, part) for part in (values.real, values.imag)]
        return new_result(*bind(ops.COMPLEX, parts, (parts[0].dtype,) * 2, values.dtype))
    has_whole_weights = weights is None or (
        values.dtype == FLOAT64 and values.shape == indices.shape
    )
    if (routines := backend().routines) and has_whole_weights:
        inputs = [indices] if weights is None else [indices, weights]
        return by_routine(partial(routines.count, n), *inputs)
    bins = new_empty(dense((n,), values.dtype))
    copy_into(bins, 0)
    how = Scattering(bins.dtype, ops.TABLE[np.add][0])
    if n <= FEW_BINS and bins.itemsize >= 4:
        how = Scattering(bins.dtype, how.combine, n, weights is None)
    with fusing():
        inputs = [indices, values, indices >= 0]
    write.scatter(bins, *bind(how, inputs, (INDEX, bins.dtype, BOOL), BOOL, "C"))
    return bins
