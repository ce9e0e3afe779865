"""The DIA format, and LIL and DOK, which stay on the host while they are filled."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Self, cast

import numpy as np

from ..._core.array.array import Array
from ..._core.array.results import computed
from ..._core.exchange.inputs import as_array
from ..._core.fallback import to_host
from ..._core.indexing.gather import remembered
from ..._core.types import DTypeLike, HostArray, Order
from ..._ir.dtypes import INDEX, DType
from ...numpy._creation.filling import zeros
from ...numpy._creation.ranges import arange
from ...numpy._elementwise.selecting import flatnonzero
from ...numpy._shapes.moving import atleast_2d
from ...numpy._sorting.ordering import searchsorted
from ...numpy._sorting.sets import unique
from ._base import Operations, sparray, spmatrix
from ._container import CLASSES, Sparse, issparse, warn
from ._csr import Csr, sparse_dtype
from ._formats import Format, csr_array
from ._pattern import Pattern, frozen, index_dtype, picked
from ._types import Key, MatrixLike, MatrixShape, Source

# SciPy warns of a DIA matrix with more diagonals than this.
_MANY_DIAGONALS = 100


def _by_rows(
    shape: tuple[int, int], offsets: HostArray, length: int, transposed: bool
) -> tuple[Pattern, Array]:
    """Return the pattern of diagonals or of their transpose, and each entry's place in their data."""
    m, n = shape[::-1] if transposed else shape
    signed = -offsets if transposed else offsets
    order, count = np.argsort(signed), max(len(offsets), 1)
    rows = arange(m)[:, None]
    columns = rows + as_array(signed[order])
    along = rows + 0 * columns if transposed else columns
    inside = flatnonzero((columns >= 0) & (columns < n) & (along < length))
    starts = searchsorted(inside, arange(m + 1) * count)
    places = picked((as_array(order) * length + along).ravel(), inside)
    pattern = Pattern((m, n), starts, picked(columns.ravel(), inside), True)
    return pattern, frozen(places, index_dtype(count * length))


class Diagonal(Format):
    """Row k of `data` holds the diagonal ``offsets[k]``, each value at its own column."""

    format = "dia"
    _offsets: HostArray
    _patterns: Callable[[bool], tuple[Pattern, Array]]

    @classmethod
    def _of_diagonals(cls, data: Array, offsets: HostArray, shape: tuple[int, ...]) -> Self:
        self = object.__new__(cls)
        self._data, self._offsets, self._shape = data, offsets.astype(INDEX), shape
        given = self._plane, self._offsets, data.shape[1]
        self._patterns = cache(lambda transposed: _by_rows(*given, transposed))
        return self

    @classmethod
    def _from_parts(
        cls, parts: Any, shape: tuple[int, ...] | None, dtype: DTypeLike | None, copy: bool
    ) -> Sparse:
        if len(parts) != 2 or shape is None:
            raise ValueError("a DIA array is made from (data, offsets) and a shape")
        data, offsets = atleast_2d(parts[0]), np.atleast_1d(to_host(parts[1]))
        if data.ndim != 2 or offsets.shape != data.shape[:1]:
            raise ValueError(f"data of shape {data.shape} do not fit offsets of {offsets.shape}")
        if len(np.unique(offsets)) < len(offsets):
            raise ValueError(f"offsets contain duplicates: {offsets}")
        data = data.astype(sparse_dtype(dtype or data.dtype), copy=copy)
        return dia_array._of_diagonals(data, offsets, shape)

    @classmethod
    def _from_csr(cls, csr: Csr, transposed: bool) -> Self:
        (pattern, values), step = csr.canonical(), -1 if transposed else 1
        rows, columns = (pattern.rows(), pattern.columns.astype(INDEX))[::step]
        offsets = unique(columns - rows)
        if len(offsets) > _MANY_DIAGONALS:
            warn(f"Constructing a DIA matrix with {len(offsets)} diagonals is inefficient")
        data = zeros((len(offsets), int(columns.max(initial=-1)) + 1), csr.dtype)
        data[searchsorted(offsets, columns - rows), columns] = values
        return cls._of_diagonals(data, offsets.get(), csr.shape[::step])

    def _csr(self, transposed: bool = False) -> Csr:
        pattern, places = self._patterns(transposed)
        return Csr(pattern, picked(self._data.ravel(), places)).without_zeros()

    def _csr_for_products(self, transposed: bool = False) -> Csr:
        (pattern, places), data = self._patterns(transposed), self._data
        return Csr(
            pattern, remembered(data, lambda: computed(picked(data.ravel(), places)), pattern)
        )

    def _transposed(self) -> Self:
        (m, n), length = self.shape, self._data.shape[1]
        columns = arange(m) + as_array(self._offsets)[:, None]
        is_inside = (columns >= 0) & (columns < min(n, length))
        data = zeros(columns.shape, self.dtype)
        data[is_inside] = self._data[is_inside.nonzero()[0], columns[is_inside]]
        return self._of_diagonals(data, -self._offsets, (n, m))

    def _parts(self) -> Source:
        return self._data.get(), self._offsets.astype(index_dtype(*self.shape))

    @property
    def offsets(self) -> Array:
        return frozen(as_array(self._offsets), index_dtype(*self.shape))

    @property
    def nnz(self) -> int:
        """The number of stored values that lie inside the shape, zeros included."""
        (m, n), offsets = self.shape, self._offsets
        ends = np.minimum(m + offsets, min(n, self._data.shape[1]))
        return int(np.maximum(ends - np.maximum(offsets, 0), 0).sum())


