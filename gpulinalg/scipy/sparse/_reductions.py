"""Sums and extremes of sparse arrays and matrices."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.calls.outputs import single_out
from ..._core.calls.ufunc import Ufunc
from ..._core.indexing.advanced import KnownIndex
from ..._core.indexing.gather import positions
from ..._core.types import DTypeLike
from ..._ir.dtypes import INDEX
from ...numpy import _ufunc_methods
from ...numpy._arguments import deliver_exactly
from ...numpy._creation.filling import full, zeros
from ...numpy._elementwise.selecting import where
from ...numpy._matrix import unwrapped
from ...numpy._reductions import folding
from ._container import Sparse
from ._csr import Csr
from ._pattern import picked

Axis = int | tuple[int, ...] | None


def _row_extremes(a: Csr, function: Ufunc, explicit: bool) -> Array:
    """Fold each row of a canonical matrix. Unless `explicit`, its missing entries count as zeros."""
    pattern, data = a
    if not pattern.count:
        return zeros(a.shape[0], a.dtype)
    first = picked(data, ufuncs.minimum(pattern.starts[:-1], pattern.count - 1))
    has_zero = pattern.lengths() < (1 if explicit else a.shape[1])
    result = where(has_zero, a.dtype.type(0), first)
    _ufunc_methods.at(function, result, (KnownIndex(pattern.rows()),), data)
    return result


def _row_places(a: Csr, function: Ufunc, explicit: bool) -> Array:
    """Return the first column in each row that holds its extreme."""
    (m, n), (pattern, data) = a.shape, a
    best, rows, columns = _row_extremes(a, function, explicit), pattern.rows(), pattern.columns
    result = full(m, n, INDEX)
    if not explicit:  # the entries before the first gap are those that have not been pushed right
        gaps = a.row_counts(columns == positions(pattern.count) - picked(pattern.starts, rows))
        result = where(best == 0, gaps, result)
    if pattern.count:
        is_best = (data == picked(best, rows)) | (data != data)
        places = where(is_best, columns.astype(INDEX), n)
        _ufunc_methods.at(ufuncs.minimum, result, (KnownIndex(rows),), places)
    return where(result == n, 0, result)


class Reductions(Sparse):
    def _axis(self, axis: Axis) -> int | None:
        """Return the one axis that is reduced while another stays, or None."""
        axes = normalize_axis_tuple(range(self.ndim) if axis is None else axis, self.ndim)
        if not axes:
            raise ValueError("a sparse array is reduced over one axis or both")
        return axes[0] if len(axes) < self.ndim else None

    def _line(self, values: Array, axis: int | None, out: Array | None = None) -> Any:
        """Return a reduction's dense result. That of a matrix keeps both dimensions."""
        if self._is_matrix and axis is not None:
            values = values[:, None] if axis else values[None]
        if out is None:
            return values if axis is None else self._dense(values)
        target = single_out(unwrapped(out))
        is_single = self._is_matrix and axis is None and target.size == 1
        deliver_exactly(values.reshape(target.shape) if is_single else values, target)
        return out

    def _sums(self, axis: int | None, dtype: DTypeLike | None) -> Array:
        work = np.empty(0, self.dtype).sum(dtype=dtype).dtype
        # Duplicates must add up before they wrap or are truncated.
        a = self if {self.dtype.kind, work.kind} <= {"f", "c"} else self._summed()
        if axis is None:
            values = a._data if a.format in ("csr", "csc", "coo") else a._csr().data
            return folding.sum(values, dtype=work)
        pattern, data = a._csr(axis == 0)
        return Csr(pattern, data.astype(work, copy=False)).row_sums()

    def sum(
        self, axis: Axis = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """Return the dense sums along an axis, or with no axis a scalar."""
        axis = self._axis(axis)
        return self._line(self._sums(axis, dtype), axis, out)  # type: ignore[no-any-return]

    def mean(
        self, axis: Axis = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        axis, wanted = self._axis(axis), np.ones(1, self.dtype).mean(dtype=dtype).dtype
        # As in SciPy, only the result is cast to an integer dtype: the sum could wrap in it.
        work = wanted if wanted.kind in "fc" else np.ones(1, self.dtype).mean().dtype
        count = math.prod(self.shape) if axis is None else self.shape[axis]
        means = (self._sums(axis, work) / float(count)).astype(wanted)
        return self._line(means, axis, out)  # type: ignore[no-any-return]

    def count_nonzero(self, axis: Axis = None) -> Array:
        return self._map(lambda data: data != 0)._sums(self._axis(axis), None)

    def _checked_axis(self, axis: Axis, out: None) -> int | None:
        if out is not None:
            raise ValueError("the extremes of a sparse array do not support an 'out' parameter")
        axis = self._axis(axis)
        if not (math.prod(self.shape) if axis is None else self.shape[axis]):
            raise ValueError("zero-size array to reduction operation")
        return axis

    def _extremes(self, function: Ufunc, axis: Axis, out: None, explicit: bool) -> Any:
        axis = self._checked_axis(axis, out)
        if axis is None:
            values = self._summed().tocoo()._data
            has_zero = len(values) < (1 if explicit else math.prod(self.shape))
            start = {"initial": self.dtype.type(0)} if has_zero else {}
            return _ufunc_methods.reduce(function, values, **start)
        best = Csr.of_dense(
            _row_extremes(self._csr(axis == 0).canonical(), function, explicit)[None]
        )
        return self._derived(best, "coo", self._is_matrix and axis == 1, not self._is_matrix)

    def max(self, axis: Axis = None, out: None = None, *, explicit: bool = False) -> Any:
        """Return the largest element, or in COO format those along an axis.

        With `explicit`, only stored entries count.
        """
        return self._extremes(ufuncs.maximum, axis, out, explicit)

    def min(self, axis: Axis = None, out: None = None, *, explicit: bool = False) -> Any:
        """As `max`, for the smallest."""
        return self._extremes(ufuncs.minimum, axis, out, explicit)

    def nanmax(self, axis: Axis = None, out: None = None, *, explicit: bool = False) -> Any:
        """As `max`, skipping NaN."""
        return self._extremes(ufuncs.fmax, axis, out, explicit)

    def nanmin(self, axis: Axis = None, out: None = None, *, explicit: bool = False) -> Any:
        """As `min`, skipping NaN."""
        return self._extremes(ufuncs.fmin, axis, out, explicit)

    def _places(self, function: Ufunc, axis: Axis, out: None, explicit: bool) -> Any:
        axis = self._checked_axis(axis, out)
        if axis is not None:
            return self._line(
                _row_places(self._csr(axis == 0).canonical(), function, explicit), axis
            )
        if explicit and not self.nnz:
            raise ValueError("a sparse array with no stored entries has no explicit extreme")
        return _row_places(self.reshape(1, -1)._csr().canonical(), function, explicit)[0]

    def argmax(self, axis: Axis = None, out: None = None, *, explicit: bool = False) -> Any:
        """Return where the first largest element is: its flat index, or those along an axis."""
        return self._places(ufuncs.maximum, axis, out, explicit)

    def argmin(self, axis: Axis = None, out: None = None, *, explicit: bool = False) -> Any:
        """As `argmax`, for the smallest."""
        return self._places(ufuncs.minimum, axis, out, explicit)
