"""Calls one of the CPU backend's routines on views of arrays, and keeps its result with no copy."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..._backends import backend
from ..._backends.routines import View, Views
from ..._counters import counters
from ..._ir.layout import MEMORY, MEMORY_START, Layout, dense
from ..._lazy.node import layout_of_array
from ..._lazy.submit import submit
from .array import Array
from .results import new_on_block


def _views(inputs: tuple[Array, ...], addresses: tuple[int, ...]) -> list[View]:
    views = []
    for at in range(len(inputs)):
        layout: Layout = layout_of_array(inputs[at])
        start = addresses[at] - MEMORY_START
        views.append(np.ndarray(layout.shape, layout.dtype, MEMORY, start, layout.strides))
    return views


def _kept(result: View) -> Array:
    routines = backend().routines
    assert routines is not None
    return new_on_block(dense(result.shape, result.dtype, None, True), routines.keep(result))


def _call(routine: Callable[..., View], inputs: tuple[Array, ...], *addresses: int) -> Array:
    counters.launches += 1
    return _kept(routine(*_views(inputs, addresses)))


def by_routine(routine: Callable[..., View], *inputs: Array) -> Array:
    return submit(_call, routine, inputs, reads=inputs)


def several_by_routine(routine: Callable[..., Views], *inputs: Array) -> list[Array]:
    def call(*addresses: int) -> list[Array]:
        counters.launches += 1
        return [_kept(result) for result in routine(*_views(inputs, addresses))]

    return submit(call, reads=inputs)
