"""Elementwise calls that are no ufuncs."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._ir import ops
from ..._ir.dtypes import BOOL, device_dtype
from ..array.array import Array
from ..array.results import bind, new_result
from ..exchange.inputs import as_operand, promoted
from .masked import common_mask, on_all_values


def make_complex(real: Array, imag: Array) -> Array:
    dtype = np.result_type(real.dtype, 1j)
    return new_result(*bind(ops.COMPLEX, [real, imag], (real.dtype,) * 2, dtype))


def select(condition: Any, x: Any, y: Any) -> Array:
    """Return `x` where `condition` holds and `y` elsewhere."""
    inputs = [as_operand(item) for item in (condition, x, y)]
    if (masked := common_mask(inputs)) is not None:
        return on_all_values(masked, select, inputs)
    dtype = device_dtype(promoted(inputs[1:]))
    # Versions of NumPy differ on an int that does not fit.
    inputs[1:] = [
        np.where(True, v, dtype.type(0)) if type(v) is int and dtype.kind in "iu" else v
        for v in inputs[1:]
    ]
    result = new_result(*bind(ops.WHERE, inputs, (BOOL, dtype, dtype), dtype))
    return result if result.ndim else result[...]
