"""Helpers for calling cuSOLVER: column-major copies, result buffers and triangles."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...._backends.lapack import Stack
from ...._core.array.array import Array
from ...._core.array.results import converted, new_empty
from ...._core.array.templates import template
from ...._core.calls import ufuncs
from ...._core.indexing.gather import positions
from ...._ir.dtypes import DType
from ...._ir.layout import Layout, Shape, dense
from ..._elementwise.selecting import where
from ..._indexing import taking
from ..._reductions import folding

_INFO = np.dtype(np.int32)


class Outcome(NamedTuple):
    """A routine's results, in any layout and precision."""

    results: list[Array]
    #: Has the stack's shape, and is nonzero where a matrix failed. None if none can.
    failed: Array | None = None


def column_major(shape: Shape, dtype: DType) -> Layout:
    last = len(shape) - 1
    return dense(shape, dtype, (*range(last - 1), last, last - 1))


def working_copy(a: Array, dtype: DType) -> Array:
    """Return a column-major copy for a routine to overwrite."""
    return converted(a, column_major(a.shape, dtype))


def stack_of(a: Array) -> Stack:
    return Stack(a.dtype, math.prod(a.shape[:-2]), *a.shape[-2:])


def new_matrices(a: Array, m: int, n: int) -> Array:
    """Return room for a column-major matrix for each matrix of `a`."""
    return new_empty(column_major((*a.shape[:-2], m, n), a.dtype))


def new_vectors(a: Array, n: int, dtype: DType) -> Array:
    return new_empty(dense((*a.shape[:-2], n), dtype))


def new_info(a: Array) -> Array:
    """Return room for LAPACK's ``info`` status of each matrix of `a`."""
    return new_empty(dense(a.shape[:-2], _INFO))


@template
def _magnitudes(a: Array) -> Array:
    """Return each element's larger part, which unlike a complex modulus cannot overflow."""
    return ufuncs.maximum(abs(a.real), abs(a.imag)) if a.dtype.kind == "c" else abs(a)


def largest_parts(a: Array) -> Array:
    """Return the size of each matrix's largest entry, or NaN if it has one, keeping its axes."""
    return folding.max(_magnitudes(a), (-2, -1), keepdims=True)


def below_diagonal(m: int, n: int) -> Array:
    """Return how far each place in a matrix is below the diagonal, as a lazy array."""
    return positions(m)[:, None] - positions(n)


def identity(m: int, n: int) -> Array:
    return positions(m)[:, None] == positions(n)


def diagonal(a: Array) -> Array:
    return taking.diagonal(a, 0, -2, -1)


def adjoint(a: Array) -> Array:
    return ufuncs.conjugate(a.mT) if a.dtype.kind == "c" else a.mT


@template
def _hermitian(a: Array) -> Array:
    depth = below_diagonal(*a.shape[-2:])
    whole = where(depth >= 0, a, adjoint(a))
    return where(depth == 0, a.real, whole) if a.dtype.kind == "c" else whole


def hermitian(a: Array, lower: bool) -> Array:
    """Complete a matrix from one triangle. As in LAPACK, the diagonal is taken to be real."""
    return _hermitian(a if lower else adjoint(a))


def blanked(result: Array, failed: Array) -> Array:
    """Return `result` with NaN for each matrix of the stack that `failed` marks."""
    return where(failed[(..., *[None] * (result.ndim - failed.ndim))], math.nan, result)
