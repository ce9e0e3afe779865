"""The named tuples that ``numpy.linalg`` returns.

At run time they are NumPy's own classes. NumPy types their fields as host arrays, so type checkers
are given copies whose fields are device arrays.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ..._core.array.array import Array

if TYPE_CHECKING:

    class EigResult(NamedTuple):
        eigenvalues: Array
        eigenvectors: Array

    class EighResult(NamedTuple):
        eigenvalues: Array
        eigenvectors: Array

    class QRResult(NamedTuple):
        Q: Array
        R: Array

    class SlogdetResult(NamedTuple):
        sign: Array
        logabsdet: Array

    class SVDResult(NamedTuple):
        U: Array
        S: Array
        Vh: Array

else:
    from numpy.linalg._linalg import EighResult, EigResult, QRResult, SlogdetResult, SVDResult

__all__ = ["EigResult", "EighResult", "QRResult", "SVDResult", "SlogdetResult"]
