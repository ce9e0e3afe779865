"""Factorises and solves on the device, a batch of fronts at a time.

LAPACK takes columns, so each C-ordered matrix here is the transpose of the one it stands for. A
front takes its children's updates by gathering them in a fixed order, so every run gives the same bits.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ....._backends import backend
from ....._backends.lapack import Stack, Triangle
from ....._core.array.array import Array
from ....._core.array.results import computed
from ....._core.array.templates import template
from ....._core.indexing.gather import positions, take_valid
from ....._core.indexing.scatter import scatter
from ....._ir.dtypes import DType
from ....._lazy.submit import submit
from .....numpy._creation.filling import empty, ones, zeros
from .....numpy._shapes.joining import concatenate
from .plan import Batch, Plan, check_memory

_WHY = "it is part of a sparse factor"


class Block(NamedTuple):
    """A batch's columns of the factor: those of its pivots, and those of its boundary."""

    batch: Batch
    triangle: Array
    below: Array


@template
def _child_matrix(updates: Array, start: Array, width: Array, rows: Array, columns: Array) -> Array:
    return take_valid(
        updates, (start[:, None] + rows * width[:, None])[..., None] + columns[:, None], 0
    )


def _from_children(batch: Batch, updates: Array, rows: slice, columns: slice) -> Array:
    """Return the sum of the children's update matrices, in a part of each front."""
    places, (starts, widths, _) = batch.child_rows, batch.children
    sides = range(batch.pivots + batch.boundary)
    total = zeros((batch.length, len(sides[rows]), len(sides[columns])), updates.dtype)
    for child in range(places.shape[1]):
        where = (
            starts[:, child],
            widths[:, child],
            places[:, child, rows],
            places[:, child, columns],
        )
        total = total + _child_matrix(updates, *where)
    return total


def _by_front(vectors: Array, start: int, fronts: int, width: int) -> Array:
    """Return a view, by front, vector and element, of the fronts' parts that follow `start`."""
    parts = vectors[:, start : start + fronts * width]
    return parts.reshape(len(vectors), fronts, width).swapaxes(0, 1)


def _stack(triangle: Array) -> Stack:
    return Stack(triangle.dtype, *triangle.shape)


def _divided(right: Array, triangle: Array, transposed: bool = False) -> Array:
    """Solve with a stack of lower triangles, or their transposes, for the rows of `right`."""
    x, how = right.copy(), Triangle(True, False, transposed)
    submit(backend().lapack.trsm, _stack(triangle), how, x.shape[1], reads=[triangle], writes=[x])
    return x


class Factor:
    """The factor of a Hermitian matrix, given its entries in double precision."""

    def __init__(self, plan: Plan, data: Array) -> None:
        check_memory(data.itemsize * plan.elements)
        self._plan, self.dtype = plan, data.dtype
        self._levels: list[list[Block]] = []
        data, updates = (
            computed(concatenate([data, ones(1, data.dtype)]), _WHY),
            zeros(1, data.dtype),
        )
        diagonals, flags = [], []
        for level in plan.levels:
            passed_up, start = empty(sum(x.length * x.boundary**2 for x in level), data.dtype), 0
            self._levels.append([])
            for batch in level:
                block, info = self._eliminate(batch, data, updates)
                rest, count = slice(batch.pivots, None), batch.length * batch.boundary**2
                target = passed_up[start : start + count].reshape(batch.length, -1, batch.boundary)
                lost = block.below @ block.below.conj().mT
                target[...] = _from_children(batch, updates, rest, rest) - lost
                start += count
                self._levels[-1].append(block)
                diagonals.append(block.triangle.diagonal(0, 1, 2).real.ravel())
                flags.append(info)
            updates = computed(passed_up, _WHY)
        #: The factor's diagonal, by unknown, and whether a pivot was not positive.
        self.diagonal = computed(take_valid(concatenate(diagonals), plan.places, 0), _WHY)
        self.has_failed = concatenate(flags).any()

    @staticmethod
    def _eliminate(batch: Batch, data: Array, updates: Array) -> tuple[Block, Array]:
        k = batch.pivots
        panel = computed(_from_children(batch, updates, slice(None), slice(k)), _WHY).ravel()
        sums = take_valid(panel, batch.targets, 0) + take_valid(data, batch.sources, 0)
        scatter(panel, batch.targets, computed(sums, _WHY))
        panel = panel.reshape(batch.length, -1, k)
        triangle, info = panel[:, :k].copy(), empty(batch.length, np.int32)
        submit(backend().lapack.potrf, _stack(triangle), writes=[triangle, info])
        return Block(batch, triangle, _divided(panel[:, k:], triangle)), info

    def solve(self, b: Array) -> Array:
        """Return the solutions for the columns of `b`."""
        dtype: DType = self.dtype
        if b.dtype.kind == "c" and dtype.kind != "c":
            parts = self.solve(concatenate([b.real, b.imag], 1))
            result = empty(b.shape, complex)
            result.real, result.imag = parts[:, : b.shape[1]], parts[:, b.shape[1] :]
            return result
        plan, count = self._plan, b.shape[1]
        x = zeros((count, plan.pivots + 1), dtype)
        scatter(x, plan.places + positions(count)[:, None] * (plan.pivots + 1), b.T.astype(dtype))

        def part(batch: Batch) -> Array:
            return _by_front(x, batch.first, batch.length, batch.pivots)

        halfway, updates = [], zeros((count, 1), dtype)
        for level in self._levels:
            # A join of the batches' pending parts would need new plans and kernels for each pattern.
            sizes = [batch.length * batch.boundary for batch, _, _ in level]
            passed_up, start = empty((count, sum(sizes)), dtype), 0
            for (batch, triangle, below), size in zip(level, sizes, strict=True):
                sums = zeros((batch.length, count, batch.pivots + batch.boundary), dtype)
                for child in range(batch.child_rows.shape[1]):
                    places = batch.children[2, :, child, None] + batch.child_rows[:, child]
                    sums = sums + take_valid(updates, places, 1).swapaxes(0, 1)
                y = _divided(part(batch) + sums[..., : batch.pivots], triangle)
                rest = sums[..., batch.pivots :] - (y.conj() @ below.mT).conj()
                _by_front(passed_up, start, batch.length, batch.boundary)[...] = rest
                start += size
                halfway.append(y)
            updates = computed(passed_up, _WHY)
        for level in reversed(self._levels):
            for batch, triangle, below in reversed(level):
                known = computed(take_valid(x, batch.above, 1), _WHY).swapaxes(0, 1)
                rest = halfway.pop() - known @ below
                part(batch)[...] = _divided(rest.conj(), triangle, True).conj()
        return take_valid(x.T, plan.places, 0)
