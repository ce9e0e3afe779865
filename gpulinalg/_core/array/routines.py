"""Calls one of the CPU backend's routines on views of arrays, and keeps its result with no copy."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..._backends import backend
from ..._backends.routines import View
from ..._counters import counters
from ..._ir.layout import MEMORY, MEMORY_START, Layout, dense
from ..._lazy.node import layout_of_array
from ..._lazy.submit import submit
from .array import Array
from .results import new_on_block


def _call(routine: Callable[..., View], inputs: tuple[Array, ...], *addresses: int) -> Array:
    views = []
    for at in range(len(inputs)):
        layout: Layout = layout_of_array(inputs[at])
        start = addresses[at] - MEMORY_START
        views.append(np.ndarray(layout.shape, layout.dtype, MEMORY, start, layout.strides))
    counters.launches += 1
    result, routines = routine(*views), backend().routines
    assert routines is not None
    return new_on_block(dense(result.shape, result.dtype, None, True), routines.keep(result))


def by_routine(routine: Callable[..., View], *inputs: Array) -> Array:
    return submit(_call, routine, inputs, reads=inputs)
