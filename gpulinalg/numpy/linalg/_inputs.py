"""The checks on the matrices that ``numpy.linalg`` is given."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.linalg import LinAlgError

from ..._core.array.array import Array
from ..._core.exchange.inputs import as_array
from ..._core.types import ArrayLike
from ..._ir.dtypes import FLOAT16, FLOAT64, DType
from ..._ir.layout import CACHE_SIZE, Layout, Shape
from ..._settings import settings
from .._creation.filling import eye
from .._shapes.reshaping import broadcast_to


@lru_cache(CACHE_SIZE)
def result_dtype(*dtypes: DType) -> DType:
    """Return the dtype of a factorisation, in which every integer counts as float64."""
    for dtype in dtypes:
        if dtype == FLOAT16 or dtype.kind not in "biufc":
            raise TypeError(f"array type {dtype.name} is unsupported in linalg")
    return np.result_type(*(dtype if dtype.kind in "fc" else FLOAT64 for dtype in dtypes))


def work_dtype(dtype: DType) -> DType:
    """Return the dtype for what lies between the steps of a routine that has several."""
    return np.promote_types(dtype, FLOAT64) if settings.linalg_precision == "double" else dtype


def check_stack(shape: Shape, square: bool = False) -> None:
    if len(shape) < 2:
        raise LinAlgError(
            f"{len(shape)}-dimensional array given. Array must be at least two-dimensional"
        )
    if square and shape[-1] != shape[-2]:
        raise LinAlgError(f"Last 2 dimensions of the array must be square, not {shape[-2:]}")


def check_matrix(array: Array) -> None:
    if array.ndim != 2:
        raise LinAlgError(f"{array.ndim}-dimensional array given. Array must be two-dimensional")


@lru_cache(CACHE_SIZE)
def _needed_cast(layout: Layout, square: bool) -> DType | None:
    check_stack(layout.shape, square)
    dtype = result_dtype(layout.dtype)
    return None if dtype == layout.dtype else dtype


def matrices(a: ArrayLike, square: bool = False) -> Array:
    """Return `a` as a stack of matrices in a dtype that can be factorised."""
    array = a if isinstance(a, Array) else as_array(a)
    dtype = _needed_cast(array._layout, square)
    return array if dtype is None else array.astype(dtype)


def identities(stack: Shape, n: int, dtype: DType) -> Array:
    return broadcast_to(eye(n, dtype=dtype), (*stack, n, n)).copy()