class OnHost(Operations):
    """Holds SciPy's object of the same name, since its use is to set entries one by one."""

    _host: Any

    def __init__(
        self,
        arg1: Source,
        shape: MatrixShape | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
        *,
        maxprint: int | None = None,
    ) -> None:
        source = arg1._host if isinstance(arg1, OnHost) else to_host(arg1)
        self._host = self._host_class()(source, to_host(shape), dtype, copy, maxprint=maxprint)
        sparse_dtype(self.dtype)

    @classmethod
    def _host_class(cls) -> Any:
        import scipy.sparse

        return getattr(scipy.sparse, CLASSES[cls.format, cls._is_matrix].__name__)

    @classmethod
    def _from_csr(cls, csr: Csr, transposed: bool) -> Self:
        host = csr_array._from_csr(csr, False).get()
        return cls(host.T if transposed else host)

    def _on_host(self, name: str, *args: object, **kwargs: object) -> Any:
        """Call a method of SciPy's object. A scalar stays on the host, where it will be written."""
        result = getattr(self._host, name)(*map(to_host, args), **kwargs)
        if result is self._host:
            return self
        if issparse(result):
            return CLASSES[getattr(result, "format", ""), self._is_matrix](result)
        return self._dense(as_array(result)) if isinstance(result, np.ndarray) else result

    def _csr(self, transposed: bool = False) -> Csr:
        return csr_array(self._host)._csr(transposed)

    @property
    def _data(self) -> Array:  # type: ignore[override]
        return as_array(self._host.tocsr().data)

    def _with(self, data: Array) -> Self:
        host = self._host.tocsr()
        host.data = data.get()
        return type(self)(host)

    def _as_kind(self, is_matrix: bool) -> Self:
        return cast(Self, CLASSES[self.format, is_matrix](self._host))

    def _transposed(self) -> Self:
        return type(self)(self._host.T)

    def _in_place(self, function: Callable[..., Array], other: MatrixLike) -> Self:
        name = "__imul__" if function.__name__ == "multiply" else "__itruediv__"
        return cast(Self, self._on_host(name, other))

    def __iadd__(self, other: MatrixLike) -> Self:
        return cast(Self, self._on_host("__iadd__", other))

    def __isub__(self, other: MatrixLike) -> Self:
        return cast(Self, self._on_host("__isub__", other))

    def __getitem__(self, key: Key) -> Any:
        return self._on_host("__getitem__", key)

    def __setitem__(self, key: Key, value: MatrixLike) -> None:
        self._host[to_host(key)] = to_host(value)

    def __iter__(self) -> Iterator[Any]:
        return (self[at] for at in range(self.shape[0]))

    def __getattr__(self, name: str) -> Any:
        """Give the lists of LIL and the dictionary methods of DOK."""
        if name not in ("rows", "keys", "values", "items", "pop", "clear", "setdefault"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self._host, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._pickled(self.tocoo())

    def __contains__(self, key: Key) -> bool:
        return to_host(key) in self._host

    def __delitem__(self, key: Key) -> None:
        del self._host[to_host(key)]

    def get(self, *key: object) -> Any:
        """Return a copy as SciPy's class of the same name. With a key, this is DOK's method."""
        return self._host.get(*to_host(key)) if key else self._host.copy()

    def copy(self) -> Self:
        return type(self)(self._host.copy())

    def setdiag(self, values: MatrixLike, k: int = 0) -> None:
        self._on_host("setdiag", values, k)

    def reshape(self, *shape: Any, order: Order = "C", copy: bool = False) -> Sparse:
        return cast(Sparse, self._on_host("reshape", *shape, order=order, copy=copy))

    def toarray(self, order: Order = None, out: Array | None = None) -> Array:
        return as_array(self._host.toarray(order)) if out is None else super().toarray(order, out)

    @property
    def _shape(self) -> tuple[int, ...]:  # type: ignore[override]
        return cast("tuple[int, ...]", self._host.shape)

    @property  # type: ignore[misc]
    def data(self) -> Any:
        """SciPy's lists of values, for LIL."""
        return self._host.data

    @property
    def dtype(self) -> DType:
        return cast(DType, self._host.dtype)

    @property
    def nnz(self) -> int:
        return cast(int, self._host.nnz)


class dia_array(Diagonal, sparray):
    """A sparse array stored diagonal by diagonal, made from ``(data, offsets)`` and a shape.

    >>> gl.scipy.sparse.dia_array(([[1, 2, 3]], [1]), shape=(2, 3)).toarray()
    array([[0, 2, 0],
           [0, 0, 3]])
    """


class dia_matrix(Diagonal, spmatrix):
    """As `dia_array`, but ``*`` and ``**`` are matrix products."""


class lil_array(OnHost, sparray):
    """A sparse array to fill entry by entry. It stays on the host until it is converted.

    >>> a = gl.scipy.sparse.lil_array((2, 2))
    >>> a[0, 1] += 5
    >>> a.tocsr() @ [1, 2]
    array([10.,  0.])
    """

    format = "lil"


class lil_matrix(OnHost, spmatrix):
    """As `lil_array`, but ``*`` and ``**`` are matrix products."""

    format = "lil"


class dok_array(OnHost, sparray):
    """A sparse array kept in a dictionary on the host until it is converted."""

    format = "dok"


class dok_matrix(OnHost, spmatrix):
    """As `dok_array`, but ``*`` and ``**`` are matrix products."""

    format = "dok"
