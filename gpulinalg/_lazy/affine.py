"""Index maps: where in an array each point of a kernel's index space falls."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from .._ir.layout import Layout
from .._ir.step import SHORT


class Affine(NamedTuple):
    """A constant plus multiples of variables, in order.

    A variable is an axis of the space, or the inverted number of a value that the kernel computes.
    """

    constant: int = 0
    terms: tuple[tuple[int, int], ...] = ()

    def plus(self, constant: int) -> Affine:
        return Affine(self.constant + constant, self.terms)

    def fixing(self, picks: Mapping[int, int]) -> Affine:
        """Return it with some variables given values."""
        fixed = sum(
            factor * picks[variable] for variable, factor in self.terms if variable in picks
        )
        return Affine(self.constant + fixed, tuple(x for x in self.terms if x[0] not in picks))


#: An Affine for each of an array's axes.
IndexMap: TypeAlias = tuple[Affine, ...]


def variable(number: int) -> Affine:
    return Affine(0, ((number, 1),))


def combination(start: int, factors: Iterable[int], index: IndexMap) -> Affine:
    totals: dict[int, int] = {}
    for factor, affine in zip(factors, index, strict=True):
        start += factor * affine.constant
        for number, own in affine.terms:
            totals[number] = totals.get(number, 0) + factor * own
    return Affine(start, tuple((n, totals[n]) for n in sorted(totals) if totals[n]))


def coordinates(layout: Layout, distance: int) -> list[int] | None:
    """Return the steps along the axes of a dense layout that add up to `distance` bytes."""
    steps, rest = [0] * len(layout.shape), abs(distance)
    moving = [axis for axis, n in enumerate(layout.shape) if n > 1]
    for axis in sorted(moving, key=lambda axis: -layout.strides[axis]):
        steps[axis], rest = rest // layout.strides[axis], rest % layout.strides[axis]
    return None if rest else [step if distance >= 0 else -step for step in steps]


def fixed_if_small(factor: int) -> int:
    """A view's usual steps are no symbols, so that maps through equal views come out equal."""
    return int(factor) if abs(factor) <= SHORT else factor
