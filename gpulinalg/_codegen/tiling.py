"""How a program's memory accesses are grouped, and how many elements a thread takes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from .._ir.dtypes import DType, alignment
from .._ir.layout import Shape
from .._ir.program import Access, Apply, Lookup, Program, Reduce
from .._ir.symbols import if_above, most
from .kernel import ceil_div

_VECTOR_BYTES = 16
# The most neighbouring values that move as one record: a 4x4 matrix.
_MAX_FIELDS = 16
# What one thread holds at once: loads in flight against registers, and so occupancy.
_MAX_TILE_BYTES = 192
# Op costs in one thread's unrolled code, for one vector and for several: speed against compile time.
_MAX_VECTOR_COST = 640
_MAX_REPEATED_COST = 160
# Indices are 32-bit up to here, which leaves room for the overshoot of the last tile.
_NARROW_LIMIT = 2**31 - 2**24


@dataclass(frozen=True, eq=False)
class Port:
    """Accesses that move together: `fields` neighbouring values at each index."""

    name: str
    dtype: DType
    slot: int
    offset: int
    #: In `unit` bytes, which is the item size except for some records inside other records.
    strides: Shape
    fields: int
    is_store: bool
    unit: int

    def is_contiguous(self, axis: int) -> bool:
        return self.strides[axis] == self.fields

    def count_axes(self) -> int:
        """Rank ports by this, not by size, so that new lengths need no new kernel."""
        return sum(map(bool, self.strides))

    def innermost(self) -> int | None:
        moving = [axis for axis, stride in enumerate(self.strides) if stride]
        return min(moving, key=lambda axis: abs(self.strides[axis]), default=None)

    def moving(self, tiled: Collection[int]) -> list[int]:
        """Return the tiled axes that it moves along, with the one that its arrays run along first."""
        axes = [axis for axis in tiled if self.strides[axis]]
        return sorted(axes, key=lambda axis: not self.is_contiguous(axis))

    def vector_axis(self, tiles: Mapping[int, Tile]) -> int | None:
        along = next(iter(self.moving(tiles)), None)
        is_vector = along is not None and self.is_contiguous(along) and tiles[along].vector > 1
        return along if is_vector else None


@dataclass(frozen=True)
class Tile:
    """A thread's share of one axis: `repeats` runs of `vector` elements."""

    axis: int
    vector: int
    repeats: int

    @property
    def size(self) -> int:
        return self.vector * self.repeats

    def groups(self, extent: int, lanes: int) -> int:
        """Return how many groups of so many threads' tiles cover the axis."""
        return ceil_div(extent, lanes * self.size)


def even_lanes(extent: int, tile: Tile, limit: int) -> int:
    """Return at most `limit` threads to a group, so that the last group is not mostly idle."""
    tiles = ceil_div(extent, tile.size)
    return if_above(tiles, 8 * limit, limit, ceil_div(tiles, ceil_div(tiles, limit)))


class Ports:
    """A program's ports, and the port and field of each access."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.all: list[Port] = []
        self.of: dict[tuple[Access, bool], tuple[Port, int]] = {}
        alike: dict[tuple[int, DType, Shape, bool], list[Access]] = defaultdict(list)
        for number, access in enumerate(program.accesses()):
            if access.slot is not None:
                is_store = number < len(program.stores)
                alike[access.slot, access.dtype, access.strides, is_store].append(access)
        for (slot, dtype, byte_strides, is_store), accesses in alike.items():
            is_regular = not any(stride % dtype.itemsize for stride in byte_strides)
            unit = dtype.itemsize if is_regular else alignment(dtype)
            strides = tuple(stride // unit for stride in byte_strides)
            accesses.sort(key=lambda access: access.offset)
            fields = len(accesses)
            is_record = (
                is_regular
                and fields <= _MAX_FIELDS
                and fields in strides
                and accesses[-1].offset - accesses[0].offset == (fields - 1) * dtype.itemsize
            )
            for record in [accesses] if is_record else [[access] for access in accesses]:
                name, offset = f"p{len(self.all)}", record[0].offset
                port = Port(name, dtype, slot, offset, strides, len(record), is_store, unit)
                self.all.append(port)
                self.of.update({(a, is_store): (port, field) for field, a in enumerate(record)})

    def needs_wide_index(self) -> bool:
        shape, reduced = self.program.shape, self.program.reduced
        # Results and the elements of each are counted apart.
        results = math.prod(n for axis, n in enumerate(shape) if axis not in reduced)
        count = most(results, math.prod(shape[axis] for axis in reduced))
        # Padding each row to whole groups of threads can double their count.
        reaches = [count * min(len(shape), 2), self.program.reach]
        for access in self.program.accesses():
            reach = sum(abs(s) * n for s, n in zip(access.strides, shape, strict=True))
            in_memory = access.slot is not None
            reaches.append(reach // alignment(access.dtype) if in_memory else reach + access.offset)
        return most(*reaches) > _NARROW_LIMIT

    def vectorised(self, tiles: Mapping[int, Tile], along: int) -> tuple[list[Port], int]:
        """Return the ports that can move vectors along an axis, and 1 if their rows keep alignment."""
        ports = [port for port in self.all if port.vector_axis(tiles) == along]
        remainders = sum(
            stride % tiles[along].vector
            for port in ports
            for axis, stride in enumerate(port.strides)
            if axis != along
        )
        return ports, if_above(remainders, 0, 0, 1) if ports else 0

    def tile(self, axis: int, wanted_bytes: int, largest: int = 32) -> Tile:
        """Return a tile along `axis` of up to `wanted_bytes` of the widest array."""
        moving = [port for port in self.all if port.strides[axis]]
        itemsize = max((port.dtype.itemsize for port in moving), default=8)
        held = sum(port.fields * port.dtype.itemsize for port in moving)
        cost = sum(
            value.op.cost if isinstance(value, Apply) else len(value.inputs)
            for value in self.program.values
            if isinstance(value, Apply | Reduce)
        )
        lookups = [value for value in self.program.values if isinstance(value, Lookup)]
        held += sum(value.dtype.itemsize for value in lookups)
        size = largest
        while size > 1 and (
            size * itemsize > wanted_bytes
            or size * held > _MAX_TILE_BYTES
            or size * cost > (_MAX_REPEATED_COST if size > 4 else _MAX_VECTOR_COST)
        ):
            size //= 2
        contiguous = [port.dtype for port in moving if port.is_contiguous(axis)]
        if not contiguous or any(dtype.kind == "V" for dtype in contiguous):
            return Tile(axis, 1, size)
        vector = min(size, _VECTOR_BYTES // max(dtype.itemsize for dtype in contiguous))
        return Tile(axis, vector, size // vector)
