"""Making an array from pieces, each on the host or the device."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from ..._ir.dtypes import DType
from ..._ir.layout import Layout, dense
from ..array.array import Array
from ..array.moves import can_join, joined
from ..array.results import converted, copy_into, new_empty, new_view
from ..types import HostArray
from .transfer import upload


def _on_device(pieces: Sequence[Array | HostArray], dtype: DType) -> list[Array]:
    """The host's pieces travel together, and a single number as a kernel's argument."""
    flat = [x.ravel() for x in pieces if not isinstance(x, Array) and x.size > 1]
    packed = upload(np.concatenate(flat, dtype=dtype, casting="unsafe")) if flat else None
    arrays, start = [], 0
    for piece in pieces:
        if isinstance(piece, Array):
            arrays.append(piece)
        elif packed is not None and piece.size > 1:
            arrays.append(packed[start : start + piece.size].reshape(piece.shape))
            start += piece.size
        else:
            arrays.append(
                converted(piece.reshape(()) if piece.size else 0, dense(piece.shape, dtype))
            )
    return arrays


def fill_pieces(
    result: Array, offsets: Iterable[int], pieces: Sequence[Array | HostArray]
) -> Array:
    """Write each piece at its byte offset."""
    layout = result._layout
    for offset, piece in zip(offsets, _on_device(pieces, layout.dtype), strict=False):
        copy_into(new_view(result, layout.view(piece.shape, layout.strides), offset), piece)
    return result


def join_pieces(pieces: Sequence[Array | HostArray], axis: int, layout: Layout) -> Array:
    """Return the pieces end to end along an axis: pending if they are few, and otherwise written."""
    if can_join(len(pieces), layout):
        return joined(_on_device(pieces, layout.dtype), axis, layout)
    lengths = (piece.shape[axis] * layout.strides[axis] for piece in pieces)
    return fill_pieces(new_empty(layout), itertools.accumulate(lengths, initial=0), pieces)
