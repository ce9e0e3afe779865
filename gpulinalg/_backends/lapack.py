"""The interface to LAPACK: large factorisations, in place, on stacks of matrices.

Matrices are dense and column-major, one after another, and so are vectors. `info` is an int32 for
each matrix, which is written on the device and is 0 unless that matrix failed.
"""

from __future__ import annotations

from typing import NamedTuple, Protocol

from .._ir.dtypes import DType

#: The batched routines, getrf and orgqr count a matrix's or a stack's elements in 32 bits.
INT_MAX = 2**31 - 1


class Stack(NamedTuple):
    """`length` matrices of (m, n)."""

    dtype: DType
    length: int
    m: int
    n: int


class Triangle(NamedTuple):
    """Which part of a stored matrix is read, and how."""

    lower: bool
    #: Whether the diagonal is taken to be ones.
    unit: bool
    #: Whether it stands for its transpose, with no conjugation.
    transposed: bool


class Lapack(Protocol):
    """The iterative routines, from `syevd` on, must be given finite matrices."""

    def pivot_dtype(self, stack: Stack) -> DType:
        """Return the integer type of this stack's pivots, which count from 1."""

    def getrf(self, stack: Stack, a: int, pivots: int, info: int) -> None:
        """Replace `a` by L and U. A zero pivot is a failure, though the factors are complete."""

    def getrs(self, stack: Stack, columns: int, a: int, pivots: int, b: int) -> None:
        """Replace `b` by the solution, given what `getrf` left."""

    def trsm(self, stack: Stack, triangle: Triangle, columns: int, a: int, b: int) -> None:
        """Replace `b` by the solution of a triangular system. `a` is only read."""

    def potrf(self, stack: Stack, a: int, info: int) -> None:
        """Replace the lower triangle by its Cholesky factor. The upper one may be spoiled."""

    def geqrf(self, stack: Stack, a: int, tau: int) -> None:
        """Replace `a` by R and the reflectors below it, whose factors go to `tau`."""

    def orgqr(self, stack: Stack, reflectors: int, tau: int, a: int) -> None:
        """Replace `a`, whose first columns hold reflectors, by the first n columns of Q."""

    def syevd(self, stack: Stack, vectors: bool, a: int, values: int, info: int) -> None:
        """Replace Hermitian `a`, with both triangles filled, by its eigenvectors, or spoil it."""

    def gesvd(self, stack: Stack, columns: int, a: int, s: int, u: int, vh: int, info: int) -> None:
        """Spoil `a`, which has m >= n. `u` has n or m `columns`, or 0 for no vectors at all."""

    def gesvdp(
        self, stack: Stack, columns: int, a: int, s: int, u: int, v: int, info: int
    ) -> float:
        """As `gesvd`, by polar decomposition, always with vectors, and giving V, not its adjoint.

        It waits, and returns how far it had to perturb a matrix. Unless that is 0, the results
        are not to be used.
        """

    def geev(self, stack: Stack, a: int, values: int, vectors: int, info: int) -> None:
        """Spoil `a`, and write complex `values` and, unless `vectors` is 0, the right vectors.

        For a real matrix, conjugate values are neighbours, the upper one first. Their two columns
        hold the real and the imaginary part of its vector.
        """
