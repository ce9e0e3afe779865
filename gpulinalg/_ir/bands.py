"""What a stack of band matrices is, to the code that solves with it."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from .dtypes import DType

#: The whole band, or one triangle of a Hermitian matrix that must be positive definite.
Stored: TypeAlias = Literal["general", "lower", "upper"]


class Bands(NamedTuple):
    """`length` matrices of side `n`, with so many diagonals below and above the main one."""

    dtype: DType
    length: int
    n: int
    lower: int
    upper: int
    stored: Stored

    @property
    def rows(self) -> int:
        """The number of diagonals that are stored."""
        return 1 + self.lower + self.upper * (self.stored == "general")
