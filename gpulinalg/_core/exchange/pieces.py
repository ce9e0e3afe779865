"""Filling an array from pieces, each on the host or the device."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from ..._ir import ops
from ..._ir import step as steps
from ..._ir.layout import CACHE_SIZE, Layout
from ..._lazy import gate
from ..._lazy.node import View
from ..array.array import Array
from ..array.results import bind
from .transfer import upload


@lru_cache(CACHE_SIZE)
def _copy_step(source: Layout, result: Layout) -> tuple[Layout, steps.Step]:
    """Return the layout of a piece's place in the result, and the step that fills it."""
    step = steps.elementwise(ops.COPY, (source,), (result.dtype,), result.dtype)
    return result.view(source.shape, result.strides), step


def fill_pieces(result: Array, placed: Iterable[tuple[int, Any]]) -> Array:
    """Write each piece at its byte offset. The host's pieces travel together."""
    target = result._value
    waiting = []
    for offset, piece in placed:
        if isinstance(piece, Array):
            place, step = _copy_step(piece._value.layout, target.layout)
            gate.write(View(target.base, place, target.offset + offset), step, (piece._value,))
        elif piece.size == 1:
            place = target.layout.view((), ())
            copy = bind(ops.COPY, [piece.reshape(())], (result.dtype,), result.dtype)
            gate.write(View(target.base, place, target.offset + offset), *copy)
        elif piece.size:
            waiting.append((offset, piece))
    if waiting:
        flat = [piece.ravel() for _, piece in waiting]
        packed = upload(np.concatenate(flat, dtype=result.dtype, casting="unsafe"))
        start = 0
        for offset, piece in waiting:
            fill_pieces(result, [(offset, packed[start : start + piece.size].reshape(piece.shape))])
            start += piece.size
    return result
