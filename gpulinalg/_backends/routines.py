"""Work that a GPU builds from other primitives, and that a CPU has better routines for."""

from __future__ import annotations

from typing import Any, Protocol, TypeAlias

import numpy as np

from .block import Block

View: TypeAlias = np.ndarray[Any, Any]
Views: TypeAlias = tuple[View, ...]


class Routines(Protocol):
    """Each takes views of the arrays, and returns new C-ordered arrays."""

    def keep(self, result: View) -> Block:
        """Return a counted block on a result's memory."""

    def compress(self, values: View, mask: View) -> View:
        """Return the values where a mask of the same shape holds."""

    def true_places(self, mask: View) -> View:
        """Return the flat indices at which it holds."""

    def count(self, bins: int, indices: View, weights: View | None = None) -> View:
        """Sum 1 or float64 weights into bins. Negative indices are skipped."""

    def correlate(self, mode: str | int, signal: View, taps: View) -> View:
        """Slide `taps`, not conjugated, along a signal that is no shorter. Floats add in double."""

    def matmul(self, a: View, b: View) -> View:
        """Multiply vectors or matrices of floats, with any strides."""

    def partition(self, ranks: list[int], rows: View) -> View:
        """Return the rows with the values of these ranks in their sorted places."""

    def assemble(self, shape: tuple[int, int], rows: View, columns: View, values: View) -> Views:
        """Return the row starts, columns and values of a canonical CSR matrix."""

    def run_numbers(self, starts: View) -> View:
        """Return which run each item is in, given where the runs start and the last one ends."""
