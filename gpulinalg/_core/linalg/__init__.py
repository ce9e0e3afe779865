"""Runs rows of the routine table on stacks of matrices."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..._backends import backend
from ..._ir.dtypes import FLOAT64
from ..._ir.layout import CACHE_SIZE, Layout, Shape, dense
from ..._ir.linalg import ROUTINES, Job, is_small
from ..._lazy.node import lock
from ..._lazy.record import address_of
from ..._options import settings
from ..handle import converted, new_empty

if TYPE_CHECKING:
    from ..array import Array

_FAILURES = {
    "solve": "Singular matrix",
    "inv": "Singular matrix",
    "triangular": "Singular matrix",
    "cholesky": "Matrix is not positive definite",
    "eigh": "Eigenvalues did not converge",
    "eigvalsh": "Eigenvalues did not converge",
    "eig": "Eigenvalues did not converge",
    "eigvals": "Eigenvalues did not converge",
    "svd": "SVD did not converge",
    "svdvals": "SVD did not converge",
}


@lru_cache(CACHE_SIZE)
def _plan(
    routine: str, variant: str, a: Layout, k: int, in_double: bool
) -> tuple[Job, list[Layout]]:
    work = np.promote_types(a.dtype, FLOAT64) if in_double else a.dtype
    job = Job(routine, a.dtype, work, a.shape[-2], a.shape[-1], k, variant)
    parts = ROUTINES[routine](job)
    return job, [dense(a.shape[:-2] + part.shape, part.dtype, None, True) for part in parts]


def _packed(array: Array) -> Array:
    layout = array._value.layout
    return array if layout.c_contiguous else converted(array, dense(layout.shape, layout.dtype))


def run(
    routine: str, a: Array, b: Array | None = None, variant: str = "", check: bool = True
) -> list[Array]:
    """Return a routine's results, each with the stack's leading axes. The inputs are only read.

    `a` and `b` are float32, float64, complex64 or complex128 alike, have equal stack axes, and no
    matrix of theirs is empty. With `check`, the ``check_linalg`` option says whether a failure
    raises LinAlgError; without it, a failure only gives NaN.
    """
    in_double = settings.linalg_precision == "double" and routine != "matmul"
    job, layouts = _plan(
        routine, variant, a._value.layout, 0 if b is None else b.shape[-1], in_double
    )
    stack = a.shape[:-2]
    count = math.prod(stack)
    check = check and settings.check_linalg and routine in _FAILURES
    inputs = [a] if b is None else [a, b]
    with lock:
        if not count:
            return [new_empty(layout) for layout in layouts]
        if is_small(job, backend().shared_bytes):
            inputs = [_packed(x) for x in inputs]
            results = [new_empty(layout) for layout in layouts]
            addresses = [address_of(x._value, "it is factorised") for x in inputs + results]
            failed = backend().factorise(job, count, addresses, check)
        else:
            from .large import run_large

            results, failed = run_large(job, inputs, layouts, check)
    if failed is not None:
        raise np.linalg.LinAlgError(_FAILURES[routine] + place_in_stack(failed, stack))
    return results


def place_in_stack(position: int, stack: Shape) -> str:
    index = tuple(map(int, np.unravel_index(position, stack))) if stack else ()
    return f" (matrix {list(index)} of the stack)" if stack else ""
