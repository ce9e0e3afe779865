"""Reading and writing parts of sparse arrays and matrices."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike
from ..._ir.dtypes import INDEX
from ...numpy._creation.ranges import arange
from ...numpy._elementwise.selecting import flatnonzero, where
from ...numpy._shapes.moving import broadcast_arrays
from ...numpy._shapes.reshaping import broadcast_to
from ...numpy._sorting.ordering import argsort, searchsorted
from ._container import Sparse, issparse, on_device, warn
from ._csr import Choice, Csr, listed, placed, rank_in
from ._keys import Block, Pairs, chosen
from ._pattern import Assembly, picked
from ._types import Key, MatrixLike


def _last_rank(choice: Choice, indices: Array) -> tuple[Array, Array]:
    """Return where indices last come in a choice that is not empty, and which do at all."""
    if isinstance(choice, range):
        return rank_in(choice, indices)
    order = argsort(choice)
    ends = searchsorted(picked(choice, order), indices, "right")
    rank = picked(order, where(ends > 0, ends - 1, 0))
    return rank, picked(choice, rank) == indices


def _at(choice: Choice, ranks: Array) -> Array:
    if isinstance(choice, range):
        return ranks.astype(INDEX) * (choice.step if len(choice) > 1 else 1) + choice.start
    return picked(choice, ranks)


def _written(a: Csr, rows: Array, columns: Array, values: Array) -> Csr:
    """Write values to a canonical matrix, in place if it has the entries. No new zero is stored."""
    places, is_stored = a.pattern.find(rows, columns)
    if bool(is_stored.all()):
        a.data[places] = values
        return a
    assembly = Assembly(a.shape, rows, columns)
    new = Csr(assembly.pattern, assembly.last(values))
    _, is_stored = a.pattern.find(*assembly.coordinates())
    new = new.where(is_stored | (new.data != 0))
    union, old_places, new_places = a.pattern.union(new.pattern)
    data = a.data if union is a.pattern else placed(a.data, old_places, union.count)
    data[new_places] = new.data
    return Csr(union, data)


def _replaced(a: Csr, rows: Choice, columns: Choice, block: Csr | None) -> Csr:
    """Write a canonical block, or zeros, in time that follows the entries."""
    is_inside = _last_rank(rows, a.pattern.rows())[1] & _last_rank(columns, a.pattern.columns)[1]
    # Other arrays may share the values, and must keep theirs if this one's pattern changes.
    result = Csr(a.pattern, where(is_inside, a.dtype.type(0), a.data))
    if block is not None and block.pattern.count:
        result = _with_block(result, rows, columns, block)
    if result.pattern is not a.pattern:
        return result
    a.data[...] = result.data
    return a


def _with_block(a: Csr, rows: Choice, columns: Choice, block: Csr) -> Csr:
    down, across = block.pattern.rows(), block.pattern.columns
    i, j = _at(rows, down), _at(columns, across)
    # Where an index is repeated, the last of its rows or columns is the one that stays.
    kept = flatnonzero((_last_rank(rows, i)[0] == down) & (_last_rank(columns, j)[0] == across))
    return _written(a, picked(i, kept), picked(j, kept), picked(block.data, kept))


def _fitted(values: Array, shape: tuple[int, ...]) -> Array:
    """As in SciPy, axes of length 1 do not count where the other lengths agree."""
    if [n for n in values.shape if n != 1] == [n for n in shape if n != 1]:
        return values.reshape(shape).ravel()
    return broadcast_to(values, shape).ravel()


class Indexing(Sparse):
    def __getitem__(self, key: Key) -> Any:
        choice, transposed = chosen(key, self.shape), self._by_columns
        a = self._csr(transposed)
        rows, columns = choice[1::-1] if transposed else choice[:2]
        # Only where a slice or ix_ is used do these two classes give a sparse result.
        gives_dense = self.format in ("csr", "coo") and not self._is_matrix
        if isinstance(choice, Pairs):
            assert isinstance(rows, Array) and isinstance(columns, Array)
            values = a.entries(rows, columns)
            if not values.ndim:
                return values[()]
            if values.ndim == 1 or gives_dense:
                return self._dense(values)
            if values.ndim > 2:
                raise IndexError(f"this index would give a sparse array of shape {values.shape}")
            return self._derived(Csr.of_dense(values))
        part = a.rows(rows).columns(columns)
        if self._is_matrix if len(choice.shape) < 2 else choice.shape[0] == len(choice.rows):
            return self._derived(part, None, transposed, False)
        format = self.format if self.ndim == 1 else "coo"
        result = self._derived(part, "coo", transposed, False).reshape(choice.shape)
        if gives_dense and not choice.has_slice and self.ndim == 2:
            return result.toarray()
        return result.asformat(format)

    def __iter__(self) -> Iterator[Any]:
        rows = self.tocsr()
        parts = (rows[at] for at in range(self.shape[0]))
        return parts if self.ndim == 1 else (row.tocsr() for row in parts)

    def _write(self, choice: Block | Pairs, value: MatrixLike) -> bool:
        """Return whether entries had to be added."""
        transposed, is_block = self._by_columns, isinstance(choice, Block)
        rows, columns = choice[:2]
        shape = (len(rows), len(columns)) if is_block else as_array(rows).shape
        block = values = None
        if issparse(value):
            source = on_device(value).astype(self.dtype, copy=False)
            is_line = 1 in shape and sorted(source._plane) == sorted(shape)
            if is_block and (is_line or source._plane == shape):
                block = source.reshape(shape)._csr(transposed).canonical()
            else:
                values = source.toarray()
        else:
            values = as_array(value, self.dtype)
            if is_block and not values.ndim and not bool(values):
                values = None
        if values is not None:
            values = _fitted(values, shape)
            if is_block:
                rows, columns = broadcast_arrays(listed(rows)[:, None], listed(columns))
        if 0 in shape:
            return False
        rows, columns = (columns, rows) if transposed else (rows, columns)
        before = self._csr(transposed).canonical()
        if values is None:
            after = _replaced(before, rows, columns, block)
        else:
            after = _written(before, listed(rows).ravel(), listed(columns).ravel(), values)
        self._become(self._derived(after, None, transposed))
        return after.pattern is not before.pattern

    def __setitem__(self, key: Key, value: MatrixLike) -> None:
        if self._write(chosen(key, self.shape), value) and self.format in ("csr", "csc"):
            warn(
                f"Changing the sparsity structure of a {type(self).__name__} is expensive. "
                "lil and dok are more efficient."
            )

    def setdiag(self, values: ArrayLike, k: int = 0) -> None:
        """Write diagonal `k`. A scalar fills it, and a short vector changes only its start."""
        if self.ndim == 1:
            raise NotImplementedError("setting a diagonal requires two dimensions")
        (m, n), k, given = self.shape, operator.index(k), as_array(values, self.dtype)
        if k and not -m < k < n:
            raise ValueError(f"k exceeds array dimensions: {k} for a shape of {self.shape}")
        if given.ndim > 1:
            raise ValueError(f"a diagonal must be a scalar or a vector, not of shape {given.shape}")
        length = min(m + min(k, 0), n - max(k, 0), *given.shape)
        rows = arange(length) + max(-k, 0)
        self._write(Pairs(rows, rows + k), given[:length] if given.ndim else given)
