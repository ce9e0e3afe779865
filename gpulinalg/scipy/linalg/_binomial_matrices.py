"""Matrices of binomial coefficients.

They depend on no array, and pass the range of a double within some hundreds of rows. So they are
tabulated in Python's integers, which are exact, and then uploaded.
"""

from __future__ import annotations

import math
import operator
import sys
from typing import SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array

Integers: TypeAlias = NDArray[np.object_]

# The largest sides at which SciPy gives exact results in 64 bits.
_PASCAL_SIDE = 34
_HILBERT_SIDE = 14


def _delivered(
    table: Integers, exact: bool, fits: bool, dtype: type[np.integer]
) -> Array | Integers:
    if exact:
        return as_array(table.astype(dtype)) if fits else table
    infinity = np.where(table < 0, -math.inf, math.inf)
    return as_array(np.where(abs(table) > sys.float_info.max, infinity, table).astype(float))


def _signs(n: int) -> NDArray[np.int64]:
    alternating = (-1) ** np.arange(n)
    return np.outer(alternating, alternating)


def _pascal(n: SupportsIndex, kind: str) -> Integers:
    if kind not in ("symmetric", "lower", "upper"):
        raise ValueError(f"kind must be 'symmetric', 'lower' or 'upper', not {kind!r}")
    n = operator.index(n)
    table = np.zeros((n, n), object)
    table[:1] = 1
    for row in range(1, n):  # each row is the running total of the one above
        shift = int(kind != "symmetric")
        table[row, shift:] = table[row - 1, : n - shift].cumsum()
    return table.T.copy() if kind == "lower" else table


def pascal(n: SupportsIndex, kind: str = "symmetric", exact: bool = True) -> Array | Integers:
    """Return Pascal's triangle as a "symmetric", "lower" or "upper" matrix.

    With `exact`, it is uint64, or beyond 34 rows a host array of Python's integers.

    >>> gl.scipy.linalg.pascal(3)[-1]
    array([1, 3, 6], dtype=uint64)
    """
    table = _pascal(n, kind)
    return _delivered(table, exact, len(table) <= _PASCAL_SIDE, np.uint64)


def invpascal(n: SupportsIndex, kind: str = "symmetric", exact: bool = True) -> Array | Integers:
    """Return the inverse of `pascal`. With `exact`, it is int64 up to 34 rows.

    >>> gl.scipy.linalg.invpascal(3, "lower")[-1]
    array([ 1, -2,  1])
    """
    table = _pascal(n, "lower" if kind == "symmetric" else kind)
    table = (table.T @ table if kind == "symmetric" else table) * _signs(len(table))
    return _delivered(table, exact, len(table) <= _PASCAL_SIDE, np.int64)


def invhilbert(n: SupportsIndex, exact: bool = False) -> Array | Integers:
    """Return the inverse of `hilbert`, whose elements are integers.

    With `exact`, it is int64, or beyond 14 rows a host array of Python's integers.

    >>> gl.scipy.linalg.invhilbert(2)
    array([[ 4., -6.],
           [-6., 12.]])
    """
    n = operator.index(n)
    if n < 0:
        raise ValueError(f"n must not be negative, not {n}")
    # Hilbert's is a Cauchy matrix, so its inverse is the same matrix with rows and columns scaled.
    scales = np.array([n * math.comb(n + i, i) * math.comb(n - 1, i) for i in range(n)], object)
    table = np.outer(scales, scales) // (np.add.outer(np.arange(n), np.arange(n)) + 1) * _signs(n)
    return _delivered(table, exact, n <= _HILBERT_SIDE, np.int64)
