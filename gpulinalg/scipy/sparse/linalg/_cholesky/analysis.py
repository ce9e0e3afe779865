"""Decides whether a matrix suits Cholesky, and keeps the analysis of recent patterns."""

from __future__ import annotations

import math
from collections import deque
from functools import cached_property

import numpy as np

from ....._core.array.array import Array
from ....._core.calls import ufuncs
from ....._ir.dtypes import FLOAT64, DType
from .....numpy._creation.filling import ones
from .....numpy._creation.ranges import arange
from .....numpy._elementwise.selecting import where
from ..._csr import Csr, placed
from ..._pattern import Pattern, frozen, index_dtype, picked
from .factor import Factor
from .plan import Plan, make_plan

# Assembly adds the two triangles in different orders, so they may differ by this many roundings.
_ROUNDINGS = 16
# Patterns whose analysis is kept. Each holds about three times its matrix's memory.
_RECENT = 4


class Analysis:
    """What follows from the canonical pattern of a square matrix."""

    def __init__(self, given: Pattern) -> None:
        n = given.shape[0]
        self.given, index = given, index_dtype(2 * given.count + n)
        diagonal = Pattern(given.shape, arange(n + 1), arange(n), True)
        #: With the transpose's entries and the diagonal.
        self.pattern = given.union(given.transposition.pattern)[0].union(diagonal)[0]
        self._mirror = frozen(
            self.pattern.find(self.pattern.columns, self.pattern.rows())[0], index
        )
        self._diagonal = frozen(self.pattern.find(arange(n), arange(n))[0], index)

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.pattern)

    def entries(self, a: Csr) -> Array:
        """Return the values of a canonical matrix on `pattern`, in double precision."""
        data = a.data.astype(np.promote_types(a.dtype, FLOAT64))
        if a.pattern.equals(self.pattern):
            return data
        places, is_known = self.pattern.find(a.pattern.rows(), a.pattern.columns)
        if not is_known.all():
            raise ValueError("the matrix has entries outside the pattern that was analysed")
        return placed(data, places, self.pattern.count)

    def diagonal(self, data: Array) -> Array:
        return picked(data, self._diagonal)

    def sign(self, data: Array, given: DType) -> int:
        """Return the sign of the diagonal, or 0 if it has none or the matrix is not Hermitian."""
        diagonal, pattern = self.diagonal(data).real, self.pattern
        rows, columns, mirrored = pattern.rows(), pattern.columns, picked(data, self._mirror)
        first, second = picked(abs(diagonal), rows), picked(abs(diagonal), columns)
        # A penalty on the diagonal adds no rounding to its row, so the couplings bound that too.
        couplings = where(rows == columns, 0, abs(data) + abs(mirrored))
        sums = pattern.multiply(couplings, ones(len(diagonal)), FLOAT64)
        sizes = ufuncs.minimum(
            ufuncs.sqrt(first) * ufuncs.sqrt(second),
            ufuncs.minimum(first, second) + picked(sums, rows) + picked(sums, columns),
        )
        rounding = float(np.finfo(given if given.kind in "fc" else FLOAT64).eps)
        is_hermitian = (abs(data - mirrored.conj()) <= _ROUNDINGS * rounding * sizes).all()
        return int(where(is_hermitian, (diagonal > 0).all() * 1 - (diagonal < 0).all() * 1, 0))

    def factor(self, data: Array) -> Factor | None:
        """Return None unless the matrix is positive definite, by more than rounding."""
        factor = Factor(self.plan, data)
        least = (
            4 * math.sqrt(self.pattern.shape[0]) * np.finfo(float).eps * self.diagonal(data).real
        )
        return factor if (factor.diagonal**2 > least).all() & ~factor.has_failed else None


_recent: deque[Analysis] = deque(maxlen=_RECENT)


def analysed(pattern: Pattern) -> Analysis:
    for analysis in list(_recent):
        if analysis.given.equals(pattern):
            return analysis
    _recent.appendleft(analysis := Analysis(pattern))
    return analysis
