"""A small picture of a matrix of any size: reduced on the device, coloured on the host."""

from __future__ import annotations

import base64
import itertools
import math
import struct
import zlib
from dataclasses import dataclass

import numpy as np

from .._core.array.array import Array
from .._core.array.results import computed
from .._core.calls import ufuncs
from .._core.exchange.printing import peeking
from .._core.exchange.transfer import download
from .._core.types import HostArray
from .._errstate import float_errors
from ..numpy._elementwise.selecting import where

# The most cells down and across, and across a map of one row: detail against a notebook's size.
_CELLS, _CELLS_IN_STRIP = 48, 96
# A cell's side in pixels. The least has room for a dot with a rim.
_LEAST_SIDE, _MOST_SIDE = 4, 24
# Up to this many elements are all read, which takes each backend a few hundredths of a second.
_MOST_READ = {"cuda": 1 << 30, "cpu": 1 << 22}
# The size of the sample that stands in for more.
_SAMPLE_BYTES = 1 << 21
# Means that differ by less than this fraction differ only by rounding.
_ROUNDING = 1e-13

# From dark to light with no black, white or red, so that it shows on any page and beside the mark.
_RAMP = np.array([(62, 48, 128), (44, 110, 160), (38, 166, 140), (140, 206, 88), (250, 228, 70)])
# The colours along the ramp. The palette's next entry is the mark.
_LEVELS = 64
#: The colour of NaN and the infinities.
MARK = (240, 50, 90)


@dataclass(frozen=True)
class HeatMap:
    """The mean of the finite values in each block of a matrix, or NaN where it has none."""

    means: HostArray
    #: How many values in each block are NaN or infinite.
    not_finite: HostArray
    #: The rows and columns in a block. The last blocks may have fewer.
    block: tuple[int, int]
    is_sampled: bool

    @property
    def limits(self) -> tuple[float, float] | None:
        """The means at the two ends of the ramp, if there are any."""
        finite = self.means[~np.isnan(self.means)]
        return (float(finite.min()), float(finite.max())) if finite.size else None

    def pixels(self) -> HostArray:
        """Return indices into the palette. A block with only some finite values gets a dot."""
        low, high = self.limits or (0.0, 0.0)
        size = max(abs(low), abs(high)) or 1.0  # dividing by it first, nothing overflows
        span = high / size - low / size
        fractions = np.full_like(self.means, 0.5)
        if span > _ROUNDING:
            fractions = (self.means / size - low / size) / span
        levels = np.where(np.isnan(self.means), _LEVELS, np.rint(fractions * (_LEVELS - 1)))
        sides = [min(max(_LEAST_SIDE * _CELLS // n, _LEAST_SIDE), _MOST_SIDE) for n in levels.shape]
        cell, dot = np.ones(sides, np.uint8), np.zeros(sides, np.uint8)
        dot[tuple(slice(n // 8, n // 8 + 3 * n // 4) for n in sides)] = 1
        return np.where(np.kron(self.not_finite > 0, dot), _LEVELS, np.kron(levels, cell))


def _block_totals(matrix: Array, rows: slice, columns: slice, scale: float) -> HostArray:
    """Sum blocks of one size: finite values in the real part, a count of the rest in the imaginary.

    A slice's step is the side of a block. Sharing one sum, the two need only one pass over memory.
    """
    with peeking():
        values = abs(matrix.astype(complex)) if matrix.dtype.kind == "c" else matrix.astype(float)
        terms = where(ufuncs.isfinite(values), values * scale, 1j)
        terms = terms[rows.start : rows.stop, columns.start : columns.stop]
        blocks = terms.reshape(-1, rows.step, terms.shape[1] // columns.step, columns.step)
        return download(blocks.sum(axis=(1, 3)))


def _runs(length: int, side: int) -> list[slice]:
    """Split an axis into its whole blocks and what is left over."""
    rest = length % side
    return [slice(0, length - rest, side), *([slice(length - rest, length, rest)] if rest else [])]


def _reduced(matrix: Array, is_sampled: bool) -> HeatMap:
    cells = _CELLS_IN_STRIP if len(matrix) == 1 else _CELLS
    height, width = (-(-n // cells) for n in matrix.shape)
    # A power of two changes no digit, and this one keeps the sums from overflowing.
    scale = 0.5 ** (height * width - 1).bit_length()
    across = _runs(matrix.shape[1], width)
    pieces = [
        [(_block_totals(matrix, rows, x, scale), rows.step * x.step) for x in across]
        for rows in _runs(len(matrix), height)
    ]
    totals = np.block([[part for part, _ in row] for row in pieces])
    counts = np.block([[np.full(part.shape, n) for part, n in row] for row in pieces])
    means = float_errors("ignore").run(lambda: totals.real / ((counts - totals.imag) * scale))
    return HeatMap(means, totals.imag.astype(int), (height, width), is_sampled)


def _sample(matrix: Array) -> Array:
    """Return a copy of evenly spaced rows and columns."""
    most = max(_SAMPLE_BYTES // matrix.itemsize, 1)
    counts = [min(n, math.isqrt(most)) for n in matrix.shape]
    for axis, other in itertools.permutations(range(2)):  # what one axis leaves, the other may use
        counts[axis] = min(matrix.shape[axis], most // counts[other])
    # Odd steps do not fall in with a pattern that repeats at a power of two.
    steps = [-(-n // count) | 1 for n, count in zip(matrix.shape, counts, strict=True)]
    with peeking():
        return computed(matrix[:: steps[0], :: steps[1]].copy())


def heat_map(matrix: Array, field: str | None = None) -> HeatMap:
    """Reduce a matrix that is not empty, or one field of it. Complex values count by magnitude."""
    if matrix.size <= _MOST_READ[matrix.device.backend]:
        try:
            return _reduced(matrix if field is None else matrix[field], False)
        except MemoryError:
            pass  # the calls did not fuse, as when other code has the matrix's address
    sample = _sample(matrix)
    return _reduced(sample if field is None else sample[field], sample.size < matrix.size)


def ramp_pixels(height: int) -> HostArray:
    return np.tile(np.arange(_LEVELS), (height, 1))


def png_url(pixels: HostArray) -> str:
    """Return a data URL for an image of indices into the palette."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    places = np.linspace(0, len(_RAMP) - 1, _LEVELS)
    ramp = np.column_stack([np.interp(places, range(len(_RAMP)), part) for part in _RAMP.T])
    height, width = pixels.shape
    lines = np.pad(pixels.astype(np.uint8), ((0, 0), (1, 0)))  # each starts with its filter: none
    png = (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0))  # 8 bits, indexed
        + chunk(b"PLTE", np.vstack([ramp, MARK]).astype(np.uint8).tobytes())
        + chunk(b"IDAT", zlib.compress(lines.tobytes(), 9))
        + chunk(b"IEND", b"")
    )
    return "data:image/png;base64," + base64.b64encode(png).decode()
