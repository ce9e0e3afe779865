"""Calls one of the CPU backend's routines on views of arrays, and keeps its result with no copy."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..._backends import backend
from ..._backends.routines import View
from ..._counters import counters
from ..._ir.layout import MEMORY, MEMORY_START, dense
from ..._lazy.submit import submit
from .array import Array
from .results import new_on_block


def by_routine(routine: Callable[..., View], *inputs: Array) -> Array:
    def call(*addresses: int) -> Array:
        views = [
            np.ndarray(x.shape, x.dtype, MEMORY, address - MEMORY_START, x.strides)
            for x, address in zip(inputs, addresses, strict=True)
        ]
        counters.launches += 1
        result, routines = routine(*views), backend().routines
        assert routines is not None
        return new_on_block(dense(result.shape, result.dtype, None, True), routines.keep(result))

    return submit(call, reads=inputs)
