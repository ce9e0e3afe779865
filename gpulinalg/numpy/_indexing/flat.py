"""``Array.flat``: indexing as if the array were flattened in C order."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..._core.array.array import Array
from ..._core.indexing.gather import positions
from ..._core.types import ArrayLike, DTypeLike, HostArray
from .._creation.ranges import arange
from .._shapes.reshaping import ndim, shape
from .taking import put


def _comparison(
    compare: Callable[[Any, Any], Any],
) -> Callable[[FlatIterator, ArrayLike], Array]:
    return lambda self, other: compare(self.base.reshape(-1), other)


class FlatIterator:
    def __init__(self, base: Array) -> None:
        self.base = base
        #: The position of the next element that iteration gives.
        self.index = 0

    @property
    def coords(self) -> tuple[int, ...]:
        """The index of the next element that iteration gives."""
        shape = self.base.shape
        steps = [math.prod(shape[axis + 1 :]) or 1 for axis in range(len(shape))]
        places = [self.index // step for step in steps]
        return (*places[:1], *(at % (n or 1) for at, n in zip(places[1:], shape[1:], strict=True)))

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)  # type: ignore[assignment]
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Array]:
        return self

    def __next__(self) -> Array:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def __getitem__(self, key: object) -> Array:
        if self.base.dtype.names and isinstance(key, int | np.integer):  # a record is a view
            return self.base[np.unravel_index(range(len(self))[key], self.base.shape)]
        picked = self.base.reshape(-1)[key]
        return picked if picked.base is None else picked.copy()

    def __setitem__(self, key: object, value: ArrayLike) -> None:
        """Values that run out start over, as in ``put``."""
        chosen = (len(range(len(self))[key]),) if isinstance(key, slice) else ()
        if self.base.flags.c_contiguous and shape(value) in ((), chosen):
            self.base.reshape(-1)[key] = value
        else:
            is_basic = isinstance(key, (int, slice)) or key is ...
            every = positions(len(self)) if is_basic else arange(len(self))
            places = every[key]
            if not places.ndim and ndim(value):
                raise ValueError("setting an array element with a sequence.")
            put(self.base, places, value)

    def copy(self) -> Array:
        return self.base.flatten()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        return self.base.ravel().__array__(dtype, copy)
