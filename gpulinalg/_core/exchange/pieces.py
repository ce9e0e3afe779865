"""Making an array from pieces, each on the host or the device."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from ..._ir.layout import Layout, dense
from ..array.array import Array
from ..array.moves import can_join, joined
from ..array.results import converted, copy_into, new_empty, new_view
from ..types import HostArray
from .transfer import upload


def fill_pieces(result: Array, placed: Iterable[tuple[int, Array | HostArray]]) -> Array:
    """Write each piece at its byte offset. The host's pieces travel together."""
    layout = result._layout
    waiting = []
    for offset, piece in placed:
        if isinstance(piece, Array):
            copy_into(new_view(result, layout.view(piece.shape, layout.strides), offset), piece)
        elif piece.size == 1:
            copy_into(new_view(result, layout.view((), ()), offset), piece.reshape(()))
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


def _on_device(piece: Array | HostArray, layout: Layout) -> Array:
    if isinstance(piece, Array):
        return piece
    if piece.size == 1:  # as a kernel's argument, it needs no upload
        return converted(piece.reshape(()), dense(piece.shape, layout.dtype))
    return upload(piece.astype(layout.dtype, copy=False))


def join_pieces(pieces: Sequence[Array | HostArray], axis: int, layout: Layout) -> Array:
    """Return the pieces end to end along an axis: pending if they are few, and otherwise written."""
    if can_join(len(pieces), layout):
        return joined([_on_device(x, layout) for x in pieces if x.size], axis, layout)
    lengths = (piece.shape[axis] * layout.strides[axis] for piece in pieces)
    offsets = itertools.accumulate(lengths, initial=0)
    return fill_pieces(new_empty(layout), zip(offsets, pieces, strict=False))
