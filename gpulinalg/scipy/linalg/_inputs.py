"""SciPy's rules for dtypes and bad input, and reading a matrix from one of its triangles."""

from __future__ import annotations

import functools
import operator

import numpy as np

from ..._core.array.array import Array
from ..._core.calls import ufuncs
from ..._core.exchange.inputs import as_array
from ..._core.indexing.gather import value_range
from ..._core.types import ArrayLike
from ..._ir.dtypes import FLOAT64, DType
from ..._settings import settings
from ...numpy._creation.grids import tri
from ...numpy._elementwise.selecting import where
from ...numpy._reductions.folding import argmax
from ...numpy.linalg._routines.runner import place_in_stack


def lapack_dtype(*arrays: Array) -> DType:
    """Return the narrowest of LAPACK's four dtypes that holds them all: float32 for int16."""
    for array in arrays:
        if array.dtype.kind not in "biufc":
            raise TypeError(f"array type {array.dtype} is unsupported in linalg")
    return np.result_type(*(np.promote_types(array.dtype, np.float32) for array in arrays))


def inexact_dtype(*arrays: Array) -> DType:
    """Return the dtype of `solve` and `expm`, which take integers of any width as float64."""
    dtype = lapack_dtype(*arrays)
    return dtype if any(array.dtype.kind in "fc" for array in arrays) else FLOAT64


def stack_of_matrices(a: ArrayLike, name: str = "a", square: bool = False) -> Array:
    array = as_array(a)
    if array.ndim < 2:
        raise ValueError(f"{name} must have at least two dimensions, not shape {array.shape}")
    if square and array.shape[-1] != array.shape[-2]:
        raise ValueError(f"{name} must be square in its last two axes, not {array.shape}")
    return array


def require_finite(check_finite: bool, *arrays: Array) -> None:
    """Raise ValueError for an infinity or a NaN, with one wait for all the arrays."""
    if check_finite and settings.check_linalg:
        verdicts = [ufuncs.isfinite(x).all() for x in arrays if x.dtype.kind in "fc"]
        if verdicts and not functools.reduce(operator.and_, verdicts):
            raise ValueError("array must not contain infs or NaNs")


def checked_matrices(a: ArrayLike, check_finite: bool, square: bool = False) -> Array:
    """Return a stack of matrices in one of LAPACK's dtypes."""
    array = stack_of_matrices(a, square=square)
    dtype = lapack_dtype(array)
    require_finite(check_finite, array)
    return as_array(array, dtype)


def check_choice(name: str, given: object, choices: tuple[str, ...]) -> None:
    if given not in choices:
        error = ValueError if isinstance(given, str) else TypeError
        raise error(f"{name} must be one of {choices}, not {given!r}")


def common_count(counts: Array, what: str) -> int:
    """Wait for a count that sets a result's shape, and so must be the same all over the stack."""
    if not counts.size:
        return 0
    least, most = (int(counts),) * 2 if not counts.ndim else value_range(counts)
    if least != most:
        raise ValueError(f"the matrices of the stack have from {least} to {most} {what}")
    return most


def first_singular(diagonals: Array) -> str | None:
    """Describe the first zero in a stack of diagonals, if there is one and checks are on."""
    if not settings.check_linalg or diagonals.all():
        return None
    matrix, entry = divmod(int(argmax(diagonals == 0)), diagonals.shape[-1])
    place = place_in_stack(matrix, diagonals.shape[:-1])
    return f"Singular matrix: diagonal entry {entry} is zero{place}"


def symmetric(a: Array, lower: bool) -> Array:
    below = tri(a.shape[-1], dtype=bool)
    return where(below, a, a.mT) if lower else where(below, a.mT, a)
