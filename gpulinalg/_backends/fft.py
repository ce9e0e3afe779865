"""The interface to a library of Fourier transforms."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from .._ir.dtypes import DType


class Transform(NamedTuple):
    """An unnormalised Fourier transform over the middle axes of a dense (outer, *lengths, inner).

    It is out of place, between addresses aligned to `dtype`, and `outer` or `inner` is 1.
    "to_real" has one length, needs real values at frequencies 0 and n / 2, and spoils its source.
    """

    #: "forward", "inverse", "from_real" or "to_real".
    kind: str
    #: The complex dtype.
    dtype: DType
    #: One to three, each at least 2. A real transform's spectrum holds only half of the last.
    lengths: tuple[int, ...]
    outer: int
    inner: int

    def sides(self) -> tuple[tuple[tuple[int, ...], DType], ...]:
        """Return the stored lengths and the dtype of the source, and of the target."""
        if self.kind in ("forward", "inverse"):
            return ((self.lengths, self.dtype),) * 2
        signal = self.lengths, np.dtype(self.dtype.char.lower())
        spectrum = (*self.lengths[:-1], self.lengths[-1] // 2 + 1), self.dtype
        return (signal, spectrum) if self.kind == "from_real" else (spectrum, signal)


class Fft(Protocol):
    def transform(self, transform: Transform, source: int, target: int) -> None: ...
