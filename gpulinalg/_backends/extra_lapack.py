"""The interface to the routines of LAPACK that cuSOLVER lacks. They may wait in line with programs."""

from __future__ import annotations

from typing import Protocol

from .._ir.bands import Bands
from .lapack import Stack


class ExtraLapack(Protocol):
    """No stack or matrix is empty.

    A tridiagonal matrix is a row of each of the float64 arrays `d` and `e`, which have n and n - 1
    columns. Its elements are below 1 in size.
    """

    def gbsv(self, bands: Bands, columns: int, ab: int, b: int, failed: int) -> None:
        """Replace `b` by the solution, and write an int32 for each matrix: 0 unless it failed.

        The stack is the last axis: `ab` is (rows, n, length) and `b` is (n, columns, length).
        """

    def geqp3(self, stack: Stack, a: int, tau: int, order: int) -> None:
        """As `Lapack.geqrf`, with column pivoting. `order` gets the int32 columns, from 0."""

    def count_eigenvalues(
        self, stack: Stack, each: int, d: int, e: int, points: int, counts: int
    ) -> None:
        """For `each` points of each tridiagonal matrix, count in int64 the values up to them."""

    def stebz(self, stack: Stack, each: int, d: int, e: int, firsts: int, values: int) -> None:
        """Write `each` ascending eigenvalues of each tridiagonal matrix, from its int64 index."""
