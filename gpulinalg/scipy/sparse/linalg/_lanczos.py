"""Block Lanczos with thick restarts. The basis is on the device, and its projection on the host.

A block of random vectors finds as many copies of an eigenvalue as it has columns. Where there may
be more, the vectors found are locked, and a new block searches the rest of the space.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import ArpackError

from ...._core.array.array import Array
from ...._core.types import HostArray
from ...._ir.dtypes import DType
from ....numpy._creation.filling import empty
from ....numpy._shapes.joining import concatenate
from ....numpy.random._generators import Generator
from ._blocks import Multiply, combined, host_dtype, orthonormalise, unchanged

# Columns in a block. More share each launch and each pass over the basis, but need more products.
_BLOCK = 4
# The basis is widened to take up to this many blocks between restarts: memory against products.
_MOST_STEPS = 20
# A residual within this many roundings of the operator's norm cannot be told from zero.
_ROUNDINGS = 4
# Numbers that differ by more than this many roundings are not the same.
_MARGIN = 100
# A Ritz value within this many times the operator's departure from Hermitian may be no eigenvalue.
_SKEWS = 10
# Up to this many values next to the shift are locked only so that they do not swamp the wanted.
_MOST_UNWANTED = 32


class Pairs(NamedTuple):
    values: HostArray
    vectors: Array
    #: Whether they are all that were asked for.
    is_complete: bool


class _Round(NamedTuple):
    pairs: Pairs
    #: The rounding in their values.
    noise: float
    #: The end that they come from, as a value of `which`.
    side: str


def failure(message: str, code: int = -9999) -> Exception:
    error: Exception = ArpackError(code, {code: message})
    return error


def preferred(values: HostArray, which: str) -> HostArray:
    """Return the order of `values` from the most wanted to the least."""
    if which == "BE":
        rising = np.argsort(values)
        return np.stack([rising[::-1], rising], 1).ravel()[: len(values)]
    sizes = abs(values) if which[1] == "M" else values
    return np.argsort(-sizes if which[0] == "L" else sizes, kind="stable")


@dataclass
class Lanczos:
    """A search for `k` eigenpairs of an operator that is Hermitian under `metric`."""

    multiply: Multiply
    metric: Multiply
    n: int
    dtype: DType
    k: int
    which: str
    #: The vectors that a method without blocks would keep.
    ncv: int
    tol: float
    #: Those that are left.
    restarts: int
    rng: Generator
    #: Whether the operator holds a shifted inverse, whose eigenvalues are graded.
    is_inverse: bool = False
    #: Whether it is ``A.H @ A``, whose products resolve eigenvalues down to a rounding squared.
    is_gram: bool = False

    def __post_init__(self) -> None:
        self._width = min(self.k, _BLOCK)
        spare = (self._width - 1) * min(self.ncv - self.k, _MOST_STEPS)
        self._capacity = self.ncv + spare
        self._eps = float(np.finfo(self.dtype).eps)

    def run(self, start: Array | None) -> Pairs:
        try:
            return self._rounds(start)
        except np.linalg.LinAlgError as error:
            raise failure(str(error)) from None

    def _rounds(self, start: Array | None) -> Pairs:
        locked, known = np.empty(0), empty((self.n, 0), self.dtype)
        has_mass = self.metric is not unchanged
        while True:
            (new, found, converged), noise, side = self._search(locked, known, start)
            # One more product clears out what a singular mass matrix cannot see. It sharpens the
            # vectors of the largest values, and blurs those of the smallest.
            if len(new) and self.is_inverse and (side == "LM" or (has_mass and side != "SM")):
                found = orthonormalise(self.multiply(found), known, self.metric).q
                if found.shape[1] < len(new):
                    raise failure(f"fewer than {self.k} eigenvalues are finite")
            earlier = locked[preferred(locked, self.which)[: self.k]]
            locked, known = np.concatenate([locked, new]), concatenate([known, found], 1)
            chosen = preferred(locked, self.which)[: self.k]
            values, start, has_start = locked[chosen], None, start is not None
            if not converged:
                return Pairs(values, known[:, chosen], False)
            if not len(new) and len(values) < self.k:
                raise failure(f"fewer than {self.k} eigenvalues are finite")
            margins = max(self.tol, _MARGIN * self._eps) * abs(locked)
            margins += _MARGIN / _ROUNDINGS * noise
            margins, own = margins[chosen], margins[len(locked) - len(new) :]
            copies = (abs(new - new[:, None]) <= own).sum(1)
            # A start that the caller chose may lack an eigenvector, so it does not count.
            suspects = new[copies >= self._width - has_start]
            if (len(values), side) == (self.k, self.which) and not (
                self._differ(values, earlier, margins)
                and self._differ(values, np.concatenate([values, suspects]), margins)
            ):
                return Pairs(values, known[:, chosen], True)

    def _differ(self, values: HostArray, others: HostArray, margins: HostArray) -> bool:
        """Whether the most wanted of `others` are not `values`."""
        if len(others) < len(values):
            return True
        others, order = others[preferred(others, self.which)[: self.k]], np.argsort(values)
        if self.which[1] == "M":  # either of two opposite values will do
            values, others, order = abs(values), abs(others), np.argsort(abs(values))
        return bool((abs(values[order] - np.sort(others)) > margins[order]).any())

    def _filled(self, basis: Array, start: int, block: Array) -> int:
        """Put a block in the basis, make up its width at random if there is room, and say its end."""
        end = start + block.shape[1]
        basis[:, start:end] = block
        if missing := min(start + self._width, self.n) - end:
            fresh = self.rng.uniform(-1, 1, (self.n, missing)).astype(self.dtype)
            if self.dtype.kind == "c":
                fresh.imag = self.rng.uniform(-1, 1, fresh.shape)
            fresh = orthonormalise(fresh, basis[:, :end], self.metric).q
            basis[:, end : end + fresh.shape[1]] = fresh
            end += fresh.shape[1]
        return end

    def _wanted(self, locked: HostArray, values: HostArray, most_skew: float) -> tuple[str, int]:
        """Return the end from which Ritz values must converge, and how many."""
        values = values[preferred(values, self.which)]
        chosen = preferred(np.concatenate([locked, values]), self.which)[: self.k] - len(locked)
        count = min(
            max(chosen.max() + 1, 2 if self.which == "BE" and self.k > 1 else 1), len(values)
        )
        # Rounding in the largest would swamp the rest, which wait until those are locked.
        sizes, share = np.sort(abs(values))[::-1], self._eps ** (1 / 3)
        clear = max(int((sizes >= max(share * sizes[0], _SKEWS * most_skew)).sum()), 1)
        if (self.is_inverse and self.which == "LM") or (self.is_gram and self.which == "LA"):
            return self.which, min(int(count), clear)
        if self.is_inverse:
            least = abs(values[:count]).min()
            sizes = sizes[sizes >= least]
            is_skewed = most_skew > max(least, _SKEWS * self.tol * abs(values[:count]).max())
            if is_skewed or (sizes[1:] < share * sizes[:-1]).any():
                if len(locked) < self.k + _MOST_UNWANTED:
                    return "LM", min(self.k, clear)
                if is_skewed or sizes[0] * math.sqrt(self._eps) > least:
                    raise failure("sigma is too near an eigenvalue: move it, or use which='LM'")
        return self.which, int(count)

    def _search(self, locked: HostArray, known: Array, start: Array | None) -> _Round:
        """Return the next pairs to lock, which are orthogonal to the `known`."""
        first = len(locked)
        room = min(first + self._capacity + self._width, self.n)
        basis = empty((self.n, room), self.dtype, "F")
        basis[:, :first] = known
        block = known[:, :0] if start is None else orthonormalise(start, known, self.metric).q
        # The columns up to `done` have been multiplied, and the next block ends at `end`.
        recent, done, end = first, first, self._filled(basis, first, block)
        projection = np.zeros((room, room), host_dtype(self.dtype))  # its lower triangle
        scale = most_skew = 0.0
        floor = (_ROUNDINGS * self._eps) ** 2 * locked.max(initial=0) if self.is_gram else 0
        while True:
            while done < end and (room == self.n or end + self._width <= room):
                product = self.multiply(basis[:, done:end])
                block, along, r = orthonormalise(product, basis[:, :end], self.metric, recent)
                block, r = block[:, : self.n - end], r[: self.n - end]
                projection[done:end, done:end] = (along[done:] + along[done:].conj().T) / 2
                # The inverse of a nearly singular matrix is far from Hermitian: take the part that is.
                known_parts = projection[done:end, first:done]
                skew = along[first:done].conj().T - known_parts
                scale = max(scale, abs(along).max(), abs(r).max(initial=0))
                skew *= abs(skew) > _MARGIN * self._eps * scale
                known_parts += skew / 2
                most_skew = max(most_skew, abs(skew).max(initial=0))
                projection[end : end + len(r), done:end] = r
                recent, done, end = done, end, self._filled(basis, end, block)
            if done == first:
                return _Round(Pairs(locked[:0], known[:, :0], True), 0.0, self.which)
            values, weights = np.linalg.eigh(projection[first:done, first:done])
            side, count = self._wanted(locked, values, most_skew)
            order = preferred(values, side)
            values, weights = values[order], weights[:, order]
            residuals = projection[done:end, first:done] @ weights
            errors = np.hypot.reduce(abs(residuals), initial=0)
            noise = float(max(_ROUNDINGS * self._eps * abs(values).max(), floor))
            good = np.flatnonzero((errors <= np.maximum(self.tol * abs(values), noise))[:count])
            if len(good) == count or self.restarts <= 1:
                vectors = combined(basis[:, first:done], weights[:, good])
                return _Round(Pairs(values[good], vectors, len(good) == count), noise, side)
            self.restarts -= 1
            kept = count + (done - first - count) // 3
            kept = min(kept, self._capacity - self._width)
            middle = first + kept
            basis[:, first:middle] = combined(basis[:, first:done], weights[:, :kept])
            basis[:, middle : middle + end - done] = basis[:, done:end]
            recent, done, end = first, middle, middle + end - done
            projection[:] = 0
            projection[first:done, first:done] = np.diag(values[:kept])
            # A pair that has converged stays so, once nothing couples it to the rest.
            projection[done:end, first:done] = (residuals * (errors > noise))[:, :kept]
