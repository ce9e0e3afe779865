"""The ``out`` and ``where`` arguments of a call."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._ir import ops
from ..._ir.dtypes import BOOL, device_dtype
from ..._ir.layout import broadcasts_to, dense
from ..._lazy.write import write_together
from ..array.array import Array
from ..array.results import bind, check_writeable, copy_into, new_empty, new_result, write_call
from ..array.unaligned import Unaligned
from ..exchange.hidden import report_copy
from ..exchange.inputs import as_array, ours
from ..exchange.transfer import download


def as_mask(where: Any) -> Array:
    where = ours(where)
    is_scalar = isinstance(where, Array) and where._layout.scalar
    if isinstance(where, Array | np.ndarray) and where.dtype != BOOL and not is_scalar:
        raise TypeError(f"where must be an array of bool, not {where.dtype}")
    return as_array(where, BOOL)


def single_out(out: Any) -> Any:
    """Unwrap an ``out`` that came as a tuple of one, and check that it can be written."""
    if out is None:
        return None
    if type(out) is tuple:
        if len(out) != 1:
            raise ValueError("The 'out' tuple must have exactly one entry")
        (out,) = out
    if type(out) is Unaligned:
        check_writeable(out._words)
    elif isinstance(out := ours(out), Array):
        check_writeable(out)
    elif out is not None and not isinstance(out, np.ndarray):
        raise TypeError(f"out must be an array, not {type(out).__name__}")
    elif out is not None and not out.flags.writeable:
        raise ValueError("output array is read-only")
    return out


def deliver(result: Array, out: Any, mask: Array | None = None) -> Array:
    """Cast and broadcast `result` into a checked `out`, on the device or the host."""
    if out is None:
        return result
    if not broadcasts_to(result.shape, out.shape):
        raise ValueError(f"a result of shape {result.shape} does not fit an out of {out.shape}")
    if isinstance(out, np.ndarray):
        report_copy(out)
        layout = dense(out.shape, device_dtype(out.dtype))
        download(deliver(result, new_empty(layout) if mask is None else as_array(out), mask), out)
    elif type(out) is Unaligned:
        out[...] = deliver(result, out.copy(), mask)
    elif mask is None:
        copy_into(out, result)
    else:
        dtypes = (BOOL, out.dtype, out.dtype)
        write_call(out, bind(ops.WHERE, [mask, result, out], dtypes, out._layout))
    return out  # type: ignore[no-any-return]


def deliver_together(
    results: list[Array], outs: list[Any], mask: Array | None
) -> tuple[Array, ...]:
    """Do `deliver` for each result. If memory runs out, no `out` is written."""
    targets, values = [], []
    for result, out in zip(results, outs, strict=True):
        if out is not None:
            if isinstance(out, np.ndarray):
                report_copy(out)
            # An out on the host is filled from an array of its own shape and dtype.
            target = out if isinstance(out, Array) else as_array(out)
            if mask is not None:
                dtypes = (BOOL, target.dtype, target.dtype)
                result = new_result(*bind(ops.WHERE, [mask, result, target], dtypes, target.dtype))
            targets.append(target)
            values.append(result)
    write_together(targets, values)
    for out, target in zip([x for x in outs if x is not None], targets, strict=True):
        if out is not target:
            download(target, out)
    return tuple(result if out is None else out for result, out in zip(results, outs, strict=True))
